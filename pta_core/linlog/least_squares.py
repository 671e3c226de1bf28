"""Regression on complete rows (Rg), and multiple imputation (MI)."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.special import stdtrit

from pta_core.linlog.design import Design, Estimates, Targets
from pta_core.numerics.arrays import Floats
from pta_core.numerics.devices import choose_device

IMPUTATIONS = 20


def regression(design: Design, targets: Targets) -> Estimates:
    """NaN for a reaction whose complete rows are too few, or do not determine its model."""
    rows = design.rows * ~design.gaps.any(2)
    slopes, intercepts, covariance, df = _fit(design, design.levels, rows)
    half = stdtrit(df[targets.regression], 0.975) * np.sqrt(_variance(targets, covariance))
    return Estimates(slopes, intercepts, targets.of(slopes) - half, targets.of(slopes) + half)


def multiple_imputation(design: Design, targets: Targets, rng: np.random.Generator) -> Estimates:
    """Gaps are drawn from Eq. 10, and the fits are pooled by Rubin's rules."""
    fits = [
        _fit(
            design,
            design.levels + np.sqrt(design.gaps) * rng.standard_normal(design.gaps.shape),
            design.rows,
        )
        for _ in range(IMPUTATIONS)
    ]
    slopes, intercepts, covariance, complete_df = map(np.array, zip(*fits, strict=True))
    within = _variance(targets, covariance.mean(0))
    between = (1 + 1 / IMPUTATIONS) * targets.of(slopes).var(0, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        df = (IMPUTATIONS - 1) * (1 + within / between) ** 2
    # Rubin's formula assumes a large sample. Gaps cannot add degrees of freedom.
    half = stdtrit(np.fmin(df, complete_df[0, targets.regression]), 0.975) * np.sqrt(
        within + between
    )
    centre = targets.of(slopes.mean(0))
    return Estimates(slopes.mean(0), intercepts.mean(0), centre - half, centre + half)


def _variance(targets: Targets, covariance: Floats) -> Floats:
    direction = targets.direction
    return np.abs(np.einsum("ti,tij,tj->t", direction, covariance[targets.regression], direction))


def _fit(design: Design, levels: Floats, rows: Floats) -> list[Floats]:
    with jax.enable_x64(True), jax.default_device(choose_device("cpu")):
        return list(map(np.asarray, _least_squares(design.rates, levels, rows, design.projector)))


@jax.jit
@jax.vmap
def _least_squares(rates: Array, levels: Array, rows: Array, projector: Array) -> tuple[Array, ...]:
    count, rank = rows.sum(), jnp.trace(projector).round()
    mean_rate, mean_levels = rows @ rates / count, rows @ levels / count
    x, w = rows[:, None] * (levels - mean_levels[None]) @ projector, rows * (rates - mean_rate)
    values, vectors = jnp.linalg.eigh(x.T @ x)
    determined = values > 1e-10 * values[-1]
    inverse = (vectors * jnp.where(determined, 1 / values, 0.0)[None]) @ vectors.T
    df = count - rank - 1
    slopes = jnp.where((determined.sum() == rank) & (df > 0), inverse @ (w @ x), jnp.nan)
    return (
        slopes,
        mean_rate - mean_levels @ slopes,
        inverse * ((w - x @ slopes) ** 2).sum() / df,
        df,
    )
