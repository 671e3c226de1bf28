"""Simulated steady states as the tables that a user would bring."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pta_core.linlog.dataset import LinlogData, assemble
from pta_core.linlog.options import SimulationOptions
from pta_core.linlog.simulation import EXTERNAL, INTERNAL, SteadyStates, steady_states
from pta_core.linlog.structure import Step
from pta_core.numerics.arrays import Floats
from pta_core.tables.export import to_csv
from pta_core.tables.grid import TableFile

_METABOLITES = np.array(
    [f"X{k + 1}" for k in range(INTERNAL)] + [f"U{k + 1}" for k in range(EXTERNAL)]
)


@dataclass(frozen=True, eq=False)
class Simulation:
    """The four tables that a laboratory would have, and the true elasticities."""

    steps: list[Step]
    frames: dict[str, pd.DataFrame]  # fluxes, metabolites, enzymes
    truth: pd.DataFrame  # by reaction and metabolite
    options: SimulationOptions

    @property
    def files(self) -> dict[str, TableFile]:
        return {
            k: TableFile(f"{k}.csv", to_csv(frame).encode()) for k, frame in self.frames.items()
        }

    @cached_property
    def data(self) -> LinlogData:
        return assemble(self.steps, self.files)

    def summary(self) -> dict[str, Any]:
        return {"status": "done", **dict(self.options)}

    def tables(self) -> dict[str, pd.DataFrame]:
        network = pd.DataFrame(map(dict, self.steps))
        named = {f"simulated_{name}": frame for name, frame in self.frames.items()}
        return named | {"simulated_network": network, "true_elasticities": self.truth}

    def other_files(self) -> dict[str, Callable[[Path], object]]:
        return {}


def noise_sd(states: SteadyStates, noise: float, noise_of: str) -> Floats:
    return noise * (states.rates.std(0, ddof=1) if noise_of == "sd" else states.rates.mean(0))


def simulate(options: SimulationOptions) -> Simulation:
    rng = np.random.default_rng(options.seed)
    states = steady_states(rng, options.conditions, options.kinetics)
    sd = noise_sd(states, options.noise, options.noise_of)
    observed = states.measured(rng, options.missing, sd)
    network, steps = states.network, []
    for i, (n, slopes) in enumerate(zip(network.stoichiometry, network.elasticities, strict=True)):
        effectors = np.flatnonzero((slopes != 0) & (n == 0))
        steps.append(
            Step(
                reaction=f"R{i + 1}",
                flux_column=f"R{i + 1}",
                enzyme_columns=f"E{i + 1}",
                substrates=" ".join(_METABOLITES[n < 0]),
                products=" ".join(_METABOLITES[n > 0]),
                effectors=" ".join("-+"[int(slopes[k] > 0)] + _METABOLITES[k] for k in effectors),
            )
        )
    reactions = np.array([step.reaction for step in steps])
    conditions = pd.Index([f"C{j + 1}" for j in range(options.conditions)], name="condition")
    columns = {
        "fluxes": (network.fluxes * states.enzymes * observed.rates, reactions),
        "metabolites": (np.exp(observed.levels), _METABOLITES),
        "enzymes": (states.enzymes, [step.enzyme_columns for step in steps]),
    }
    frames = {
        k: pd.DataFrame(v, conditions, names).reset_index() for k, (v, names) in columns.items()
    }
    reaction, metabolite = np.nonzero(network.elasticities)
    truth = {
        "reaction": reactions[reaction].tolist(),
        "metabolite": _METABOLITES[metabolite].tolist(),
        "elasticity": states.elasticities[reaction, metabolite],
        "near_equilibrium": network.near_equilibrium[reaction],
        "noise_sd": (network.fluxes * sd)[reaction],
    }
    return Simulation(steps, frames, pd.DataFrame(truth), options)
