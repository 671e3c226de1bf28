"""Directions for hit-and-run, as changes of ΔrG', most of them sparse.

Reactions near equilibrium make the space a bundle of thin slabs. A good direction changes one
energy and runs along the slabs of all the others. Any fixed set of directions that spans the
space gives the right distribution; these only make it come sooner.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import sparse

from pta_core.numerics.arrays import RANK_TOLERANCE, Floats, Indices, Mask, compact_svd
from pta_core.sampling.reduced import ReducedSpace
from pta_core.solvers.linear import LinearProgram

_WALL_QUANTILE = 0.08
_PRIOR_WEIGHT = 0.15  # a sum of lengths overstates the length of a sum
_WALL_STIFFNESS = (2.0, 6.0, 20.0)
_COLLECTIVE_MOVES, _SLOW_RATE = 32, 0.5
# Rough costs in plain steps. Fixed, not timed, so that a seed repeats its run.
_CROSSING_COST, _ROWS_PER_STEP = 2.0, 200


@dataclass(frozen=True, eq=False)
class Directions:
    changes: sparse.csr_array  # (moves, reactions)
    crossing: Mask  # the moves made for changing orthant
    jumps: sparse.csr_array  # the expected squared change of each ΔrG' in one step

    def schedule(self, slowness: Floats, turnable: Mask, rng: np.random.Generator) -> "Schedule":
        """Every move once, and as much work again on the moves of the slowest reactions.

        `slowness` is each reaction's autocorrelation time without repeats.
        """
        crosses = abs(self.changes) @ turnable > 0
        cost = 1 + _CROSSING_COST * crosses + np.diff(self.changes.indptr) / _ROWS_PER_STEP
        mobility = self.jumps.sum(axis=0) + 1e-300
        urgency = (slowness / slowness.max()) ** 3 / mobility
        worth = np.sqrt(self.jumps.multiply(urgency).max(axis=1).toarray().ravel() / cost)
        repeats = (worth * cost.sum() / (worth @ cost) + rng.random(len(cost))).astype(int)
        extra = np.repeat(np.arange(len(cost)), repeats)
        order = rng.permutation(len(cost) + len(extra))
        return Schedule(
            moves=np.concatenate([np.arange(len(cost)), extra])[order],
            crosses=np.concatenate([self.crossing, crosses[extra]])[order],
            effort=1 + repeats @ self.jumps / mobility,
        )


@dataclass(frozen=True, eq=False)
class Schedule:
    moves: Indices
    crosses: Mask
    effort: Floats  # how many times faster each reaction should move for the repeats


class DirectionFinder:
    def __init__(self, space: ReducedSpace) -> None:
        self._space = space
        self._basic = _metabolite_moves(space)
        n_reactions = len(space.mean)
        self._density = np.zeros(n_reactions)
        self._prior_cost = _PRIOR_WEIGHT * np.linalg.norm(space.displacement(self._basic), axis=1)
        # Variables: rises and falls of each ΔrG', then of each basic move.
        identity = sparse.eye_array(n_reactions)
        matrix = sparse.hstack([identity, -identity, -self._basic.T, self._basic.T])
        self._program = LinearProgram(matrix, 0.0, np.inf)
        self._n_variables = matrix.shape[1]

    def basic(self) -> Directions:
        """Directions that need no draws to fit."""
        return self._collect(self._basic, np.zeros(self._basic.shape[0], bool))

    def fit(self, drg: Floats, turns: list[tuple[Indices, Floats]]) -> Directions:
        """Directions suited to the draws (rows of `drg`), with one for each joint turn."""
        nearest = np.quantile(np.abs(drg), _WALL_QUANTILE, axis=0)
        self._density = _WALL_QUANTILE / np.maximum(nearest, 1e-3)
        self._program.set_bounds(np.zeros(self._n_variables), np.full(self._n_variables, np.inf))
        self._program.minimise(np.concatenate([self._density] * 2 + [self._prior_cost] * 2))
        reversible = self._space.orthants.reversible
        demands = [(reaction, np.ones(1)) for reaction in reversible[:, None]] + turns
        moves = [move for demand in demands if (move := self._cheapest(*demand)) is not None]
        n_crossing = len(moves)
        mobility = self._jumps(self._basic).sum(axis=0) + sum(map(self._jumps, moves))
        wanted = drg.var(axis=0)
        for reaction in np.flatnonzero(self._space.full.drg_sd > RANK_TOLERANCE):
            if mobility[reaction] < wanted[reaction]:
                move = self._cheapest(np.array([reaction]), np.ones(1))
                if move is not None:
                    moves.append(move)
                    mobility += self._jumps(move)
        found = sparse.csr_array(np.reshape(moves, (-1, len(wanted))))
        changes = sparse.csr_array(sparse.vstack([found, self._basic]))
        changes = sparse.csr_array(sparse.vstack([changes, self._collective(changes)]))
        return self._collect(changes, np.arange(changes.shape[0]) < n_crossing)

    def _cheapest(self, reactions: Indices, changes: Floats) -> Floats | None:
        """The sparse move that changes each of `reactions` by at least so much."""
        n = len(self._density)
        lower, upper = np.zeros(self._n_variables), np.full(self._n_variables, np.inf)
        lower[reactions + n * (changes < 0)] = np.abs(changes)
        upper[reactions + n * (changes > 0)] = 0.0
        self._program.set_bounds(lower, upper)
        if not self._program.is_feasible():
            return None
        rises, falls = np.split(self._program.point()[2 * n :], 2)
        return _tidy((rises - falls) @ self._basic)

    def _collective(self, changes: sparse.csr_array) -> sparse.csr_array:
        """Dense moves along the modes that `changes` would explore slowest.

        A chemical group can shift dozens of metabolites together at little cost, which a sum
        over metabolites cannot see. Treating the walls as springs makes this an eigenproblem.
        """
        root = self._space.root
        walls = root * self._density[:, None]
        springs, identity = walls.T @ walls, np.eye(root.shape[1])
        steps = self._space.displacement(changes) / np.sqrt(self._resistance(changes))[:, None]
        slowest = (0, min(_COLLECTIVE_MOVES, len(identity)) - 1)
        rates, modes = scipy.linalg.eigh(
            steps.T @ steps, np.linalg.inv(identity + springs), subset_by_index=slowest
        )
        modes = modes[:, rates < _SLOW_RATE]
        moves = np.array(
            [np.linalg.solve(identity + k**2 * springs, modes).T for k in _WALL_STIFFNESS]
        )
        speed = (moves * modes.T).sum(axis=-1) ** 2 / self._resistance(moves @ root.T)
        return sparse.csr_array(moves[speed.argmax(axis=0), np.arange(modes.shape[1])] @ root.T)

    def _resistance(self, changes: np.ndarray) -> Floats:
        """About 1 / (mean squared step) along each move, from the prior and the walls."""
        prior = (self._space.displacement(changes) ** 2).sum(axis=-1)
        return prior / 2 + (abs(changes) @ self._density) ** 2 / 2 + 1e-300

    def _jumps(self, changes: np.ndarray) -> np.ndarray:
        return changes**2 * (1 / self._resistance(changes))[..., None]

    def _collect(self, changes: sparse.csr_array, crossing: Mask) -> Directions:
        """Keep the first of each set of parallel moves."""
        changes.sort_indices()
        first: dict[bytes, int] = {}
        for move, (start, end) in enumerate(zip(changes.indptr, changes.indptr[1:], strict=False)):
            shape = np.round(changes.data[start:end] / changes.data[start], 6)
            first.setdefault(changes.indices[start:end].tobytes() + shape.tobytes(), move)
        kept = np.array(list(first.values()))
        return Directions(
            changes[kept], crossing[kept], sparse.csr_array(self._jumps(changes[kept]))
        )


def _metabolite_moves(space: ReducedSpace) -> sparse.csr_array:
    """One move per concentration, and more for whatever energies these cannot reach."""
    problem = space.full.problem
    moves = sparse.csr_array(problem.thermo_stoichiometry)[problem.log_conc_sd > 0]
    moves = moves[np.diff(moves.indptr) > 0]
    reached = compact_svd(moves @ space.span)[2]
    if len(reached) == space.n_dimensions:
        return moves
    rest = compact_svd(np.eye(space.n_dimensions) - reached.T @ reached)[2] @ space.span.T
    return sparse.csr_array(sparse.vstack([moves, sparse.csr_array([_tidy(row) for row in rest])]))


def _tidy(change: Floats) -> Floats:
    return np.where(np.abs(change) > 1e-9 * np.abs(change).max(), change, 0.0)
