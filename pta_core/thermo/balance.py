"""Whether a reaction conserves atoms and charge. One that does not can be given no energy."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from pta_core.errors import listing
from pta_core.network.formulas import Atoms
from pta_core.network.model import Network, Reaction
from pta_core.thermo.matching import Match

_TOLERANCE = 1e-6
_MOST_COMBINATIONS = 256


@dataclass(frozen=True)
class Balance:
    fault: str = ""  # why the reaction has no energy; empty if it has one
    remark: str = ""
    protons: dict[str, float] = field(
        default_factory=dict
    )  # to add to the products, by compartment


def check_balance(reaction: Reaction, network: Network, matches: Mapping[str, Match]) -> Balance:
    terms = reaction.stoichiometry
    if unknown := [key for key in terms if not matches[key].formulas]:
        return Balance(f"cannot tell if balanced: no formula for {listing(unknown, 3)}")
    choices = itertools.product(*(matches[key].formulas for key in terms))
    surplus = min(
        (_surplus(terms, formulas) for formulas in itertools.islice(choices, _MOST_COMBINATIONS)),
        key=lambda atoms: (len(atoms.keys() - {"H"}), len(atoms)),
    )
    if surplus.keys() - {"H"}:
        return Balance(_unbalanced(surplus))
    hydrogen = surplus.get("H", 0.0)
    if uncharged := [key for key in terms if matches[key].charge is None]:
        sides = {network.metabolites[key].compartment for key in uncharged}
        if hydrogen or len(sides) > 1 or not _site(reaction, network, matches):
            return Balance(f"cannot tell if balanced: no charge for {listing(uncharged, 3)}")
        return Balance(remark="atoms balance, but the charge cannot be checked")
    charge = sum(value * (matches[key].charge or 0) for key, value in terms.items())
    if abs(charge - hydrogen) > _TOLERANCE:
        return Balance(_unbalanced({"H": hydrogen, "charge": charge}))
    if not hydrogen:
        return Balance()
    site = _site(reaction, network, matches)
    if site is None:
        return Balance(f"{_unbalanced({'H+': hydrogen})}, on an unknown side of the membrane")
    return Balance(remark=f"balanced with {-hydrogen:+g} H+", protons={site: -hydrogen})


def _surplus(terms: dict[str, float], formulas: tuple[Atoms, ...]) -> Atoms:
    total: Atoms = defaultdict(float)
    for coefficient, atoms in zip(terms.values(), formulas, strict=True):
        for element, count in atoms.items():
            total[element] += coefficient * count
    return {element: count for element, count in total.items() if abs(count) > _TOLERANCE}


def _unbalanced(surplus: Atoms) -> str:
    parts = [f"{count:+.4g} {name}" for name, count in surplus.items() if abs(count) > _TOLERANCE]
    return f"unbalanced: the products have {listing(parts, 6)}"


def _site(reaction: Reaction, network: Network, matches: Mapping[str, Match]) -> str | None:
    """The one compartment where the chemistry happens, leaving aside what is only carried."""
    net: dict[str, float] = defaultdict(float)
    for key, coefficient in reaction.stoichiometry.items():
        net[matches[key].key] += coefficient
    sites = {
        network.metabolites[key].compartment
        for key in reaction.stoichiometry
        if abs(net[matches[key].key]) > _TOLERANCE and not matches[key].is_proton
    }
    return sites.pop() if len(sites) == 1 else None
