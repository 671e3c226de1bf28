"""One sweep of the joint model's sampler. docs/elasticity-theory.md has the equations.

Rates are centred and divided by |mean(w)|, so slopes are elasticities up to a sign. Levels are
centred. NumPy draws the random numbers: JAX's own take longer than the rest of a sweep.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.lax import erf_inv, erfc
from jax.scipy.linalg import solve_triangular

Values = Any  # NumPy arrays when built, JAX arrays within a sweep

FACTORS = 6  # with too few, poorly measured metabolites get drafted to explain shared errors
FACTOR_SHARE, _BATCH_SHARE = 0.01, 0.1  # prior guesses, as shares of a rate's variance
_SLOPE_DF, _OUTLIER_DF = 2, 4  # of Student's t
_OVERRELAXATION = -0.85
_ALMOST_ONE = np.nextafter(np.float32(1), np.float32(0))


class Spread(NamedTuple):
    """The prior of noise variances: around `guess` where it is known, else half-t of that scale."""

    guess: Values
    known: Values
    floor: Values
    df: Values


class Model(NamedTuple):
    rates: Values  # (q, m), zero in gaps
    has_rate: Values
    levels: Values  # (q, d), zero in gaps
    has_level: Values
    rate_variance: Values  # (m,)
    level_variance: Values  # (d,)
    rate_noise: Spread
    level_noise: Spread
    slope_mean: Values  # (m, p)
    slope_scale: Values  # (m,)
    mass_action: Values  # (m, p): minus the stoichiometry, where there are two sides
    thermodynamic_prior: Values  # (2, m): centre and scale of a Cauchy, for the slope along that
    terms: Values  # (m, p); padding points past the last metabolite
    pairs: Values  # (2, n): the latent variables that share a reaction
    pair_of: Values  # (d + factors, d + factors): the place in `pairs`, or n
    design: Values  # (q, 1 + batches)
    design_root: Values  # its ridge covariance is root @ root.T
    detectable: Values  # (d,): 1/sd where gaps may depend on the level, else zero
    robust: Values


class State(NamedTuple):
    latent: Values  # (q, d + factors): the true levels z, then the common factors f
    coefficients: Values  # by reaction: slopes, loadings on f, intercept, batch offsets
    rate_noise: Values  # variances
    level_noise: Values
    weights: Values  # (q, 1), small for a condition that fits badly
    psi: Values
    slope_variance: Values
    thermodynamic: Values
    shares: Values
    threshold: Values  # (d,): the probit of detection at the mean level
    censoring: Values  # its slope


def random_numbers(model: Model, rng: np.random.Generator, *shape: int) -> dict[str, np.ndarray]:
    """All that `sweep` needs, for `shape` sweeps."""
    (q, m), d, p = model.rates.shape, model.levels.shape[1], model.terms.shape[1]
    columns = model.design.shape[1]

    def normal(*size: int) -> np.ndarray:
        return rng.standard_normal((*shape, *size))

    def chi2(df: object, *size: int) -> np.ndarray:
        return rng.chisquare(df, (*shape, *size))  # type: ignore[call-overload]

    bartlett = np.zeros((*shape, d, d))
    (row, column), each = np.tril_indices(d, -1), np.arange(d)
    bartlett[..., row, column] = normal(d * (d - 1) // 2)
    bartlett[..., each, each] = np.sqrt(chi2(d + q - each, d))
    return {
        "bartlett": bartlett,
        "means": normal(columns, d),
        "psi": chi2(d + 2, d),
        "detection": rng.random((*shape, q, d), np.float32),
        "censoring": normal(d + 1),
        "latent": normal(q, d + FACTORS),
        "moves": normal(2, d),
        "choices": rng.random((*shape, 2, d)),
        "coefficients": normal(m, p + FACTORS + columns),
        "weights": chi2(_OUTLIER_DF + np.sum(model.has_rate, 1), q),
        "rate_scale": chi2(model.rate_noise.df + 1, m),
        "rate_noise": chi2(model.rate_noise.df + np.sum(model.has_rate, 0), m),
        "level_scale": chi2(model.level_noise.df + 1, d),
        "level_noise": chi2(model.level_noise.df + np.sum(model.has_level, 0), d),
        "slope_variance": chi2(_SLOPE_DF + np.sum(model.terms < d, 1), m),
        "thermodynamic": normal(m),
        "tails": chi2(2, m),
        "shares": chi2([*[1 + m] * FACTORS, 1 + m * (columns - 1)], FACTORS + 1),
    }


def sweep(model: Model, state: State, random: dict[str, Array], heat: Array) -> tuple[State, Array]:
    """Update every unknown once, and give the fitted rates without the common factors.

    `heat` is the least noise allowed, as a share of each rate's variance. It is zero after warm-up.
    """
    precision, means, psi = _draw_covariance(model, state, random)
    state, certainty, evidence = _draw_detection(model, state._replace(psi=psi), random)
    state = _draw_latent(model, state, random, precision, means, certainty, evidence)
    state = _shift_and_scale(model, state, random, certainty, evidence)
    state, residuals = _draw_coefficients(model, state, random)
    state = _draw_variances(model, state, random, residuals, heat)
    p = model.terms.shape[1]
    common = state.latent[:, -FACTORS:] @ state.coefficients[:, p : p + FACTORS].T
    return state, model.rates - residuals - common


def _gaussian(precision: Array, information: Array, old: Array, noise: Array) -> Array:
    """Adler's overrelaxed draw from N(precision⁻¹ information, precision⁻¹), for a stack."""
    root = jax.lax.linalg.cholesky(precision, symmetrize_input=False)
    half = solve_triangular(root, information[..., None], lower=True)
    half = (1 - _OVERRELAXATION) * half + np.sqrt(1 - _OVERRELAXATION**2) * noise[..., None]
    return _OVERRELAXATION * old + solve_triangular(root, half, lower=True, trans=1)[..., 0]


