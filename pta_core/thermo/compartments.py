"""pH, ionic strength and potential of each compartment, and the presets that guess them."""

import re
from collections import Counter
from dataclasses import dataclass

from pydantic import Field

from pta_core.network.model import Network
from pta_core.records import Number, Record


class Compartment(Record):
    ph: Number = Field(ge=0, le=14)
    ionic_strength_M: Number = Field(ge=0, le=2)
    pmg: Number = Field(ge=0, le=14)
    potential_V: Number = Field(ge=-0.5, le=0.5)
    outside: bool  # beyond the cell membrane, as the periplasm is


@dataclass(frozen=True)
class Preset:
    title: str
    source: str
    temperature: float  # K
    ionic_strength_M: float
    pmg: float
    by_role: dict[str, tuple[float, float]]  # pH and potential in V

    def compartment(self, role: str) -> Compartment:
        outside = role in ("outside", "periplasm")
        ph, potential = self.by_role.get(role, self.by_role["outside" if outside else "cytosol"])
        return Compartment(
            ph=ph,
            ionic_strength_M=self.ionic_strength_M,
            pmg=self.pmg,
            potential_V=potential,
            outside=outside,
        )


PRESETS = {
    "ecoli": Preset(
        "E. coli",
        "The settings of iCH360 (Corrao et al., github.com/marco-corrao/iCH360)",
        310.15,
        0.1,
        3.0,
        {"cytosol": (7.8, -0.086), "periplasm": (6.91, -0.001), "outside": (6.9, 0.0)},
    ),
    "bacterium": Preset(
        "generic bacterium",
        "A cell at neutral pH with its gradient held as a voltage: the iAF1260 settings of the "
        "COBRA Toolbox's von Bertalanffy tutorial. That source has no pMg; 3 is assumed",
        310.15,
        0.25,
        3.0,
        {"cytosol": (7.7, -0.09), "outside": (7.7, 0.0)},
    ),
    "yeast": Preset(
        "yeast",
        "pH and potentials of Thermo-Flux's iMM904 example (github.com/molecular-systems-biology/"
        "thermo-flux). The temperature, ionic strength and pMg are assumed",
        303.15,
        0.25,
        3.0,
        {
            "cytosol": (7.0, -0.06),
            "outside": (5.0, 0.0),
            "mitochondrion": (7.4, -0.22),
            "vacuole": (5.5, -0.06),
        },
    ),
    "mammal": Preset(
        "mammalian cell",
        "The Recon 3 settings of the COBRA Toolbox's von Bertalanffy tutorial. That source has no "
        "pMg; 3 is assumed",
        310.15,
        0.15,
        3.0,
        {
            "cytosol": (7.2, 0.0),
            "outside": (7.4, 0.03),
            "golgi": (6.35, 0.0),
            "lysosome": (5.5, 0.019),
            "mitochondrion": (8.0, -0.155),
            "peroxisome": (7.0, 0.0123),
        },
    ),
}

_ORGANELLES = {
    "intermembrane space": r"^i$|inter.?membrane|inner mitochondria",
    "mitochondrion": r"^m\d?$|^mit",
    "nucleus": r"^n\d?$|^nuc",
    "peroxisome": r"^x\d?$|^perox",
    "reticulum": r"^e?r\d?$|reticulum",
    "golgi": r"^g\d?$|golgi",
    "vacuole": r"^v\d?$|^vac",
    "lysosome": r"^l\d?$|^lyso",
}


def guess_roles(network: Network) -> dict[str, str]:
    """What each compartment is. The outside and the cytosol come from the network's shape."""
    reactions = network.reactions.values()
    sizes = Counter(metabolite.compartment for metabolite in network.metabolites.values())
    spans = [network.compartments_of(reaction) for reaction in reactions]
    exchanges = Counter(
        place for r, span in zip(reactions, spans, strict=True) if r.is_boundary for place in span
    )
    chemistry = Counter(
        place
        for r, span in zip(reactions, spans, strict=True)
        if len(span) == 1 and not r.is_boundary
        for place in span
    )
    cytosol = max(sizes, key=lambda key: (chemistry[key], sizes[key], -exchanges[key], key))
    outside = max(sizes.keys() - {cytosol}, key=lambda key: (exchanges[key], key), default=None)
    if outside is not None and not exchanges[outside]:
        outside = None
    crossings = Counter(place for span in spans if outside in span for place in span)
    roles = {}
    for key, name in network.compartments.items():
        if key in (cytosol, outside):
            roles[key] = "cytosol" if key == cytosol else "outside"
        elif crossings[key] > crossings[cytosol] or "periplasm" in name.lower():
            roles[key] = "periplasm"
        else:
            named = (role for role, form in _ORGANELLES.items() if re.search(form, name.lower()))
            roles[key] = next(named, "other")
    return roles


def cytosol_of(network: Network) -> str:
    return next(key for key, role in guess_roles(network).items() if role == "cytosol")
