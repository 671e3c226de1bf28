"""Score a condition's predictions against the measurements that it holds out."""

import pandas as pd

from pta_core.exploration.effects import Tables
from pta_core.exploration.scores import compare
from pta_core.network.model import Network
from pta_core.study.record import Condition


def score(
    tables: Tables, condition: Condition, network: Network
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The comparison's tables, and notes on the measurements that are no test."""
    held_out, notes = condition.held_out, []
    rates = {key: rate for key, rate in held_out.rates.items() if key not in condition.rates}
    concentrations = {
        key: value
        for key, value in held_out.concentrations.items()
        if key not in condition.concentrations
    }
    if (
        given := len(held_out.rates)
        + len(held_out.concentrations)
        - len(rates)
        - len(concentrations)
    ):
        notes.append(f"{given} of the held-out measurements are also inputs, and are not scored.")
    if idle := len(concentrations.keys() - set(tables["concentrations"].metabolite)):
        notes.append(
            f"{idle} held-out metabolites are in no constrained reaction, and are not scored."
        )
    # Of several reactions that are lumped into one, the last measured stands for it.
    places = network.origins | {key: (key, 1.0) for key in network.reactions}
    rates = {
        places[key][0]: rate.over(places[key][1]) for key, rate in rates.items() if key in places
    }
    return compare(tables, rates, concentrations), notes
