"""Tables of settings, which have fixed columns and one row per item."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from pta_core.errors import InputError, listing
from pta_core.tables.cells import decimal_mark, read_cell
from pta_core.tables.grid import TableFile, Value, as_text

_YES_NO = {
    **dict.fromkeys(("true", "yes", "y", "1", "x", "t", "wahr", "vrai", "ja"), True),
    **dict.fromkeys(("false", "no", "n", "0", "f", "falsch", "faux", "nein"), False),
}


def read_records(
    file: TableFile, kinds: dict[str, type], optional: Collection[str] = ()
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's number and values, for the columns in `kinds` (str, float or bool).

    An `optional` column may be absent or empty, and is then left out of the values.
    """
    grid = file.grid()
    wanted = {_key(name): name for name in kinds}
    found = [
        {wanted[_key(cell)]: i for i, cell in enumerate(row) if _key(cell) in wanted}
        for row in grid
    ]
    place = max(found, key=len, default={})
    if lacking := [name for name in kinds if name not in place and name not in optional]:
        raise InputError(
            f"{file.name} lacks the column {listing(lacking)}. "
            f"Its header must be {','.join(kinds)}."
        )
    start = found.index(place) + 1
    decimal = decimal_mark(
        row[place[n]] for row in grid[start:] for n in place if kinds[n] is float
    )
    for number, row in enumerate(grid[start:], start + 1):
        cells = {name: row[index] for name, index in place.items()}
        filled = [name for name, cell in cells.items() if cell != ""]
        if len(filled) < 2 or next(iter(kinds)) not in filled or found[number - 1] == place:
            continue
        record: dict[str, Any] = {}
        for name, cell in cells.items():
            if cell == "" and name in optional:
                continue
            text, figure = as_text(cell), read_cell(cell, decimal)
            value = {str: text, bool: _YES_NO.get(text.casefold()), float: figure.value}[
                kinds[name]
            ]
            if value is None or (
                kinds[name] is float and (figure.status != "value" or figure.unit)
            ):
                form = "true or false" if kinds[name] is bool else "a plain number"
                raise InputError(f"{file.name}, row {number}: {name} is {text!r}. Write {form}.")
            record[name] = value
        yield number, record


def _key(cell: Value) -> str:
    return re.sub(r"[\W_]", "", as_text(cell)).casefold()
