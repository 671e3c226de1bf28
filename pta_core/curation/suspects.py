"""The reactions most likely to be at fault for an anomaly."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pta_core.curation.anomalies import Mode
from pta_core.curation.openings import openings_to_turn
from pta_core.numerics.arrays import Floats, Indices, Signs, one_blas_thread
from pta_core.numerics.least_norm import Point
from pta_core.progress import Monitor
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import ModeSearch
from pta_core.thermo.preparation import Chemistry, expected_energies

WEAK = 0.2  # of the first suspect's score
_MOST_TRIED = 12
_LEAST_RELIEF = 0.02  # as a share of the z-score
_TURNED = 2  # suspects for which to ask why they do not run the other way
_DIVE_NODES = 50


@dataclass(frozen=True)
class Suspect:
    reaction: str
    why: str
    relief: float  # the share of the z-score that goes if it is released from the second law
    saving: float  # the fall in |m|² then
    forces: str = ""  # the strained reaction whose direction this one decides, if it acts that way

    @property
    def score(self) -> float:
        # Both matter: a neighbour can free this one item and leave the rest of the strain.
        return self.relief**2 * self.saving


@one_blas_thread()
def find_suspects(mode: Mode, effect: Floats, chemistry: Chemistry) -> list[Suspect]:
    """`effect` is how far a unit multiplier of each constrained reaction moves the z-score."""
    if not mode.point.weights @ effect[mode.point.active]:
        return []
    search = _Search(mode, effect, chemistry)
    direct = sorted(search.strained(), key=lambda suspect: -suspect.score)
    indirect = [other for suspect in direct[:_TURNED] for other in search.deciding(suspect)]
    unique: dict[str, Suspect] = {}
    for suspect in sorted(direct + indirect, key=lambda suspect: -suspect.score):
        if suspect.relief > _LEAST_RELIEF and suspect.saving > 0:
            unique.setdefault(suspect.reaction, suspect)
    return list(unique.values())


class _Search:
    def __init__(self, mode: Mode, effect: Floats, chemistry: Chemistry) -> None:
        self._mode, self._effect, self._chemistry = mode, effect, chemistry
        self._space, self._names = mode.space, mode.space.problem.constrained.tolist()
        self._z = self._z_at(mode.point)

    def strained(self) -> Iterator[Suspect]:
        """Reactions that only just run downhill, and so push the item."""
        point, why = self._mode.point, "it barely runs downhill"
        effect = self._effect[point.active] / self._z
        # Where two reactions push in turn, releasing one alone changes little. Its share counts.
        least = point.weights * effect / 2
        estimate = np.maximum(self._space.least_norm.relief(point, effect), least)
        for place in np.argsort(-estimate)[:_MOST_TRIED]:
            if estimate[place] > _LEAST_RELIEF:
                found = self._released(self._mode.signs, point.active, point.active[place], why)
                yield replace(found, relief=min(max(found.relief, least[place]), 1.0))

    def deciding(self, strained: Suspect) -> Iterator[Suspect]:
        """Reactions that leave a strained, reversible one no choice of direction."""
        situation, index = self._mode.prepared.situation, self._names.index(strained.reaction)
        reaction, sign = (
            situation.network.reactions[strained.reaction],
            int(self._mode.signs[index]),
        )
        if not reaction.lower < 0 < reaction.upper:
            return
        if self._space.problem.fixed_signs[index]:
            drg = expected_energies(situation.network, self._chemistry)
            for rank, way in enumerate(openings_to_turn(situation, drg, reaction.id, -sign)):
                # Not solved for: opening it is taken to give part of what the release gives.
                share = 0.5 / (1 + rank) / math.sqrt(len(way))
                for key in way:
                    why = f"it is one-way, which forces the direction of {reaction.id}"
                    yield Suspect(key, why, strained.relief, share * strained.saving, reaction.id)
            return
        orthants = Orthants(self._space.problem)
        required = np.where(orthants.reversible == index, -sign, 0).astype(np.int8)
        search = ModeSearch(self._space, orthants, required, self._mode.point.active)
        search.dive(Monitor(), _DIVE_NODES)
        if search.best:
            signs, point = orthants.expand(search.best.signs), search.best.point
            turned = np.flatnonzero((signs != self._mode.signs)[point.active])
            for other in point.active[
                turned[np.argsort(-self._space.least_norm.savings(point)[turned])[:3]]
            ]:
                why = f"it would have to run uphill for {reaction.id} to turn round"
                yield replace(self._released(signs, point.active, other, why), forces=reaction.id)

    def _released(self, signs: Signs, warm: Indices, index: int, why: str) -> Suspect:
        walls = signs.copy()
        walls[index] = 0
        point = self._space.most_probable(walls, warm)
        assert isinstance(point, Point)  # a part of a consistent pattern is consistent
        relief = float(np.clip(1 - self._z_at(point) / self._z, 0, 1))
        saving = self._mode.point.squared_norm - point.squared_norm
        return Suspect(self._names[index], why, relief, saving)

    def _z_at(self, point: Point) -> float:
        return float(point.weights @ self._effect[point.active])
