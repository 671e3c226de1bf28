"""Why measured rates and bounds allow no steady state, and the least change that would."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from pta_core.curation.findings import Conflict, Infeasibility, Repair, Situation
from pta_core.curation.openings import least_openings
from pta_core.errors import listing
from pta_core.network.edits import LimitInCondition, SetBounds
from pta_core.network.variability import flux_variability
from pta_core.numerics.arrays import Floats
from pta_core.numerics.subsets import minimal_subset
from pta_core.solvers.linear import LinearProgram
from pta_core.thermo.measurements import RATE_SDS

_MODEL_BOUND_COST = 1000.0  # a measurement gives way before the model does
# On the very edge of feasibility only the best-yield routes could carry flux.
_HEADROOM_SHARE, _HEADROOM_SDS = 0.1, 0.25
_UNSTATED_SD = 0.05  # of a bound's size


def explain_rates(situation: Situation, drg: Floats) -> Infeasibility:
    """`drg` is a rough energy of each reaction, to tell which directions are doubtful."""
    conflict = _conflict(situation)
    text, ways = conflict.explanation, least_openings(situation, drg)
    if ways:
        text += (
            f" It would be met if these could run backwards: {'; or '.join(map(listing, ways))}."
        )
    # Where nothing flows at all, relaxing bounds would leave nothing to analyse.
    repairs = []
    if _is_sealed(situation):
        text += (
            " No exchange can carry any flux, whatever is demanded. The bounds could be met with "
            f"{_missing_exchanges(situation)}: look for a closed uptake, a missing transport or a "
            "wrong coefficient there."
        )
    else:
        repairs = _least_change(situation, conflict)
    suspects = [key for way in ways for key in way]
    return Infeasibility([replace(conflict, explanation=text, suspects=suspects)], repairs)


def _is_sealed(situation: Situation) -> bool:
    network, (lower, upper) = situation.network, situation.network.bounds
    relaxed = flux_variability(network.S, np.minimum(lower, 0.0), np.maximum(upper, 0.0))
    boundary = np.array([reaction.is_boundary for reaction in network.reactions.values()])
    return bool(relaxed and boundary.any() and not relaxed.reach[:, boundary].any())


def _missing_exchanges(situation: Situation) -> str:
    """The least supply and removal of metabolites that would give a steady state."""
    network = situation.network
    identity, (lower, upper) = sparse.eye_array(len(network.metabolites)), network.bounds
    extra = np.zeros(2 * len(network.metabolites))
    program = LinearProgram(
        sparse.hstack([network.S, identity, -identity]),
        [*lower, *extra],
        [*upper, *(extra + np.inf)],
    )
    solution = program.minimise(np.concatenate([0 * lower, extra + 1]))
    assert solution is not None
    names = [f"a {kind} of {key}" for kind in ("source", "sink") for key in network.metabolites]
    amounts = solution[len(lower) :]
    return listing((names[i] for i in np.argsort(-amounts) if amounts[i] > 1e-9), 5)


def _conflict(situation: Situation) -> Conflict:
    network = situation.network
    ids, (lower, upper), cap = list(network.reactions), network.bounds, network.flux_cap
    measured = np.isin(ids, list(situation.rates))
    # Directions and the general cap are the background; any other bound is a suspect.
    wide_lower = np.where(lower >= 0, 0.0, -cap)
    wide_upper = np.where(upper <= 0, 0.0, cap)
    suspects = [(i, 1) for i in np.flatnonzero(lower > wide_lower)]
    suspects += [(i, -1) for i in np.flatnonzero(upper < wide_upper)]
    suspects.sort(key=lambda suspect: not measured[suspect[0]])
    program = LinearProgram(network.S, wide_lower, wide_upper)

    def infeasible(bounds: list[tuple[np.intp, int]]) -> bool:
        low, high = wide_lower.copy(), wide_upper.copy()
        for index, side in bounds:
            (low if side > 0 else high)[index] = (lower if side > 0 else upper)[index]
        program.set_bounds(low, high)
        return not program.is_feasible()

    members = minimal_subset(suspects, infeasible)
    terms = [
        f"{ids[i]} ≥ {lower[i]:.6g}" if side > 0 else f"{ids[i]} ≤ {upper[i]:.6g}"
        for i, side in members
    ]
    together = " together" if len(terms) > 1 else ""
    text = (
        f"No steady state satisfies {listing(terms, 12)}{together}, given the other reactions' "
        "directions."
    )
    return Conflict("rates", text, [{ids[i]: float(side) for i, side in members}])


def _least_change(situation: Situation, conflict: Conflict) -> list[Repair]:
    """The least total change, in standard deviations, of the bounds that are not protected."""
    network = situation.network
    ids, (lower, upper) = np.array(list(network.reactions)), network.bounds
    measured = np.isin(ids, list(situation.rates))
    elastic = np.flatnonzero(
        (measured | (lower > 0) | (upper < 0)) & ~np.isin(ids, list(situation.protected))
    )
    sds = np.array([_sd(situation, ids[i], lower[i], upper[i]) for i in elastic])
    cost = np.where(measured[elastic], 1.0, _MODEL_BOUND_COST) / sds
    # A bound may give way as far as zero: the direction that it states stays.
    most_down = np.where(lower >= 0, lower, np.where(measured, network.flux_cap, 0.0))[elastic]
    most_up = np.where(upper <= 0, -upper, np.where(measured, network.flux_cap, 0.0))[elastic]
    columns = network.S[:, elastic]
    program = LinearProgram(
        sparse.hstack([network.S, -columns, columns]),
        np.concatenate([lower, np.zeros(2 * len(elastic))]),
        np.concatenate([upper, most_down, most_up]),
    )
    solution = program.minimise(np.concatenate([np.zeros(len(ids)), cost, cost]))
    if solution is None:
        return []

    def with_headroom(change: Floats, most: Floats) -> Floats:
        roomy = change * (1 + _HEADROOM_SHARE) + _HEADROOM_SDS * sds
        return np.where(change > 1e-9, np.minimum(roomy, most), 0.0)

    down, up = np.split(solution[len(ids) :], 2)
    repairs = []
    for index, fall, rise, sd in zip(
        elastic, with_headroom(down, most_down), with_headroom(up, most_up), sds, strict=True
    ):
        if fall or rise:
            reaction = network.reactions[ids[index]]
            bounds = {
                "reaction": reaction.id,
                "lower": reaction.lower - fall,
                "upper": reaction.upper + rise,
            }
            change = (
                LimitInCondition(condition=situation.condition, **bounds)
                if measured[index]
                else SetBounds(**bounds)
            )
            stated = measured[index] and situation.rates[reaction.id].sd
            size = f"{(fall + rise) / sd:.2g} sd" if stated else f"{fall + rise:.3g}"
            why = (
                conflict.explanation
                if reaction.id in conflict.parts[0]
                else "No steady state satisfies it."
            )
            repairs.append(Repair(change, f"{why} Its range widens by {size}."))
    return repairs


def _sd(situation: Situation, reaction: str, lower: float, upper: float) -> float:
    rate = situation.rates.get(reaction)
    if rate and rate.sd:
        return rate.sd
    if rate and rate.lower is not None and rate.upper is not None and rate.lower < rate.upper:
        return (rate.upper - rate.lower) / (2 * RATE_SDS)
    return max(_UNSTATED_SD * min(abs(lower), abs(upper)), 1e-6)
