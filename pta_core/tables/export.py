"""Result tables as CSV in which text stays text, and back."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"'*[-+=@\t\r]")
_TEXT_COLUMNS = (
    "reaction",
    "metabolite",
    "name",
    "reason",
    "remark",
    "equation",
    "change",
    "turned",
    "item",
    "now",
    *(f"{source}_direction" for source in ("tfs", "tmfa", "uniform", "measured")),
    "chain",
    "explanation",
    "settles",
    *("condition", "enzyme", "combination"),
)


def to_csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run a cell that starts like a formula, so such text gets a leading '."""
    safe = _with_text(table, lambda text: "'" + text if _FORMULA.match(text) else text)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def from_csv(path: Path) -> pd.DataFrame:
    # Converters keep ids such as "NA" and "007" as they are.
    table = pd.read_csv(
        path, converters=dict.fromkeys(_TEXT_COLUMNS, str), float_precision="round_trip"
    )
    return _with_text(table, lambda text: text.removeprefix("'") if _FORMULA.match(text) else text)


def _with_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    changed = table.copy()
    for column in table.select_dtypes(["object", "string"]):
        changed[column] = table[column].map(
            lambda cell: change(cell) if isinstance(cell, str) else cell
        )
    return changed
