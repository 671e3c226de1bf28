"""One entry to all methods, with their answers as elasticities (Eq. 9)."""

from dataclasses import dataclass

import numpy as np

from pta_core.linlog.design import Design, Estimates, Targets
from pta_core.linlog.equilibrium import QUANTILES
from pta_core.linlog.joint import Posterior
from pta_core.linlog.least_squares import multiple_imputation, regression
from pta_core.linlog.likelihood import EM_STEPS
from pta_core.linlog.observations import Observations, moments
from pta_core.linlog.profiles import profile_intervals
from pta_core.numerics.arrays import Floats, Mask

_DENSITY_BINS = 20


@dataclass(frozen=True, eq=False)
class Fit:
    intervals: Floats  # (3, targets): lower end, estimate, upper end
    rates: Floats  # w as fitted, (q, m)
    levels: Floats  # with the gaps filled, (q, d)
    noise_sd: Floats  # (m,)
    curves: tuple[Floats, Floats] | None = None  # elasticities, and support from 0 to 1
    connected: Mask | None = None


def paper_fit(
    data: Observations, design: Design, targets: Targets, method: str, rng: np.random.Generator
) -> Fit:
    """For "em" and "maxll", `design` needs its noise."""
    active = np.flatnonzero(design.ranks > 0)
    part, aims = (
        design.take(active),
        targets._replace(regression=active.searchsorted(targets.regression)),
    )
    means, curves, connected = data.mean_rates[targets.regression], None, None
    if method == "rg":
        found = regression(part, aims)
    elif method == "mi":
        found = multiple_imputation(part, aims, rng)
    else:
        profiles = profile_intervals(part, aims, rng, EM_STEPS * (method == "em"))
        found, connected = profiles.estimates, profiles.connected
        curves = profiles.values / means[:, None], np.exp(-profiles.deviance / 2)
    ends = np.array([found.lower, aims.of(found.slopes), found.upper])
    return Fit(
        intervals=np.sort(ends / means, axis=0),
        rates=_fitted_rates(data, active, found),
        levels=np.where(np.isnan(data.levels), moments(data.levels)[1], data.levels),
        noise_sd=np.where(design.ranks > 0, design.noise_sd, np.nan),
        curves=curves,
        connected=connected,
    )


def _fitted_rates(data: Observations, active: np.ndarray, found: Estimates) -> Floats:
    """Also for conditions without a rate. A gap counts as the column's mean."""
    centre = moments(data.regressors, axis=1)[1]
    levels = np.nan_to_num(data.levels[:, data.terms] - centre)[:, active]
    rates = np.tile(data.mean_rates, (len(data.rates), 1))
    rates[:, active] += found.intercepts + (levels * found.slopes).sum(2)
    return rates


def joint_fit(data: Observations, posterior: Posterior, targets: Targets) -> Fit:
    draws = targets.of(posterior.elasticities).reshape(-1, len(targets.regression))
    ranges = np.quantile(draws, [0.005, 0.995], axis=0).T
    counts, edges = map(
        np.array,
        zip(*map(np.histogram, draws.T, [_DENSITY_BINS] * len(ranges), ranges), strict=True),
    )
    filled = posterior.levels.mean((0, 1), dtype=float)
    return Fit(
        intervals=np.quantile(draws, QUANTILES, axis=0),
        rates=posterior.fitted,
        levels=np.where(np.isnan(data.levels), filled, data.levels),
        noise_sd=posterior.rate_sd,
        curves=((edges[:, 1:] + edges[:, :-1]) / 2, counts / counts.max(1, keepdims=True)),
    )
