"""Changes to a model, as plain data. The curated model is the original plus these, in order."""

import math
import re
from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pta_core.errors import InputError, listing
from pta_core.network.model import Network, Reaction, require_known
from pta_core.records import Number, Record

_ARROW = re.compile(r"(?:^|\s)(<=>|<->|<-->|-->|->|=>|<--|<-|=)(?:\s|$)")


class _Change(Record):
    def apply(self, network: Network) -> Network:
        return network


class _ReactionChange(_Change):
    reaction: str

    def apply(self, network: Network) -> Network:
        network.reaction(self.reaction)
        return network


class _Bounded(_ReactionChange):
    lower: float
    upper: float

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not self.lower <= self.upper:
            raise InputError(
                f"{self.reaction}: the lower bound {self.lower:g} exceeds the upper bound "
                f"{self.upper:g}. Swap or correct them."
            )
        return self


class SetBounds(_Bounded):
    kind: Literal["bounds"] = "bounds"

    def apply(self, network: Network) -> Network:
        return network.bounded({self.reaction: (self.lower, self.upper)})

    def describe(self) -> str:
        if self.lower == self.upper == 0:
            return f"close {self.reaction}"
        bounds = f"bounds {self.lower:g} to {self.upper:g}"
        if self.lower < 0 < self.upper:
            return f"make {self.reaction} reversible, with {bounds}"
        return f"give {self.reaction} the {bounds}"


class LimitInCondition(_Bounded):
    """Bounds for one condition only, in place of its measured rate if it has one."""

    kind: Literal["limit"] = "limit"
    condition: str

    def describe(self) -> str:
        if self.lower == self.upper == 0:
            return f"switch {self.reaction} off in this condition"
        return f"allow {self.reaction} from {self.lower:.6g} to {self.upper:.6g} in this condition"


class SetEquation(_ReactionChange):
    kind: Literal["equation"] = "equation"
    stoichiometry: dict[str, Number] = Field(min_length=1)

    def apply(self, network: Network) -> Network:
        require_known("metabolite", self.stoichiometry, network.metabolites)
        old = network.reaction(self.reaction)
        return network.changed([replace(old, stoichiometry=self.stoichiometry)])

    def describe(self) -> str:
        equation = Reaction(self.reaction, self.stoichiometry, 0, 1).equation
        return f"change {self.reaction} to {equation.replace('-->', '=')}"


class AddReaction(_Bounded):
    kind: Literal["add"] = "add"
    stoichiometry: dict[str, Number] = Field(min_length=1)

    @property
    def added(self) -> Reaction:
        return Reaction(self.reaction, self.stoichiometry, self.lower, self.upper)

    def apply(self, network: Network) -> Network:
        require_known("metabolite", self.stoichiometry, network.metabolites)
        _require_new(network, self.reaction)
        return network.changed([self.added])

    def describe(self) -> str:
        return f"add {self.reaction}: {self.added.equation}"


class RemoveReaction(_ReactionChange):
    kind: Literal["remove"] = "remove"

    def apply(self, network: Network) -> Network:
        return super().apply(network).changed(remove=[self.reaction])

    def describe(self) -> str:
        return f"remove {self.reaction}"


class Lump(_Change):
    """Replace two reactions by their net reaction, in which a channelled intermediate cancels."""

    kind: Literal["lump"] = "lump"
    metabolite: str
    first: str  # keeps its direction and its flux scale
    second: str

    @property
    def reaction(self) -> str:
        return f"{self.first}_{self.second}"

    def net(self, network: Network) -> Reaction:
        first, second = network.reaction(self.first), network.reaction(self.second)
        pair = f"{self.first} and {self.second}"
        if first is second or not all(self.metabolite in r.stoichiometry for r in (first, second)):
            raise InputError(
                f"{pair} do not share {self.metabolite}. Choose its maker and its user."
            )
        ratio = -first.stoichiometry[self.metabolite] / second.stoichiometry[self.metabolite]
        name = f"{first.name or first.id} + {second.name or second.id} (channelled)"
        net = net_reaction(network, self.reaction, name, {self.first: 1.0, self.second: ratio})
        if net.lower > net.upper or net.lower == net.upper == 0 or not net.stoichiometry:
            raise InputError(
                f"{pair} do not form a path through {self.metabolite}. Choose another pair."
            )
        return net

    def apply(self, network: Network) -> Network:
        _require_new(network, self.reaction)
        return network.changed([self.net(network)], remove=[self.first, self.second])

    def describe(self) -> str:
        return f"lump {self.first} and {self.second}, which channel {self.metabolite}"


