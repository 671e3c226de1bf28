"""Two sampling results side by side, ranked by effect size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

CALLED = 0.95  # the probability at which a direction counts as predicted
# The table that holds each quantity, and its label there.
TABLES = {
    "flux": ("fluxes", "reaction"),
    "drg": ("energies", "reaction"),
    "log_conc": ("concentrations", "metabolite"),
}
SAMPLED_TABLES = ("coverage", "directions", "energies", "concentrations", "fluxes")
Tables = Mapping[str, pd.DataFrame]


def cohens_d(
    mean_a: np.ndarray, sd_a: np.ndarray, mean_b: np.ndarray, sd_b: np.ndarray, noise: float = 1e-9
) -> np.ndarray:
    """(b - a) over their root mean square sd. A difference below `noise` is none."""
    gap = np.where(np.abs(mean_b - mean_a) > noise, mean_b - mean_a, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(gap == 0, 0.0, gap / np.sqrt((sd_a**2 + sd_b**2) / 2))


def call(p_forward: pd.Series, p_backward: pd.Series) -> pd.Series:
    cases = [p_forward >= CALLED, p_backward >= CALLED, (p_forward == 0) & (p_backward == 0)]
    called = np.select(cases, ["forward", "backward", "no flux"], "open")
    return pd.Series(called, p_forward.index).where(p_forward.notna(), "")


def direction_shares(tables: Tables) -> pd.DataFrame:
    """`p_forward` and `p_backward` by reaction: from the energies, and else from any fluxes."""
    forward = tables["directions"].set_index("reaction").p_forward
    shares = pd.DataFrame({"p_forward": forward, "p_backward": 1 - forward})
    if "fluxes" in tables:
        return shares.combine_first(tables["fluxes"].set_index("reaction")[shares.columns])
    coverage = tables["coverage"].set_index("reaction")
    blocked = coverage.index[coverage.reason.str.startswith("blocked")]
    return shares.reindex([*shares.index, *blocked], fill_value=0.0)


def contrast(a: Tables, b: Tables) -> pd.DataFrame:
    """One row for each flux, energy and concentration that both have, the largest effect first."""
    parts, sides = [], {"a": a, "b": b}
    shares = {side: direction_shares(tables) for side, tables in sides.items()}
    for quantity, (name, label) in TABLES.items():
        if name not in a or name not in b:
            continue
        first, second = a[name].set_index(label).align(b[name].set_index(label), "inner", axis=0)
        moments = [t[f"{quantity}_{m}"].to_numpy() for t in (first, second) for m in ("mean", "sd")]
        part = pd.DataFrame(
            {"quantity": quantity, "item": first.index, "effect_size": cohens_d(*moments)},
            first.index,
        )
        for side, table in zip(sides, (first, second), strict=True):
            for statistic in ("median", "lower", "upper"):
                part[f"{statistic}_{side}"] = table[f"{quantity}_{statistic}"]
            own = shares[side].reindex(part.index if label == "reaction" else [])
            part[f"p_forward_{side}"] = own.p_forward
            part[f"direction_{side}"] = call(own.p_forward, own.p_backward)
        parts.append(part.fillna({"direction_a": "", "direction_b": ""}))
    table = pd.concat(parts)
    pair = table.direction_a + table.direction_b
    table["reversed"] = pair.isin(["forwardbackward", "backwardforward"])
    return table.sort_values("effect_size", key=np.abs, ascending=False, ignore_index=True)
