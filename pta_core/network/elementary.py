"""Elementary flux modes of a closed network, by the double description method."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pta_core.network.variability import flux_variability
from pta_core.numerics.arrays import Floats, Mask
from pta_core.solvers.linear import LinearProgram

MOST_MODES = 2000
_ZERO = 1e-9


@dataclass(frozen=True, eq=False)
class Modes:
    fluxes: Floats  # (mode, reaction), scaled so that the least non-zero size is 1
    complete: bool  # False where the cap cut the list short


def cycle_directions(S: sparse.csc_array, forward: Mask, backward: Mask) -> Mask:
    """Which of the allowed directions (rows: forward, backward) lie on some cycle."""
    found = flux_variability(S, -backward.astype(float), forward.astype(float))
    assert found  # zero flux is always a steady state here
    return found.reach > 0


def elementary_modes(
    S: sparse.csc_array, forward: Mask, backward: Mask, most: int = MOST_MODES
) -> Modes:
    """The minimal cycles of S that keep to the allowed directions, shortest first.

    Past `most`, the list holds one cycle through each reaction that lies on any.
    """
    sides, reactions = np.nonzero(cycle_directions(S, forward, backward))
    signs = 1 - 2 * sides
    split = S[:, reactions].toarray() * signs
    split = split[np.abs(split).any(axis=1)]
    found, complete = [np.zeros((0, S.shape[1]))], True
    for part in _independent_parts(split):
        rays = _extreme_rays(split[:, part], most)
        if rays is None:
            rays, complete = _covering_rays(split[:, part], reactions[part]), False
        fluxes = np.zeros((len(rays), S.shape[1]))
        np.add.at(fluxes.T, reactions[part], (rays * signs[part]).T)
        found.append(fluxes)
    fluxes = np.concatenate(found)
    fluxes[np.abs(fluxes) < _ZERO] = 0.0
    fluxes = fluxes[fluxes.any(axis=1)]
    # A cycle of reversible reactions appears once in each direction.
    _, first = np.unique(fluxes != 0, axis=0, return_index=True)
    fluxes = fluxes[sorted(first, key=lambda mode: (np.count_nonzero(fluxes[mode]), mode))]
    least = np.abs(fluxes).min(axis=1, where=fluxes != 0, initial=np.inf, keepdims=True)
    return Modes((fluxes / least).round(9)[:most], complete and len(fluxes) <= most)


def _kernel(matrix: Floats) -> tuple[Floats, Mask]:
    """A null-space basis (rows) that is the identity on the returned columns."""
    basis = scipy.linalg.null_space(matrix, rcond=_ZERO).T
    pivots = scipy.linalg.qr(basis, mode="r", pivoting=True)[1][: len(basis)]
    basis = np.linalg.solve(basis[:, pivots], basis)
    return np.where(np.abs(basis) > _ZERO, basis, 0.0), np.isin(np.arange(matrix.shape[1]), pivots)


def _independent_parts(matrix: Floats) -> list[Mask]:
    if not matrix.size:
        return []
    support = sparse.csr_array(_kernel(matrix)[0] != 0, dtype=float)
    count, labels = connected_components(support.T @ support, directed=False)
    return [labels == label for label in range(count)]


def _extreme_rays(matrix: Floats, most: int) -> Floats | None:
    """The edges of the cone `matrix @ x = 0, x >= 0`. None if they grow too many on the way."""
    rays, done = _kernel(matrix)
    dimension = len(rays)
    while not done.all():
        n_pairs = (rays > 0).sum(axis=0) * (rays < 0).sum(axis=0)
        column = np.where(done, np.inf, n_pairs).argmin()
        values, zeros = rays[:, column], (rays[:, done] == 0).astype(np.float32)
        kept = [rays[values >= 0]]
        below = np.flatnonzero(values < 0)
        for above in np.flatnonzero(values > 0):
            shared = zeros[below] * zeros[above]
            near = shared.sum(axis=1) >= dimension - 2
            # Two rays span an edge only if no third is zero wherever both are.
            adjacent = below[near][(shared[near] @ (1 - zeros).T == 0).sum(axis=1) == 2]
            kept.append(values[above] * rays[adjacent] - values[adjacent, None] * rays[above])
            if sum(map(len, kept)) > 2 * most:
                return None
        rays = np.concatenate(kept)
        rays /= np.abs(rays).max(axis=1, keepdims=True)
        rays[np.abs(rays) < _ZERO] = 0.0
        done[column] = True
    return rays


def _covering_rays(matrix: Floats, reactions: np.ndarray) -> Floats:
    program = LinearProgram(matrix, 0.0, np.inf)
    columns, rays = np.arange(len(reactions)), np.zeros((0, len(reactions)))
    for column in columns:
        if not rays[:, column].any():
            opposite = (reactions == reactions[column]) & (columns != column)
            program.set_bounds(1.0 * (columns == column), np.where(opposite, 0.0, np.inf))
            ray = program.minimise(np.ones(len(columns)))
            if ray is not None:
                rays = np.vstack([rays, np.where(ray > _ZERO, ray, 0.0)])
    return rays
