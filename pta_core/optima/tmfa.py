"""TMFA: independent bounds on concentrations and standard energies.

A flux may be zero, and otherwise runs downhill. No big-M links the two sides. A flux LP proposes
the directions in use, an energy LP tries to drive them all, and where it cannot, or falls short
of the goal, the search branches on which of the directions to blame is closed. What either side
finds impossible is kept as a clause for all later goals.
"""

import numpy as np

from pta_core.errors import InfeasibleError, TimeLimitError
from pta_core.numerics.arrays import Floats, Mask, Signs
from pta_core.optima.extremes import Extreme, Goal, Kind, best_first, improves
from pta_core.optima.tmfa_sides import EnergySide, FluxSide
from pta_core.progress import Monitor
from pta_core.thermo.orthants import Clauses
from pta_core.thermo.problem import Problem
from pta_core.thermo.space import CONFIDENCE

_CLOSED, _DRIVEN = -1, 1  # what a node has decided for a direction; 0 for nothing yet


class Tmfa:
    def __init__(self, problem: Problem, confidence: float = CONFIDENCE) -> None:
        self.problem, self._fluxes = problem, FluxSide(problem)
        self._energies = EnergySide(problem, confidence, self._fluxes.directions)
        self._given = np.where(self._fluxes.open, 0, _CLOSED).astype(np.int8)
        self._given[self._energies.uphill] = _CLOSED
        self._clauses, self._tried = Clauses(len(self._given)), self._given != 0
        self._reached: dict[tuple[Kind, int], Floats] = {}  # the most that any state has shown

    def extreme(self, goal: Goal, monitor: Monitor, most_nodes: float = np.inf) -> Extreme:
        def incumbent() -> float:
            reached = self._reached.get((goal.kind, goal.sense))
            return -np.inf if reached is None else float(reached[goal.index])

        bound = best_first(
            self._given,
            lambda node: self._expand(goal, node, incumbent()),
            incumbent,
            monitor,
            most_nodes if self._reached else np.inf,
        )
        if bound == -np.inf:
            raise InfeasibleError(
                "TMFA finds no state: within the bounds of each concentration and standard energy, "
                "no steady state runs downhill. Assess the condition to see what strains it."
            )
        if not self._reached:
            raise TimeLimitError("Time ran out before TMFA found a state. Allow more time.")
        return Extreme(incumbent(), bound)

    def _expand(self, goal: Goal, decided: Signs, incumbent: float) -> tuple[float, list[Signs]]:
        node = self._clauses.propagate(np.where(self._given != 0, self._given, decided))
        if node is None or (decided * self._given < 0).any():
            return -np.inf, []
        bound = np.inf if goal.kind == "flux" else self._energies.solve(node == _DRIVEN, goal)[0]
        if not improves(bound, incumbent):
            return bound, []
        flux, running = self._fluxes.solve(node == _CLOSED, goal)
        if flux is None:
            self._learn(running, _CLOSED)
            return -np.inf, []
        if goal.kind == "flux":
            bound = goal.sense * flux[goal.index]
            if not improves(bound, incumbent):
                return bound, []
        value, blamed = self._drive((node == _DRIVEN) | running, goal, node)
        if value > -np.inf:
            self._record({"flux": flux, **self._energies.state()})
            if goal.kind == "flux" or not improves(bound, value):
                return bound, []
        children = []
        for direction in np.flatnonzero(blamed & (node == 0)).tolist():
            if not self._is_essential(direction):
                node[direction] = _CLOSED
                children.append(node.copy())
            node[direction] = _DRIVEN
        return bound, children

    def _drive(self, driven: Mask, goal: Goal, node: Signs) -> tuple[float, Mask]:
        known = self._clauses.broken_by(_DRIVEN * driven.astype(np.int8)) != 0
        if len(known):
            return -np.inf, known[(known & (node == 0)).sum(axis=1).argmin()]
        value, blamed = self._energies.solve(driven, goal)
        if value == -np.inf:
            self._learn(blamed, _DRIVEN)
        return value, blamed

    def _learn(self, directions: Mask, decision: int) -> None:
        self._clauses.add((decision * (directions & (self._given != decision))).astype(np.int8))

    def _is_essential(self, direction: int) -> bool:
        if not self._tried[direction]:
            self._tried[direction], closed = True, self._given == _CLOSED
            closed[direction] = True
            self._given[direction] = 0 if self._fluxes.allows(closed) else _DRIVEN
        return bool(self._given[direction] == _DRIVEN)

    def _record(self, state: dict[Kind, Floats]) -> None:
        for kind, values in state.items():
            for sense in (-1, 1):
                before = self._reached.get((kind, sense), -np.inf)
                self._reached[kind, sense] = np.maximum(before, sense * values)
