"""The joint model: all reactions share the true levels, so every rate informs every gap."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from pta_core.limits import MAX_JOINT_CELLS, check_count
from pta_core.linlog import gibbs
from pta_core.linlog.observations import LEAST_VALUES, Observations, moments
from pta_core.numerics.arrays import Floats, one_blas_thread
from pta_core.numerics.devices import choose_device
from pta_core.progress import Monitor

MAX_R_HAT, MIN_ESS = 1.1, 50
CHAINS = 4
_COOLING, _FIRST_ROUND = 300, 1200  # sweeps
_KEPT = 1000  # draws of each chain; past twice this, every second one is dropped
# The elasticity to the mass-action ratio. Near equilibrium the second law makes it large.
_ANYWHERE, _NEAR = (0.0, 5.0), (3.0, 1.5)
_BLOCK_VALUES = 4_000_000  # of the precision matrices in one call, which bounds its time


@dataclass(frozen=True)
class Assumptions:
    """Users choose the first. The others are there so that benchmarks can measure their worth."""

    sign_priors: bool = False
    outliers: bool = True
    censoring: bool = True


@dataclass(frozen=True, eq=False)
class Posterior:
    elasticities: Floats  # (chain, draw, m, p)
    levels: Floats  # (chain, draw, q, d)
    fitted: Floats  # the mean of w as fitted, (q, m)
    rate_sd: Floats
    level_sd: Floats
    censoring: Floats  # draws of the probit of detection per sd of a level
    min_ess: float
    max_r_hat: float
    sweeps: int

    @property
    def converged(self) -> bool:
        agree = self.max_r_hat < MAX_R_HAT and self.min_ess >= MIN_ESS
        return agree and self.sweeps >= _FIRST_ROUND


@one_blas_thread()
def sample_posterior(
    data: Observations,
    assumptions: Assumptions,
    seed: int,
    monitor: Monitor,
    max_sweeps: float = np.inf,
) -> Posterior:
    """Extend the chains until they agree, or until the time or the sweeps run out."""
    values = data.rates.size + data.levels.size
    check_count("cells of rates and levels for the joint model", values, MAX_JOINT_CELLS)
    rng, model = np.random.default_rng(seed), _model(data, assumptions)
    q, d = data.levels.shape
    block = max(size for size in (2, 10, 100) if size == 2 or size * q * d * d < _BLOCK_VALUES)
    kept: list[Any] = []
    done, stride, goal = 0, 1, _FIRST_ROUND
    with jax.enable_x64(True), jax.default_device(choose_device("cpu")):
        state, on_device = _start(model, rng), jax.device_put(model)
        while True:
            sweeps = np.arange(done, done + block)
            heat = np.where(sweeps < _COOLING, 0.01 ** (sweeps / _COOLING), 0.0)
            random = gibbs.random_numbers(model, rng, block, CHAINS)
            state, traces = _run(on_device, state, random, heat)
            kept.append([np.asarray(trace)[sweeps % stride == 0] for trace in traces])
            done += block
            if done // stride >= 2 * _KEPT:
                kept = [[np.concatenate(t)[::2] for t in zip(*kept, strict=True)]]
                stride *= 2
            stopped = monitor.expired or done >= max_sweeps
            if done >= goal or stopped:
                traces = [np.concatenate(t).swapaxes(0, 1) for t in zip(*kept, strict=True)]
                posterior = _summarise(data, model, traces, done, rng)
                if posterior.converged or stopped:
                    return posterior
                goal = 3 * done // 2
            monitor.report(f"Sampling the joint model: {done:,} sweeps", done / goal)


@jax.jit
def _run(model: gibbs.Model, state: gibbs.State, random: dict, heat: jax.Array) -> tuple:
    def step(state: gibbs.State, inputs: tuple) -> tuple:
        state, fitted = jax.vmap(gibbs.sweep, (None, 0, 0, None))(model, state, *inputs)
        precise = state.coefficients, state.rate_noise, state.level_noise, state.censoring
        return state, (*precise, state.latent.astype("float32"), fitted.astype("float32"))

    return jax.lax.scan(step, state, (random, heat))


def _summarise(
    data: Observations,
    model: gibbs.Model,
    traces: list[np.ndarray],
    sweeps: int,
    rng: np.random.Generator,
) -> Posterior:
    from pta_core.numerics.diagnostics import ess_and_r_hat  # a second that other methods save

    warm_up = traces[0].shape[1] // 4
    coefficients, rate_noise, level_noise, censoring, latent, fitted = (
        trace[:, warm_up:] for trace in traces
    )
    slopes, size = coefficients[..., : data.terms.shape[1]], _rate_size(data)
    ess, r_hat = ess_and_r_hat(slopes[:, :, data.estimable])
    # Eq. 9 divides by mean(w), which carries its share of the noise.
    error = np.sqrt(rate_noise / np.maximum(np.sum(model.has_rate, 0), 1))
    reference = np.sign(data.mean_rates) * np.exp(
        np.minimum(error, 1) * rng.standard_normal(error.shape)
    )
    has_rates = np.any(model.has_rate, 0)
    return Posterior(
        elasticities=slopes * reference[..., None],
        levels=latent[..., : -gibbs.FACTORS] + moments(data.levels)[1].astype("float32"),
        fitted=data.mean_rates + np.where(has_rates, size * fitted.mean((0, 1), dtype=float), 0),
        rate_sd=np.where(has_rates, size * np.sqrt(np.median(rate_noise, (0, 1))), np.nan),
        level_sd=np.sqrt(np.median(level_noise, (0, 1))),
        censoring=censoring.ravel(),
        min_ess=float(ess.min()),
        max_r_hat=float(r_hat.max()),
        sweeps=sweeps,
    )


def _rate_size(data: Observations) -> Floats:
    return np.where(data.mean_rates != 0, np.abs(data.mean_rates), 1.0)


def _model(data: Observations, assumptions: Assumptions) -> gibbs.Model:
    size, (q, d) = _rate_size(data), data.levels.shape
    rates = np.where(data.estimable.any(1), (data.rates - data.mean_rates) / size, np.nan)
    rate_sd = moments(rates)[2]
    rate_variance = np.where(rate_sd > 0, rate_sd**2, 1.0)
    count, mean, sd = moments(data.levels)
    measured = (count >= LEAST_VALUES) & (sd > 0)
    level_variance = np.where(measured, sd, np.median(sd[measured])) ** 2

    def spread(
        replicates: Floats, variance: Floats, scale: float, most: float, df: float
    ) -> gibbs.Spread:
        known = replicates > 0
        guess = np.where(known, np.minimum(replicates**2, most * variance), scale**2 * variance)
        return gibbs.Spread(guess, known, 1e-3 * variance, np.array(df))

    latent = d + gibbs.FACTORS
    terms = np.where(data.used, data.terms, latent)
    shares = np.zeros((latent + 1, latent + 1), bool)
    for members in terms:
        shares[np.ix_(*2 * [[*members, *range(d, latent)]])] = True
    pairs = np.array(np.nonzero(np.tril(shares[:-1, :-1])))
    # Padding lets networks of one size share their compiled code.
    pairs = np.pad(pairs, ((0, 0), (0, -pairs.shape[1] % 64)), mode="edge")
    pair_of = np.full((latent, latent), pairs.shape[1])
    pair_of[*pairs] = pair_of[*pairs[::-1]] = np.arange(pairs.shape[1])

    design = np.c_[np.ones(q), data.batches[:, None] == np.arange(data.batches.max() + 1)]
    ridge = np.diag(np.arange(design.shape[1]) > 0)
    two_sided = (data.stoichiometry.min(1) < 0) & (data.stoichiometry.max(1) > 0)
    return gibbs.Model(
        rates=np.nan_to_num(rates),
        has_rate=1.0 * ~np.isnan(rates),
        levels=np.nan_to_num(data.levels - mean),
        has_level=1.0 * ~np.isnan(data.levels),
        rate_variance=rate_variance,
        level_variance=level_variance,
        rate_noise=spread(data.rate_sd / size, rate_variance, scale=0.5, most=1.0, df=4),
        # Lighter tails: a level that is let go from its measurements acts as one more factor.
        level_noise=spread(data.level_sd, level_variance, scale=0.2, most=0.9, df=30),
        slope_mean=0.7 * assumptions.sign_priors * data.signs,
        slope_scale=np.full(len(terms), 0.4 if assumptions.sign_priors else 1.0),
        mass_action=-data.stoichiometry * two_sided[:, None],
        thermodynamic_prior=np.where(data.near_equilibrium[:, None], _NEAR, _ANYWHERE).T,
        terms=terms,
        pairs=pairs,
        pair_of=pair_of,
        design=design,
        design_root=np.linalg.cholesky(np.linalg.inv(design.T @ design + ridge)),
        detectable=assumptions.censoring * (measured & (count < q)) / np.sqrt(level_variance),
        robust=np.array(assumptions.outliers),
    )


def _start(model: gibbs.Model, rng: np.random.Generator) -> gibbs.State:
    """Each chain fills the gaps in its own way."""
    (q, m), d, p = model.rates.shape, model.levels.shape[1], model.terms.shape[1]

    def each(values: Any) -> Floats:
        return np.repeat(np.asarray(values, float)[None], CHAINS, 0)

    latent = rng.standard_normal((CHAINS, q, d + gibbs.FACTORS))
    filled = latent[..., : -gibbs.FACTORS] * np.sqrt(model.level_variance)
    latent[..., : -gibbs.FACTORS] = np.where(model.has_level, model.levels, filled)
    return gibbs.State(
        latent=latent,
        coefficients=each(np.zeros((m, p + gibbs.FACTORS + model.design.shape[1]))),
        rate_noise=each(model.rate_variance),
        level_noise=each(model.level_noise.guess),
        weights=each(np.ones((q, 1))),
        psi=each(model.level_variance),
        slope_variance=each(model.slope_scale**2),
        thermodynamic=each(np.zeros(m)),
        shares=each(np.full(gibbs.FACTORS + 1, gibbs.FACTOR_SHARE)),
        threshold=each(np.zeros(d)),
        censoring=each(0.0),
    )
