"""Standard reaction energies with their full covariance, across any number of membranes.

Each species has a potential, ΔfG'° - RT ln10 pH nH + F φ z, and ΔrG'° = Sᵀ potential. So the
energies sum to zero round every cycle.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import constants, sparse

from pta_core.caching import cached_arrays
from pta_core.errors import InputError, listing
from pta_core.network.edits import SetEnergy
from pta_core.network.elementary import cycle_directions
from pta_core.network.model import Network
from pta_core.numerics.arrays import RANK_TOLERANCE, Floats, Indices, Labels, Mask, compact_svd
from pta_core.thermo import equilibrator
from pta_core.thermo.compartments import Compartment
from pta_core.thermo.matching import Match

GAS_CONSTANT = constants.R / 1000  # kJ/mol/K
FARADAY = constants.value("Faraday constant") / 1000  # kJ/mol/V
UNKNOWN_SD = 200.0  # kJ/mol. eQuilibrator's own 1e5 would ruin the conditioning.
_CYCLE_TOLERANCE = 4.5  # standard deviations


@dataclass(frozen=True, eq=False)
class Potentials:
    """One row per metabolite of the network, in kJ/mol."""

    mean: Floats
    finite: Floats  # a root of the covariance
    free: sparse.csr_array  # the dimensions about which nothing is known
    proton: dict[str, float]  # by compartment


@dataclass(frozen=True, eq=False)
class Energies:
    mean: Floats
    root: Floats
    known: Mask  # False where the value rests on a free dimension

    @property
    def sd(self) -> Floats:
        return np.linalg.norm(self.root, axis=1)


def species_potentials(
    network: Network,
    matches: Mapping[str, Match],
    compartments: Mapping[str, Compartment],
    temperature: float,
) -> Potentials:
    per_ph = GAS_CONSTANT * temperature * math.log(10)
    species = [(matches[m.id], compartments[m.compartment]) for m in network.metabolites.values()]
    known = np.array([match.has_energy for match, _ in species])
    wanted = [
        (match.compound.id, place.ph, place.ionic_strength_M, place.pmg)
        for match, place in species
        if match.compound and match.has_energy
    ]
    formation = cached_arrays(
        "energies",
        (wanted, temperature),
        lambda: equilibrator.formation_energies(wanted, temperature),
    )

    def spread(rows: Floats) -> Floats:
        full = np.zeros((len(species), *rows.shape[1:]))
        full[known] = rows
        return full

    mean, unknown = spread(formation["mean"]), {}
    for row, (match, place) in enumerate(species):
        mean[row] += FARADAY * place.potential_V * (match.charge or 0)
        if match.has_energy or match.is_proton:
            mean[row] -= per_ph * place.ph * match.formulas[0].get("H", 0)
        else:
            # The two pH terms cancel for a single species, and its ΔfG is a free dimension.
            unknown[row] = match.key
    keys, columns = np.unique(list(unknown.values()), return_inverse=True)
    own = sparse.csr_array(
        (np.ones(len(unknown)), (np.fromiter(unknown, int), columns)),
        shape=(len(species), len(keys)),
    )
    return Potentials(
        mean,
        spread(formation["finite"]),
        sparse.csr_array(sparse.hstack([sparse.csr_array(spread(formation["free"])), own])),
        {key: FARADAY * c.potential_V - per_ph * c.ph for key, c in compartments.items()},
    )


def reaction_energies(
    S: sparse.csc_array, potentials: Potentials, added_protons: Sequence[Mapping[str, float]]
) -> tuple[Energies, sparse.csr_array]:
    """Energies for the columns of S, as far as they are known, and their free dimensions."""
    protons = [sum(n * potentials.proton[c] for c, n in added.items()) for added in added_protons]
    free = sparse.csr_array(S.T @ potentials.free)
    known = abs(free).sum(axis=1) < RANK_TOLERANCE
    return Energies(S.T @ potentials.mean + protons, S.T @ potentials.finite, known), free


def with_free_dimensions(energies: Energies, free: sparse.csr_array, chosen: Mask) -> Energies:
    """The `chosen` reactions' energies, centred and made wide where nothing is known."""
    unknown = ~energies.known[chosen]
    rows = free[np.flatnonzero(chosen)[unknown]]
    span = compact_svd(rows[:, np.unique(rows.indices)].toarray())[0]
    basis = np.zeros((chosen.sum(), span.shape[1]))
    basis[unknown] = span
    mean, root = energies.mean[chosen], energies.root[chosen]
    return Energies(
        mean - basis @ (basis.T @ mean), np.hstack([root, UNKNOWN_SD * basis]), ~unknown
    )


def with_own_values(
    energies: Energies,
    S: sparse.csc_array,
    reactions: Labels,
    directions: Mask,
    changes: Sequence[SetEnergy],
) -> Energies:
    """Put in the user's energies. `directions` says which can run forwards (row 0) and backwards.

    A cycle whose energies did not sum to zero could spin. So where a changed reaction lies on a
    cycle that can run, the cycle's other reactions share the difference.
    """
    position = {reaction: row for row, reaction in enumerate(reactions)}
    changes = [change for change in changes if change.reaction in position]
    if not changes:
        return energies
    given = {change.reaction: change for change in changes if change.mean is not None}
    rows = [position[reaction] for reaction in given]
    on_cycle = np.flatnonzero(cycle_directions(S, *directions).any(axis=0))
    cycles = compact_svd(np.hstack([_cycles_among(S, on_cycle), _cycles_among(S, rows)]))[0]

    def closing(chosen: list[int]) -> Floats:
        """The least change of all energies that moves each chosen one and keeps cycles closed."""
        columns = -cycles @ cycles[chosen].T
        columns[chosen, range(len(chosen))] += 1
        return columns

    mean, root, known = energies.mean, energies.root, energies.known.copy()
    if given:
        values, sds = np.array([(change.mean, change.sd) for change in given.values()], float).T
        weights, moves = 1 / np.maximum(sds, 1e-3), closing(rows)
        effect = moves @ np.linalg.pinv(moves[rows] * weights[:, None], rcond=1e-10) * weights
        mean = mean + effect @ (values - mean[rows])
        root = np.hstack([root - effect @ root[rows], effect * sds])
        known[rows] = True
        # Rounding in a table leaves cycles open by a few hundredths.
        misfit = np.abs(mean[rows] - values) > _CYCLE_TOLERANCE * sds + 0.05
        if misfit.any():
            raise InputError(
                f"The standard energies given for {listing(reactions[rows][misfit])} do not sum to "
                "zero round a cycle that these reactions form. Check their signs and directions, "
                "or give them a larger sd."
            )
    for change in changes:
        if change.mean is None:
            move = closing([position[change.reaction]])
            root = np.hstack([root, change.sd * move / move[position[change.reaction]]])
    return Energies(mean, root, known)


def _cycles_among(S: sparse.csc_array, columns: Indices | list[int]) -> Floats:
    part = S[:, columns]
    basis = scipy.linalg.null_space(part[np.unique(part.indices)].toarray(), rcond=1e-9)
    cycles = np.zeros((S.shape[1], basis.shape[1]))
    cycles[columns] = basis
    return cycles
