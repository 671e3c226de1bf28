"""What an optimisation is asked and what it answers, and the tree search that both methods use."""

import heapq
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

import numpy as np
import pandas as pd

from pta_core.numerics.arrays import Floats, Labels
from pta_core.progress import Monitor
from pta_core.thermo.problem import Problem

Kind = Literal["flux", "drg", "log_conc"]
KINDS: tuple[Kind, ...] = ("flux", "drg", "log_conc")
Node = TypeVar("Node")
_FIRST_NODES = 10


@dataclass(frozen=True)
class Goal:
    """Make `sense` times one flux, energy or log concentration as large as it can be."""

    kind: Kind
    index: int
    sense: int


@dataclass(frozen=True, eq=False)
class Extreme:
    """In terms of the goal's own sense: some state reaches `value`, and none passes `bound`."""

    value: float
    bound: float
    flux: Floats | None = None  # of that state, for a flux goal

    @property
    def proved(self) -> bool:
        return not improves(self.bound, self.value)


class Optimiser(Protocol):
    problem: Problem

    def extreme(self, goal: Goal, monitor: Monitor, most_nodes: float = np.inf) -> Extreme: ...


def labels_of(problem: Problem, kind: Kind) -> Labels:
    return {"flux": problem.reactions, "drg": problem.constrained, "log_conc": problem.species}[
        kind
    ]


def improves(new: float, old: float) -> bool:
    """By more than the tolerance to which optima are proved."""
    return new > old + 1e-8 + 1e-6 * min(abs(new), abs(old), 1e6)


def best_first(
    root: Node,
    expand: Callable[[Node], tuple[float, list[Node]]],
    incumbent: Callable[[], float],
    monitor: Monitor,
    most_nodes: float = np.inf,
) -> float:
    """Maximise, and return the bound. `expand` gives a node's bound and its children.

    Among equal bounds the newest node comes first, so the search dives across plateaus.
    """
    order = itertools.count()
    heap: list[tuple[float, int, float, Node]] = [(-np.inf, 0, np.inf, root)]
    for done in itertools.count():
        if not heap or not improves(heap[0][2], incumbent()):
            return incumbent()
        if done >= most_nodes or (done and monitor.expired):
            break
        bound, children = expand(heapq.heappop(heap)[3])
        for child in reversed(children):
            heapq.heappush(heap, (-float(f"{bound:.7g}"), -next(order), bound, child))
    return max(entry[2] for entry in heap)


def range_table(
    optimiser: Optimiser, items: Iterable[tuple[Kind, int]], monitor: Monitor, message: str
) -> pd.DataFrame:
    """No state lies outside `lower` and `upper`. Unless `proved`, the range may be narrower."""
    goals = [Goal(kind, index, sense) for kind, index in items for sense in (-1, 1)]
    found: dict[Goal, Extreme] = {}
    # The easy ones first, so that a time limit falls on those that are hard to prove.
    for most_nodes in (_FIRST_NODES, 30 * _FIRST_NODES, np.inf):
        left = [goal for goal in goals if goal not in found or not found[goal].proved]
        for done, goal in enumerate(left):
            if goal in found and monitor.expired:
                break
            monitor.report(f"{message}: {len(left) - done:,} limits to go", done / len(left))
            new = optimiser.extreme(goal, monitor, most_nodes)
            old = found.get(goal, new)
            found[goal] = Extreme(max(new.value, old.value), min(new.bound, old.bound))
    rows = []
    for lowest, highest in zip(goals[::2], goals[1::2], strict=True):
        low, high = found[lowest], found[highest]
        label = str(labels_of(optimiser.problem, lowest.kind)[lowest.index])
        limits = np.array([-low.bound, high.bound, -low.value, high.value]) + 0.0
        rows.append((lowest.kind, label, *limits, low.proved and high.proved))
    columns = ["quantity", "item", "lower", "upper", "least_found", "most_found", "proved"]
    return pd.DataFrame(rows, columns=columns)
