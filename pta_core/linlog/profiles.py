"""Profile-likelihood intervals (Raue et al. 2009), which may be disconnected or unbounded."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from pta_core.linlog.design import Design, Estimates, Targets
from pta_core.linlog.likelihood import climb, local_maxima
from pta_core.numerics.arrays import Floats, Indices, Mask

THRESHOLD = chdtri(1, 0.05)
_OUTWARD = np.array([0.2, 0.4, 0.6, 0.8, 1.0, 1.3, 1.7, 2.5, 6.0, 30.0, 1000.0])
_SCAN = np.r_[-_OUTWARD[::-1], 0.0, _OUTWARD]  # in units of `Design.scales`
_CURVE = np.linspace(-0.2, 1.2, 29)  # across the interval
_STARTS, _HALVINGS = 4, 12


@dataclass(frozen=True, eq=False)
class Profiles:
    estimates: Estimates
    log_likelihood: Floats  # (n,)
    values: Floats  # (targets, points)
    deviance: Floats  # there
    connected: Mask


def profile_intervals(
    design: Design, targets: Targets, rng: np.random.Generator, em_steps: int
) -> Profiles:
    """Scan each target widely, then close in on the outermost crossings of the threshold."""
    maxima, heights = local_maxima(design, rng, em_steps)
    own, each = targets.regression, np.arange(len(targets.regression))
    peaks = (maxima[own] * targets.direction[:, None]).sum(2)
    scale = np.linalg.norm(design.scales[own] * targets.direction, axis=1)
    # Every island of the interval holds a local maximum, however narrow it is.
    grid = np.sort(np.c_[scale[:, None] * _SCAN, peaks], axis=1)
    found, height = _profile(design, targets, grid, _starts(design, own, maxima, grid, rng))

    # The scan searches far more widely than ten starts did, so it may have found a higher peak.
    seeds = found[each, height.argmax(1)]
    tops, top_heights = climb(design, own, seeds, design.projector[own], 0)
    slopes, top = maxima[:, 0].copy(), heights[:, 0].copy()
    for target in np.argsort(top_heights):
        if top_heights[target] > top[own[target]]:
            slopes[own[target]], top[own[target]] = tops[target], top_heights[target]
    grid, found = np.c_[grid, targets.of(slopes)], np.concatenate([found, slopes[own, None]], 1)
    deviance = 2 * (top[own, None] - np.c_[height, top[own]])

    inside = deviance <= THRESHOLD
    outermost = np.c_[
        np.where(inside, grid, np.inf).argmin(1), np.where(inside, grid, -np.inf).argmax(1)
    ]
    beyond = np.array([-1, 1])[:, None] * (
        grid[:, None] - grid[each[:, None], outermost][..., None]
    )
    pair = np.stack([outermost, np.where(beyond > 0, beyond, np.inf).argmin(2)], axis=2)
    at = each[:, None, None], pair
    ends = _crossings(design, targets, top[own], grid[at], deviance[at], found[at])
    ends = np.where((beyond > 0).any(2), ends, [-np.inf, np.inf])

    shown = np.where(
        np.isfinite(ends), ends, targets.of(slopes)[:, None] + scale[:, None] * [-6, 6]
    )
    values = shown[:, :1] + np.diff(shown) * _CURVE
    nearest = np.abs(values[:, :, None] - grid[:, None]).argsort(2)[:, :, :2]
    best = np.broadcast_to(slopes[own, None, None], (*values.shape, 1, slopes.shape[1]))
    starts = np.concatenate([found[each[:, None, None], nearest], best], axis=2)
    curve = 2 * (top[own, None] - _profile(design, targets, values, starts)[1])
    points, depths = np.c_[values, grid], np.c_[curve, deviance]
    within = (points > ends[:, :1]) & (points < ends[:, 1:])
    connected = ~(within & (depths > THRESHOLD + 0.01)).any(1)
    estimates = Estimates(slopes, np.zeros(len(slopes)), *ends.T)
    return Profiles(estimates, top, values, np.maximum(curve, 0), connected)


def _starts(
    design: Design, own: Indices, maxima: Floats, grid: Floats, rng: np.random.Generator
) -> Floats:
    """For each grid point, the best maximum and some random points."""
    starts = rng.standard_normal((*grid.shape, _STARTS, maxima.shape[2]))
    starts *= design.scales[own, None, None]
    starts[:, :, 0] = maxima[own, :1]
    return starts


def _profile(
    design: Design, targets: Targets, values: Floats, starts: Floats
) -> tuple[Floats, Floats]:
    """The best slopes with each target pinned at `values` (targets, points), and their height."""
    allowed = design.projector[targets.regression]
    along = (allowed @ targets.direction[:, :, None])[:, :, 0]
    unit = along / (along**2).sum(1, keepdims=True)
    free = allowed - unit[:, :, None] * along[:, None, :]
    starts = starts @ free[:, None] + values[:, :, None, None] * unit[:, None, None]
    target = np.repeat(np.arange(len(values)), values.shape[1] * starts.shape[2])
    slopes, heights = climb(
        design, targets.regression[target], starts.reshape(len(target), -1), free[target], 2
    )
    slopes, heights = slopes.reshape(starts.shape), heights.reshape(starts.shape[:3])
    best = heights.argmax(2)[:, :, None, None]
    return np.take_along_axis(slopes, best, 2)[:, :, 0], heights.max(2)


def _crossings(
    design: Design, targets: Targets, top: Floats, values: Floats, deviance: Floats, slopes: Floats
) -> Floats:
    """Bisect brackets of shape (targets, 2 ends, inside and outside), then interpolate."""
    for _ in range(_HALVINGS):
        middle = values.mean(2)
        found, height = _profile(design, targets, middle, slopes)
        depth = 2 * (top[:, None] - height)
        replaced = np.stack([depth <= THRESHOLD, depth > THRESHOLD], axis=2)
        values = np.where(replaced, middle[:, :, None], values)
        deviance = np.where(replaced, depth[:, :, None], deviance)
        slopes = np.where(replaced[..., None], found[:, :, None], slopes)
    # The root of the deviance is nearly straight.
    inner, outer = np.sqrt(np.maximum(deviance, 0)).transpose(2, 0, 1)
    share = (np.sqrt(THRESHOLD) - inner) / np.maximum(outer - inner, 1e-300)
    return values[:, :, 0] + share.clip(0, 1) * np.diff(values)[:, :, 0]
