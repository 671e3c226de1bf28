"""The edits so far: their effect, undo, and what can be taken away."""

from functools import partial
from typing import Any

import streamlit as st

from pta_core.errors import listing
from pta_core.figures.anomalies import before_and_after
from pta_core.jobs.runs import Run
from pta_core.study.history import change_log, export_model
from pta_core.study.record import Edit
from pta_core.study.store import safe_name
from pta_core.ui.fixes import edit_and_assess
from pta_core.ui.frame import Workspace, chart, plain
from pta_core.ui.runs import assess_if_needed, follow, is_running
from pta_core.ui.tables import show_table


def show_history(work: Workspace) -> None:
    edits = work.study.record.edits
    name = safe_name(work.study.record.name)
    with st.container(horizontal=True):
        options: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
        st.download_button(
            "Curated model (SBML)",
            partial(export_model, work.study),
            f"{name}-curated.xml",
            "application/xml",
            **options,
        )
        st.download_button(
            "Whole study (zip)", work.folder.as_zip, f"{name}.zip", "application/zip", **options
        )
    st.caption(
        "SBML holds bounds, equations and lumps. Exemptions and energies go into its notes; they "
        "and each condition's limits take effect through the study."
    )
    if not edits:
        st.info("The model is as its file has it. Your edits will be listed here.")
        return
    place = st.selectbox(
        "Edit",
        range(len(edits))[::-1],
        format_func=lambda i: f"{i + 1}. {edits[i].change.describe()}",
        key=f"history-{len(edits)}",
    )
    undo_button(work, [edits[place]])
    show_effect(work, place)
    show_table(change_log(work.study), "changes")


def undo_button(work: Workspace, edits: list[Edit]) -> None:
    def undo() -> None:
        ids = [edit.id for edit in edits]
        done = f"Undone: {listing((edit.change.describe() for edit in edits), 2)}."
        edit_and_assess(work, lambda study: study.without_edits(*ids), done)

    st.button("Undo", icon=":material/undo:", key=f"undo-{edits[-1].id}", on_click=undo)


def show_effect(work: Workspace, place: int) -> None:
    """Before and after the edit at this place in the history, with any made in the same step."""
    edits = work.study.record.edits
    step = [edits.index(edit) for edit in work.study.step_of(edits[place])]
    studies = [work.study.with_record(edits=edits[:end]) for end in (step[0], step[-1] + 1)]
    before, after = runs = [
        Run.fresh(work.folder, study, "assess", work.condition) for study in studies
    ]
    st.caption(plain(edits[place].note))
    if before and before == after:
        return
    finished = [follow(run) for run in runs]
    if not all(finished):
        if not any(map(is_running, runs)) and st.button("Compute its effect"):
            for study in studies:
                assess_if_needed(work, study, work.condition)
            st.rerun()
        return
    assert before and after
    counts = [
        "infeasible"
        if run.summary["status"] == "infeasible"
        else f"{run.summary['n_anomalies']:d} anomalous"
        for run in (before, after)
    ]
    st.write(f"Concentrations before: {counts[0]}. After: {counts[1]}.")
    if "infeasible" not in counts:
        chart(
            before_and_after(
                before.table("mode_metabolites"),
                after.table("mode_metabolites"),
                work.study.settings.z_threshold,
            )
        )
