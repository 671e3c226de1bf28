"""Chemical formulas as counts of atoms."""

import re
from collections import Counter

import periodictable

from pta_core.errors import InputError

Atoms = dict[str, float]

_TERM = re.compile(r"([A-Z][a-z]?|\*)(\d*\.?\d+)?")
_NO_FORMULA = {"NA", "NAN", "NULL", "NONE", "UNKNOWN"}


def parse_formulas(text: str | None) -> list[Atoms]:
    """The distinct formulas in a text such as "HPO4;HO4P". What cannot be read is left out."""
    found: list[Atoms] = []
    for formula in re.split(r"[;|,\s]+", text or ""):
        # "Na" is sodium; "NA" and "NaN" are a spreadsheet's blanks.
        if (formula != "Na" and formula.upper() in _NO_FORMULA) or _TERM.sub("", formula):
            continue
        atoms: Counter[str] = Counter()
        for element, count in _TERM.findall(formula):
            atoms[element] += float(count or 1)  # type: ignore[assignment]
        if +atoms and +atoms not in found:
            found.append(dict(+atoms))
    return found


def heavy_atoms(atoms: Atoms) -> Atoms:
    return {element: count for element, count in atoms.items() if element != "H"}


def write_formula(atoms: Atoms) -> str:
    order = sorted(atoms, key=lambda element: (element != "C", element != "H", element))
    return "".join(e if atoms[e] == 1 else f"{e}{atoms[e]:g}" for e in order)


def molar_mass(formulas: list[Atoms]) -> float:
    """In g/mol, where there is one formula and it has only real elements."""
    masses = {element.symbol: element.mass for element in periodictable.elements}
    if len(formulas) != 1 or not formulas[0].keys() <= masses.keys():
        raise InputError("Its molar mass is unknown, as it has no exact formula. Give it in mol/L.")
    return float(sum(masses[element] * count for element, count in formulas[0].items()))
