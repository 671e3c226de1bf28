"""The joint Gaussian of concentrations and energies (Eq. 2 to 8 of Gollub et al. 2021)."""

from functools import cached_property

import numpy as np
from scipy.special import chdtri

from pta_core.numerics.arrays import Floats, Indices, Signs, full_rank_root
from pta_core.numerics.least_norm import Contradiction, LeastNorm, Point
from pta_core.thermo.problem import Problem

CONFIDENCE = 0.95
MARGIN = 0.1  # kJ/mol: the least |ΔrG'| in optimisation


class Space:
    """ΔrG' = drg_mean + root @ m, for a standard normal m with |m|² ≤ squared_radius.

    The first entries of m belong to the concentrations, the rest to the standard energies.
    """

    def __init__(
        self, problem: Problem, confidence: float = CONFIDENCE, margin: float = MARGIN
    ) -> None:
        self.problem = problem
        self.margin = margin
        self.drg0_root = full_rank_root(problem.drg0_sqrt)
        activity = problem.RT * problem.thermo_stoichiometry.T.toarray()
        self.drg_mean = problem.drg0_mean + activity @ problem.log_conc_mean
        self._uncertain = problem.log_conc_sd > 0
        self.root = np.hstack(
            [(activity * problem.log_conc_sd)[:, self._uncertain], self.drg0_root]
        )
        self.drg_sd = np.linalg.norm(self.root, axis=1)
        self.rank = self.root.shape[1]
        self.squared_radius = float(chdtri(self.rank, 1 - confidence)) if self.rank else 0.0

    @cached_property
    def least_norm(self) -> LeastNorm:
        return LeastNorm(self.root)

    def most_probable(self, signs: Signs, warm: Indices | None = None) -> Point | Contradiction:
        """The least |m|² at which each flux of non-zero sign runs downhill by `margin`."""
        return self.least_norm.solve(*self.walls(signs), warm)

    def walls(self, signs: Signs) -> tuple[Signs, Floats]:
        """Those fluxes run downhill where `sides * (root @ m) >= limits`."""
        return -signs, self.margin + signs * self.drg_mean

    def whitened(self, point: Point) -> Floats:
        return point.weights @ self.root[point.active]

    def concentration_z(self, m: Floats) -> Floats:
        z = np.zeros((*m.shape[:-1], len(self._uncertain)))
        z[..., self._uncertain] = m[..., : self._uncertain.sum()]
        return z

    def log_conc(self, m: Floats) -> Floats:
        return self.problem.log_conc_mean + self.problem.log_conc_sd * self.concentration_z(m)

    def drg0(self, m: Floats) -> Floats:
        return self.problem.drg0_mean + m[..., self._uncertain.sum() :] @ self.drg0_root.T
