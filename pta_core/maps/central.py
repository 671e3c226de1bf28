"""Central carbon metabolism. Reactions find their place by their compounds, not by their ids."""

import cmath
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from pta_core.curation.cofactors import CURRENCY
from pta_core.maps.layout import Layout, Node, curved_arrow
from pta_core.network.model import Network, Reaction
from pta_core.thermo.matching import Match

_RING = ("oaa", "cit", "acon_C", "icit", "akg", "succoa", "succ", "fum", "mal__L")
# By BiGG id. A name with a prime is a second place for one compound.
_PLACES: dict[str, complex] = {
    "glc__D": 2,
    "g6p": 2 + 2j,
    "f6p": 2 + 4.2j,
    "fdp": 2 + 6.2j,
    "g3p": 2 + 8.4j,
    "13dpg": 2 + 10j,
    "3pg": 2 + 11.6j,
    "2pg": 2 + 13.2j,
    "pep": 2 + 14.8j,
    "pyr": 7 + 14.8j,
    "fru": -1.6 + 3.4j,
    "f1p": -1.6 + 5.5j,
    "dhap": -1.6 + 7.2j,
    "glyc3p": -1.6 + 9.8j,
    "glyc": -1.6 + 12j,
    "6pgl": 5.8 + 2j,
    "6pgc": 9.6 + 2j,
    "ru5p__D": 13.4 + 2j,
    "2ddg6p": 9.6,
    "g3p''": 13.4 - 0.5j,
    "pyr'": 13.4 + 0.5j,
    "xu5p__D": 11.4 + 3.8j,
    "r5p": 15.4 + 3.8j,
    "g3p'": 12 + 5.8j,
    "s7p": 14.8 + 5.8j,
    "e4p": 11.4 + 7.8j,
    "f6p'": 15.4 + 7.8j,
    "lac__D": 4.8 + 17.4j,
    "lac__L": 2 + 17j,
    "accoa": 11.6 + 14.8j,
    "actp": 11.6 + 17j,
    "ac": 9.6 + 19j,
    "acald": 14.6 + 17.2j,
    "etoh": 17.6 + 19j,
    **{
        key: 20 + 12.9j + cmath.rect(4.1, np.radians(180 - 40 * step))
        for step, key in enumerate(_RING)
    },
    "glx": 20.2 + 13j,
    "accoa'": 18.2 + 13.6j,
    "glu__L": 27.4 + 14.3j,
    "gln__L": 27.4 + 18j,
}
# Reactions that the midpoint of their compounds does not suit.
_CENTRES: dict[str, complex] = {
    "fdp dhap g3p": 2 + 7.2j,
    "xu5p__D r5p g3p' s7p": 13.4 + 4.8j,
    "g3p' s7p e4p f6p'": 13.4 + 6.8j,
    "xu5p__D e4p f6p g3p": 7.4 + 6j,
    "2ddg6p g3p'' pyr'": 11.4,
    "6pgc g3p'' pyr'": 11.2 + 0.4j,
    "pep oaa": 7.4 + 12.4j,
    "pyr mal__L": 12.4 + 10.4j,
    "pyr oaa": 11.4 + 13.6j,
    "accoa oaa cit": 15.7 + 14.6j,
    "accoa ac": 9.6 + 16.8j,
    "icit glx succ": 21.8 + 14j,
    "accoa' glx mal__L": 18.2 + 12j,
    "akg gln__L glu__L": 25.3 + 16.2j,
}
_EXCHANGES: dict[str, complex] = {
    "glc__D": -1.8,
    "fru": -1.4j,
    "glyc": 1.4j,
    "lac__D": 1.4j,
    "lac__L": 1.4j,
    "ac": -1.9,
    "etoh": 2,
    "succ": 1.3 - 1.1j,
}
_CAPTIONS = (
    ("Glycolysis", 5 + 9.6j),
    ("Pentose phosphate pathway", 20 + 2j),
    ("TCA cycle", 20 + 15.3j),
)
_CARRIED = {"for", "fad", "2dmmq8", "2dmmql8", "flxr", "flxso", "gthox", "gthrd"}
_FURTHEST, _APART = 6.5, 0.62


def central_carbon(
    network: Network, matches: Mapping[str, Match], shown: Collection[str]
) -> Layout:
    """Each of the `shown` reactions whose compounds, cofactors aside, are all on the map."""
    placed = {frozenset(key.replace("'", "").split()): key for key in _CENTRES}
    groups = defaultdict(list)
    for reaction in (network.reactions[key] for key in shown):
        if terms := _terms(reaction, matches):
            groups[frozenset(terms)].append((reaction, terms))
    nodes: dict[str, Node] = {}
    arrows = []
    for compounds, members in groups.items():
        spots = {
            spot.rstrip("'"): spot for spot in placed.get(compounds, " ".join(compounds)).split()
        }
        points = np.array([_PLACES[spots[name]] for name in sorted(compounds)])
        span = points[-1] - points[0] if len(points) > 1 else 1.0
        if compounds in placed:
            centre = _CENTRES[placed[compounds]]
        elif len(points) == 1:
            centre = points[0] + _EXCHANGES[min(compounds)]
        elif np.abs(points[:, None] - points).max() <= _FURTHEST:
            centre = points.mean()
        else:
            continue
        # Labels are wide, so arrows that run up and down need more room between them.
        across = 1j * span / abs(span)
        step = _APART * (2 * across.real + 1.3j * across.imag)
        for rank, (reaction, terms) in enumerate(members):
            ends = [(side, _PLACES[spots[name]]) for name, (side, _) in terms.items()]
            place = centre + (rank - (len(members) - 1) / 2) * step
            arrows.append(curved_arrow(reaction.id, place, ends))
            for name, (_, key) in terms.items():
                if spots[name] not in nodes or len(terms) > 1:
                    label = name.partition("__")[0].removesuffix("_C")
                    nodes[spots[name]] = Node(key, label, _PLACES[spots[name]], "'" in spots[name])
    return Layout(list(nodes.values()), arrows, _CAPTIONS if arrows else ())


def _terms(reaction: Reaction, matches: Mapping[str, Match]) -> dict[str, tuple[int, str]] | None:
    """The side and the model's id of each mapped compound. None where it has no place here."""
    terms = {}
    for key, coefficient in reaction.stoichiometry.items():
        names = set(matches[key].bigg)
        if matches[key].is_proton or names & (CURRENCY | _CARRIED):
            continue
        name = min(names & _PLACES.keys(), default=None)
        if name is None or name in terms:
            return None
        terms[name] = int(np.sign(coefficient)), key
    if len(terms) > 2 and {"pep", "pyr"} <= terms.keys():  # the phosphotransferase system
        del terms["pep"], terms["pyr"]
    if reaction.is_boundary:
        return terms if len(terms) == 1 and terms.keys() <= _EXCHANGES.keys() else None
    return terms if len({side for side, _ in terms.values()}) == 2 else None
