"""The marginal modes of each flux, and the directions elsewhere that go with them (section 3.3)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from pta_core.numerics.arrays import Floats, Labels, Mask

_BINS, _SMOOTHINGS = 256, (12.0, 6.0, 3.0, 1.5)
_SIGNIFICANCE = 4.5  # standard errors between a peak and its valley
_LEAST_DIP, _LEAST_SHARE = 0.2, 0.005
_MOST_TERMS, _LEAST_FIT, _LEAST_GAIN = 3, 0.3, 0.05
_EXPLAINING_DRAWS = 10_000
COLUMNS = [
    *("reaction", "clarity", "mode", "share", "flux_peak", "flux_from", "flux_to"),
    *("explanation", "share_if_so", "share_explained", "chain"),
]


@dataclass(frozen=True, eq=False)
class Peaks:
    peaks: Floats
    valleys: Floats  # one fewer
    clarity: float  # the probability that stands above the valleys, in all but the largest mode


def find_peaks(values: Floats, n_effective: float) -> Peaks:
    """Peaks of the smoothed histogram that noise would not make, at the finest scale with most."""
    from scipy import ndimage, signal  # a second to import, which runs without fluxes can spare

    best = Peaks(np.median(values, keepdims=True), np.zeros(0), 0.0)
    low, high = np.quantile(values, [0.001, 0.999])
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-3):
        return best
    counts, edges = np.histogram(values, _BINS, (low, high))
    centres = np.pad((edges[1:] + edges[:-1]) / 2, 1, "edge")
    for width in _SMOOTHINGS:
        mass = np.pad(ndimage.gaussian_filter1d(counts / len(values), width, mode="constant"), 1)
        tops, found = signal.find_peaks(mass, prominence=0)
        rise, height = found["prominences"], mass[tops]
        noise = np.sqrt((2 * height - rise) / (2 * np.sqrt(np.pi) * width * n_effective))
        tops = tops[(rise > _SIGNIFICANCE * noise) & (rise > _LEAST_DIP * height)]
        while len(tops) >= max(len(best.peaks), 2):
            dips = np.array([_lowest(mass, a, b) for a, b in pairwise(tops)])
            floors = np.pad(mass[dips], 1)
            excess = [
                np.maximum(part - max(floors[i : i + 2]), 0.0).sum()
                for i, part in enumerate(np.split(mass, dips))
            ]
            if min(excess) >= _LEAST_SHARE:
                best = Peaks(centres[tops], centres[dips], sum(excess) - max(excess))
            tops = np.delete(tops, np.argmin(excess))
    return best


def _lowest(mass: Floats, start: int, end: int) -> int:
    """The middle of the lowest stretch."""
    return start + int(np.median(np.flatnonzero(mass[start:end] == mass[start:end].min())))


def marginal_modes(
    flux: pd.DataFrame, forward: pd.DataFrame, chains: pd.Series, n_effective: float
) -> pd.DataFrame:
    """One row per mode of each multimodal flux, the clearest first.

    `forward` holds each draw's directions. `chains` labels the reactions that run in fixed
    ratios, which explain each other only where nothing else does.
    """
    some = slice(None, None, -(-len(flux) // _EXPLAINING_DRAWS))
    forward = forward.loc[:, forward.any() & ~forward.all()]
    literals = np.hstack([forward[some], ~forward[some]]).astype(np.float32)
    names = np.array([f"{key} {way}" for way in ("forward", "backward") for key in forward])
    owners, rows = np.tile(chains[forward.columns], 2), []
    for reaction in chains.index:
        values = np.ascontiguousarray(flux[reaction])
        found = find_peaks(values, n_effective)
        member = np.searchsorted(found.valleys, values)
        edges = [values.min(), *found.valleys, values.max()]
        for mode, peak in enumerate(found.peaks if len(found.valleys) else ()):
            inside, elsewhere = member[some] == mode, owners != chains[reaction]
            reason = _explain(inside, literals, names, elsewhere)
            if not reason[0]:
                reason = _explain(inside, literals, names, ~elsewhere)
            place = ((member == mode).mean(), peak, edges[mode], edges[mode + 1])
            rows.append((reaction, found.clarity, mode + 1, *place, *reason, chains[reaction]))
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("clarity", ascending=False, kind="stable", ignore_index=True)


def _explain(
    inside: Mask, literals: np.ndarray, names: Labels, allowed: Mask
) -> tuple[str, float, float]:
    """The few directions that together correlate best with a mode.

    Also the mode's probability where they hold, and the part of the mode in which they do.
    """
    holds, terms, best = np.ones(len(inside), np.float32), [], _LEAST_FIT - _LEAST_GAIN
    share = inside.mean()
    for _ in range(_MOST_TERMS * allowed.any()):
        alone, both = np.array([holds, holds * inside]) @ literals / len(inside)
        spread = np.sqrt(alone * (1 - alone) * share * (1 - share)) + 1e-12
        fit = np.where(allowed, (both - alone * share) / spread, 0.0)
        if fit.max() < best + _LEAST_GAIN:
            break
        best, holds = fit.max(), holds * literals[:, fit.argmax()]
        terms.append(names[fit.argmax()])
    if not terms:
        return "", np.nan, np.nan
    return " and ".join(terms), float(inside[holds > 0].mean()), float(holds[inside].mean())