def _draw_covariance(
    model: Model, state: State, random: dict[str, Array]
) -> tuple[Array, Array, Array]:
    z = state.latent[:, :-FACTORS]
    projected = model.design_root.T @ (model.design.T @ z)
    root = jnp.linalg.cholesky(jnp.diag(state.psi) + z.T @ z - projected.T @ projected)
    half = solve_triangular(root, random["bartlett"], lower=True, trans=1)
    precision = half @ half.T
    noise = root @ solve_triangular(random["bartlett"], random["means"].T, lower=True, trans=1)
    means = model.design @ (model.design_root @ (projected + noise.T))
    return precision, means, random["psi"] / (jnp.diag(precision) + 0.25 / model.level_variance)


def _draw_detection(
    model: Model, state: State, random: dict[str, Array]
) -> tuple[State, Array, Array]:
    """A probit model of which levels are seen.

    Also returns what measurement and detection say of each level: a precision, and it times a mean.
    """
    q = len(model.levels)
    x, side = state.latent[:, :-FACTORS] * model.detectable, 2 * model.has_level - 1
    centre = state.threshold + state.censoring * x
    # Single precision is ample for these, and several times faster.
    tail = (1 - random["detection"]) * erfc((-side * centre / np.sqrt(2)).astype("float32"))
    score = centre - side * np.sqrt(2) * erf_inv(jnp.clip(tail - 1, -_ALMOST_ONE, _ALMOST_ONE))
    # The thresholds, with a prior sd of 2, are integrated out for the slope's draw.
    count = q + 0.25
    certainty = (x**2).sum() - (x.sum(0) ** 2).sum() / count + 1
    pull = (x * score).sum() - x.sum(0) @ score.sum(0) / count
    censoring = pull / certainty + random["censoring"][-1] / jnp.sqrt(certainty)
    threshold = (score - censoring * x).sum(0) / count + random["censoring"][:-1] / np.sqrt(count)

    measured, slope = model.has_level / state.level_noise, censoring * model.detectable
    # The last term only keeps a metabolite that was never measured from drifting.
    precision = measured + slope**2 + 1 / (9 * q * model.level_variance)
    evidence = measured * model.levels + slope * (score - threshold)
    return state._replace(threshold=threshold, censoring=censoring), precision, evidence