class Reduce(_Change):
    """Remove reactions, then replace chains by their net reactions."""

    kind: Literal["reduce"] = "reduce"
    removed: list[str]
    lumps: dict[str, dict[str, Number]]  # each member's flux per unit of the lump's

    @property
    def reaction(self) -> str:
        return ""

    def apply(self, network: Network) -> Network:
        gone = [*self.removed, *(key for members in self.lumps.values() for key in members)]
        require_known("reaction", gone, network.reactions)
        for key, members in self.lumps.items():
            _require_new(network, key)
            if not members or not all(members.values()):
                raise InputError(f"The lump {key} has no members, or a ratio of 0. Reduce again.")
        lumps = [
            net_reaction(network, key, f"Lump of {listing(members, 4)}", members)
            for key, members in self.lumps.items()
        ]
        return network.changed(lumps, gone)

    def describe(self) -> str:
        return (
            f"reduce the model: remove {len(self.removed):,} reactions, and lump "
            f"{sum(map(len, self.lumps.values())):,} into {len(self.lumps):,}"
        )


class Exempt(_ReactionChange):
    kind: Literal["exempt"] = "exempt"

    def describe(self) -> str:
        return f"exempt {self.reaction} from the second law"


class SetEnergy(_ReactionChange):
    """Replace a standard energy or, with no `mean`, add `sd` to its uncertainty. In kJ/mol."""

    kind: Literal["energy"] = "energy"
    mean: Number | None = None
    sd: Number = Field(ge=0)

    def describe(self) -> str:
        if self.mean is None:
            return f"widen the standard energy of {self.reaction} by {self.sd:g} kJ/mol"
        return f"set the standard energy of {self.reaction} to {self.mean:g} ± {self.sd:g} kJ/mol"


class Accept(_Change):
    """Mark the anomaly of a metabolite, or of a reaction's standard energy, as real."""

    kind: Literal["accept"] = "accept"
    item: str

    def apply(self, network: Network) -> Network:
        require_known(
            "metabolite or reaction", [self.item], network.metabolites | network.reactions
        )
        return network

    def describe(self) -> str:
        return f"accept {self.item} as real"


Change = Annotated[
    SetBounds
    | LimitInCondition
    | SetEquation
    | AddReaction
    | RemoveReaction
    | Lump
    | Reduce
    | Exempt
    | SetEnergy
    | Accept,
    Field(discriminator="kind"),
]


def made_reversible(reaction: Reaction) -> SetBounds:
    size = max(reaction.upper, -reaction.lower)
    return SetBounds(reaction=reaction.id, lower=-size, upper=size)


def net_stoichiometry(network: Network, ratios: dict[str, float]) -> dict[str, float]:
    terms = defaultdict(list)
    for key, ratio in ratios.items():
        for metabolite, coefficient in network.reactions[key].stoichiometry.items():
            terms[metabolite].append(ratio * coefficient)
    return {
        key: sum(own) for key, own in terms.items() if abs(sum(own)) > 1e-9 * max(map(abs, own))
    }


def net_reaction(network: Network, key: str, name: str, ratios: dict[str, float]) -> Reaction:
    """The reaction that stands for these, run in these ratios."""
    parts = [(network.reactions[member], ratio) for member, ratio in ratios.items()]
    limits = [sorted([r.lower / ratio, r.upper / ratio]) for r, ratio in parts]
    return Reaction(
        key,
        net_stoichiometry(network, ratios),
        max(low for low, _ in limits) + 0.0,
        min(high for _, high in limits) + 0.0,
        name,
        parts[0][0].subsystem,
        sum(ratio * r.objective for r, ratio in parts),
        " and ".join(dict.fromkeys(f"({r.gene_rule})" for r, _ in parts if r.gene_rule)),
        {
            member: ratio * share
            for r, ratio in parts
            for member, share in (r.members or {r.id: 1.0}).items()
        },
    )


def combined(first: dict[str, float], second: dict[str, float], ratio: float) -> dict[str, float]:
    """The stoichiometry of `first + ratio * second`."""
    total = {key: first.get(key, 0.0) + ratio * second.get(key, 0.0) for key in first | second}
    return {key: value for key, value in total.items() if abs(value) > 1e-9}


def parse_equation(text: str) -> dict[str, float]:
    """Read "a_c + 2 b_c --> c_c". The arrow only parts the sides; bounds give the direction."""
    parts = _ARROW.split(text.strip())
    if len(parts) != 3:
        raise InputError(
            f"{text!r} needs one arrow with spaces round it, as in 'a_c + 2 b_c --> c_c'."
        )
    total: dict[str, float] = {}
    for sign, side in ((-1.0, parts[0]), (1.0, parts[2])):
        for term in filter(None, map(str.strip, re.split(r"\s\+\s", side))):
            *numbers, metabolite = term.split()
            try:
                (coefficient,) = map(float, numbers or ["1"])
            except ValueError:
                coefficient = math.nan
            if not 0 < coefficient < math.inf:
                raise InputError(
                    f"{term!r} is not a term. Write a number, a space and an id: '2 h_c'."
                )
            total = combined(total, {metabolite: coefficient}, sign)
    if not total:
        raise InputError(f"{text!r} changes nothing. Give different metabolites on its two sides.")
    return total


def _require_new(network: Network, reaction: str) -> None:
    if reaction in network.reactions or not re.fullmatch(r"\S+", reaction):
        raise InputError(f"The id {reaction!r} is taken, empty or has a space. Choose another.")
