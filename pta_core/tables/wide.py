"""Tables with one row for each condition and one column for each measured item."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import pandas as pd

from pta_core.errors import InputError, listing
from pta_core.tables.cells import decimal_mark, read_cell
from pta_core.tables.grid import TableFile, Value, as_text, cell_name
from pta_core.tables.headers import read_header
from pta_core.tables.units import MOLAR, find_unit, split_unit

_SUMMARY = re.compile(r"((grand|sub)?totals?|sum|mean|average|median|sd|stdev|std):?")
_UNIT_MARKS = " ()[],"
_FAULTS = {
    "text": "is not a number. Write a number, or leave it empty.",
    "above limit": "is only a bound. Write a number, or leave it empty.",
    "ambiguous": "could be a fraction or thousands. Write it without a thousands mark.",
}


@lru_cache(maxsize=65_536)
def label_key(text: str) -> str:
    """A name without what people vary: case, spaces and the kind of dash."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(plain.translate(str.maketrans("−–—‐", "----")).split())


class WideTable:
    """Finds its header by the `names` that it may hold. Only columns asked for are read."""

    def __init__(self, file: TableFile, names: Iterable[str]) -> None:
        self.name, grid, names = file.name, file.grid(), list(names)
        self._known = {label_key(name) for name in names}
        turned = [list(column) for column in zip(*grid, strict=True)]
        counts = [[self._count(row) for row in rows[:50]] or [0] for rows in (grid, turned)]
        if not max(map(max, counts)):
            raise InputError(
                f"{self.name} has no column for any of {listing(names, 5)}. Check that it is the "
                "right table, and that its header uses the names of the network."
            )
        self._turned = max(counts[1]) > max(counts[0])
        grid, count = (turned, counts[1]) if self._turned else (grid, counts[0])
        start = count.index(max(count))
        self._header = [as_text(cell) for cell in grid[start]]
        self._columns: dict[str, list[int]] = {}
        for index, text in enumerate(self._header):
            self._columns.setdefault(self._key(text), []).append(index)
        rows = {i: row for i, row in enumerate(grid) if i > start and row != grid[start]}
        items = [i for i, text in enumerate(self._header) if self._key(text) in self._known]
        labelled = self._labelled(rows, items)
        self.summaries = [label for label in labelled if _SUMMARY.fullmatch(label_key(label))]
        self._rows = {label: row for label, row in labelled.items() if label not in self.summaries}
        self._decimal = decimal_mark(row[i] for _, row in self._rows.values() for i in items)
        self.labels = list(self._rows)
        self.empty = {
            label for label, (_, row) in self._rows.items() if all(row[i] == "" for i in items)
        }

    @property
    def other_columns(self) -> list[str]:
        return [text for text in self._header if text and self._key(text) not in self._known]

    def __contains__(self, name: object) -> bool:
        return label_key(str(name)) in self._columns

    def values(self, name: str, signed: bool = False) -> pd.Series:
        """NaN where empty, and zero where not detected. Concentrations come in mM."""
        columns = self._columns[label_key(name)]
        columns = [i for i in columns if self._header[i] == name] or columns
        if len(columns) > 1:
            raise InputError(f"{self.name} has {len(columns)} columns for {name}. Keep one.")
        header = self._header[columns[0]]
        unit = None if label_key(header) in self._known else find_unit(header)
        values, units = [], set()
        for index, row in self._rows.values():
            cell = read_cell(row[columns[0]], self._decimal)
            fault = _FAULTS.get(cell.status)
            if cell.value < 0 and not signed:
                fault = (
                    "is negative, which no amount can be. Give amounts, not their logarithms, and "
                    "write 0 for what was not detected."
                )
            if fault:
                place, text = self._place(index, columns[0]), as_text(row[columns[0]])
                raise InputError(f"{self.name}, cell {place} ({name}): {text!r} {fault}")
            if cell.status == "value":
                units.add(cell.unit or unit)
            size = MOLAR.get(cell.unit or unit or "mM", 1e-3) / 1e-3
            values.append(0.0 if cell.status == "below limit" else cell.value * size)
        if len(units) > 1 and not units <= MOLAR.keys():
            raise InputError(f"{self.name} mixes units in the column {name}. Use one unit.")
        return pd.Series(values, [label_key(label) for label in self._rows], dtype=float)

    def _key(self, text: str) -> str:
        if (key := label_key(text)) in self._known or len(text) > 200:
            return key
        rest, unit = split_unit(text)
        # `split_unit` turns underscores into spaces, so the name is cut from the original.
        return label_key(text[: len(rest.rstrip(_UNIT_MARKS))]) if unit else key

    def _count(self, row: Sequence[Value]) -> int:
        return sum(isinstance(cell, str) and self._key(cell) in self._known for cell in row if cell)

    def _place(self, row: int, column: int) -> str:
        return cell_name(column, row) if self._turned else cell_name(row, column)

    def _labelled(
        self, rows: dict[int, list[Value]], items: list[int]
    ) -> dict[str, tuple[int, list[Value]]]:
        before = [i for i in range(items[0]) if any(row[i] != "" for row in rows.values())]
        named = [
            i
            for i, text in enumerate(self._header)
            if i not in items and read_header(text).role == "condition"
        ]
        if not (named or before):
            raise InputError(
                f"{self.name} has no rows with a condition's name. Put the names in its first "
                "column."
            )
        column = (named or before)[0]
        for index, row in rows.items():
            if row[column] == "" and any(not math.isnan(read_cell(row[i]).value) for i in items):
                raise InputError(
                    f"{self.name}, cell {self._place(index, column)}: these values have no "
                    "condition. Name it, or delete them."
                )
        found = [
            (as_text(row[column]), index, row) for index, row in rows.items() if row[column] != ""
        ]
        counts = Counter(label_key(label) for label, _, _ in found)
        if repeated := {label: 0 for label, _, _ in found if counts[label_key(label)] > 1}:
            raise InputError(
                f"{self.name} has several rows for {listing(repeated)}. Give each row its own name."
            )
        return {label: (index, row) for label, index, row in found}
