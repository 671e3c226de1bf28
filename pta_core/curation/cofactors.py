"""Energy and redox carriers, found in any model through its compound matches."""

from collections.abc import Iterator, Mapping

from pta_core.network.edits import combined
from pta_core.network.model import Network, Reaction
from pta_core.thermo.matching import Match

# Each couple as it gives up its energy or electrons, by BiGG compound id. Protons are added later.
PHOSPHATE_COUPLES = {
    "ATP": {"atp": -1, "h2o": -1, "adp": 1, "pi": 1},
    "GTP": {"gtp": -1, "h2o": -1, "gdp": 1, "pi": 1},
    "ATP to AMP": {"atp": -1, "h2o": -1, "amp": 1, "ppi": 1},
}
REDOX_COUPLES = {
    "NAD": {"nadh": -1, "nad": 1},
    "NADP": {"nadph": -1, "nadp": 1},
    "FAD": {"fadh2": -1, "fad": 1},
    "ubiquinone": {"q8h2": -1, "q8": 1},
    "ubiquinone-6": {"q6h2": -1, "q6": 1},
    "ubiquinone-10": {"q10h2": -1, "q10": 1},
    "menaquinone": {"mql8": -1, "mqn8": 1},
}
GASES = {"o2", "co2", "h2", "h2s", "no", "n2", "n2o", "h2o2", "o2s", "ch4"}
CURRENCY = {
    *(name for couple in (PHOSPHATE_COUPLES | REDOX_COUPLES).values() for name in couple),
    *("o2", "co2", "hco3", "nh4", "coa", "h2o2", "na1", "k", "ACP"),
}
_HUB_DEGREE = 25


class Carriers:
    def __init__(self, network: Network, matches: Mapping[str, Match]) -> None:
        self._network, self._matches = network, matches
        self._ids = {
            (name, network.metabolites[key].compartment): key
            for key, match in matches.items()
            for name in (["h"] if match.is_proton else match.bigg)
        }

    def is_currency(self, metabolite: str) -> bool:
        """Whether it is shared so widely that it links no pathway."""
        match = self._matches[metabolite]
        hub = len(self._network.reactions_of[metabolite]) > _HUB_DEGREE
        return hub or match.is_proton or not CURRENCY.isdisjoint(match.bigg)

    def is_gas(self, metabolite: str) -> bool:
        return not GASES.isdisjoint(self._matches[metabolite].bigg)

    def proton(self, compartment: str) -> str | None:
        return self._ids.get(("h", compartment))

    def couple(self, names: Mapping[str, int], compartment: str) -> dict[str, float] | None:
        """The couple in the model's ids, its charge balanced by protons; None if any is missing."""
        found = {self._ids.get((name, compartment), ""): float(n) for name, n in names.items()}
        if "" in found:
            return None
        charge = sum(n * (self._matches[key].charge or 0) for key, n in found.items())
        # An oxidation also frees two electrons.
        protons = 2 * (names in REDOX_COUPLES.values()) - charge
        proton = self.proton(compartment)
        return combined(found, {proton: 1.0}, protons) if proton else found

    def swaps(self, reaction: Reaction) -> Iterator[tuple[str, str, dict[str, float]]]:
        """The reaction with each other carrier of the same kind: both names, and its equation."""
        terms = reaction.stoichiometry
        for compartment in sorted(self._network.compartments_of(reaction)):
            for family in (PHOSPHATE_COUPLES, REDOX_COUPLES):
                couples = {
                    name: found
                    for name, names in family.items()
                    if (found := self.couple(names, compartment))
                }
                for name, old in couples.items():
                    turns = self._turns(terms, old)
                    without = combined(terms, old, -turns)
                    for other, new in couples.items():
                        # The first of a couple is its charged form, which must be new here.
                        if turns and other != name and next(iter(new)) not in without:
                            yield name, other, combined(without, new, turns)

    def _turns(self, terms: dict[str, float], couple: dict[str, float]) -> float:
        """How often a reaction spends the whole couple, water and protons aside."""
        ratios = {
            terms.get(key, 0.0) / n
            for key, n in couple.items()
            if not (self._matches[key].is_proton or self._matches[key].is_water)
        }
        return ratios.pop() if len(ratios) == 1 else 0.0
