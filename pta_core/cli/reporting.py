"""How every command shows its progress and its outcome."""

import sys
import time
from collections.abc import Callable

from pta_core.errors import DONE, INFEASIBLE, UNFINISHED
from pta_core.progress import Progress

EXIT_STATUS = {"done": DONE, "infeasible": INFEASIBLE, "unfinished": UNFINISHED}
_SECONDS_BETWEEN_REPORTS = 3.0


def reporter() -> Callable[[Progress], None]:
    """Print each new step, and then a line now and then."""
    step, printed = "", 0.0

    def report(progress: Progress) -> None:
        nonlocal step, printed
        if progress.message[:16] != step or time.monotonic() - printed > _SECONDS_BETWEEN_REPORTS:
            step, printed = progress.message[:16], time.monotonic()
            print(progress, file=sys.stderr, flush=True)

    return report
