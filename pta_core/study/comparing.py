"""The two older methods on an assessed condition, and their comparison with TFS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pta_core.errors import InfeasibleError
from pta_core.fluxes.results import FluxSamples, sample_whole_space
from pta_core.numerics.arrays import one_blas_thread
from pta_core.optima.extremes import KINDS
from pta_core.progress import Monitor
from pta_core.sampling.options import SamplingOptions
from pta_core.study.assessment import Assessment
from pta_core.study.cases import StudyCase
from pta_core.study.draw_files import write_draws
from pta_core.study.optimising import (
    ALL,
    OPTIMISING_SECONDS,
    find_ranges,
    make_optimiser,
    range_verdict,
)
from pta_core.study.record import Condition
from pta_core.study.sampling import Sampling
from pta_core.study.scoring import score

UNIFORM_DRAWS = 4000


@dataclass(frozen=True, eq=False)
class Baselines:
    tmfa: pd.DataFrame  # empty where TMFA has no state
    tmfa_verdict: str
    uniform: FluxSamples

    def summary(self) -> dict[str, Any]:
        done = self.uniform.converged and self.tmfa.proved.all()
        return self.uniform.facts("uniform") | {
            "status": "done" if done else "unfinished",
            "tmfa_feasible": len(self.tmfa) > 0,
            "verdict": f"{self.tmfa_verdict} Uniform sampling: {self.uniform.verdict}",
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"tmfa": self.tmfa, "uniform_fluxes": self.uniform.table}

    def other_files(self) -> dict[str, Callable[[Path], object]]:
        return {"uniform.nc": partial(write_draws, {"flux": self.uniform.draws.to_dataset()})}


@dataclass(frozen=True, eq=False)
class Comparison:
    """`status` is "done" only if all three methods finished."""

    sampling: Sampling
    baselines: Baselines
    scores: pd.DataFrame
    compared_reactions: pd.DataFrame
    compared_metabolites: pd.DataFrame
    notes: list[str]

    @property
    def status(self) -> str:
        return str(self.summary()["status"])

    @property
    def verdict(self) -> str:
        return str(self.summary()["verdict"])

    def summary(self) -> dict[str, Any]:
        own, others = self.sampling.summary(), self.baselines.summary()
        return (
            own
            | others
            | {
                "status": "done" if own["status"] == others["status"] == "done" else "unfinished",
                "verdict": f"TFS: {own['verdict']} {others['verdict']}",
                "assumptions": own["assumptions"] + self.notes,
            }
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        own = ("scores", "compared_reactions", "compared_metabolites")
        return self.sampling.tables() | self.baselines.tables() | {n: getattr(self, n) for n in own}

    def other_files(self) -> dict[str, Callable[[Path], object]]:
        return self.sampling.other_files() | self.baselines.other_files()


@one_blas_thread()
def sample_whole(
    assessment: Assessment, n_draws: int, options: SamplingOptions, monitor: Monitor
) -> FluxSamples:
    reactions = list(assessment.case.network.reactions)
    return sample_whole_space(
        assessment.problem, reactions, n_draws, options.seed, options.device, monitor
    )


def find_baselines(assessment: Assessment, options: SamplingOptions, monitor: Monitor) -> Baselines:
    uniform = sample_whole(assessment, UNIFORM_DRAWS, options, monitor)
    everything = {kind: [ALL] for kind in KINDS}
    tmfa = make_optimiser(assessment, "tmfa")
    try:
        ranges = find_ranges(assessment, tmfa, everything, monitor.within(OPTIMISING_SECONDS))
    except InfeasibleError as error:
        # Its independent bounds can exclude all that PTA's region allows. That is a result too.
        return Baselines(find_ranges(assessment, tmfa, {}, monitor), str(error), uniform)
    return Baselines(ranges, f"TMFA: {range_verdict(ranges)}", uniform)


def compare_methods(sampling: Sampling, options: SamplingOptions, monitor: Monitor) -> Comparison:
    baselines, case = (
        find_baselines(sampling.assessment, options, monitor),
        sampling.assessment.case,
    )
    condition = (
        case.study.record.conditions[case.condition] if isinstance(case, StudyCase) else Condition()
    )
    tables, notes = score(sampling.tables() | baselines.tables(), condition, case.network)
    return Comparison(sampling, baselines, **tables, notes=notes)
