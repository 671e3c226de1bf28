"""Which one-way reactions would have to run backwards for a steady state to exist."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from pta_core.curation.findings import Situation
from pta_core.network.variability import AMPLE
from pta_core.numerics.arrays import Floats
from pta_core.solvers.linear import LinearProgram

_ALTERNATIVES = 3
_LARGEST_SET = 3
_ENERGY_SCALE = 5.0  # kJ/mol uphill that make an opening e times dearer


def openings_to_turn(
    situation: Situation, drg: Floats, reaction: str, way: int, keep: frozenset[str] = frozenset()
) -> list[list[str]]:
    """What else must be opened for a reaction to run forwards (+1) or backwards (-1)."""
    network = situation.network
    lower, upper = sorted([way * AMPLE, way * network.flux_cap])
    turned = replace(situation, network=network.bounded({reaction: (lower, upper)}))
    return least_openings(turned, drg, keep)


def least_openings(
    situation: Situation, drg: Floats, keep: frozenset[str] = frozenset()
) -> list[list[str]]:
    """A few small sets of reactions, those that would run downhill backwards first."""
    network = situation.network
    ids, (lower, upper) = np.array(list(network.reactions)), network.bounds
    columns = np.flatnonzero(
        [
            situation.is_openable(r) and not (r.is_boundary or r.is_biomass or r.id in keep)
            for r in network.reactions.values()
        ]
    )
    backwards = np.where(lower[columns] == 0, -1.0, 1.0)
    cost = np.exp(np.clip(backwards * drg[columns] / _ENERGY_SCALE, -6, 6))
    matrix = sparse.hstack([network.S, network.S[:, columns] * backwards])
    lower, upper = (
        np.append(lower, 0 * cost),
        np.append(upper, np.full(len(cost), network.flux_cap)),
    )
    program, ways = LinearProgram(matrix, lower, upper), []
    for _ in range(2 * _ALTERNATIVES):
        flux = program.minimise(np.append(np.zeros(len(ids)), cost))
        if flux is None or not (used := np.flatnonzero(flux[len(ids) :] > 1e-9)).size:
            break
        used = used[np.argsort(cost[used])]
        if len(used) <= _LARGEST_SET:
            ways.append(ids[columns[used]].tolist())
        upper[len(ids) + used[0]] = 0.0
        program.set_bounds(lower, upper)
    return ways[:_ALTERNATIVES]
