"""Small inputs for the tests of elasticities."""

import numpy as np
import pandas as pd

from pta_core.linlog.observations import Observations


def one_reaction(levels, rates, noise_sd=np.nan):
    q, p = levels.shape
    return Observations(
        rates=np.array(rates, float)[:, None],
        levels=levels,
        terms=np.arange(p)[None],
        signs=np.ones((1, p)),
        stoichiometry=np.zeros((1, p)),
        near_equilibrium=np.zeros(1, bool),
        rate_sd=np.array([noise_sd]),
        level_sd=np.full(p, np.nan),
        batches=np.full(q, -1),
    )


def chain_tables(conditions=24, seed=0):
    """S -> A -> B -> out at exact steady states, with a little noise on the fluxes.

    w1 = 1 + ln S - ln A, w2 = 1 + ln A - 0.5 ln B, w3 = 1 + ln B.
    """
    rng = np.random.default_rng(seed)
    enzymes, s = (
        np.exp(0.2 * rng.standard_normal((conditions, 3))),
        0.2 * rng.standard_normal(conditions),
    )
    solved = np.array(
        [
            np.linalg.solve([[1 / e1, 1, 0], [1 / e2, -1, 0.5], [1 / e3, 0, -1]], [1 + level, 1, 1])
            for (e1, e2, e3), level in zip(enzymes, s, strict=True)
        ]
    )
    index = pd.Index([f"c{j}" for j in range(conditions)], name="condition")
    fluxes = solved[:, :1] * (1 + 0.003 * rng.standard_normal((conditions, 3)))
    return {
        "network": pd.DataFrame(
            [
                ("In", "v1", "e1", "S", "A", ""),
                ("Mid", "v2", "e2", "A", "B", ""),
                ("Out", "v3", "e3", "B", "", ""),
            ],
            columns=[
                "reaction",
                "flux_column",
                "enzyme_columns",
                "substrates",
                "products",
                "effectors",
            ],
        ),
        "fluxes": pd.DataFrame(fluxes, index, ["v1", "v2", "v3"]),
        "metabolites": pd.DataFrame(np.exp(np.c_[s, solved[:, 1:]]), index, ["S", "A", "B"]),
        "enzymes": pd.DataFrame(enzymes, index, ["e1", "e2", "e3"]),
    }


CHAIN_SLOPES = [1, -1, 1, -0.5, 1]


def written(tables, folder):
    """The command's options for these tables."""
    options = []
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=name != "network")
        options += [f"--{name.replace('_', '-')}", str(folder / f"{name}.csv")]
    return options
