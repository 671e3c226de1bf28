"""What sampled reaction energies say about elasticities.

With v = v⁺(1 − exp(−|ΔG|/RT)), the second factor gives a reactant of stoichiometry n the
elasticity −n / (exp(|ΔG|/RT) − 1), taken in the direction of the flux.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pta_core.errors import InputError, listing
from pta_core.linlog.structure import Step
from pta_core.numerics.arrays import Floats

NEAR_EQUILIBRIUM = 1.0  # in RT; there, the back flux is 37% of the forward flux
QUANTILES = (0.025, 0.5, 0.975)


@dataclass(frozen=True, eq=False)
class Energies:
    drg_kj_per_mol: pd.DataFrame  # draw x reaction of the model
    rt: float

    def driving_forces(self, steps: Sequence[Step]) -> Floats:
        """|ΔG|/RT at `QUANTILES`, (3, m). NaN for a step with no energy."""
        draws = self.drg_kj_per_mol
        spelling = {name.casefold(): name for name in draws}
        forces = np.full((len(QUANTILES), len(steps)), np.nan)
        for column, step in zip(forces.T, steps, strict=True):
            names = [
                name if name in draws else spelling.get(name.casefold())
                for name in step.model_reactions
            ]
            if names and all(names):
                # Lumped steps carry one flux, so their forces add up, however each is written.
                column[:] = np.quantile(draws[names].abs().sum(axis=1), QUANTILES) / self.rt
        if np.isnan(forces).all():
            raise InputError(
                f"The energies are for {listing(draws, 4)}, and none is a reaction of the network. "
                "List each row's reactions of the model in its column `steps`."
            )
        return forces


def thermodynamic_elasticities(forces: Floats, stoichiometry: Floats, direction: Floats) -> Floats:
    """At `QUANTILES`, (3, m, p)."""
    size = 1 / np.expm1(np.clip(forces, 1e-12, 700))
    return np.sort(-size[:, :, None] * stoichiometry * direction[:, None], axis=0) + 0.0
