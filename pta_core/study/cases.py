"""The two things that can be assessed: a study in one condition, and a numerical problem."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pta_core.curation.findings import Infeasibility, Prepared, Repair, Situation
from pta_core.curation.rates import explain_rates
from pta_core.errors import listing
from pta_core.network.edits import Exempt, LimitInCondition, SetBounds
from pta_core.network.model import Metabolite, Network, Reaction
from pta_core.progress import Monitor
from pta_core.solvers.linear import LinearProgram
from pta_core.study.memory import Memory
from pta_core.study.record import DEFAULT_CONDITION, Edit, Settings
from pta_core.study.study import Study
from pta_core.thermo.preparation import expected_energies, prepare
from pta_core.thermo.problem import Problem


@dataclass(frozen=True, eq=False)
class StudyCase:
    study: Study
    condition: str

    @property
    def settings(self) -> Settings:
        return self.study.settings

    @property
    def network(self) -> Network:
        return self.study.situation(self.condition).network

    def prepare(self, memory: Memory, monitor: Monitor) -> Prepared | Infeasibility:
        monitor.report("Reading the model and matching its compounds")
        situation, scope = self.study.situation(self.condition), self.study.scope
        network, chemistry = situation.network, self.study.chemistry
        found = memory.variability(network, monitor)
        if found is None:
            return explain_rates(situation, expected_energies(network, chemistry))
        concentrations = self.study.concentrations(self.condition)
        return Prepared(situation, *prepare(network, found.reach, chemistry, concentrations, scope))

    def repaired(self, repairs: list[Repair]) -> "StudyCase":
        return replace(self, study=self.study.with_edits(map(repair_edit, repairs)))

    def assumptions(self, prepared: Prepared | None) -> list[str]:
        """What the result rests on that the user did not state, and data that went unused."""
        study, notes = self.study, []
        if assumed := study.compartments.keys() - study.settings.compartments.keys():
            places = [
                f"{key} (pH {c.ph:g}, {c.potential_V * 1000:g} "
                f"mV{', outside' if c.outside else ''})"
                for key, c in study.compartments.items()
                if key in assumed
            ]
            notes.append(f"Assumed from the {study.preset.title} preset: {listing(places, 12)}.")
        if study.settings.temperature_K is None:
            notes.append(f"Assumed temperature: {study.temperature:g} K.")
        if medium := study.medium(self.condition):
            rates = study.record.conditions[self.condition].rates
            closed = medium.closed_uptakes(study.network, study.matches, study.compartments, rates)
            notes.append(
                f"Medium: {medium.title}."
                + f" It closes the uptake of {listing(closed)}." * bool(closed)
            )
        limits = [c for c in study.changes(LimitInCondition) if c.condition == self.condition]
        if limits:
            notes.append(f"In place of bounds or rates: {listing(c.describe() for c in limits)}.")
        cap = study.network.flux_cap
        if capped := sum(max(-r.lower, r.upper) > cap for r in study.network.reactions.values()):
            notes.append(f"{capped} reactions have infinite bounds, which are capped at ±{cap:g}.")
        for lack in ("formula", "charge"):
            if count := sum(lack in match.borrowed for match in study.matches.values()):
                notes.append(
                    f"{count} metabolites have no {lack} in the model, and take that of their "
                    "matched compound."
                )
        if study.settings.energies:
            ph = study.settings.energies_ph
            at = (
                "are taken to hold at the compartments' pH"
                if ph is None
                else f"were stated for pH {ph:g}, and are used unchanged"
            )
            notes.append(f"Your {len(study.settings.energies)} standard energies {at}.")
        if study.table_rows is not None and len(unused := study.table_rows.query("not used")):
            rows = listing((f"{row.label} ({row.note})" for row in unused.itertuples()), 5)
            notes.append(f"{len(unused)} table rows are unused: {rows}. See table_rows.csv.")
        if prepared:
            biomass = study.network.biomass
            if biomass and biomass not in prepared.problem.reactions:
                notes.append(f"The model cannot grow in this condition: {biomass} is blocked.")
            measured = study.record.conditions[self.condition].concentrations
            if idle := sorted(measured.keys() - set(prepared.problem.species)):
                notes.append(
                    f"The concentrations of {listing(idle)} are unused: no constrained reaction "
                    "depends on them."
                )
        return notes


@dataclass(frozen=True, eq=False)
class ProblemCase:
    """Solved as given: nothing is set aside, and no direction is inferred."""

    problem: Problem
    settings: Settings = field(default_factory=Settings)
    condition: str = DEFAULT_CONDITION

    @property
    def network(self) -> Network:
        problem, S = self.problem, self.problem.S
        metabolites = problem.metabolites.tolist()
        reactions = {}
        for i, key in enumerate(problem.reactions.tolist()):
            entries = slice(S.indptr[i], S.indptr[i + 1])
            terms = dict(
                zip(
                    problem.metabolites[S.indices[entries]].tolist(),
                    S.data[entries].tolist(),
                    strict=True,
                )
            )
            reactions[key] = Reaction(key, terms, float(problem.lb[i]), float(problem.ub[i]))
        return Network(
            "problem", {"": ""}, {key: Metabolite(key, "") for key in metabolites}, reactions
        )

    def prepare(self, memory: Memory, monitor: Monitor) -> Prepared | Infeasibility:
        problem = self.problem
        situation = Situation(
            self.network, self.condition, protected=frozenset(self.settings.protected)
        )
        if not LinearProgram(problem.S, problem.lb, problem.ub).is_feasible():
            return explain_rates(situation, np.zeros(len(problem.lb)))
        energies = {
            "drg0_mean": problem.drg0_mean,
            "drg0_sd": np.linalg.norm(problem.drg0_sqrt, axis=1),
        }
        constrained = np.isin(np.arange(len(problem.lb)), problem.gamma)
        coverage = pd.DataFrame(
            {
                "reaction": problem.reactions,
                "constrained": constrained,
                "reason": np.where(constrained, "constrained", "not in gamma"),
                **{name: pd.Series(values, problem.gamma) for name, values in energies.items()},
                "energy_known": constrained,
                "name": "",
            },
            index=range(len(constrained)),
        )
        return Prepared(situation, problem, coverage, as_given=True)

    def repaired(self, repairs: list[Repair]) -> "ProblemCase":
        problem = replace(self.problem, lb=self.problem.lb.copy(), ub=self.problem.ub.copy())
        for change in (repair.change for repair in repairs):
            if isinstance(change, Exempt):
                problem = problem.constraining(problem.constrained != change.reaction)
            elif isinstance(change, SetBounds | LimitInCondition):
                column = problem.reactions == change.reaction
                problem.lb[column], problem.ub[column] = change.lower, change.upper
        return replace(self, problem=problem)

    def assumptions(self, prepared: Prepared | None) -> list[str]:
        return []


Case = StudyCase | ProblemCase


def repair_edit(repair: Repair) -> Edit:
    return Edit(change=repair.change, note=f"Repair: {repair.reason}")
