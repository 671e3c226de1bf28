"""Lossy reduction after NetworkReducer.

Reactions go one at a time, the one with the narrowest flux range first, unless something protected
needs them. Each protected function keeps a steady state as its witness, so only the functions
whose witness uses a reaction are solved again. The ranges are found once, not after each removal.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pta_core.errors import SolverError
from pta_core.network.coupling import find_chains
from pta_core.network.variability import AMPLE, flux_ranges, flux_variability
from pta_core.numerics.arrays import Floats, Mask
from pta_core.progress import Monitor
from pta_core.solvers.linear import LinearProgram

Bounds = tuple[Floats, Floats]
_SHARE_OF_REACH = 0.01
_IDLE = 1e-11


@dataclass(eq=False)
class _Function:
    """Bounds that some steady state must keep, and one that does."""

    program: LinearProgram
    lower: Floats
    upper: Floats
    witness: Floats

    def survives(self, removed: Mask) -> bool:
        if not (np.abs(self.witness[removed]) > _IDLE).any():
            return True
        if (self.lower[removed] > 0).any() or (self.upper[removed] < 0).any():
            return False
        self.program.set_bounds(self.lower * ~removed, self.upper * ~removed)
        if feasible := self.program.is_feasible():
            self.witness = self.program.point()
        return feasible


def prune(
    S: sparse.csc_array,
    phenotypes: Sequence[Bounds],
    protected: Mask,
    protected_metabolites: Sequence[int],
    monitor: Monitor,
) -> Mask:
    """The reactions to keep. Each phenotype must have a steady state, and keeps one.

    A protected reaction keeps each direction that it has within the phenotypes' joint bounds, and
    a protected metabolite keeps a reaction that can carry flux.
    """
    lower, upper = np.min(phenotypes, axis=0)[0], np.max(phenotypes, axis=0)[1]
    found = flux_variability(S, lower, upper, monitor)
    assert found
    live = found.reach.max(axis=0) > 0
    chains = find_chains(S[:, live])
    matrix = chains.S[np.unique(chains.S.indices)]
    joint = chains.bounds(lower[live], upper[live])
    least, most, _ = flux_ranges(matrix, *joint, monitor)
    width = most - least
    kept = np.isin(np.arange(len(width)), chains.chain[protected[live]])
    for row in protected_metabolites:
        if len(users := chains.chain[S[:, live][[row]].nonzero()[1]]) and not kept[users].any():
            kept[users[width[users].argmax()]] = True
    functions = [_function(matrix, *chains.bounds(low[live], up[live])) for low, up in phenotypes]
    functions += _directions(matrix, joint, np.minimum([most, -least], AMPLE) * kept, monitor)
    removed = np.zeros(len(width), bool)
    candidates = [chain for chain in np.argsort(width.round(6), kind="stable") if not kept[chain]]
    for done, chain in enumerate(candidates):
        monitor.report("Removing what nothing protected needs", done / len(candidates))
        monitor.check("reducing the model")
        removed[chain] = True
        if needs := next((f for f in functions if not f.survives(removed)), None):
            removed[chain] = False
            functions.sort(key=lambda function: function is not needs)
    keep = protected.copy()
    keep[live] |= ~removed[chains.chain]
    return keep


def _function(S: sparse.csc_array, lower: Floats, upper: Floats) -> _Function:
    program = LinearProgram(S, lower, upper)
    if not program.is_feasible():
        raise SolverError("A protected phenotype is only just feasible. Widen its rates a little.")
    return _Function(program, lower, upper, program.point())


def _directions(
    S: sparse.csc_array, bounds: Bounds, reach: Floats, monitor: Monitor
) -> list[_Function]:
    """Pack the directions that have some reach into a few functions, by first fit."""
    functions: list[_Function] = []
    wanted = np.argwhere(reach > 1e-6)
    for done, (side, chain) in enumerate(wanted):
        monitor.report("Finding a steady state for each protected reaction", done / len(wanted))
        least = _SHARE_OF_REACH * reach[side, chain]
        for function in [*functions, None]:
            if function is None:
                functions.append(function := _function(S, *bounds))
            lower, upper = function.lower.copy(), function.upper.copy()
            if side:
                upper[chain] = min(upper[chain], -least)
            else:
                lower[chain] = max(lower[chain], least)
            if not lower[chain] <= function.witness[chain] <= upper[chain]:
                function.program.set_bounds(lower, upper)
                if lower[chain] > upper[chain] or not function.program.is_feasible():
                    continue
                function.witness = function.program.point()
            function.lower, function.upper = lower, upper
            break
    return functions
