"""Internal cycles: which exist, which are forced, and the bounds that force them."""

from dataclasses import dataclass

import numpy as np

from pta_core.curation.findings import Conflict, Fluxes
from pta_core.errors import listing
from pta_core.network.elementary import elementary_modes
from pta_core.numerics.arrays import Floats, Labels
from pta_core.thermo.problem import Problem


@dataclass(frozen=True)
class Cycles:
    cycles: list[Fluxes]
    complete: bool


def forced_cycles(problem: Problem) -> Cycles:
    """The cycles of constrained reactions that can each run only the cycle's way."""
    signs = problem.fixed_signs
    modes = elementary_modes(problem.S[:, problem.gamma], signs > 0, signs < 0)
    return Cycles([named(problem.constrained, mode) for mode in modes.fluxes], modes.complete)


def cycle_conflict(cycle: Fluxes) -> Conflict:
    text = (
        f"{describe(cycle)} form a closed cycle, and each can run only that way. "
        "Round a cycle the energies sum to zero, so they cannot all run downhill."
    )
    return Conflict("cycle", text, [cycle])


def named(reactions: Labels, fluxes: Floats) -> Fluxes:
    return {str(reactions[i]): round(float(fluxes[i]), 6) for i in np.flatnonzero(fluxes)}


def describe(fluxes: Fluxes) -> str:
    return listing(
        (key if value > 0 else f"{key} (backwards)" for key, value in fluxes.items()), 12
    )
