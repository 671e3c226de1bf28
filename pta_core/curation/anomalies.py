"""The mode as tables, and the anomalies in it (section 2.3 of Gollub et al. 2021)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pta_core.curation.findings import Prepared
from pta_core.numerics.arrays import RANK_TOLERANCE, Signs
from pta_core.numerics.least_norm import Point
from pta_core.thermo.space import Space

Z_THRESHOLD = 1.0
OUTSIDE_LIMIT_M = 0.01


@dataclass(frozen=True, eq=False)
class Mode:
    """The most probable state of a condition."""

    prepared: Prepared
    space: Space
    signs: Signs  # over gamma
    point: Point
    z_threshold: float = Z_THRESHOLD

    @cached_property
    def metabolites(self) -> pd.DataFrame:
        """Every metabolite that has a concentration, the largest |z| first."""
        problem, m = self.space.problem, self.space.whitened(self.point)
        z = self.space.concentration_z(m)
        with np.errstate(over="ignore"):
            concentration = np.exp(self.space.log_conc(m))
        too_high = problem.outside & ~problem.measured & (concentration >= OUTSIDE_LIMIT_M)
        known = self.prepared.situation.network.metabolites
        table = pd.DataFrame(
            {
                "metabolite": problem.species,
                "z_score": z,
                "concentration_M": concentration,
                "expected_M": np.exp(problem.log_conc_mean),
                "log_conc_sd": problem.log_conc_sd,
                "measured": problem.measured,
                "anomalous": (np.abs(z) > self.z_threshold) | too_high,
                "name": [known[key].name for key in problem.species],
            }
        )
        return _worst_first(table, "z_score")

    @cached_property
    def reactions(self) -> pd.DataFrame:
        """Every constrained reaction, the largest |z| of its standard energy first.

        `price` is how fast |m|² would fall, per kJ/mol, if the reaction could run uphill. Only
        a reaction with a price is anomalous: the others merely share its estimate's error.
        """
        problem, space = self.space.problem, self.space
        drg0, sd = space.drg0(space.whitened(self.point)), np.linalg.norm(space.drg0_root, axis=1)
        z = (drg0 - problem.drg0_mean) / np.where(sd > RANK_TOLERANCE, sd, np.inf)
        price = np.zeros(len(z))
        price[self.point.active] = 2 * np.abs(self.point.weights)
        coverage = self.prepared.coverage.set_index("reaction").loc[problem.constrained]
        known = coverage.energy_known.to_numpy(bool)
        table = pd.DataFrame(
            {
                "reaction": problem.constrained,
                "direction": self.signs,
                "drg": space.drg_mean + self.point.values,
                "drg_expected": space.drg_mean,
                "drg_sd": space.drg_sd,
                "drg0": drg0,
                "drg0_mean": problem.drg0_mean,
                "drg0_sd": sd,
                "z_score": z,
                "price": price,
                "anomalous": (np.abs(z) > self.z_threshold) & known & (price > 0),
                "name": coverage.name.to_numpy(),
            }
        )
        return _worst_first(table, "z_score")

    @property
    def anomalous_items(self) -> set[str]:
        return {*self.anomalies.metabolite, *self.reactions.query("anomalous").reaction}

    @property
    def anomalies(self) -> pd.DataFrame:
        return self.metabolites.query("anomalous").drop(columns="anomalous").reset_index(drop=True)


def _worst_first(table: pd.DataFrame, column: str) -> pd.DataFrame:
    order = np.lexsort([table.iloc[:, 0], -table[column].abs().round(9)])
    return table.iloc[order].reset_index(drop=True)
