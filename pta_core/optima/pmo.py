"""PMO with an objective (section 2.2 of Gollub et al. 2021): optima within the confidence region.

Both searches ask the search for the mode whether a state exists, so no big-M is needed.
"""

from dataclasses import replace

import numpy as np

from pta_core.network.model import capped
from pta_core.network.variability import BLOCKED_BELOW
from pta_core.numerics.arrays import Floats, Signs
from pta_core.numerics.least_norm import Contradiction, LeastNorm, Point
from pta_core.numerics.subsets import minimal_subset
from pta_core.optima.extremes import Extreme, Goal, best_first
from pta_core.progress import Monitor
from pta_core.solvers.linear import LinearProgram
from pta_core.thermo.orthants import Clauses, Orthants
from pta_core.thermo.pmo import ModeSearch
from pta_core.thermo.space import Space

_STEP = 1e-4  # kJ/mol, or in ln c: a state must do this much better to count
_INNER_NODES = 200  # of the search for a state, before the search for a flux branches instead


class Pmo:
    def __init__(self, space: Space, orthants: Orthants, mode_signs: Signs) -> None:
        """`mode_signs` are those of the reversible reactions in any feasible state."""
        self.problem, self._space, self._orthants = space.problem, space, orthants
        lower, upper = capped(self.problem.lb, self.problem.ub)
        self._capped = replace(self.problem, lb=lower, ub=upper)
        self._program = LinearProgram(self.problem.S, lower, upper)
        self._mode = mode_signs
        self._undrivable = Clauses(len(mode_signs))

    def extreme(self, goal: Goal, monitor: Monitor, most_nodes: float = np.inf) -> Extreme:
        search = self._flux_extreme if goal.kind == "flux" else self._energy_extreme
        return search(goal, monitor, most_nodes)

    def _energy_extreme(self, goal: Goal, monitor: Monitor, most_nodes: float) -> Extreme:
        """Go as far as one orthant allows, then look for any orthant that allows more."""
        space, orthants, radius = self._space, self._orthants, self._space.squared_radius
        pushed = _Pushed(space, goal)
        bound, signs = pushed.furthest(orthants.fixed_signs), self._mode
        while True:
            value = pushed.furthest(orthants.expand(signs))
            if bound <= value + _STEP:
                return Extreme(value, value)
            pushed.least = value + _STEP
            search = ModeSearch(pushed, orthants)
            search.dive(monitor, _INNER_NODES)
            search.prove(monitor, radius, good_enough=radius, most_nodes=10 * most_nodes)
            if not search.best or search.best.objective > radius:
                proved = search.finished or search.bound > radius
                return Extreme(value, value if proved else bound)
            signs = search.best.signs

    def _flux_extreme(self, goal: Goal, monitor: Monitor, most_nodes: float) -> Extreme:
        """Branch on signs. Each node's bound is the best flux that its signs allow."""
        start = self._best_flux(self._mode, goal)
        assert start is not None
        best: Floats = start

        def value(flux: Floats) -> float:
            return float(goal.sense * flux[goal.index])

        def expand(node: Signs) -> tuple[float, list[Signs]]:
            nonlocal best
            signs = self._undrivable.propagate(node)
            signs = None if signs is None else self._orthants.clauses.propagate(signs)
            flux = None if signs is None else self._best_flux(signs, goal)
            if signs is None or flux is None or value(flux) <= value(best):
                return -np.inf, []
            running = flux[self.problem.gamma[self._orthants.reversible]]
            wanted = np.where(np.abs(running) > BLOCKED_BELOW, np.sign(running), signs).astype("i1")
            conflict = self._conflict(wanted, signs)
            if conflict is None:
                found = self._complete(wanted, monitor)
                if found is not None and (reached := self._best_flux(found, goal)) is not None:
                    best = max(best, reached, key=value)
                    # All that parts it from the bound is the least flux of the idle reactions.
                    return value(flux), []
                if (idle := wanted == 0).any():
                    first = (np.arange(len(idle)) == idle.argmax()).astype(np.int8)
                    return value(flux), [signs + first, signs - first]
                conflict = wanted
            children, kept = [], signs.copy()
            for index in np.flatnonzero((conflict != 0) & (signs == 0)):
                kept[index] = -wanted[index]
                children.append(kept.copy())
                kept[index] = wanted[index]
            return value(flux), children

        root = np.zeros_like(self._mode)
        bound = best_first(root, expand, lambda: value(best), monitor, most_nodes)
        return Extreme(value(best), bound, best)

    def _best_flux(self, signs: Signs, goal: Goal) -> Floats | None:
        lower, upper = self._capped.bounds_in(self._orthants.expand(signs))
        if (lower > upper).any():
            return None
        self._program.set_bounds(lower, upper)
        cost = -1.0 * goal.sense * (np.arange(len(lower)) == goal.index)
        return self._program.balanced_optimum(cost)

    def _conflict(self, wanted: Signs, decided: Signs) -> Signs | None:
        """A part of the wanted signs that no state has, with few that are still open."""
        for clauses in (self._undrivable, self._orthants.clauses):
            if len(broken := clauses.broken_by(wanted)):
                return broken[((broken != 0) & (decided == 0)).sum(axis=1).argmin()]
        warm = None

        def obstacle(signs: Signs) -> np.ndarray | None:
            nonlocal warm
            found = self._space.most_probable(self._orthants.expand(signs), warm)
            warm = found.active
            if isinstance(found, Contradiction):
                return found.members
            return found.active if found.squared_norm > self._space.squared_radius else None

        if (rows := obstacle(wanted)) is None:
            return None
        literals = np.arange(len(wanted))
        needed = minimal_subset(
            literals[np.isin(self._orthants.reversible, rows)].tolist(),
            lambda part: obstacle(wanted * np.isin(literals, part)) is not None,
        )
        self._undrivable.add(clause := wanted * np.isin(literals, needed))
        return clause

    def _complete(self, wanted: Signs, monitor: Monitor) -> Signs | None:
        search, radius = ModeSearch(self._space, self._orthants, wanted), self._space.squared_radius
        untimed = Monitor(listener=monitor.listener)
        search.dive(untimed, _INNER_NODES)
        search.prove(untimed, radius, good_enough=radius, most_nodes=2 * _INNER_NODES)
        return search.best.signs if search.best and search.best.objective <= radius else None


class _Pushed(Space):
    """A space in which the goal's quantity must also reach `least`."""

    def __init__(self, space: Space, goal: Goal) -> None:
        vars(self).update(vars(space))
        if goal.kind == "drg":
            self._mean, row = space.drg_mean[goal.index], space.root[goal.index]
        else:
            self._mean = space.problem.log_conc_mean[goal.index]
            row = space.log_conc(np.eye(space.rank))[:, goal.index] - self._mean
        self._sense, self.least = goal.sense, -np.inf
        self._limited = LeastNorm(np.vstack([space.root, row]))

    def _limits(self, signs: Signs, least: float) -> tuple[Signs, Floats]:
        sides, limits = self.walls(signs)
        return np.append(sides, self._sense), np.append(limits, least - self._sense * self._mean)

    def most_probable(self, signs: Signs, warm: np.ndarray | None = None) -> Point | Contradiction:
        return self._limited.solve(*self._limits(signs, self.least), warm)

    def furthest(self, signs: Signs) -> float:
        rates = np.append(np.zeros(len(signs)), 1.0)
        return self._limited.furthest(*self._limits(signs, 0.0), rates, self.squared_radius)[0]
