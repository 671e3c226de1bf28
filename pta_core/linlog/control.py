"""Control coefficients and new steady states, for each draw of the elasticities."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.linalg

from pta_core.errors import InputError, listing
from pta_core.linlog.dataset import LinlogData
from pta_core.linlog.equilibrium import QUANTILES
from pta_core.linlog.observations import moments
from pta_core.network.model import require_known
from pta_core.numerics.arrays import Floats, Labels
from pta_core.tables.wide import label_key

_MOST_DRAWS, _LEAST_DRAWS, _MOST_VALUES = 2000, 200, 30_000_000
# An imbalance, as a share of the flow through a metabolite, that rounding or noise can explain.
_ROUNDING, _NOISE = 0.02, 0.2


class NoControlError(InputError):
    """The data allow no control analysis. The message says why."""


@dataclass(frozen=True, eq=False)
class Kinetics:
    """A linlog model at a balanced reference state. Only its n internal metabolites can change."""

    reactions: Labels
    metabolites: Labels
    stoichiometry: Floats  # (n, m)
    fluxes: Floats
    concentrations: Floats
    elasticities: Floats  # (draw, m, n)
    level_range: Floats  # (2, n): of ln(x/x0) in the data
    enzyme_range: Floats  # (2, m): of e/e0

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self))

    @staticmethod
    def load(path: Path) -> "Kinetics":
        with np.load(path) as arrays:
            return Kinetics(**arrays)

    @cached_property
    def _independent(self) -> Floats:
        return scipy.linalg.orth(self.stoichiometry).T

    @cached_property
    def _conserved(self) -> Floats:
        return scipy.linalg.null_space(self.stoichiometry.T).T

    @cached_property
    def _balances(self) -> Floats:
        return self._independent @ self.stoichiometry * self.fluxes

    def is_stable(self) -> np.ndarray:
        jacobian = self._balances @ (self.elasticities / self.concentrations) @ self._independent.T
        return np.linalg.eigvals(jacobian).real.max(1) < 0

    def _jacobian(self, enzymes: Floats, levels: Floats) -> Floats:
        """Of the independent balances and the conserved totals, by the log levels."""
        totals = self._conserved * (self.concentrations * np.exp(levels))[:, None]
        return np.concatenate([self._balances * enzymes @ self.elasticities, totals], axis=1)

    def control(self) -> tuple[np.ndarray, np.ndarray]:
        """Of fluxes (draw, m, m) and concentrations (draw, n, m), by each enzyme."""
        draws, m, n = self.elasticities.shape
        forcing = np.pad(self._balances, ((0, len(self._conserved)), (0, 0)))
        levels = -np.linalg.solve(self._jacobian(np.ones(m), np.zeros((draws, n))), forcing)
        return np.eye(m) + self.elasticities @ levels, levels

    def control_tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        kinds = (
            ("flux_control", "reaction", self.reactions),
            ("concentration_control", "metabolite", self.metabolites),
        )
        for (name, label, items), draws in zip(kinds, self.control(), strict=True):
            pairs = pd.MultiIndex.from_product([items, self.reactions], names=[label, "enzyme"])
            tables[name] = pairs.to_frame(index=False).assign(**_intervals(draws))
        return tables

    def steady_state(self, enzymes: Floats) -> tuple[Floats, Floats]:
        """v/v0 and ln(x/x0) at e/e0 = `enzymes`. NaN for a draw that has none.

        Totals are linear in x and rates in ln x, so it takes Newton's method.
        """
        levels = np.zeros(self.elasticities.shape[::2])
        for _ in range(60):
            fluxes = enzymes * (1 + (self.elasticities @ levels[:, :, None])[:, :, 0])
            totals = (self.concentrations * np.expm1(levels)) @ self._conserved.T
            surplus = np.c_[fluxes @ self._balances.T, totals]
            step = np.linalg.solve(self._jacobian(enzymes, levels), surplus[:, :, None])[:, :, 0]
            size = np.abs(step).max(1, keepdims=True)
            if size.max() < 1e-9:
                break
            limit = np.maximum(size, 1) if len(self._conserved) else 1
            levels = np.clip(levels - step / limit, -200, 200)
        return np.where(size < 1e-6, fluxes, np.nan), np.where(size < 1e-6, levels, np.nan)

    def predict(self, changes: Mapping[str, float]) -> pd.DataFrame:
        """Each flux and concentration over its reference, with these enzymes multiplied."""
        require_known("reaction", changes, self.reactions.tolist())
        for name, factor in changes.items():
            if not 0.01 <= factor <= 100:
                raise InputError(
                    f"The factor for {name} is {factor:g}. Give one from 0.01 to 100: linlog "
                    "kinetics hold only near the reference state."
                )
        enzymes = np.array([changes.get(name, 1.0) for name in self.reactions])
        fluxes, levels = self.steady_state(enzymes)
        solved = ~np.isnan(levels).any(1)
        if solved.mean() < 0.95:
            raise InputError(
                f"{1 - solved.mean():.0%} of the plausible models have no steady state after this "
                "change. Try a smaller one."
            )
        centre = np.median(levels[solved], axis=0)
        unseen = (enzymes != 1) & _is_outside(enzymes, self.enzyme_range)
        return pd.DataFrame(
            {
                "kind": ["flux"] * len(self.reactions) + ["concentration"] * len(self.metabolites),
                "name": [*self.reactions, *self.metabolites],
                **_intervals(np.c_[fluxes, np.exp(levels)][solved]),
                "extrapolated": unseen.any() or _is_outside(centre, self.level_range).any(),
            }
        )


def _is_outside(values: Floats, limits: Floats) -> np.ndarray:
    return (values < limits[0]) | (values > limits[1])


def _intervals(draws: Floats) -> dict[str, Floats]:
    lower, median, upper = np.quantile(draws.reshape(len(draws), -1), QUANTILES, axis=0)
    return {"estimate": median, "lower": lower, "upper": upper}


def internal_metabolites(data: LinlogData, held: Sequence[str] = ()) -> tuple[np.ndarray, Floats]:
    """Those that the network both makes and uses, other than ratios, and their stoichiometry."""
    n = _dense(data, data.observations.stoichiometry).T
    flows = n * moments(data.fluxes)[1]
    free = [
        "/" not in name and label_key(name) not in map(label_key, held) for name in data.metabolites
    ]
    internal = np.flatnonzero(np.array(free) & (flows > 0).any(1) & (flows < 0).any(1))
    return internal, n[internal]


def _dense(data: LinlogData, values: np.ndarray) -> Floats:
    """From (..., m, p) to (..., m, d)."""
    terms = data.observations.terms
    dense = np.zeros((*values.shape[:-1], len(data.metabolites) + 1))
    dense[..., np.arange(len(terms))[:, None], terms] = values
    return dense[..., :-1]


def kinetics_of(data: LinlogData, draws: Floats, held: Sequence[str]) -> tuple[Kinetics, float]:
    """From elasticities (draw, m, p). The cells were at steady state, so unstable draws are
    dropped; their share is returned too."""
    internal, n = internal_metabolites(data, held)
    if not len(internal):
        raise NoControlError("No metabolite is both made and used by the network's reactions.")
    observed, names = data.observations, np.array(data.metabolites)[internal]
    fluxes = _balanced_fluxes(n, data.fluxes, names)
    active = np.abs(fluxes) > 1e-9 * np.abs(fluxes).max()
    unknown = (_dense(data, observed.used & ~observed.determined)[:, internal] > 0) & active[
        :, None
    ]
    if unknown.any():
        pairs = [f"{data.reactions[i]} to {names[k]}" for i, k in np.argwhere(unknown)]
        raise NoControlError(
            f"The data do not determine the elasticity of {listing(pairs, 5)}. Measure what is "
            "missing, or lump those steps."
        )
    most = np.clip(_MOST_VALUES // len(fluxes) ** 2, 2 * _LEAST_DRAWS, _MOST_DRAWS)
    draws = draws[np.linspace(0, len(draws) - 1, min(most, len(draws))).astype(int)]
    levels, centre = observed.levels[:, internal], moments(observed.levels)[1][internal]
    enzymes = (data.enzymes * observed.mean_rates)[:, active] / fluxes[active]
    values = {
        "reactions": np.array(data.reactions)[active],
        "metabolites": names,
        "stoichiometry": n[:, active],
        "fluxes": fluxes[active],
        "concentrations": np.exp(centre),
        "level_range": np.nanquantile(levels, [0, 1], axis=0) - centre,
        "enzyme_range": np.nanquantile(np.where(enzymes > 0, enzymes, 1), [0, 1], axis=0),
    }
    elasticities = _dense(data, draws)[:, active][:, :, internal]
    stable = Kinetics(elasticities=elasticities, **values).is_stable()
    if stable.sum() < _LEAST_DRAWS:
        raise NoControlError(
            f"Only {stable.sum()} of {len(stable)} plausible sets of elasticities give a stable "
            "steady state. Check the network's effectors, or add data."
        )
    return Kinetics(elasticities=elasticities[stable], **values), float(1 - stable.mean())


def _balanced_fluxes(n: Floats, fluxes: Floats, names: Labels) -> Floats:
    """The mean fluxes, moved as little as balances them, if noise can explain the rest."""
    mean = moments(fluxes)[1]
    flow = np.abs(n) @ np.abs(mean) / 2
    surplus = np.nan_to_num(fluxes) @ n.T
    count, _, sd = moments(np.where(np.isnan(fluxes) @ (n.T != 0), np.nan, surplus))
    allowed = np.clip(4.5 * sd / np.sqrt(np.maximum(count, 1)) / flow, _ROUNDING, _NOISE)
    shares = np.abs(n @ mean) / flow
    if len(off := [k for k in np.argsort(-shares) if shares[k] > allowed[k]]):
        raise NoControlError(
            "The mean fluxes do not balance: what is made and what is used differ for "
            f"{listing((f'{names[k]} (by {shares[k]:.0%})' for k in off), 5)}. Add the missing "
            "reactions and coefficients to the network, or hold those metabolites constant."
        )
    return mean * (1 - np.linalg.lstsq(n * mean, n @ mean)[0])
