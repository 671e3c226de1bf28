"""The max-min driving force of one pattern of directions, in PTA's ellipsoid."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pta_core.errors import InfeasibleError
from pta_core.numerics.arrays import Mask, Signs
from pta_core.numerics.least_norm import Contradiction
from pta_core.thermo.space import Space


@dataclass(frozen=True, eq=False)
class DrivingForce:
    value: float  # kJ/mol
    reactions: pd.DataFrame  # reaction, direction, driving_force, counted, price
    metabolites: pd.DataFrame  # metabolite, concentration_M, z_score

    @property
    def bottlenecks(self) -> pd.DataFrame:
        return self.reactions[self.reactions.price > 1e-6]


def max_min_driving_force(space: Space, signs: Signs, counted: Mask) -> DrivingForce:
    """Raise the least driving force of the `counted` reactions; the others must only run downhill.

    A reaction's price is the gain for each kJ/mol by which it alone were made more favourable.
    """
    start = space.most_probable(signs)
    if isinstance(start, Contradiction) or start.squared_norm > space.squared_radius:
        raise InfeasibleError(
            f"No state in the confidence region drives all these directions by {space.margin:g} "
            "kJ/mol. Choose another pattern."
        )
    sides, limits = space.walls(signs)
    value, prices, point = space.least_norm.furthest(
        sides, limits - space.margin * counted, counted.astype(float), space.squared_radius
    )
    m, problem = space.whitened(point), space.problem
    reactions = pd.DataFrame(
        {
            "reaction": problem.constrained,
            "direction": signs,
            "driving_force": -signs * (space.drg_mean + point.values),
            "counted": counted,
            "price": prices,
        }
    )
    metabolites = pd.DataFrame(
        {
            "metabolite": problem.species,
            "concentration_M": np.exp(space.log_conc(m)),
            "z_score": space.concentration_z(m),
        }
    )
    return DrivingForce(
        value,
        reactions.sort_values(
            ["price", "driving_force"], ascending=[False, True], ignore_index=True
        ),
        metabolites.sort_values("z_score", key=np.abs, ascending=False, ignore_index=True),
    )
