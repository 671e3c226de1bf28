"""Assess a condition: its coverage, its conflicts or else its mode and anomalies."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from pta_core.curation.anomalies import Mode
from pta_core.curation.cycles import forced_cycles
from pta_core.curation.findings import (
    KIND_TITLES,
    Conflict,
    Fluxes,
    Infeasibility,
    Prepared,
    Repair,
)
from pta_core.curation.repair import explain_directions, explain_energies
from pta_core.errors import InfeasibleError
from pta_core.numerics.arrays import one_blas_thread
from pta_core.progress import Monitor
from pta_core.study.cases import Case, StudyCase
from pta_core.study.memory import Memory
from pta_core.thermo.mode import find_state
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import ModeSearch
from pta_core.thermo.problem import Problem
from pta_core.thermo.space import Space

PROOF_SECONDS = 30.0  # where the caller sets no limit
_MOST_REPAIR_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Assessment:
    """`status` is "done", "infeasible", or "unfinished" where the mode is not proved optimal."""

    status: str
    case: Case  # with the repairs applied
    prepared: Prepared | None  # None where there is no steady state
    memory: Memory
    seconds: float
    forced: list[Fluxes]
    mended: list[Conflict]
    applied: list[Repair]
    conflicts: list[Conflict] = field(default_factory=list)  # those that stand
    proposed: list[Repair] = field(default_factory=list)
    found: Mode | None = None
    bound: float = math.inf  # no state has a smaller |m|²

    @property
    def mode(self) -> Mode:
        """The most probable state. Raises `InfeasibleError` where there is none."""
        if self.found is None:
            raise InfeasibleError(self.verdict, self)
        return self.found

    @property
    def problem(self) -> Problem:
        """Raises `InfeasibleError` where there is not even a steady state."""
        if self.prepared is None:
            raise InfeasibleError(self.verdict, self)
        return self.prepared.problem

    @property
    def mode_objective(self) -> float:
        return self.mode.point.squared_norm

    @property
    def anomalies(self) -> pd.DataFrame:
        return self.mode.anomalies

    @property
    def coverage(self) -> pd.DataFrame:
        if self.prepared:
            return self.prepared.coverage.copy()
        blank = {
            "constrained": False,
            "reason": "no steady state",
            "drg0_mean": math.nan,
            "drg0_sd": math.nan,
        }
        return pd.DataFrame({"reaction": list(self.case.network.reactions), **blank})

    @property
    def cycles(self) -> pd.DataFrame:
        """The forced cycles, also those that a repair has since broken."""
        rows = [
            (number, reaction, coefficient, self.found is not None and bool(self.applied))
            for number, cycle in enumerate(self.forced, 1)
            for reaction, coefficient in cycle.items()
        ]
        return pd.DataFrame(rows, columns=["cycle", "reaction", "coefficient", "repaired"])

    @property
    def repairs(self) -> pd.DataFrame:
        return repair_table(self.applied)

    @property
    def verdict(self) -> str:
        """The outcome in plain words."""
        if self.found is None:
            return self._infeasible_verdict()
        count = len(self.anomalies)
        text = (
            f"{count} of {len(self.found.metabolites)} concentrations "
            f"{'is' if count == 1 else 'are'} anomalous."
        )
        if self.status == "done":
            return f"The most probable state is proved (|m|² = {self.mode_objective:.4f}). {text}"
        return (
            f"Time ran out before the most probable state was proved. The best found has |m|² = "
            f"{self.mode_objective:.4f}, at most {self.mode_objective - self.bound:.2g} above the "
            f"optimum, and its anomalies may differ from the optimum's. In it, {text}"
        )

    def _infeasible_verdict(self) -> str:
        lines = [f"{KIND_TITLES[c.kind]}: {c.explanation}" for c in self.conflicts[:10]]
        if len(self.conflicts) > 10:
            lines.append(
                f"({len(self.conflicts) - 10} more conflicts are listed with the results.)"
            )
        remedy = (
            "There is no automatic repair. Correct the model"
            + ", or protect fewer reactions" * bool(self.case.settings.protected)
            + "."
        )
        if self.proposed:
            changes = [repair.change.describe() for repair in self.proposed]
            more = f"; and {len(changes) - 5} more" if len(changes) > 5 else ""
            remedy = (
                f"The least change: {'; '.join(changes[:5])}{more}. Repairing (--repair) applies "
                "it."
            )
        return "\n".join(["This condition is infeasible.", *lines, remedy])

    def summary(self) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "status": self.status,
            "verdict": self.verdict,
            "seconds": self.seconds,
            "condition": self.case.condition,
            "n_constrained": len(self.prepared.problem.gamma) if self.prepared else 0,
            "n_forced_cycles": len(self.forced),
            "n_repairs": len(self.applied),
            "mode_objective": None,
            "assumptions": self.case.assumptions(self.prepared),
        }
        if self.found:
            facts |= {
                "mode_objective": self.mode_objective,
                "mode_lower_bound": self.bound,
                "mode_gap": self.mode_objective - self.bound,
                "squared_radius": self.found.space.squared_radius,
                "n_anomalies": len(self.anomalies),
            }
        return facts

    def tables(self) -> dict[str, pd.DataFrame]:
        conflicts = pd.DataFrame(
            [
                (
                    number,
                    conflict.kind,
                    part_number,
                    reaction,
                    coefficient,
                    number <= len(self.mended),
                    conflict.explanation,
                )
                for number, conflict in enumerate(self.mended + self.conflicts, 1)
                for part_number, part in enumerate(conflict.parts, 1)
                for reaction, coefficient in part.items()
            ],
            columns=[
                "conflict",
                "kind",
                "part",
                "reaction",
                "coefficient",
                "repaired",
                "explanation",
            ],
        )
        tables = {
            "coverage": self.coverage,
            "cycles": self.cycles,
            "conflicts": conflicts,
            "repairs": self.repairs,
        }
        if isinstance(self.case, StudyCase) and self.case.study.table_rows is not None:
            tables["table_rows"] = self.case.study.table_rows
        if self.found is None:
            return tables | {"proposed_repairs": repair_table(self.proposed)}
        return tables | {
            "anomalies": self.anomalies,
            "mode_metabolites": self.found.metabolites,
            "mode_reactions": self.found.reactions,
        }

    def other_files(self) -> dict[str, Callable[[Path], object]]:
        return {"problem.npz": self.prepared.problem.save} if self.prepared else {}


def repair_table(repairs: list[Repair]) -> pd.DataFrame:
    rows = [(getattr(r.change, "reaction", ""), r.change.describe(), r.reason) for r in repairs]
    return pd.DataFrame(rows, columns=["reaction", "change", "reason"])


@one_blas_thread()
def assess_case(
    case: Case,
    monitor: Monitor,
    repair: bool = False,
    memory: Memory | None = None,
    proof_seconds: float | None = None,
) -> Assessment:
    """Solve a case, and with `repair` change it until it can be solved."""
    memory = replace(memory or Memory())
    mended: list[Conflict] = []
    forced: list[Fluxes] = []
    applied: list[Repair] = []

    def result(status: str, **outcome: Any) -> Assessment:
        history: dict[str, Any] = {"forced": forced, "mended": mended, "applied": applied}
        return Assessment(status, case, prepared, memory, monitor.seconds, **history, **outcome)

    for rounds_left in reversed(range(_MOST_REPAIR_ROUNDS)):
        prepared, outcome = _solve(case, memory, monitor)
        if not isinstance(outcome, Infeasibility):
            break
        if prepared:
            forced += [
                cycle for cycle in forced_cycles(prepared.problem).cycles if cycle not in forced
            ]
        if not (repair and outcome.repairs and rounds_left):
            return result("infeasible", conflicts=outcome.conflicts, proposed=outcome.repairs)
        mended += outcome.conflicts
        applied += outcome.repairs
        case = case.repaired(outcome.repairs)
    assert prepared and not isinstance(outcome, Infeasibility)
    space, orthants, search = outcome
    if proof_seconds is None:
        proof_seconds = PROOF_SECONDS if math.isinf(monitor.max_seconds) else math.inf
    search.prove(monitor.within(proof_seconds))
    assert search.best
    memory.clauses = orthants.learned()
    signs = orthants.expand(search.best.signs)
    mode = Mode(prepared, space, signs, search.best.point, case.settings.z_threshold)
    return result("done" if search.finished else "unfinished", found=mode, bound=search.bound)


def _solve(
    case: Case, memory: Memory, monitor: Monitor
) -> tuple[Prepared | None, tuple[Space, Orthants, ModeSearch] | Infeasibility]:
    prepared = case.prepare(memory, monitor)
    if isinstance(prepared, Infeasibility):
        return None, prepared
    space, orthants = Space(prepared.problem, case.settings.confidence), Orthants(prepared.problem)
    orthants.recall(memory.clauses)
    search = find_state(space, orthants, monitor)
    if search is None or search.best is None:
        return prepared, explain_directions(prepared, space, monitor)
    if search.best.objective > space.squared_radius:
        return prepared, explain_energies(prepared, space, orthants.expand(search.best.signs))
    return prepared, (space, orthants, search)