def _draw_latent(
    model: Model,
    state: State,
    random: dict[str, Array],
    precision: Array,
    means: Array,
    certainty: Array,
    evidence: Array,
) -> State:
    (m, p), d = model.terms.shape, len(precision)
    slopes = jnp.zeros((m, d + FACTORS)).at[:, d:].set(state.coefficients[:, p : p + FACTORS])
    slopes = slopes.at[jnp.arange(m)[:, None], model.terms].set(
        state.coefficients[:, :p], mode="drop"
    )
    weights = model.has_rate * state.weights / state.rate_noise
    # Few pairs of metabolites share a reaction, so only their products are formed.
    shared = weights @ (slopes[:, model.pairs[0]] * slopes[:, model.pairs[1]])
    own = jnp.pad(certainty, ((0, 0), (0, FACTORS)), constant_values=1.0)
    total = (
        jnp.pad(shared, ((0, 0), (0, 1)))[:, model.pair_of]
        + jnp.pad(precision, (0, FACTORS))
        + own[:, :, None] * jnp.eye(d + FACTORS)[None]
    )
    left = model.rates - model.design @ state.coefficients[:, p + FACTORS :].T
    information = (weights * left) @ slopes + jnp.pad(
        means @ precision + evidence, ((0, 0), (0, FACTORS))
    )
    return state._replace(latent=_gaussian(total, information, state.latent, random["latent"]))


def _shift_and_scale(
    model: Model, state: State, random: dict[str, Array], certainty: Array, evidence: Array
) -> State:
    """Move each metabolite along the two directions that leave every fitted rate as it is."""
    p, d = model.terms.shape[1], len(state.psi)
    z, slopes = state.latent[:, :-FACTORS], state.coefficients[:, :p]
    before, total = z.mean(0), certainty.sum(0)
    away = z - before
    centre = (evidence - certainty * away).sum(0) / total + random["moves"][0] / jnp.sqrt(total)

    def of_terms(values: Array, padding: float) -> Array:
        return values.at[model.terms].get(mode="fill", fill_value=padding)

    def by_metabolite(values: Array) -> Array:
        return jnp.zeros(d).at[model.terms].add(values, mode="drop")

    step = 1.5 * random["moves"][1] / jnp.sqrt(2 + total * model.level_variance)
    g = jnp.exp(step) * jnp.where(random["choices"][0] < 0.1, -1, 1)
    expected, scaled = _expected_slopes(model, state), slopes / of_terms(g, 1.0)
    cost = ((scaled - expected) ** 2 - (slopes - expected) ** 2) / state.slope_variance[:, None]
    gain = (
        (g - 1) * (away * (evidence - certainty * centre)).sum(0)
        - (g**2 - 1) * ((certainty * away**2).sum(0) / 2 + state.psi / (8 * model.level_variance))
        - by_metabolite(cost / 2 + of_terms(step, 0.0))
        + step
    )
    g = jnp.where(jnp.log(random["choices"][1]) < gain, g, 1.0)
    scaled = slopes / of_terms(g, 1.0)
    offset = (slopes * of_terms(before, 0.0) - scaled * of_terms(centre, 0.0)).sum(1)
    return state._replace(
        latent=state.latent.at[:, :-FACTORS].set(centre + g * away),
        coefficients=state.coefficients.at[:, :p].set(scaled).at[:, p + FACTORS].add(offset),
        psi=state.psi * g**2,
    )


def _expected_slopes(model: Model, state: State) -> Array:
    return model.slope_mean + model.mass_action * state.thermodynamic[:, None]


