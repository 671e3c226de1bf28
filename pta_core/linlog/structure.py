"""The network table: which flux, enzymes and metabolites belong to each reaction."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from pta_core.errors import InputError, listing
from pta_core.limits import MAX_LINLOG_REACTIONS, MAX_LINLOG_TERMS, check_count
from pta_core.records import Record
from pta_core.tables.grid import TableFile
from pta_core.tables.plain import read_records

_COEFFICIENT = re.compile(r"\d+\.?\d*|\.\d+")
_OPTIONAL = ("effectors", "near_equilibrium", "steps")


class Term(NamedTuple):
    metabolite: str  # or a ratio, a/b
    role: str
    sign: int  # expected of its slope
    stoichiometry: float


class Step(Record):
    """One row of the network table, as written. See docs/elasticities.md for the notation."""

    reaction: str
    flux_column: str = ""
    enzyme_columns: str = ""
    substrates: str = ""
    products: str = ""
    effectors: str = ""
    near_equilibrium: bool = False
    steps: str = ""  # the model's reactions that it stands for

    @property
    def terms(self) -> list[Term]:
        terms = []
        for role, sign, text in (("substrate", 1, self.substrates), ("product", -1, self.products)):
            size = 1.0
            for word in _words(text):
                if _COEFFICIENT.fullmatch(word):
                    size = float(word)
                elif word != "+":
                    terms.append(Term(word, role, sign, -sign * size))
                    size = 1.0
        for word in _words(re.sub(r"(?<!\S)([-+]) +", r"\1", _dashed(self.effectors))):
            if word[0] not in "+-" or len(word) < 2:
                raise InputError(
                    f"{self.reaction}: the effector {word!r} has no sign. Write +{word} for an "
                    f"activator, or -{word} for an inhibitor."
                )
            role, sign = ("activator", 1) if word[0] == "+" else ("inhibitor", -1)
            terms.append(Term(word[1:], role, sign, 0.0))
        return terms

    @property
    def enzymes(self) -> list[list[str]]:
        """Subunits and lumped steps, each with its isoenzymes."""
        groups = [group.split("+") for group in self.enzyme_columns.split(";")]
        named = [[name.strip() for name in group if name.strip()] for group in groups]
        return [group for group in named if group]

    def fluxes(self, columns: Container[str] = ()) -> dict[str, int]:
        """The sign of each flux column. A name among `columns` is not split at its dashes."""
        text = _dashed(self.flux_column).strip() or self.reaction
        if (name := text.lstrip("+- ")) in columns:
            return {name: -1 if text[0] == "-" else 1}
        parts = re.findall(r"([-+]?)\s*([^-+]+)", text)
        return {name.strip(): -1 if sign == "-" else 1 for sign, name in parts} or {text: 1}

    @property
    def flux_names(self) -> list[str]:
        """Every column that `fluxes` may ask for."""
        return [_dashed(self.flux_column).strip("+- ") or self.reaction, *self.fluxes()]

    @property
    def model_reactions(self) -> list[str]:
        """Those whose energies add up to its own. A lumped step has to list them."""
        return _words(self.steps) or ([] if ";" in self.reaction else self.flux_names[:1])


def _dashed(text: str) -> str:
    return re.sub("[−–—]", "-", text)


def _words(text: str) -> list[str]:
    return re.sub(r"[,;](?=\s|$)", " ", re.sub(r"\s*/\s*", "/", text)).split()


def read_steps(file: TableFile) -> list[Step]:
    kinds: dict[str, type] = dict.fromkeys(Step.model_fields, str)
    kinds["near_equilibrium"] = bool
    steps = [Step(**record) for _, record in read_records(file, kinds, _OPTIONAL)]
    try:
        return checked(steps)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from error


def checked(steps: Sequence[Step]) -> list[Step]:
    if not steps:
        raise InputError("The network has no reactions. Add a row for each.")
    check_count("reactions in the network", len(steps), MAX_LINLOG_REACTIONS)
    if repeated := _repeated([step.reaction for step in steps]):
        raise InputError(f"The network has several rows for {repeated}. Give each its own name.")
    for step in steps:
        names = [term.metabolite for term in step.terms]
        check_count(f"metabolites in {step.reaction}", len(names), MAX_LINLOG_TERMS)
        if not names:
            raise InputError(f"{step.reaction} has no metabolite. Name one, or delete its row.")
        if repeated := _repeated([name.casefold() for name in names]):
            raise InputError(
                f"{step.reaction} names {repeated} twice, but has only one elasticity to it. "
                "Keep its main role."
            )
    return list(steps)


def _repeated(names: list[str]) -> str:
    return listing(name for name, count in Counter(names).items() if count > 1)
