"""A CSV, TSV, workbook or pasted text as rows of cells."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit
from python_calamine import CalamineError, CalamineWorkbook

from pta_core.errors import InputError, listing
from pta_core.limits import MAX_CELLS, MAX_TABLE_BYTES, MAX_WORKBOOK_BYTES, check_size

Value = str | float  # a workbook's numbers stay numbers
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class TableFile:
    name: str
    data: bytes

    def __post_init__(self) -> None:
        check_size(self.name, len(self.data), MAX_TABLE_BYTES)

    @staticmethod
    def at(path: Path) -> "TableFile":
        try:
            with path.open("rb") as file:
                return TableFile(path.name, file.read(MAX_TABLE_BYTES + 1))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error

    def sheets(self) -> list[str]:
        """The names of a workbook's sheets. Text has none."""
        return self._workbook().sheet_names if self.data.startswith(_WORKBOOK_MARKS) else []

    def grid(self, sheet: str | None = None) -> list[list[Value]]:
        """Rows of equal length, numbered as the user sees them."""
        rows = self._sheet(sheet) if self.data.startswith(_WORKBOOK_MARKS) else self._text()
        width = max(map(len, rows), default=0)
        self._check_cells(width * len(rows))
        return [[*map(_tidy, row), *[""] * (width - len(row))] for row in rows]

    def _workbook(self) -> CalamineWorkbook:
        try:
            if zipfile.is_zipfile(io.BytesIO(self.data)):
                size = sum(
                    part.file_size for part in zipfile.ZipFile(io.BytesIO(self.data)).infolist()
                )
                check_size(f"{self.name}, unpacked,", size, MAX_WORKBOOK_BYTES)
            return CalamineWorkbook.from_filelike(io.BytesIO(self.data))
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{self.name} is not a readable workbook: {error}. Save it again as XLSX or CSV."
            ) from error

    def _sheet(self, name: str | None) -> list[list[object]]:
        workbook = self._workbook()
        names = workbook.sheet_names
        if name is None:
            chosen = [
                key
                for key in names
                if workbook.get_sheet_by_name(key, load_merged_cells=False).height
            ]
        else:
            chosen = [key for key in names if key.strip().casefold() == name.strip().casefold()]
        if len(chosen) != 1:
            fault = f"has no sheet {name!r}" if name else f"has {len(chosen)} sheets with data"
            raise InputError(
                f"{self.name} {fault}. Choose one of {listing(names, 20)} (option sheet=NAME)."
            )
        sheet = workbook.get_sheet_by_name(chosen[0], load_merged_cells=False)
        self._check_cells(sheet.total_height * sheet.total_width)
        return [list(row) for row in sheet.to_python(skip_empty_area=False)]

    def _text(self) -> list[list[object]]:
        text = (
            UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        )
        if not text.strip() or "\0" in text:
            raise InputError(f"{self.name} is empty, or is not a table. Use CSV, TSV or XLSX.")
        try:
            separator = max("\t;,|", key=lambda mark: _regularity(text[:200_000], mark))
            if not _regularity(text[:200_000], separator):
                return [list(line.split()) for line in text.splitlines()]
            return [list(row) for row in _split(text, separator)]
        except csv.Error as error:
            raise InputError(
                f"{self.name} is not a table: {error}. Look for an unclosed quote."
            ) from error

    def _check_cells(self, count: int) -> None:
        if count > MAX_CELLS:
            raise InputError(
                f"{self.name} has more than {MAX_CELLS:,} cells. Save the part that you need on "
                "its own."
            )


def _split(text: str, separator: str) -> list[list[str]]:
    return list(
        csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    )


def _regularity(text: str, separator: str) -> float:
    """How many rows this separator cuts into the same number of cells."""
    widths = Counter(len(row) for row in _split(text, separator) if len(row) > 1)
    # Commas also turn up inside names and numbers, so they must win clearly.
    return max(widths.values(), default=0) * (0.6 if separator == "," else 1.0)


def _tidy(cell: object) -> Value:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    text = " ".join(re.sub("[\ufeff\u200b\x1a]", "", str(cell)).split())
    # Spreadsheets keep text from being read as a formula or a number in these two ways.
    return re.sub(r'^="(.*)"$|^\'(?=[-+=@\d])', lambda found: found.group(1) or "", text)


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def cell_name(row: int, column: int) -> str:
    """The spreadsheet's name, such as B7, for indices from 0."""
    return f"{column_letter(column)}{row + 1}"


def column_letter(column: int) -> str:
    return (column_letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
