"""From an anomaly to the reactions that cause it."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pta_core.curation.anomalies import Mode
from pta_core.curation.cofactors import Carriers
from pta_core.curation.suspects import Suspect, find_suspects
from pta_core.network.model import require_known
from pta_core.numerics.arrays import Floats, Indices
from pta_core.thermo.preparation import Chemistry

_LONGEST_ARM = 5


class Tracer:
    """An item is a metabolite, or a reaction whose standard energy is meant."""

    def __init__(self, mode: Mode, chemistry: Chemistry) -> None:
        self.mode, self.chemistry = mode, chemistry
        self.carriers = carriers = Carriers(mode.prepared.situation.network, chemistry.matches)
        self._problem = mode.space.problem
        self._species = {key: row for row, key in enumerate(self._problem.species.tolist())}
        self._columns = {key: row for row, key in enumerate(self._problem.constrained.tolist())}
        self._links = np.array([not carriers.is_currency(key) for key in self._species], bool)
        # Positive where a reaction, as it runs, makes the metabolite.
        self._made = sparse.csr_array(self._problem.thermo_stoichiometry * mode.signs)
        self._suspects: dict[str, list[Suspect]] = {}
        self._price = np.zeros(len(self._columns))
        self._price[mode.point.active] = np.abs(mode.point.weights)

    def is_metabolite(self, item: str) -> bool:
        require_known("assessed metabolite or reaction", [item], self._species | self._columns)
        return item in self._species

    def pushers(self, item: str) -> pd.DataFrame:
        """The reactions whose multipliers give the item its z-score. Their shares sum to it."""
        reactions, shares = self._shares(item)
        return pd.DataFrame({"reaction": self._problem.constrained[reactions], "z_share": shares})

    def suspects(self, item: str) -> list[Suspect]:
        """The reactions that could be at fault, the likeliest first."""
        if item not in self._suspects:
            self._suspects[item] = find_suspects(self.mode, self._effect(item), self.chemistry)
        return self._suspects[item]

    def path(self, reaction: str) -> pd.DataFrame:
        """A reaction's bottleneck in the order of flux, and one step on each side."""
        chain = [self._columns[reaction]]
        for side in (1, -1):
            for _ in range(_LONGEST_ARM):
                end = chain[-1 if side > 0 else 0]
                onward = [i for _, i in self._neighbours(end, side) if i not in chain]
                if not onward:
                    break
                step = max(onward, key=lambda index: self._price[index])
                chain.insert(len(chain) if side > 0 else 0, step)
                if not self._price[step]:
                    break
        space, signs = self.mode.space, self.mode.signs[chain]
        via = [next(m for m, i in self._neighbours(a, 1) if i == b) for a, b in pairwise(chain)]
        return pd.DataFrame(
            {
                "reaction": self._problem.constrained[chain],
                "product": [*via, ""],
                "expected": signs * space.drg_mean[chain],
                "required": signs * (space.drg_mean + self.mode.point.values)[chain],
            }
        )

    def neighbours(self, reaction: str, side: int) -> list[tuple[str, str]]:
        """Pairs of a product and its user (+1), or of a substrate and its maker (-1)."""
        found = self._neighbours(self._columns[reaction], side)
        return [(metabolite, str(self._problem.constrained[index])) for metabolite, index in found]

    @cached_property
    def anomalies(self) -> pd.DataFrame:
        """Anomalous concentrations and standard energies, with their bottleneck as `group`."""
        parts = {
            "concentration": self.mode.metabolites.rename(columns={"metabolite": "item"}),
            "standard energy": self.mode.reactions.rename(columns={"reaction": "item"}),
        }
        table = pd.concat(
            [
                part[part.anomalous].assign(kind=kind)[["item", "kind", "name", "z_score"]]
                for kind, part in parts.items()
            ]
        )
        table = table.iloc[np.argsort(-table.z_score.abs(), kind="stable")].reset_index(drop=True)
        linking = abs(self._made[self._links]) * (self._price > 0)
        linking.eliminate_zeros()
        component = connected_components(linking.T @ linking, directed=False)[1]
        leaders: dict[object, str] = {}
        groups = []
        for item in table.item:
            main = self._shares(item)[0][:1]
            name = "".join(self._problem.constrained[main]) or "none"
            groups.append(leaders.setdefault(tuple(component[main]), name))
        return table.assign(group=groups)

    def _shares(self, item: str) -> tuple[Indices, Floats]:
        point = self.mode.point
        shares = point.weights * self._effect(item)[point.active]
        order = np.argsort(-shares * np.sign(shares.sum()), kind="stable")
        order = order[np.abs(shares[order]) > 1e-6]
        return point.active[order], shares[order]

    def _effect(self, item: str) -> Floats:
        """How far a unit multiplier of each reaction moves the item's z-score."""
        space = self.mode.space
        if self.is_metabolite(item):
            row = self._species[item]
            column = self._made[[row]].toarray()[0] * self.mode.signs
            return self._problem.RT * self._problem.log_conc_sd[row] * column
        own = space.drg0_root[self._columns[item]]
        return space.drg0_root @ own / max(float(np.linalg.norm(own)), 1e-12)

    def _neighbours(self, index: int, side: int) -> list[tuple[str, int]]:
        shared = np.flatnonzero(self._links & (side * self._made[:, [index]].toarray()[:, 0] > 0))
        degree = np.diff(self._made.indptr)
        return [
            (str(self._problem.species[row]), int(other))
            for row in shared[np.argsort(degree[shared], kind="stable")]
            for other in np.flatnonzero(side * self._made[[row]].toarray()[0] < 0)
        ]
