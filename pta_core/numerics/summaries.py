"""The columns that describe a set of draws."""

import numpy as np

from pta_core.numerics.arrays import Floats


def moments(name: str, values: Floats) -> dict[str, Floats]:
    """The mean, sd, median and central 95% interval of each column of `values`."""
    lower, median, upper = np.quantile(values, (0.025, 0.5, 0.975), axis=0)
    found = {
        "mean": values.mean(axis=0),
        "sd": values.std(axis=0),
        "lower": lower,
        "median": median,
        "upper": upper,
    }
    return {f"{name}_{statistic}": column for statistic, column in found.items()}
