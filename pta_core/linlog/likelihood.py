"""The paper's likelihood (Eq. 11), and its maximum by EM or directly, in batches."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from pta_core.linlog.design import Design
from pta_core.numerics.arrays import Floats, Indices
from pta_core.numerics.devices import choose_device

STARTS, EM_STEPS = 10, 15
_CHUNK, _STEPS_AT_ONCE, _MOST_STEPS = 256, 5, 400
_GAIN = 1e-10


def climb(
    design: Design,
    which: Indices,
    starts: Floats,
    projectors: Floats,
    em_steps: int,
    most_steps: int = _MOST_STEPS,
) -> tuple[Floats, Floats]:
    """The local maximum from each start, and its log likelihood.

    Start i belongs to regression `which[i]`, and moves only within `projectors[i]`. The first
    `em_steps` are EM's. EM crawls where the noise is small, so damped Newton steps finish.
    """
    slopes, value, damping = starts.copy(), np.zeros(len(starts)), np.ones(len(starts))
    p, spare_rows = starts.shape[1], -design.rates.shape[1] % 8
    # Most reactions have few terms, and should not pay for the widest.
    widths = (design.projector.any(1) * np.arange(1, p + 1)).max(1)
    widths = np.ceil(np.maximum(widths, 1) / 4).astype(int)[which] * 4
    with jax.enable_x64(True), jax.default_device(choose_device("cpu")):
        for width in np.unique(widths):
            rows = [_cut(values, spare_rows) for values in design[:2]]
            columns = [_cut(values, spare_rows, width) for values in design[2:4]]
            shared, active = [*rows, *columns, design.noise_sd], np.flatnonzero(widths == width)
            free = _cut(_cut(projectors, 0, width).mT, 0, width)
            moving = _cut(slopes[:, None], 0, width)[:, 0]
            for done in range(0, most_steps, _STEPS_AT_ONCE):
                steps = min(_STEPS_AT_ONCE, most_steps - done)
                unsettled = np.zeros(len(starts), bool)
                for first in range(0, len(active), _CHUNK):
                    chunk = np.resize(active[first : first + _CHUNK], _CHUNK)
                    moving[chunk], value[chunk], damping[chunk], unsettled[chunk] = _steps(
                        [values[which[chunk]] for values in shared],
                        free[chunk],
                        moving[chunk],
                        damping[chunk],
                        em_steps - done,
                        steps,
                    )
                if not len(active := np.flatnonzero(unsettled)):
                    break
            slopes[widths == width, :width] = moving[widths == width, :p]
    return slopes, value


def _cut(values: Floats, spare_rows: int, width: int | None = None) -> Floats:
    """Padded with zeros or cut, to shapes that recur and so share their compiled code."""
    if width is None:
        return np.pad(values, ((0, 0), (0, spare_rows)))
    return np.pad(
        values[:, :, :width], ((0, 0), (0, spare_rows), (0, max(width - values.shape[2], 0)))
    )


def _solve(matrix: Array, vector: Array) -> Array:
    """Gauss-Jordan, unrolled: at this size it beats LAPACK. NaN unless positive definite."""
    rows = jnp.concatenate([matrix, vector[:, None]], axis=1)
    for k in range(len(vector)):
        pivot = rows[k] / jnp.where(rows[k, k] > 0, rows[k, k], jnp.nan)
        rows = jnp.where(
            jnp.arange(len(vector))[:, None] == k, pivot, rows - rows[:, k, None] * pivot[None]
        )
    return rows[:, -1]


def _one_climb(
    data: list[Array], free: Array, slopes: Array, damping: Array, em_steps: Array, steps: Array
) -> tuple[Array, ...]:
    rates, rows, levels, gaps, noise_sd = data
    identity = jnp.eye(len(slopes))

    def fit(c: Array) -> tuple[Array, Array]:
        return rates - levels @ c, noise_sd**2 + gaps @ c**2

    def log_likelihood(c: Array) -> Array:
        r, v = fit(c)
        return -(rows * (jnp.log(2 * np.pi * v) + r**2 / v)).sum() / 2

    def step(count: Array, carried: tuple[Array, ...]) -> tuple[Array, ...]:
        c, value, damping, _ = carried
        (r, v), g, em = fit(c), gaps * c[None], count < em_steps
        z = r / v
        gradient = free @ ((rows * z) @ levels + (rows * (z**2 - 1 / v)) @ g)
        # EM's M step is the gradient solved against the expected Y'Y / σ², and Newton's against
        # the Hessian, which is damped with the Fisher information. All three have one form.
        mm, mg, gg, diagonal = (
            rows * jnp.where(em, of_em / noise_sd**2, of_newton)
            for of_em, of_newton in [
                (rows, (1 + damping) / v),
                (z, 2 * z / v),
                (z**2 - 1 / v, (4 * z**2 + 2 * (damping - 1) / v) / v),
                (rows, 1 / v - z**2 + 0.1 * damping / v),
            ]
        )
        left = jnp.concatenate(
            [mm[:, None] * levels + mg[:, None] * g, mg[:, None] * levels + gg[:, None] * g]
        )
        curvature = left.T @ jnp.concatenate([levels, g]) + identity * (diagonal @ gaps)[None]
        size = jnp.trace(curvature) ** 2 + 1
        change = _solve(free @ curvature @ free + (identity - free) * jnp.sqrt(size), gradient)
        trial = log_likelihood(c + free @ change)
        better = trial >= value
        settled = ~em & (damping <= 1) & (jnp.abs(change @ gradient) < _GAIN) | (damping > 1e9)
        return (
            jnp.where(better, c + free @ change, c),
            jnp.where(better, trial, value),
            jnp.where(em, damping, damping * jnp.where(better, 0.2, 8.0)),
            ~settled,
        )

    return jax.lax.fori_loop(0, steps, step, (slopes, log_likelihood(slopes), damping, True))


_steps = jax.jit(jax.vmap(_one_climb, (0, 0, 0, 0, None, None)))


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
