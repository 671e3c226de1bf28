"""The most probable thermodynamic state (PMO, Eq. 10), by branch and bound on flux signs.

A node is a partial sign pattern, and its bound is the least |m|² that the pattern allows. The
energies at that point suggest the other signs. Where they have no steady state, the node
branches on the conflict.
"""

import copy
import heapq
import itertools
from dataclasses import dataclass

import numpy as np

from pta_core.numerics.arrays import RANK_TOLERANCE, Floats, Indices, Signs
from pta_core.numerics.least_norm import Contradiction, Point
from pta_core.progress import Monitor
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.space import Space

GAP_TOLERANCE = 2e-5  # in |m|²


@dataclass(frozen=True, eq=False)
class State:
    """Flux signs that have a steady state, and the most probable point that drives them."""

    signs: Signs  # of the reversible reactions
    point: Point

    @property
    def objective(self) -> float:
        return self.point.squared_norm


@dataclass(frozen=True, eq=False)
class _Node:
    bound: float
    signs: Signs
    warm: Indices | None


class ModeSearch:
    """The search for the mode, which can stop at any time with its `best` state and `bound`."""

    def __init__(
        self,
        space: Space,
        orthants: Orthants,
        required: Signs | None = None,
        warm: Indices | None = None,
    ) -> None:
        self._space, self._orthants = space, orthants
        # A private copy, since clauses about energies hold only at this search's margin.
        self._clauses = copy.deepcopy(orthants.clauses)
        self._mean = space.drg_mean[orthants.reversible]
        self._sd = np.maximum(space.drg_sd[orthants.reversible], RANK_TOLERANCE)
        self._order = itertools.count()
        self._open: list[tuple[float, int, _Node]] = []
        self.best: State | None = None
        self.n_nodes = 0
        self._push(
            _Node(0.0, np.zeros(len(self._sd), np.int8) if required is None else required, warm)
        )

    @property
    def bound(self) -> float:
        """No state has a smaller |m|² than this."""
        return min(self._open[0][0] if self._open else np.inf, self._incumbent)

    @property
    def finished(self) -> bool:
        """Whether `best` is proved optimal or, if there is none, that no state exists."""
        return not self._open or self._is_pruned(self._open[0][0])

    def offer(self, signs: Signs) -> None:
        """Try a complete pattern as the best state."""
        self._expand(_Node(0.0, signs, None))

    def dive(self, monitor: Monitor, most_nodes: int) -> None:
        """Go depth first from the most promising node, until a better state turns up."""
        before, stack = self.best, [] if self.finished else [heapq.heappop(self._open)[2]]
        for _ in range(most_nodes):
            if not stack or self.best is not before or monitor.expired:
                break
            stack.extend(reversed(self._expand(stack.pop())))
        for node in stack:
            self._push(node)

    def prove(
        self,
        monitor: Monitor,
        give_up_above: float = np.inf,
        good_enough: float = 0.0,
        most_nodes: float = np.inf,
    ) -> None:
        """Search best first, with a dive now and then."""
        while (
            not self.finished
            and self.bound <= give_up_above
            and self._incumbent > good_enough
            and self.n_nodes < most_nodes
            and not monitor.expired
        ):
            for child in self._expand(heapq.heappop(self._open)[2]):
                self._push(child)
            if self.n_nodes % 256 == 0:
                self.dive(monitor, 64)
                monitor.report(
                    f"Proving the mode: |m|² is between {self.bound:.4f} and {self._incumbent:.4f}"
                )

    @property
    def _incumbent(self) -> float:
        return self.best.objective if self.best else np.inf

    def _is_pruned(self, bound: float) -> bool:
        return bound >= self._incumbent - GAP_TOLERANCE

    def _push(self, node: _Node) -> None:
        heapq.heappush(self._open, (node.bound, next(self._order), node))

    def _expand(self, node: _Node) -> list[_Node]:
        """Bound a node, and return its children, the most promising first."""
        self.n_nodes += 1
        orthants = self._orthants
        signs = self._clauses.propagate(node.signs)
        if signs is None or self._is_pruned(node.bound):
            return []
        point = self._space.most_probable(orthants.expand(signs), node.warm)
        if isinstance(point, Contradiction):
            self._clauses.add(signs * np.isin(orthants.reversible, point.members))
            return []
        if self._is_pruned(point.squared_norm):
            return []
        drg = self._mean + point.values[orthants.reversible]
        free = signs == 0
        suggested = np.where(free, np.where(drg > 0, -1, 1), signs).astype(np.int8)
        # Moving a distance d from a least-norm point adds at least d² to |m|².
        turn_cost = np.where(free, ((np.abs(drg) + self._space.margin) / self._sd) ** 2, np.inf)
        conflict = self._conflict(suggested, turn_cost)
        if conflict is not None:
            literals = np.flatnonzero((conflict != 0) & free)
            return _branches(point, signs, suggested, literals, turn_cost)
        shortfall = np.where(free, self._space.margin - np.abs(drg), 0.0) / self._sd
        if shortfall.max(initial=0.0) <= 1e-9:
            self.best = State(suggested, point)
            return []
        literal = shortfall.argmax(keepdims=True)
        kept = signs.copy()
        kept[literal] = suggested[literal]
        return [
            _Node(point.squared_norm + shortfall.max() ** 2, kept, point.active),
            *_branches(point, signs, suggested, literal, turn_cost),
        ]

    def _conflict(self, signs: Signs, turn_cost: Floats) -> Signs | None:
        """The broken clause that raises the bound most, learning one if none is known."""
        broken = self._clauses.broken_by(signs)
        if not len(broken):
            learned = self._orthants.learn(signs, np.minimum(turn_cost, 1e6))
            if learned is not None:
                self._clauses.add(learned)
            return learned
        cheapest_way_out = np.where(broken != 0, turn_cost, np.inf).min(axis=1, initial=np.inf)
        return broken[cheapest_way_out.argmax()]


def _branches(
    point: Point, signs: Signs, suggested: Signs, literals: Indices, turn_cost: Floats
) -> list[_Node]:
    """Disjoint children: the k-th keeps the first k - 1 suggested signs and turns the k-th."""
    children, signs = [], signs.copy()
    for literal in literals[np.argsort(turn_cost[literals], kind="stable")]:
        signs[literal] = -suggested[literal]
        children.append(_Node(point.squared_norm + turn_cost[literal], signs.copy(), point.active))
        signs[literal] = suggested[literal]
    return children
