"""Bring in a table: preview it, choose how to read it, and see what becomes of every row."""

from typing import Any

import pandas as pd
import streamlit as st

from pta_core.errors import InputError
from pta_core.limits import MAX_TABLE_BYTES
from pta_core.study.imports import Importer
from pta_core.tables import units
from pta_core.tables.grid import TableFile, as_text, column_letter
from pta_core.tables.layout import Choices
from pta_core.ui.frame import Workspace, errors_shown, plain

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 40, 40
_AUTOMATIC: dict[str, Any] = {"index": None, "placeholder": "Automatic"}


def import_table(work: Workspace, kind: str, held_out: bool = False) -> None:
    round_ = st.session_state.setdefault("imports", 0)
    left, right = st.columns(2)
    upload = left.file_uploader(
        "A CSV, TSV or Excel file",
        key=f"upload-{kind}-{round_}",
        max_upload_size=MAX_TABLE_BYTES // 10**6,
    )
    pasted = right.text_area(
        "Or paste cells from a spreadsheet", key=f"paste-{kind}-{round_}", height=100
    )
    if upload or pasted.strip():
        with errors_shown():
            file = (
                TableFile(upload.name, upload.getvalue())
                if upload
                else TableFile("pasted.tsv", pasted.encode())
            )
            _preview(work, kind, file, held_out)


def _preview(work: Workspace, kind: str, file: TableFile, held_out: bool) -> None:
    sheets = file.sheets()
    sheet = st.selectbox("Sheet", sheets) if len(sheets) > 1 else None
    grid = file.grid(sheet)
    shown = pd.DataFrame([map(as_text, row[:_PREVIEW_COLUMNS]) for row in grid[:_PREVIEW_ROWS]])
    st.dataframe(shown.rename(index=lambda row: row + 1, columns=column_letter), height=210)
    letters = [column_letter(index) for index in range(len(grid[0]) if grid else 0)]
    chosen: dict[str, Any] = (
        _meaning(work, kind) | _columns(letters) | {"sheet": sheet, "skip_unknown": True}
    )
    with st.spinner("Reading the table"):
        importer = Importer(work.study, kind, file, Choices(**chosen), held_out)
    layout, conditions = importer.table.layout, importer.table.conditions
    labels = "the headers" if layout.wide else ", ".join(c.caption for c in layout.having("label"))
    st.caption(plain(f"The header is row {layout.header_row}. Names come from {labels}."))
    condition = conditions[0] if conditions else None
    if len(conditions) > 1:
        same = [
            i for i, name in enumerate(conditions) if name.casefold() == work.condition.casefold()
        ]
        condition = st.selectbox(
            "Which of the table's conditions?", conditions, next(iter(same), None)
        )
        if condition is None:
            return
    found = importer.read(condition)
    st.write(
        f"**{len(found.values)}** values for the model. {len(found.unused)} rows are unused, and "
        "come first."
    )
    st.dataframe(found.rows.sort_values("used", kind="stable"), hide_index=True, height=260)

    def use() -> None:
        if work.change(
            lambda study: found.into(study, work.condition), f"Added {len(found.values)} {kind}."
        ):
            work.folder.keep_input(file.name, file.data)
            st.session_state.imports += 1

    st.button("Use these values", type="primary", on_click=use)


def _meaning(work: Workspace, kind: str) -> dict[str, Any]:
    if kind == "rates":
        return {}
    columns = st.columns(3)
    options = units.CONCENTRATION_UNITS if kind == "concentrations" else list(units.ENERGY)
    chosen: dict[str, Any] = {
        "unit": columns[0].selectbox("Unit", options, None, placeholder="As the table says")
    }
    if kind == "concentrations":
        names = work.study.network.compartments
        chosen["compartment"] = columns[1].selectbox(
            "Compartment",
            list(names),
            None,
            lambda key: f"{key}: {names[key]}",
            placeholder="The cytosol",
            help="For rows whose id names none.",
        )
        chosen["cell_volume"] = columns[2].number_input(
            "Cell volume (mL/gDW)", 0.01, value=None, placeholder="For amounts per dry weight"
        )
    return chosen


def _columns(letters: list[str]) -> dict[str, Any]:
    with st.expander("Choose the columns"):
        top, bottom = st.columns(4), st.columns(4)
        chosen = {
            "header_row": top[0].number_input(
                "Header row", 0, value=None, placeholder="Automatic", help="0 if there is none."
            ),
            "items": top[1].selectbox("Names run along the", ["rows", "columns"], **_AUTOMATIC),
            "label": top[2].selectbox("Names or ids", letters, **_AUTOMATIC),
            "decimal": top[3].selectbox("Decimal mark", [".", ","], **_AUTOMATIC),
            "value": bottom[0].multiselect(
                "Values", letters, placeholder="Automatic", help="Several are replicates."
            ),
            "sd": bottom[1].selectbox("Standard deviation", letters, **_AUTOMATIC),
            "lower": bottom[2].selectbox("Lower bound", letters, **_AUTOMATIC),
            "upper": bottom[3].selectbox("Upper bound", letters, **_AUTOMATIC),
        }
        lines = [
            line
            for line in st.text_area(
                "Your own matches, one a line", placeholder="Suc = succ_c", height=68
            ).splitlines()
            if line.strip()
        ]
    if any("=" not in line for line in lines):
        raise InputError("Write each match as the table's name, an equals sign and the model's id.")
    return chosen | {
        "aliases": {
            line.rpartition("=")[0].strip(): line.rpartition("=")[2].strip() for line in lines
        }
    }
