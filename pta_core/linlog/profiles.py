"""Profile-likelihood intervals, which may be disconnected or unbounded."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from pta_core.linlog.design import Design, Estimates, Targets
from pta_core.linlog.likelihood import climb, local_maxima
from pta_core.numerics.arrays import Floats, Mask

THRESHOLD = chdtri(1, 0.05)
_OUTWARD = np.array([0.2, 0.4, 0.6, 0.8, 1.0, 1.3, 1.7, 2.5, 6.0, 30.0, 1000.0])
_SCAN = np.r_[-_OUTWARD[::-1], 0.0, _OUTWARD]  # in units of `Design.scales`
_CURVE = np.linspace(-0.2, 1.2, 22)  # across the interval
_STARTS, _HALVINGS = 4, 9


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
    scale = np.linalg.norm(design.scales[own] * targets.direction, axis=1)
    grid = scale[:, None] * _SCAN
    found, height = _scan(design, targets, grid, maxima[own, 0], rng)

    # The scan searches far more widely than ten starts did, so it may have found a higher peak.
    seeds = found[each, height.argmax(1)]
    tops, top_heights = climb(design, own, seeds, design.projector[own], 0)
    slopes, top = maxima[:, 0].copy(), heights[:, 0].copy()
    for target in np.argsort(top_heights):
        if top_heights[target] > top[own[target]]:
            slopes[own[target]], top[own[target]] = tops[target], top_heights[target]
    # Every island of the interval holds a local maximum, however narrow it is.
    high = 2 * (top[:, None] - heights) <= THRESHOLD
    peaks = np.concatenate([slopes[:, None], np.where(high[..., None], maxima, slopes[:, None])], 1)
    peak_heights = np.c_[top, np.where(high, heights, top[:, None])]
    grid = np.c_[grid, targets.of(peaks.swapaxes(0, 1)).T]
    found = np.concatenate([found, peaks[own]], axis=1)
    deviance = 2 * (top[own, None] - np.c_[height, peak_heights[own]])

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

    def depth(points: Floats) -> Floats:
        nearest = np.abs(points[:, :, None] - grid[:, None]).argsort(2)[:, :, [0, 2]]
        starts = found[each[:, None, None], nearest]
        return 2 * (top[own, None] - _profile(design, targets, points, starts, rough=True)[1])

    values = shown[:, :1] + np.diff(shown) * _CURVE
    curve = depth(values)
    # A narrow gap can hide between two points, so the highest inner ridge gets a closer look.
    inner = curve[:, 1:-1]
    ridge = np.where((inner > curve[:, :-2]) & (inner > curve[:, 2:]), inner, 0).argmax(1)
    closer = np.linspace(values[each, ridge], values[each, ridge + 2], 9, axis=1)[:, 1:-1]
    points, depths = np.c_[values, closer, grid], np.c_[curve, depth(closer), deviance]
    within = (points > ends[:, :1]) & (points < ends[:, 1:])
    connected = ~(within & (depths > THRESHOLD + 0.01)).any(1)
    estimates = Estimates(slopes, np.zeros(len(slopes)), *ends.T)
    return Profiles(estimates, top, values, np.maximum(curve, 0), connected)


def _scan(
    design: Design, targets: Targets, grid: Floats, best: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """From the estimate and random points, and then from what each point's neighbours found."""
    starts = rng.standard_normal((*grid.shape, _STARTS, best.shape[1]))
    starts *= design.scales[targets.regression, None, None]
    starts[:, :, 0] = best[:, None]
    found, height = _profile(design, targets, grid, starts, rough=True)
    neighbours = np.stack([np.roll(found, step, axis=1) for step in (-1, 1)], axis=2)
    other, other_height = _profile(design, targets, grid, neighbours, rough=True)
    return np.where((other_height > height)[..., None], other, found), np.fmax(height, other_height)


def _profile(
    design: Design, targets: Targets, values: Floats, starts: Floats, rough: bool = False
) -> tuple[Floats, Floats]:
    """The best slopes with each target pinned at `values` (targets, points), and their height."""
    allowed = design.projector[targets.regression]
    along = (allowed @ targets.direction[:, :, None])[:, :, 0]
    unit = along / (along**2).sum(1, keepdims=True)
    free = allowed - unit[:, :, None] * along[:, None, :]
    starts = starts @ free[:, None] + values[:, :, None, None] * unit[:, None, None]
    target = np.repeat(np.arange(len(values)), values.shape[1] * starts.shape[2])
    slopes, heights = climb(
        design,
        targets.regression[target],
        starts.reshape(len(target), -1),
        free[target],
        2,
        *((24, 1e-2) if rough else (100, 1e-6)),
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
