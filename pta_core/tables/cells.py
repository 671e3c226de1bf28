"""What one cell says: a number, perhaps with an error and a unit, or why there is none."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pta_core.tables.grid import Value
from pta_core.tables.units import find_unit

Status = Literal["value", "missing", "below limit", "above limit", "text", "ambiguous"]

_NUMBER = r"[-+]?(?:\d{1,3}(?:[ ',.]\d{3})+|\d*)(?:[.,]\d*)?(?<=[\d.])(?:e[-+]?\d+)?"
_CELL = re.compile(rf"({_NUMBER})(?: ?± ?({_NUMBER}))?[*†‡]*(?: ?([^\d(±][^(±]*?))? ?(?:\(\D.*\))?")
_MISSING = re.compile(
    r"|-+|\?|\.|#?n[./]?a\.?n?|n\.m\.?|null|none|missing|not measured|#[a-z/0]+[!?]"
)
_BELOW = re.compile(r"[<≤].*|n[./]?d\.?|not detected|b?[dl]o?[dql]|lloq|below .*|traces?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands?


@dataclass(frozen=True)
class Cell:
    status: Status
    value: float = math.nan
    sd: float = math.nan
    unit: str | None = None


def read_cell(cell: Value, decimal: str | None = ".") -> Cell:
    """`decimal` settles numbers such as 1,234; with None they come out as ambiguous."""
    return Cell("value", cell) if isinstance(cell, float) else _read_text(cell, decimal)


def decimal_mark(cells: Iterable[Value]) -> str | None:
    """The mark that the unambiguous numbers use. "" if there are none, None if they use both."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str) and (found := _CELL.fullmatch(_plain(cell))):
            marks |= {_evident_mark(number) for number in found.groups()[:2] if number}
    marks.discard("")
    return None if len(marks) > 1 else next(iter(marks), "")


@lru_cache(maxsize=65_536)
def _read_text(cell: str, decimal: str | None) -> Cell:
    text = _plain(cell)
    if _MISSING.fullmatch(text):
        return Cell("missing")
    if _BELOW.fullmatch(text):
        return Cell("below limit")
    if text[0] in ">≥":
        return Cell("above limit")
    found = _CELL.fullmatch(text) if len(text) < 100 else None
    unit = find_unit(f"({found.group(3)})") if found and found.group(3) else None
    if not found or (found.group(3) and not unit):
        return Cell("text")
    try:
        value, sd = (_to_float(part, decimal) if part else math.nan for part in found.groups()[:2])
    except ValueError:
        return Cell("text")
    if value is None or sd is None:
        return Cell("ambiguous")
    return Cell("value", value, sd, unit) if math.isfinite(value) else Cell("text")


def _plain(cell: str) -> str:
    text = re.sub("[−–—]", "-", cell.lower()).replace("’", "'")
    text = re.sub(r"\+ ?/? ?-", "±", text)
    text = re.sub(r"^([-+]) (?=\d)", r"\1", text)
    return re.sub(r" ?[x×*·] ?10\^(?=[-+]?\d)", "e", text)


def _evident_mark(number: str) -> str:
    marks = re.findall("[.,]", number)
    if not marks or _EITHER_WAY.fullmatch(number):
        return ""
    if marks.count(marks[-1]) > 1:  # only thousands repeat
        return "." if marks[-1] == "," else ","
    return str(marks[-1])


def _to_float(number: str, decimal: str | None) -> float | None:
    mark = _evident_mark(number) or decimal
    # With no other number to go by, a point is a decimal point. A comma could be either.
    if _EITHER_WAY.fullmatch(number) and not mark and (mark is None or "," in number):
        return None
    thousands = "[ '.]" if mark == "," else "[ ',]"
    return float(re.sub(thousands, "", number).replace(",", "."))
