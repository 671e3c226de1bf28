"""A model's internal cycles, forced or not, and its cycles that make energy from nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pta_core.curation.cofactors import PHOSPHATE_COUPLES, REDOX_COUPLES, Carriers
from pta_core.curation.cycles import named
from pta_core.curation.findings import Fluxes
from pta_core.network.elementary import elementary_modes
from pta_core.network.model import Network
from pta_core.solvers.linear import LinearProgram
from pta_core.thermo.compartments import cytosol_of, guess_roles
from pta_core.thermo.matching import Match


@dataclass(frozen=True)
class Structure:
    internal: list[Fluxes]  # the elementary flux modes with every exchange closed
    complete: bool
    energy_generating: dict[str, Fluxes]  # the smallest cycle that recharges each carrier


def assess_structure(network: Network, matches: Mapping[str, Match]) -> Structure:
    ids, (lower, upper) = np.array(list(network.reactions)), network.bounds
    internal = np.array([not (r.is_boundary or r.is_biomass) for r in network.reactions.values()])
    forward, backward = internal & (upper > 0), internal & (lower < 0)
    modes = elementary_modes(network.S, forward, backward)
    drains = _drains(network, Carriers(network, matches))
    rows = {key: row for row, key in enumerate(network.metabolites)}
    columns = np.zeros((len(rows), len(drains)))
    for column, drain in enumerate(drains.values()):
        columns[[rows[key] for key in drain], column] = list(drain.values())
    open_ways = np.where(np.append(forward, backward), np.inf, 0.0)
    program = LinearProgram(
        sparse.hstack([network.S, -network.S, sparse.csc_array(columns)]), 0.0, 0.0
    )
    generating = {}
    for name, chosen in zip(drains, np.eye(len(drains)), strict=True):
        program.set_bounds(
            np.append(np.zeros(len(open_ways)), chosen), np.append(open_ways, chosen)
        )
        # The least total flux is a vertex, and so a cycle with nothing to spare.
        if (
            program.is_feasible()
            and (flux := program.minimise(np.ones(len(open_ways) + len(drains)))) is not None
        ):
            generating[name] = named(
                ids, (flux[: len(ids)] - flux[len(ids) : 2 * len(ids)]).round(8)
            )
    return Structure([named(ids, mode) for mode in modes.fluxes], modes.complete, generating)


def _drains(network: Network, carriers: Carriers) -> dict[str, dict[str, float]]:
    """Reactions that only spend a carrier. None should be able to run."""
    drains = {}
    cytosol = cytosol_of(network)
    for name, couple in (PHOSPHATE_COUPLES | REDOX_COUPLES).items():
        if name != "ATP to AMP" and (found := carriers.couple(couple, cytosol)):
            drains[name] = found
    for key, role in guess_roles(network).items():
        inner, other = carriers.proton(cytosol), carriers.proton(key)
        if inner and other and role in ("periplasm", "outside", "mitochondrion"):
            inward = -1.0 if role == "mitochondrion" else 1.0
            drains[f"the proton gradient to {key}"] = {inner: inward, other: -inward}
    return drains