def _draw_coefficients(model: Model, state: State, random: dict[str, Array]) -> tuple[State, Array]:
    (m, p), (q, columns) = model.terms.shape, model.design.shape
    levels = state.latent.T.at[model.terms].get(mode="fill", fill_value=0.0)
    others = jnp.concatenate([state.latent.T[-FACTORS:], model.design.T])
    x = jnp.concatenate([levels, jnp.broadcast_to(others, (m, columns + FACTORS, q))], axis=1)
    weighted = x * (model.has_rate * state.weights / state.rate_noise).T[:, None, :]
    shared = 1 / (model.rate_variance[:, None] * state.shares)
    prior = jnp.concatenate(
        [
            jnp.repeat(1 / state.slope_variance[:, None], p, 1),
            shared[:, :-1],
            jnp.full((m, 1), 1e-8),  # flat, but for a reaction without rates
            jnp.repeat(shared[:, -1:], columns - 1, 1),
        ],
        axis=1,
    )
    expected = jnp.pad(_expected_slopes(model, state), ((0, 0), (0, columns + FACTORS)))
    coefficients = _gaussian(
        weighted @ x.mT + prior[:, :, None] * jnp.eye(p + FACTORS + columns)[None],
        (weighted * model.rates.T[:, None, :]).sum(2) + prior * expected,
        state.coefficients,
        random["coefficients"],
    )
    residuals = model.rates - (coefficients[:, :, None] * x).sum(1).T
    return state._replace(coefficients=coefficients), residuals


def _draw_noise(prior: Spread, old: Array, squares: Array, scale: Array, chi2: Array) -> Array:
    # A half-t is a scaled inverse chi-square whose scale is chi-square.
    guess = jnp.where(prior.known, prior.guess, scale / (prior.df / old + 1 / prior.guess))
    return (prior.df * guess + prior.floor + squares) / chi2


def _draw_variances(
    model: Model, state: State, random: dict[str, Array], residuals: Array, heat: Array
) -> State:
    p = model.terms.shape[1]
    squares = model.has_rate * residuals**2
    weights = random["weights"] / (_OUTLIER_DF + (squares / state.rate_noise).sum(1))
    weights = jnp.where(model.robust, weights, 1.0)[:, None]
    rate_noise = _draw_noise(
        model.rate_noise,
        state.rate_noise,
        (weights * squares).sum(0),
        random["rate_scale"],
        random["rate_noise"],
    )
    level_noise = _draw_noise(
        model.level_noise,
        state.level_noise,
        (model.has_level * (model.levels - state.latent[:, :-FACTORS]) ** 2).sum(0),
        random["level_scale"],
        random["level_noise"],
    )
    slopes = (state.coefficients[:, :p] - model.slope_mean) * (model.terms < len(state.psi))
    centre, scale = model.thermodynamic_prior
    prior = random["tails"] / (scale**2 + (state.thermodynamic - centre) ** 2)
    certainty = (model.mass_action**2).sum(1) / state.slope_variance + prior
    pull = (model.mass_action * slopes).sum(1) / state.slope_variance + prior * centre
    thermodynamic = pull / certainty + random["thermodynamic"] / jnp.sqrt(certainty)
    kinetic = ((slopes - model.mass_action * thermodynamic[:, None]) ** 2).sum(1)
    relative = state.coefficients[:, p:] ** 2 / model.rate_variance[:, None]
    shares = jnp.append(
        FACTOR_SHARE + relative[:, :FACTORS].sum(0), _BATCH_SHARE + relative[:, FACTORS + 1 :].sum()
    )
    return state._replace(
        weights=weights,
        rate_noise=jnp.maximum(rate_noise, heat * model.rate_variance),
        level_noise=level_noise,
        thermodynamic=thermodynamic,
        slope_variance=(_SLOPE_DF * model.slope_scale**2 + kinetic) / random["slope_variance"],
        shares=shares / random["shares"],
    )
