"""Sample an assessed condition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pta_core.errors import TimeLimitError
from pta_core.numerics.arrays import one_blas_thread
from pta_core.progress import Monitor
from pta_core.sampling.options import SamplingOptions
from pta_core.sampling.results import Samples, summarise
from pta_core.sampling.tfs import run_chains
from pta_core.study.assessment import Assessment
from pta_core.thermo.mode import find_state
from pta_core.thermo.orthants import Orthants


@dataclass(frozen=True, eq=False)
class Sampling(Samples):
    """`status` is "done", or "unfinished" where the chains did not converge in time."""

    assessment: Assessment
    seconds: float

    @property
    def status(self) -> str:
        return "done" if self.converged else "unfinished"

    def summary(self) -> dict[str, Any]:
        assessed = self.assessment.summary()
        if self.assessment.status != "done":
            assessed |= {"mode_objective": None, "n_anomalies": None}
        return assessed | self.facts | {"status": self.status, "seconds": self.seconds}

    def tables(self) -> dict[str, pd.DataFrame]:
        assessed = self.assessment.tables()
        # Sampling needs no proof of the mode, and an unproved one must not pass for it.
        if self.assessment.status != "done":
            assessed = {
                k: v for k, v in assessed.items() if not k.startswith(("anomalies", "mode"))
            }
        return assessed | super().tables()

    def other_files(self) -> dict[str, Callable[[Path], object]]:
        write_draws = partial(self.draws.to_netcdf, group="posterior", engine="h5netcdf")
        return self.assessment.other_files() | {"draws.nc": write_draws}


@one_blas_thread()
def sample_assessment(
    assessment: Assessment, options: SamplingOptions, monitor: Monitor
) -> Sampling:
    """Raises `InfeasibleError` where the assessment found no state."""
    space = assessment.mode.space
    # Start afresh, so that the draws depend on the seed and not on how far the proof got.
    orthants = Orthants(space.problem)
    search = find_state(space, orthants, Monitor(listener=monitor.listener))
    assert search and search.best
    run = run_chains(space, orthants, search.best, options, monitor)
    if run.draws.feasible.sum() < 2:
        raise TimeLimitError(
            "Time ran out before there was any draw. Allow more time (--max-seconds)."
        )
    samples = summarise(run, search.best, options, monitor)
    return Sampling(**vars(samples), assessment=assessment, seconds=monitor.seconds)
