"""The two linear programmes of TMFA. Each takes a mask of directions, and says which to blame.

Reactions in fixed ratios start and stop together, so a direction is one way of a whole chain:
first all the forward ones, then all the backward.
"""

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from pta_core.network.coupling import find_chains
from pta_core.network.model import capped
from pta_core.network.variability import BLOCKED_BELOW
from pta_core.numerics.arrays import Floats, Indices, Mask
from pta_core.optima.extremes import Goal, Kind
from pta_core.solvers.linear import LinearProgram
from pta_core.thermo.problem import Problem
from pta_core.thermo.space import MARGIN


class FluxSide:
    """One column for each direction."""

    def __init__(self, problem: Problem) -> None:
        self._chains = chains = find_chains(problem.S)
        lower, upper = chains.bounds(*capped(problem.lb, problem.ub))
        self._lower = np.maximum(np.concatenate([lower, -upper]), 0.0)
        self._upper = np.maximum(np.concatenate([upper, -lower]), 0.0)
        self.open = self._upper > 0
        chain, against = chains.chain[problem.gamma], chains.ratio[problem.gamma] < 0
        # The direction that runs each of gamma forward, then the one that runs it backward.
        self.directions = np.concatenate(
            [chain + len(lower) * against, chain + len(lower) * ~against]
        )
        matrix = chains.S[np.unique(chains.S.indices)]
        self._matrix = sparse.csc_array(sparse.hstack([matrix, -matrix]))
        # One programme for each kind of cost, so that each stays warm.
        self._sparsest, self._furthest, self._any = (
            LinearProgram(self._matrix, self._lower, self._upper) for _ in range(3)
        )

    def allows(self, closed: Mask) -> bool:
        self._any.set_bounds(self._lower, np.where(closed, 0.0, self._upper))
        return not (closed & (self._lower > 0)).any() and self._any.is_feasible()

    def solve(self, closed: Mask, goal: Goal) -> tuple[Floats | None, Mask]:
        """A steady state and its directions, or None and the closed ones that prevent any.

        It is the best state for a flux goal, and otherwise the one with the least flux.
        """
        if (forced := closed & (self._lower > 0)).any():
            return None, forced
        chains, program, cost = self._chains, self._sparsest, np.ones(len(closed))
        if goal.kind == "flux":
            gain = np.zeros(len(closed) // 2)
            gain[chains.chain[goal.index]] = goal.sense * np.sign(chains.ratio[goal.index])
            program, cost = self._furthest, np.concatenate([-gain, gain])
        program.set_bounds(self._lower, np.where(closed, 0.0, self._upper))
        parts = program.balanced_optimum(cost)
        if parts is None:
            return None, closed & program.blamed_columns()
        net = np.subtract(*np.split(parts, 2))
        return net[chains.chain] * chains.ratio, np.concatenate([net, -net]) > BLOCKED_BELOW


class EnergySide:
    """The columns are ΔrG' and ln c, and each row is a standard energy."""

    def __init__(self, problem: Problem, confidence: float, directions: Indices) -> None:
        sides = np.array([[-1.0], [1.0]])
        spread = ndtri((1 + confidence) / 2)
        drg0 = problem.drg0_mean + sides * spread * np.linalg.norm(problem.drg0_sqrt, axis=1)
        log_conc = problem.log_conc_mean + sides * spread * problem.log_conc_sd
        activity = problem.RT * problem.thermo_stoichiometry.T
        reach = abs(activity) @ (spread * problem.log_conc_sd)
        drg = drg0 + activity @ problem.log_conc_mean + sides * reach
        self._directions, self._n = directions, len(problem.gamma)
        self.uphill = directions[np.concatenate([drg[0] > -MARGIN, drg[1] < MARGIN])]
        # Wider than the rows allow, so that only a driven direction can be blamed.
        self._bounds = np.hstack([drg + sides, log_conc])
        matrix = sparse.hstack([sparse.eye_array(self._n), -activity])
        self._program = LinearProgram(matrix, self._bounds[0], self._bounds[1], (drg0[0], drg0[1]))

    def solve(self, driven: Mask, goal: Goal) -> tuple[float, Mask]:
        """The goal's optimum, -inf if there is none, and the directions that hold it down."""
        n, (lower, upper) = self._n, self._bounds.copy()
        forward, backward = np.split(driven[self._directions], 2)
        upper[:n][forward] = np.minimum(upper[:n][forward], -MARGIN)
        lower[:n][backward] = np.maximum(lower[:n][backward], MARGIN)
        cost = np.zeros(len(lower))
        if goal.kind != "flux":
            cost[goal.index + n * (goal.kind == "log_conc")] = -goal.sense
        if (lower > upper).any():
            value, columns = -np.inf, np.arange(len(lower)) == (lower > upper).argmax()
        else:
            self._program.set_bounds(lower, upper)
            point = self._program.minimise(cost)
            value = -np.inf if point is None else float(-cost @ point)
            columns = self._program.blamed_columns()
        blamed = np.zeros(len(driven), bool)
        blamed[self._directions[np.tile(columns[:n], 2)]] = True
        return value, blamed & driven

    def state(self) -> dict[Kind, Floats]:
        drg, log_conc = np.split(self._program.point(), [self._n])
        return {"drg": drg, "log_conc": log_conc}
