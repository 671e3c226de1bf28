"""Units as people write them in headers, and their size in the product's own units."""

import re
import unicodedata

from pta_core.errors import InputError, listing

_PREFIXES = {"": 1.0, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12}
MOLAR = {f"{prefix}M": size for prefix, size in _PREFIXES.items()}
PER_DRY_WEIGHT = {f"{prefix}mol/gDW": size for prefix, size in _PREFIXES.items()}  # mol/gDW
BY_MASS = {f"{prefix}g/L": size for prefix, size in _PREFIXES.items()}  # g/L
ENERGY = {"kJ/mol": 1.0, "kcal/mol": 4.184, "J/mol": 1e-3}
CONCENTRATION_UNITS = [*MOLAR, *PER_DRY_WEIGHT, *BY_MASS]

_PER = r" ?(?:/|per|[*·x.])? ?"
_INVERSE = r"(?: ?\^?-1)?"
_DRY_WEIGHT = r"g ?\(?(?:c?dw|dcw|cdm|dry weight)\)?"
_FORMS = {  # the longest first, with a group for the prefix
    "{}mol/gDW/h": rf"([mμunp]?)mol{_PER}\(?{_DRY_WEIGHT}{_INVERSE}{_PER}hr?{_INVERSE}\)?",
    "{}mol/gDW": rf"([mμunp]?)mol{_PER}{_DRY_WEIGHT}{_INVERSE}",
    "{}J/mol": rf"(k?)j{_PER}mol{_INVERSE}",
    "{}cal/mol": rf"(k)cal{_PER}mol{_INVERSE}",
    "{}g/L": rf"([mμunp]?)g{_PER}l{_INVERSE}",
    # A bare M counts only where it is bracketed or ends the header.
    "{}M": rf"([mμunp]?)(?:mol{_PER}l{_INVERSE}|molar|(?<=[mμunp]) ?m|m(?=[)\]]|$))",
}
_PATTERNS = {name: re.compile(rf"(?<![^\W_]){form}(?![^\W_])") for name, form in _FORMS.items()}


def split_unit(header: str) -> tuple[str, str | None]:
    """The header in lower case without its unit, and the unit's usual spelling."""
    text = unicodedata.normalize("NFKC", header).casefold().replace("_", " ").replace("−", "-")
    for name, pattern in _PATTERNS.items():
        # In "50 mM NaCl" the unit belongs to the condition, not to the column.
        if (found := pattern.search(text)) and not re.search(r"\b\d+ $", text[: found.start()]):
            prefix = re.sub("[uμ]", "µ", found.group(1))
            return f"{text[: found.start()]} {text[found.end() :]}", name.format(prefix)
    return text, None


def find_unit(header: str) -> str | None:
    return split_unit(header)[1]


def known_unit(text: str, allowed: list[str]) -> str:
    rest, unit = split_unit(f"({text})")
    if unit not in allowed or rest.strip("() "):
        raise InputError(
            f"The unit {text!r} does not fit this table. Use one of {listing(allowed, 15)}."
        )
    return unit
