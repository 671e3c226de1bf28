"""Which metabolite or reaction of the model a table's label means."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from pta_core.errors import listing
from pta_core.network.ids import bare_name, bigg_spellings, id_stem, plain_name
from pta_core.network.model import Reaction, require_known
from pta_core.study.study import Study
from pta_core.thermo.compartments import cytosol_of

# Laboratory shorthand that differs from BiGG's ids. "Suc" is left out, as it has two meanings.
_SHORTHAND = {
    "fbp": "fdp", "f16bp": "fdp", "f16p": "fdp", "6pg": "6pgc", "gap": "g3p", "2og": "akg",
    "bpg": "13dpg", "13bpg": "13dpg", "x5p": "xu5p__D", "acetylcoa": "accoa", "gsh": "gthrd",
    "gssg": "gthox", "sam": "amet", "glucose": "glc__D", "glc": "glc__D",
}  # fmt: skip
_POOL = re.compile(r"\w[+]\s*\w|\s[+]\s|\w-?/\w|hexose|pentose|NADP?\([PH]\)", re.IGNORECASE)
_STEREO = re.compile(r"^(?:(?:alpha|beta|sn|[DL]|\([RS]\))[- ])+", re.IGNORECASE)
_SHORTEST_SYNONYM = 5  # the database's short ones stand for several things


@dataclass(frozen=True)
class Found:
    id: str | None
    how: str


class MetaboliteLabels:
    def __init__(self, study: Study, aliases: Mapping[str, str]) -> None:
        self._study, self._aliases = study, aliases
        self._metabolites = study.network.metabolites
        self._names = {bare_name(m).casefold() for m in self._metabolites.values()}
        require_known("metabolite", aliases.values(), self._metabolites)

    def knows(self, label: str) -> bool:
        return label in self._aliases or label in self._metabolites or any(self._candidates(label))

    def find(self, labels: tuple[str, ...], compartment: str) -> Found:
        """`compartment` applies where the label names none; the default is the cytosol."""
        for label in labels:
            if label in self._aliases:
                return Found(self._aliases[label], "your choice")
            if label in self._metabolites:
                return Found(label, "id")
        place, fault = self._compartment(compartment), "not in the model"
        for label in labels:
            for how, ids in self._candidates(label):
                here = [
                    key for key in ids if how == "id" or self._metabolites[key].compartment == place
                ]
                if len(here) == 1:
                    return Found(here[0], how)
                fault = f"could be {listing(here)}" if here else f"not in the compartment {place}"
                break
            else:
                if _POOL.search(label):
                    return Found(None, "a pool of several compounds, which cannot be split")
        return Found(None, fault)

    def _compartment(self, text: str) -> str:
        return self._study.network.compartment(text) if text else self._cytosol

    @cached_property
    def _cytosol(self) -> str:
        return cytosol_of(self._study.original)

    def _candidates(self, label: str) -> Iterator[tuple[str, list[str]]]:
        label = label.strip("*†‡ ")
        if _POOL.search(label) and label.casefold() not in self._names:
            return
        key = plain_name(label)
        # Unqualified amino acids and the like are the L form.
        keys = [
            key,
            key.removesuffix("+"),
            plain_name(_SHORTHAND.get(key, key)),
            key + "l",
            "l" + key,
        ]
        for how, index in self._index.items():
            ids = next((index[k] for k in (keys[:1] if how == "id" else keys) if k in index), None)
            # Without its punctuation, "glc" would be the id "gl_c".
            if ids and (
                how != "id"
                or re.search(r"_|@|[\[(]\w+[\])]$", label)
                or label.casefold() in map(str.casefold, ids)
            ):
                yield how, list(ids)

    @cached_property
    def _index(self) -> dict[str, dict[str, dict[str, None]]]:
        index: dict[str, dict[str, dict[str, None]]] = {
            how: defaultdict(dict)
            for how in ("id", "short id", "name", "database id", "synonym", "loose name")
        }
        for key, metabolite in self._metabolites.items():
            match = self._study.matches[key]
            names = match.compound.names if match.compound else []
            stems = [*bigg_spellings(id_stem(metabolite)), *match.bigg]
            spellings = {
                "id": [key, *(f"{stem}_{metabolite.compartment}" for stem in stems)],
                "short id": stems,
                "name": [metabolite.name, bare_name(metabolite)],
                "database id": [
                    v
                    for values in metabolite.annotations.values()
                    for v in values
                    if re.fullmatch(r"[A-Za-z]+:?\d{3,}", v)
                ],
                "synonym": [name for name in names if len(name) >= _SHORTEST_SYNONYM],
                "loose name": [_STEREO.sub("", bare_name(metabolite))],
            }
            for how, texts in spellings.items():
                for text in filter(None, map(plain_name, texts)):
                    index[how][text][key] = None
        return index


class ReactionLabels:
    def __init__(self, study: Study, aliases: Mapping[str, str], lumped_too: bool) -> None:
        self._reactions, self._aliases = study.network.reactions, aliases
        if lumped_too:
            members = {key: Reaction(key, {}, 0, 0) for key in study.network.origins}
            self._reactions = members | self._reactions
        require_known("reaction", aliases.values(), self._reactions)
        self._index: dict[str, dict[str, list[str]]] = {
            "id": defaultdict(list),
            "name": defaultdict(list),
        }
        for reaction in self._reactions.values():
            self._index["id"][plain_name(reaction.id)].append(reaction.id)
            self._index["name"][plain_name(reaction.name)].append(reaction.id)
        if biomass := study.network.biomass:
            for word in ("growth", "growthrate", "biomass", "mu", "μ"):
                self._index["name"][word] = [biomass]

    def knows(self, label: str) -> bool:
        return self.find((label,), "").id is not None

    def find(self, labels: tuple[str, ...], compartment: str) -> Found:
        for label in labels:
            if label in self._aliases:
                return Found(self._aliases[label], "your choice")
            if label in self._reactions:
                return Found(label, "id")
            for how, index in self._index.items():
                key = plain_name(label.removeprefix("R_"))
                if ids := key and index.get(key):
                    return (
                        Found(ids[0], how)
                        if len(ids) == 1
                        else Found(None, f"could be {listing(ids)}")
                    )
        return Found(None, "not in the model")
