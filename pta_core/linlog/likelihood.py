"""The paper's likelihood (Eq. 11), and its maximum by EM or directly, in batches."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from pta_core.linlog.design import Design
from pta_core.numerics.arrays import Floats, Indices
from pta_core.numerics.devices import choose_device

STARTS, EM_STEPS = 10, 15
_CHUNK, _STEPS_AT_ONCE = 64, 4
_ROW_GROUP = 8  # rows are padded to a multiple of this, so that shapes and their code recur


def climb(
    design: Design,
    which: Indices,
    starts: Floats,
    projectors: Floats,
    em_steps: int,
    most_steps: int = 400,
    least_gain: float = 1e-10,
) -> tuple[Floats, Floats]:
    """The local maximum from each start, and its log likelihood.

    Start i belongs to regression `which[i]`, and moves only within `projectors[i]`. The first
    `em_steps` are EM's. EM crawls where the noise is small, so damped Newton steps finish.
    """
    slopes, value, damping = starts.copy(), np.zeros(len(starts)), np.ones(len(starts))
    p, q = starts.shape[1], design.rates.shape[1] - design.rates.shape[1] % -_ROW_GROUP
    # Most reactions have few terms, and should not pay for the widest.
    widths = (design.projector.any(1) * np.arange(1, p + 1)).max(1).clip(1)
    widths = (widths - widths % -4)[which]
    with jax.enable_x64(True), jax.default_device(choose_device("cpu")):
        for width in np.unique(widths):
            rows = [_resized(values, q) for values in (design.rates, design.rows)]
            columns = [_resized(values.mT, width, q) for values in (design.levels, design.gaps)]
            data = [*rows, *columns, design.noise_sd**2]
            free, moving = _resized(projectors, width, width), _resized(slopes, width)
            active = np.flatnonzero(widths == width)
            for done in range(0, most_steps, _STEPS_AT_ONCE):
                steps = em_steps - done, min(_STEPS_AT_ONCE, most_steps - done), least_gain
                settled = np.ones(len(starts), bool)
                chunks = np.resize(active, (-(-len(active) // _CHUNK), _CHUNK))
                # All are under way before the first answer is waited for.
                answers = [
                    _steps([x[which[at]] for x in data], free[at], moving[at], damping[at], *steps)
                    for at in chunks
                ]
                for at, answer in zip(chunks, answers, strict=True):
                    moving[at], value[at], damping[at], settled[at] = answer
                if not len(active := np.flatnonzero(~settled)):
                    break
            slopes[widths == width, :width] = moving[widths == width, :p]
    return slopes, value


def _resized(values: Floats, *shape: int) -> Floats:
    """Cut, or padded with zeros, in all but the first axis."""
    resized = np.zeros((len(values), *shape))
    common = (slice(None), *map(slice, map(min, shape, values.shape[1:])))
    resized[common] = values[common]
    return resized


def _solve(matrix: Array, vector: Array) -> Array:
    """Gauss-Jordan, unrolled: at this size it beats LAPACK. NaN unless positive definite."""
    rows = jnp.concatenate([matrix, vector[:, None]], axis=1)
    for k in range(len(vector)):
        pivot = rows[k, None] / jnp.where(rows[k, k] > 0, rows[k, k], jnp.nan)
        rows = jnp.where(
            np.arange(len(vector))[:, None] == k, pivot, rows - rows[:, k, None] * pivot
        )
    return rows[:, -1]


@jax.jit
@partial(jax.vmap, in_axes=(0, 0, 0, 0, None, None, None))
def _steps(
    data: list[Array],
    free: Array,
    slopes: Array,
    damping: Array,
    em_steps: int,
    steps: int,
    least_gain: float,
) -> tuple[Array, ...]:
    rates, rows, levels, gaps, noise = data  # conditions run along the last axis
    identity = np.eye(len(slopes))

    def fit(c: Array) -> tuple[Array, Array, Array]:
        """The log likelihood, r/V and 1/V. Rows that do not count hold zeros."""
        r, v = rates - c @ levels, noise + c**2 @ gaps
        # Logarithms are the dearest part, so they are taken of products.
        logs = jnp.log((v / noise).reshape(-1, _ROW_GROUP).prod(1)).sum()
        return -(logs + rows.sum() * jnp.log(2 * np.pi * noise) + r @ (r / v)) / 2, r / v, rows / v

    def step(count: Array, carried: tuple[Array, ...]) -> tuple[Array, ...]:
        c, value, z, inverse, damping, settled = carried
        em, g = count < em_steps, gaps * c[:, None]
        gradient = free @ (levels @ z + g @ (z**2 - inverse))
        # EM's M step is the gradient solved against the expected Y'Y / σ², and Newton's against
        # the Hessian, here damped with the Fisher information. All three have one form.
        mm, mg, gg, diagonal = (
            jnp.where(em, of_em / noise, of_newton)[None]
            for of_em, of_newton in [
                (rows, (1 + damping) * inverse),
                (z, 2 * z * inverse),
                (z**2 - inverse, (4 * z**2 + 2 * (damping - 1) * inverse) * inverse),
                (rows, (1 + 0.1 * damping) * inverse - z**2),
            ]
        )
        curvature = (mm * levels + mg * g) @ levels.T + (mg * levels + gg * g) @ g.T
        curvature += jnp.diag(gaps @ diagonal[0])
        pinned = (identity - free) * (jnp.abs(jnp.trace(curvature)) + 1e-300)
        change = free @ _solve(free @ curvature @ free + pinned, gradient)
        trial = c + change, *fit(c + change)
        better = trial[1] >= value
        near_top = ~em & (damping <= 1) & (jnp.abs(change @ gradient) < least_gain)
        return (
            *(jnp.where(better, new, old) for new, old in zip(trial, carried, strict=False)),
            jnp.where(em, damping, damping * jnp.where(better, 0.2, 8.0)),
            settled | near_top | (damping > 1e9),
        )

    first = slopes, *fit(slopes), damping, False
    c, value, _, _, damping, settled = jax.lax.fori_loop(0, steps, step, first)
    return c, value, damping, settled


def local_maxima(
    design: Design, rng: np.random.Generator, em_steps: int, starts: int = STARTS
) -> tuple[Floats, Floats]:
    """Slopes (n, starts, p) and log likelihoods, the best first.

    One start is least squares with the gaps filled by their means, the others are random.
    """
    n, _, p = design.levels.shape
    guesses = design.scales[:, None] * rng.standard_normal((n, starts, p))
    filled = np.linalg.pinv(design.levels @ design.projector, rcond=1e-9)
    guesses[:, 0] = (filled @ design.rates[:, :, None])[:, :, 0]
    which = np.repeat(np.arange(n), starts)
    guesses = (guesses @ design.projector).reshape(-1, p)
    slopes, values = climb(design, which, guesses, design.projector[which], em_steps)
    order = np.argsort(-values.reshape(n, starts)) + starts * np.arange(n)[:, None]
    return slopes[order], values[order]


def with_noise_estimated(design: Design, rng: np.random.Generator) -> Design:
    """Where no replicates give σ, take the most likely one.

    Each fitted parameter adds a factor σ. That makes σ² unbiased on complete data, and keeps it
    from zero where gaps can explain every residual.
    """
    unknown = np.flatnonzero(~(design.noise_sd > 0) & (design.ranks > 0))
    if not len(unknown):
        return design
    part = design.take(unknown)
    best = np.sqrt((part.rates**2).sum(1) / part.rows.sum(1)) / 20
    for reach in (25.0, 2.25, 1.225):
        tried = best[:, None] * reach ** np.linspace(-1, 1, 9)
        trials = part.take(np.repeat(np.arange(len(unknown)), 9))._replace(noise_sd=tried.ravel())
        values = local_maxima(trials, rng, _STEPS_AT_ONCE, starts=5)[1][:, 0].reshape(-1, 9)
        values += (part.ranks[:, None] + 1) * np.log(tried)
        best = tried[np.arange(len(unknown)), values.argmax(1)]
    noise_sd = design.noise_sd.copy()
    noise_sd[unknown] = best
    return design._replace(noise_sd=noise_sd)
