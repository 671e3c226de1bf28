"""Which further measurement would help most."""

import numpy as np
import pandas as pd

from pta_core.linlog.dataset import LinlogData
from pta_core.linlog.joint import Posterior


def next_measurements(data: LinlogData, posterior: Posterior) -> pd.DataFrame:
    """For each metabolite with gaps, the expected fall in the elasticities' variance if they were
    filled, as a share, averaged over elasticities; and its most useful single condition.

    It is the variance that a linear regression on the new values explains across the draws.
    """
    observed, rows = data.observations, []
    slopes = _standard(posterior.elasticities[:, :, observed.estimable])
    for k, name in enumerate(data.metabolites):
        gaps = np.flatnonzero(np.isnan(observed.levels[:, k]))
        # What was hardly measured has no scale yet, so its draws cannot say what it would add.
        if not len(gaps) or not observed.estimable[observed.terms == k].any():
            continue
        levels = posterior.levels[:, :, gaps, k].astype(float)
        levels -= levels.mean((0, 1))
        pooled = levels.reshape(-1, len(gaps))
        covariance = pooled.T @ pooled / len(pooled) + posterior.level_sd[k] ** 2 * np.eye(
            len(gaps)
        )
        # Chance correlations differ between chains, so products across chains leave them out.
        each = levels.mT @ slopes / levels.shape[1]
        others = (each.sum(0) - each) / (len(each) - 1)
        gain = (each * np.linalg.solve(covariance, others)).sum(1).mean()
        single = (each * others).mean((0, 2)) / np.diag(covariance)
        best = data.conditions[gaps[single.argmax()]]
        rows.append((name, len(gaps), max(gain, 0), best, max(single.max(), 0)))
    table = pd.DataFrame(
        rows, columns=["metabolite", "gaps", "gain", "condition", "condition_gain"]
    )
    return table.sort_values("gain", ascending=False, ignore_index=True)


def _standard(draws: np.ndarray) -> np.ndarray:
    return (draws - draws.mean((0, 1))) / draws.std((0, 1))
