"""Growth media: what they hold, and what they keep the cell from taking up."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pta_core.network.model import Network, Reaction
from pta_core.thermo.compartments import Compartment
from pta_core.thermo.matching import Match
from pta_core.thermo.measurements import Concentration

_RELATIVE_SD = 0.1


@dataclass(frozen=True)
class Medium:
    """A minimal medium. Its only organic nutrients are those with a measured rate."""

    title: str
    source: str
    molar: dict[str, float]  # by BiGG compound id
    aerobic: bool = True

    def concentrations(
        self,
        network: Network,
        matches: Mapping[str, Match],
        compartments: Mapping[str, Compartment],
    ) -> dict[str, Concentration]:
        return {
            key: Concentration.from_moments(self.molar[name], _RELATIVE_SD * self.molar[name])
            for _, key in _exchanges(network, compartments)
            for name in matches[key].bigg
            if name in self.molar
        }

    def closed_uptakes(
        self,
        network: Network,
        matches: Mapping[str, Match],
        compartments: Mapping[str, Compartment],
        measured: Collection[str],
    ) -> dict[str, tuple[float, float]]:
        """New bounds for the exchanges of nutrients that this medium lacks."""
        bounds = {}
        for reaction, key in _exchanges(network, compartments):
            match = matches[key]
            organic = any("C" in atoms for atoms in match.formulas) and "co2" not in match.bigg
            absent = organic or (not self.aerobic and "o2" in match.bigg)
            if absent and reaction.id not in measured:
                clip = max if reaction.stoichiometry[key] < 0 else min
                closed = clip(reaction.lower, 0.0), clip(reaction.upper, 0.0)
                if closed != (reaction.lower, reaction.upper):
                    bounds[reaction.id] = closed
        return bounds


def _exchanges(
    network: Network, compartments: Mapping[str, Compartment]
) -> list[tuple[Reaction, str]]:
    return [
        (reaction, key)
        for reaction in network.reactions.values()
        for key in reaction.stoichiometry
        if len(reaction.stoichiometry) == 1
        and compartments[network.metabolites[key].compartment].outside
    ]


_M9_SOURCE = "Concentrations as used by Gollub et al. 2021 for the cultures of Gerosa et al. 2015"
_M9 = {
    "co2": 1e-4,
    "nh4": 9.35e-3,
    "pi": 55.7e-3,
    "so4": 1e-3,
    "k": 22e-3,
    "cl": 18.5e-3,
    "mg2": 5e-4,
    "ca2": 3e-4,
}
MEDIA = {
    "M9": Medium("M9, aerobic", _M9_SOURCE, _M9 | {"o2": 8.2e-6}),
    "M9-anaerobic": Medium("M9, anaerobic", _M9_SOURCE, _M9, aerobic=False),
}
