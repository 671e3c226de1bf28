"""Start a run where it suits: in a process that outlives the dashboard, or at once in a thread."""

import subprocess
import sys
import threading
from typing import Any

from pta_core.jobs.runs import Kind, Run
from pta_core.jobs.work import execute
from pta_core.study.store import StudyFolder
from pta_core.study.study import Study

# Up to this many constrained reactions, a warm solve takes less than starting Python would.
QUICK_REACTIONS = 1000
_WAIT_SECONDS = {"assess": 3.0, "fixes": 0.7, "optimise": 1.5}


def launch(folder: StudyFolder, study: Study, kind: Kind, condition: str, **options: Any) -> Run:
    """Returns once a quick run has finished, or as soon as a slow one has begun."""
    earlier = Run.fresh(folder, study, "assess", condition)
    if not earlier or earlier.state != "finished":
        earlier = Run.last_finished(folder, "assess", condition)
    run = Run.create(
        folder, study, kind, condition, earlier=earlier and earlier.path.name, **options
    )
    lengthy = run.request.question and run.request.question.asks_for_all_ranges
    if kind in _WAIT_SECONDS and not lengthy and earlier and is_quick(earlier):
        thread = threading.Thread(target=execute, args=(run,), daemon=True)
        thread.start()
        thread.join(_WAIT_SECONDS[kind])
        return run
    process = subprocess.Popen(
        # -P keeps the working folder, which may hold anything, off the module path.
        [sys.executable, "-P", "-m", "pta_core.jobs", str(run.path)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return run


def is_quick(assessment: Run) -> bool:
    return bool(0 < assessment.summary["n_constrained"] <= QUICK_REACTIONS)
