"""The regression problem as arrays: q conditions, m reactions, d metabolites, p terms at most."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pta_core.numerics.arrays import Floats, Indices, Mask

LEAST_VALUES = 3  # two points always lie on a line


def moments(values: Floats, axis: int = 0) -> tuple[Indices, Floats, Floats]:
    """Count, mean and sd of what is not NaN. Zero where there are too few to say."""
    seen = ~np.isnan(values)
    count = seen.sum(axis, keepdims=True)
    mean = np.nansum(values, axis, keepdims=True) / np.maximum(count, 1)
    variance = np.nansum((values - mean) ** 2, axis, keepdims=True) / np.maximum(count - 1, 1)
    # What is left of equal values is rounding.
    sd = np.where(variance > 1e-20 * mean**2, np.sqrt(variance), 0.0)
    return count.squeeze(axis), mean.squeeze(axis), sd.squeeze(axis)


@dataclass(frozen=True, eq=False)
class Observations:
    """NaN marks a gap, or a noise level that no replicates give."""

    rates: Floats  # w = v/e, (q, m)
    levels: Floats  # y = ln x, (q, d); a cofactor ratio counts as one metabolite
    terms: Indices  # the metabolites of each reaction, (m, p), padded with -1
    signs: Floats  # expected of c, (m, p)
    stoichiometry: Floats  # (m, p), zero for effectors
    near_equilibrium: Mask  # (m,)
    rate_sd: Floats  # (m,)
    level_sd: Floats  # (d,)
    batches: Indices  # (q,), -1 for none

    @property
    def used(self) -> Mask:
        return self.terms >= 0

    @cached_property
    def mean_rates(self) -> Floats:
        return moments(self.rates)[1]

    @cached_property
    def regressors(self) -> Floats:
        """Each reaction's levels in the conditions where it has a rate, (m, q, p)."""
        usable = ~np.isnan(self.rates.T)[:, :, None] & self.used[:, None, :]
        return np.where(usable, self.levels[:, self.terms].transpose(1, 0, 2), np.nan)

    @cached_property
    def complete_rows(self) -> Indices:
        return (~np.isnan(self.regressors) | ~self.used[:, None, :]).all(2).sum(1)

    @cached_property
    def rate_faults(self) -> list[str]:
        """Why a reaction has no elasticities, or "" if it has."""
        count, mean, sd = moments(self.rates)
        faults = {
            "too few conditions have both its flux and its enzyme": count < self.used.sum(1) + 2,
            "its flux per enzyme never changes": sd == 0,
            "its mean flux cannot be told from zero": mean**2 * count < 4 * sd**2,
        }
        return list(np.select(list(faults.values()), list(faults), ""))

    @cached_property
    def term_faults(self) -> np.ndarray:
        """Why no method can estimate an elasticity, or "", (m, p)."""
        count, _, sd = moments(self.regressors, axis=1)
        rate_faults = np.array(self.rate_faults)[:, None]
        faults: list[tuple[Any, Any]] = [
            (moments(self.levels)[0][self.terms] == 0, "it was never measured"),
            (rate_faults != "", rate_faults),
            (count < LEAST_VALUES, f"it was measured in fewer than {LEAST_VALUES} conditions"),
            (sd == 0, "its concentration never changes"),
        ]
        return np.select([where for where, _ in faults], [text for _, text in faults], "")

    @property
    def estimable(self) -> Mask:
        return self.used & (self.term_faults == "")

    @property
    def confounded(self) -> Mask:
        """Reactions with a metabolite that was hardly measured. Steady state ties it to their other
        metabolites, which would take the credit for its effect."""
        scarce = moments(self.regressors, axis=1)[0] < LEAST_VALUES
        return (self.used & scarce).sum(1) > 0

    @property
    def determined(self) -> Mask:
        return self.estimable & ~self.confounded[:, None]
