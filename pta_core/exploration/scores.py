"""TFS, TMFA and uniform sampling against each other and against measurements (Figs. 4A and 5)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pta_core.exploration.effects import Tables, call, direction_shares
from pta_core.network.variability import BLOCKED_BELOW
from pta_core.thermo.measurements import RATE_SDS, Concentration, Rate

METHODS = {"tfs": "TFS", "tmfa": "TMFA", "uniform": "Uniform sampling"}
INFORMED_KL = 0.2
_FITTED_ZERO = 1e-6  # a 13C fit gives a flux at its bound as about 1e-7, with an sd of 0
_LN10 = np.log(10)
_INTERVAL = ("mean", "lower", "upper")


def compare(
    tables: Tables, rates: Mapping[str, Rate], concentrations: Mapping[str, Concentration]
) -> dict[str, pd.DataFrame]:
    """`tables` are those of a sampling run, with `tmfa` and `uniform_fluxes`."""
    reactions, metabolites = _reactions(tables, rates), _metabolites(tables, concentrations)
    rows = []
    for method, title in methods_in(reactions).items():
        found = {
            "directions": _direction_scores(reactions, method),
            "fluxes": _accuracy(reactions, method),
            "log10 concentrations": _concentration_scores(metabolites, method),
        }
        rows += [
            (quantity, score, title, value)
            for quantity, scores in found.items()
            for score, value in scores.items()
        ]
    return {
        "scores": pd.DataFrame(rows, columns=["quantity", "score", "method", "value"]),
        "compared_reactions": reactions.reset_index(),
        "compared_metabolites": metabolites.reset_index(),
    }


def methods_in(reactions: pd.DataFrame) -> dict[str, str]:
    """Those that have a result."""
    return {
        key: title for key, title in METHODS.items() if (reactions[f"{key}_direction"] != "").any()
    }


def _tmfa(tables: Tables, quantity: str) -> pd.DataFrame:
    ranges = tables["tmfa"][tables["tmfa"].quantity == quantity].set_index("item")
    ranges = ranges[["lower", "upper"]].astype(float)
    return ranges.assign(mean=(ranges.lower + ranges.upper) / 2)[list(_INTERVAL)].add_prefix(
        "tmfa_"
    )


def _intervals(table: pd.DataFrame, quantity: str, method: str) -> pd.DataFrame:
    chosen = table.set_index(table.columns[0])[[f"{quantity}_{part}" for part in _INTERVAL]]
    return chosen.set_axis([f"{method}_{part}" for part in _INTERVAL], axis=1)


def _reactions(tables: Tables, rates: Mapping[str, Rate]) -> pd.DataFrame:
    table = _intervals(tables["uniform_fluxes"], "flux", "uniform").join(_tmfa(tables, "flux"))
    if "fluxes" in tables:
        table = table.join(_intervals(tables["fluxes"], "flux", "tfs"))
    reversible = tables["directions"].query("reversible").reaction
    table.insert(0, "reversible", table.index.isin(reversible))
    sampled = {
        "tfs": direction_shares(tables).reindex(table.index),
        "uniform": tables["uniform_fluxes"].set_index("reaction"),
    }
    for method, shares in sampled.items():
        table[f"{method}_p_forward"] = shares.p_forward
        table[f"{method}_direction"] = call(shares.p_forward, shares.p_backward)
    forward, backward = table.tmfa_upper > BLOCKED_BELOW, table.tmfa_lower < -BLOCKED_BELOW
    table["tmfa_direction"] = call(1.0 * (forward & ~backward), 1.0 * (backward & ~forward))
    table.loc[forward & backward, "tmfa_direction"] = "open"
    table.loc[table.tmfa_upper.isna(), "tmfa_direction"] = ""
    measured = pd.DataFrame(
        [dict(rate) for rate in rates.values()], list(rates), list(Rate.model_fields), float
    ).reindex(table.index)
    spread = RATE_SDS * measured.sd.fillna(0.0)
    lower, upper = (
        measured.lower.fillna(measured["mean"] - spread),
        measured.upper.fillna(measured["mean"] + spread),
    )
    return table.assign(
        measured=measured["mean"].fillna((lower + upper) / 2),
        measured_lower=lower,
        measured_upper=upper,
        measured_direction=np.select(
            [lower > _FITTED_ZERO, upper < -_FITTED_ZERO], ["forward", "backward"], ""
        ),
    )


def _metabolites(tables: Tables, concentrations: Mapping[str, Concentration]) -> pd.DataFrame:
    sampled = tables["concentrations"].set_index("metabolite")
    table = _intervals(tables["concentrations"], "log_conc", "tfs").join(_tmfa(tables, "log_conc"))
    for name, field in (("measured", "log_mean"), ("measured_sd", "log_sd")):
        values = {key: getattr(value, field) for key, value in concentrations.items()}
        table[name] = pd.Series(values, dtype=float)
    table = table.assign(prior_mean=sampled.prior_mean, prior_sd=sampled.prior_sd) / _LN10
    centre, sd = table.measured, table.measured_sd
    return table.assign(
        measured_lower=centre - 1.96 * sd,
        measured_upper=centre + 1.96 * sd,
        kl=sampled.kl,
        tfs_hellinger=hellinger_normal(table.tfs_mean, sampled.log_conc_sd / _LN10, centre, sd),
        tmfa_hellinger=hellinger_uniform(table.tmfa_lower, table.tmfa_upper, centre, sd),
    )


def hellinger_normal(
    mean: pd.Series, sd: pd.Series, centre: pd.Series, error: pd.Series
) -> pd.Series:
    variance = sd**2 + error**2
    overlap = np.sqrt(2 * sd * error / variance) * np.exp(-((mean - centre) ** 2) / (4 * variance))
    return np.sqrt((1 - overlap).clip(lower=0))


def hellinger_uniform(
    lower: pd.Series, upper: pd.Series, centre: pd.Series, error: pd.Series
) -> pd.Series:
    mass = ndtr((upper - centre) / (error * 2**0.5)) - ndtr((lower - centre) / (error * 2**0.5))
    overlap = (8 * np.pi * error**2) ** 0.25 * mass / np.sqrt(upper - lower)
    return np.sqrt((1 - overlap).clip(lower=0))


def _direction_scores(reactions: pd.DataFrame, method: str) -> dict[str, float]:
    """Over the reversible reactions. Calling a flux that was measured "no flux" is wrong too."""
    table = reactions[reactions.reversible]
    called = table[f"{method}_direction"] != "open"
    scores = {"reversible": len(table), "called": called.sum()}
    tested = table[table.measured_direction != ""]
    if len(fixed := reactions[~reactions.reversible & (reactions.measured_direction != "")]):
        own = fixed[f"{method}_direction"]
        against = (own != "open") & (own != fixed.measured_direction)
        scores["wrong among the other reactions"] = against.sum()
    if len(tested):
        right = tested[f"{method}_direction"] == tested.measured_direction
        wrong = called[tested.index] & ~right
        scores |= {"measured": len(tested), "right": right.sum(), "wrong": wrong.sum()}
        if method != "tmfa":
            forward = tested.measured_direction == "forward"
            scores["Brier score"] = ((tested[f"{method}_p_forward"] - forward) ** 2).mean()
    return scores


def _accuracy(table: pd.DataFrame, method: str) -> dict[str, float]:
    columns = [f"{method}_{part}" for part in _INTERVAL]
    tested = table.reindex(columns=[*columns, "measured"]).dropna()
    if tested.empty:
        return {}
    predicted, lower, upper, measured = tested.to_numpy().T
    varies = len(tested) > 2 and min(predicted.std(), measured.std()) > 1e-9
    return {
        "measured": len(tested),
        "r": np.corrcoef(predicted, measured)[0, 1] if varies else np.nan,
        "RMSE": np.sqrt(((predicted - measured) ** 2).mean()),
        "mean interval width": (upper - lower).mean(),
        "share inside the interval": ((lower <= measured) & (measured <= upper)).mean(),
    }


def _concentration_scores(metabolites: pd.DataFrame, method: str) -> dict[str, float]:
    scores = _accuracy(metabolites, method)
    if scores:
        scores["mean Hellinger distance"] = metabolites[f"{method}_hellinger"].mean()
    if scores and method == "tfs":
        scores["mean KL"] = metabolites.kl[metabolites.measured.notna()].mean()
        informed = _accuracy(metabolites[metabolites.kl >= INFORMED_KL], method)
        wanted = [name for name in ("measured", "r", "RMSE") if name in informed]
        scores |= {f"{name} where KL ≥ {INFORMED_KL}": informed[name] for name in wanted}
    return scores
