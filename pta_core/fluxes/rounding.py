"""Coordinates in which a polytope is about as wide one way as another.

They are those of the Dikin ellipsoid at the weighted analytic centre, which a primal-dual Newton
method finds from any start. Weighting each wall by its leverage keeps a crowd of near copies from
pushing the centre away.
"""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

from pta_core.numerics.arrays import Floats

_MOST_STEPS = 150
_LEAST_WEIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Frame:
    """The polytope is all z with `slacks + normals @ z >= 0`, at `centre + axes @ z`."""

    centre: Floats
    axes: Floats
    normals: Floats  # with orthonormal columns
    slacks: Floats

    def points(self, slacks: np.ndarray) -> Floats:
        """The points nearest to rows of rounded `slacks`, drawn in if they lie outside."""
        z = (slacks[:, : len(self.slacks)] - self.slacks) @ self.normals
        reach = (-(z @ self.normals.T) / self.slacks).max(axis=1, initial=0.0, keepdims=True)
        return self.centre + (z / np.maximum(reach * (1 + 1e-7), 1.0)) @ self.axes.T


def round_polytope(rows: Floats, offsets: Floats) -> Frame | None:
    """Round the bounded set `rows @ x + offsets >= 0`. None where it has no interior."""
    lengths = np.linalg.norm(rows, axis=1)
    rows, offsets = rows / lengths[:, None], offsets / lengths
    point, weights = np.zeros(rows.shape[1]), np.ones(len(rows))
    slack = np.maximum(np.abs(offsets), 1.0)
    price, weighted = 1 / slack, False
    for _ in range(_MOST_STEPS):
        if slack.min(initial=1.0) < 1e-14:
            break
        scale = np.sqrt(price / slack)
        scaled, gap = rows * scale[:, None], rows @ point + offsets - slack
        imbalance = np.abs(np.log(price * slack / weights)).max(initial=0.0)
        factor = _upper_root(scaled)
        pull = scipy.linalg.solve_triangular(factor, rows.T @ price, trans="T")
        if (np.abs(gap) < 0.01 * slack).all() and imbalance < 0.7 and pull @ pull < 0.5:
            if weighted:
                normals, factor = scipy.linalg.qr(scaled, mode="economic")
                axes = scipy.linalg.solve_triangular(factor, np.eye(len(point)))
                return Frame(point, axes, normals, (slack + gap) * scale)
            leverage = scipy.linalg.solve_triangular(factor, scaled.T, trans="T") ** 2
            weights, weighted = leverage.sum(axis=0) + _LEAST_WEIGHT, True
        move = scipy.linalg.cho_solve((factor, False), rows.T @ ((weights - price * gap) / slack))
        slack_move = rows @ move + gap
        price_move = (weights - price * (slack + slack_move)) / slack
        share = _share_inside(slack, slack_move)
        point, slack = point + share * move, slack + share * slack_move
        price = price + _share_inside(price, price_move) * price_move
    return None


def _upper_root(matrix: Floats) -> np.ndarray:
    try:
        return np.linalg.cholesky(matrix.T @ matrix, upper=True)
    except np.linalg.LinAlgError:
        # Slower, but it copes with widths that differ by more than eight orders.
        return np.asarray(np.linalg.qr(matrix, mode="r"))


def _share_inside(values: Floats, move: Floats) -> float:
    return float(0.95 / (-move / values).max(initial=0.95))
