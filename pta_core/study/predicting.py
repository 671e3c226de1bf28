"""The two things that sampling adds to the paper's method: compound priors and a flux budget."""

from dataclasses import replace

import numpy as np

from pta_core.errors import InfeasibleError
from pta_core.optima.extremes import Goal
from pta_core.optima.pmo import Pmo
from pta_core.progress import Monitor
from pta_core.study.assessment import Assessment
from pta_core.study.cases import StudyCase
from pta_core.thermo.budget import enzyme_costs, with_total
from pta_core.thermo.mode import find_state
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import State
from pta_core.thermo.priors import compound_priors
from pta_core.thermo.problem import Problem
from pta_core.thermo.space import Space

_CHEAPEST_NODES = 200
_SWITCH = "Use the paper's method (--paper-method)"


def sampled_space(
    assessment: Assessment, monitor: Monitor
) -> tuple[Space, Orthants, State, list[str]]:
    """What to sample, a state in it, and notes on how it differs from what was assessed.

    It starts afresh, so that the draws depend on the seed and not on how far the proof got.
    """
    case, space, notes = assessment.case, assessment.mode.space, []
    untimed, problem = Monitor(listener=monitor.listener), space.problem
    if isinstance(case, StudyCase) and case.settings.prior == "compound":
        problem = _with_compound_priors(problem, case)
        space = Space(problem, case.settings.confidence)
        notes.append("Unmeasured concentrations have priors by compound, fitted to E. coli.")
    if isinstance(case, StudyCase) and case.settings.flux_budget:
        if _growth_is_measured(case):
            problem = _with_budget(space, case, case.settings.flux_budget, untimed)
            space = Space(problem, case.settings.confidence)
            notes.append(
                "Directions must allow a total enzymatic flux of at most "
                f"{problem.flux_budget:.4g}, which is "
                f"{case.settings.flux_budget:g} times the least that was found."
            )
        else:
            notes.append("There is no flux budget, since the condition has no growth rate.")
    orthants = Orthants(with_total(problem))
    return space, orthants, _state(space, orthants, untimed), notes


def _state(space: Space, orthants: Orthants, monitor: Monitor) -> State:
    search = find_state(space, orthants, monitor)
    if not search or not search.best or search.best.objective > space.squared_radius:
        raise InfeasibleError(
            "The condition has a state, but none under the priors by compound and the flux budget. "
            f"{_SWITCH}, or fix its largest anomalies."
        )
    return search.best


def _with_compound_priors(problem: Problem, case: StudyCase) -> Problem:
    free = ~problem.outside & ~problem.measured
    mean, sd = problem.log_conc_mean.copy(), problem.log_conc_sd.copy()
    mean[free], sd[free] = compound_priors(
        [case.study.matches[key] for key in problem.species[free]]
    )
    return replace(problem, log_conc_mean=mean, log_conc_sd=sd)


def _growth_is_measured(case: StudyCase) -> bool:
    """Without it the least flux is that of a cell that does nothing."""
    network, rates = case.network, case.study.record.conditions[case.condition].rates
    return network.biomass in rates and network.reactions[network.biomass or ""].lower > 0


def _with_budget(space: Space, case: StudyCase, factor: float, monitor: Monitor) -> Problem:
    """The least is taken over states that obey the second law, so some state keeps the budget."""
    study, problem = case.study, space.problem
    costs = enzyme_costs(study.network, study.original, study.matches, problem.constrained.tolist())
    if not costs.any():
        return problem
    problem = replace(problem, flux_cost=costs)
    totalled = Space(with_total(problem), case.settings.confidence)
    orthants = Orthants(totalled.problem)
    pmo = Pmo(totalled, orthants, _state(totalled, orthants, monitor).signs)
    monitor.report("Finding the least total flux")
    cheapest = pmo.extreme(Goal("flux", len(totalled.problem.lb) - 1, -1), monitor, _CHEAPEST_NODES)
    return replace(problem, flux_budget=factor * float(np.abs(cheapest.value)))
