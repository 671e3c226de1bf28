"""The shortest vector that satisfies one-sided limits on given linear forms.

This is the dual active-set method of Goldfarb and Idnani (1983), written on the Gram matrix.
A search solves thousands of these programmes, each a row or two away from the last. General QP
solvers set up the dense matrix again each time, and give no minimal proof of infeasibility.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from pta_core.errors import SolverError
from pta_core.numerics.arrays import RANK_TOLERANCE, Floats, Indices, Signs

_VIOLATION = 1e-9
_DEPENDENT = 1e-11  # squared sine of the angle between a row and the active rows
_NEGLIGIBLE = 1e-7
_SHORT = 1e-6  # of an extreme, where the limits leave a single point


@dataclass(frozen=True, eq=False)
class Point:
    """The optimum `x = rows[active].T @ weights`."""

    active: Indices
    weights: Floats
    values: Floats  # rows @ x
    squared_norm: float


@dataclass(frozen=True, eq=False)
class Contradiction:
    """A minimal set of limits that cannot hold together: `weights @ rows[members] = 0`."""

    members: Indices
    weights: Floats
    active: Indices  # for a warm start once a member is lifted


class LeastNorm:
    """Minimise |x|² subject to `sides * (rows @ x) >= limits` wherever `sides` is not 0."""

    def __init__(self, rows: Floats) -> None:
        lengths = np.linalg.norm(rows, axis=1)
        constant = lengths <= RANK_TOLERANCE
        self._lengths = np.where(constant, 1.0, lengths)
        unit = np.where(constant[:, None], 0.0, rows / self._lengths[:, None])
        self._gram = unit @ unit.T

    def solve(
        self, sides: Signs, limits: Floats, warm: Indices | None = None
    ) -> Point | Contradiction:
        """Solve, starting from the active rows `warm` of any similar programme."""
        limits = np.where(sides != 0, limits / self._lengths, -np.inf)
        active, weights, factor = self._warm_start(sides, limits, warm)
        for _ in range(20 * len(sides) + 20):
            values = weights @ self._gram[active]
            violation = limits - sides * values
            violation[active] = 0.0
            row = int(violation.argmax())
            if violation[row] <= _VIOLATION:
                norm = float(weights @ values[active])
                return Point(active, weights / self._lengths[active], values * self._lengths, norm)
            entered = self._enter(row, violation[row], sides, active, weights, factor)
            if isinstance(entered, Contradiction):
                return entered
            active, weights, factor = entered
        raise SolverError("The search for the most probable energies did not settle.")

    def furthest(
        self, sides: Signs, limits: Floats, rates: Floats, squared_radius: float
    ) -> tuple[float, Floats, Point]:
        """The most t at which `limits + t * rates` can be met with |x|² up to `squared_radius`.

        Some t must do. Also gives the rise in t for a unit fall of each limit, and the point.
        Each solve's multipliers bound t from above, and going to that bound is Newton's method.
        """
        radius, rated = np.sqrt(squared_radius), np.flatnonzero(rates)
        alone = (radius * self._lengths * np.diag(self._gram) - limits)[rated] / rates[rated]
        rows, weights, warm = rated[[alone.argmin()]], np.ones(1), None
        most = float(alone.min())
        for _ in range(10 * len(sides)):
            found = self.solve(sides, limits + (most - _SHORT) * rates, warm)
            if isinstance(found, Point) and found.squared_norm <= squared_radius:
                prices = np.bincount(rows, weights / (weights @ rates[rows]), len(sides))
                return most, prices.astype(float), found
            warm, weights = found.active, np.abs(found.weights)
            if isinstance(found, Point):
                rows, room = found.active, radius * np.sqrt(found.squared_norm)
            else:
                rows, room = found.members, 0.0
            if not weights @ rates[rows] > 0:
                break
            most = min((room - weights @ limits[rows]) / (weights @ rates[rows]), most - _SHORT)
        raise SolverError("The search for an extreme of the energies did not settle.")

    def savings(self, point: Point) -> Floats:
        """About how far |x|² would fall if each active limit alone were lifted."""
        return self.relief(point, point.values[point.active])

    def relief(self, point: Point, overlaps: Floats) -> Floats:
        """About how far `u @ x` would fall, likewise, where `overlaps = rows[active] @ u`."""
        lengths = self._lengths[point.active]
        inverse = np.linalg.inv(self._gram[np.ix_(point.active, point.active)])
        return point.weights * lengths * (inverse @ (overlaps / lengths)) / np.diag(inverse)

    def _factor(self, active: Indices) -> Floats:
        return lapack.dpotrf(self._gram[active[:, None], active], lower=True, clean=True)[0]

    def _warm_start(
        self, sides: Signs, limits: Floats, warm: Indices | None
    ) -> tuple[Indices, Floats, Floats]:
        active = np.zeros(0, np.intp) if warm is None else warm[sides[warm] != 0]
        while len(active):
            factor = self._factor(active)
            weights = lapack.dpotrs(factor, sides[active] * limits[active], lower=True)[0]
            pushing = weights * sides[active] > 0
            if pushing.all():
                return active, weights, factor
            active = active[pushing]
        return active, np.zeros(0), np.zeros((0, 0))

    def _enter(
        self,
        row: int,
        violation: float,
        sides: Signs,
        active: Indices,
        weights: Floats,
        factor: Floats,
    ) -> tuple[Indices, Floats, Floats] | Contradiction:
        """Raise the multiplier of `row` until it holds, dropping rows that stop pushing."""
        side, multiplier = sides[row], 0.0
        while True:
            overlap = shift = self._gram[row, active]
            if len(active):
                overlap = lapack.dtrtrs(factor, overlap, lower=True)[0]
                shift = side * lapack.dtrtrs(factor, overlap, lower=True, trans=1)[0]
            freedom = self._gram[row, row] - overlap @ overlap
            full_step = violation / freedom if freedom > _DEPENDENT else np.inf
            fading = np.flatnonzero(shift * sides[active] > _NEGLIGIBLE)
            steps = weights[fading] / shift[fading]
            step = min(full_step, steps.min(initial=np.inf))
            if step == np.inf:
                used = np.abs(shift) > _NEGLIGIBLE
                members = np.append(active[used], row)
                proof = np.append(-shift[used], side) / self._lengths[members]
                return Contradiction(members, proof, active)
            weights = weights - step * shift
            multiplier += step
            if step == full_step:
                grown = np.zeros((len(active) + 1,) * 2, order="F")
                grown[:-1, :-1], grown[-1] = factor, np.append(overlap, np.sqrt(freedom))
                return np.append(active, row), np.append(weights, side * multiplier), grown
            violation -= step * max(freedom, 0.0)
            leaving = fading[steps.argmin()]
            active, weights = np.delete(active, leaving), np.delete(weights, leaving)
            factor = self._factor(active) if len(active) else np.zeros((0, 0))
