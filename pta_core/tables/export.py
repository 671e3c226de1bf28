"""Result tables as CSV in which text stays text, and back."""

from pathlib import Path

import pandas as pd

_TEXT_COLUMNS = (
    "reaction",
    "metabolite",
    "name",
    "reason",
    "remark",
    "equation",
    "change",
    "turned",
)


def to_csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run a cell that starts like a formula, so such text gets a leading '."""
    safe = table.replace(r"^('*[-+=@\t\r])", r"'\1", regex=True) if len(table) else table
    return str(safe.to_csv(index=False, lineterminator="\n"))


def from_csv(path: Path) -> pd.DataFrame:
    # Converters keep ids such as "NA" and "007" as they are.
    table = pd.read_csv(
        path, converters=dict.fromkeys(_TEXT_COLUMNS, str), float_precision="round_trip"
    )
    return table.replace(r"^'('*[-+=@\t\r])", r"\1", regex=True) if len(table) else table
