"""Candidate fixes, tried and ranked, each with its button."""

from collections.abc import Callable

import streamlit as st

from pta_core.curation.causes import CAUSES, Candidate
from pta_core.jobs.launch import is_quick, launch
from pta_core.jobs.runs import Run
from pta_core.jobs.work import trials_of
from pta_core.network.edits import Change
from pta_core.study.curating import with_fix
from pta_core.study.study import Study
from pta_core.ui.frame import Workspace, plain
from pta_core.ui.runs import assess_if_needed, follow, is_running


def edit_and_assess(work: Workspace, edit: Callable[[Study], Study], done: str) -> None:
    """Save an edit and, if the condition was ever assessed, assess it again."""
    study = work.change(edit, done)
    if study and Run.all(work.folder, "assess", work.condition):
        assess_if_needed(work, study, work.condition)


def apply_changes(work: Workspace, changes: Callable[[], list[Change]], note: str) -> None:
    edit_and_assess(
        work,
        lambda study: with_fix(study, changes(), note),
        "Edit saved. You can undo it under History.",
    )


def show_fixes(
    work: Workspace,
    assessment: Run,
    target: str | int,
    untried: Callable[[], list[Candidate]] = list,
) -> None:
    def start() -> None:
        launch(work.folder, work.study, "fixes", work.condition, target=target)

    def latest() -> Run | None:
        return Run.fresh(work.folder, work.study, "fixes", work.condition, target)

    # Quick trials start by themselves, but only once, so that Cancel holds.
    run, shown = latest(), (assessment, target)
    untouched = run is None or run.state == "cancelled"
    if untouched and is_quick(assessment) and st.session_state.get("fixes_shown") != shown:
        start()
        run = latest()
    st.session_state.fixes_shown = shown
    if not follow(run):
        if not is_running(run):
            st.button(
                "Try the fixes",
                type="primary",
                on_click=start,
                help="Solves the model once with each fix, and ranks them.",
            )
        for candidate in untried():
            st.markdown(f"**{CAUSES[candidate.cause]}.** {plain(candidate.evidence)}")
        return
    assert run
    trials = trials_of(run)
    note = f"note-{run.path.name}"
    if trials:
        st.text_input(
            "Your note", key=note, placeholder="Why you choose this fix, for the change log"
        )
    else:
        st.info("No single direction explains this. Apply the least change, or edit the data.")
    for place, trial in enumerate(trials):
        candidate = trial.candidate

        def choose(candidate: Candidate = candidate) -> None:
            apply_changes(
                work, lambda: candidate.changes, st.session_state[note] or candidate.evidence
            )

        with st.container(border=True, key=f"fix-{place}"):
            text, button = st.columns([6, 1], vertical_alignment="center")
            badges = (
                " :green-badge[resolves it]" * trial.solves_it
                + " :gray-badge[little evidence]" * (not candidate.likely)
            )
            text.markdown(f"**{CAUSES[candidate.cause]}:** {plain(candidate.describe())}{badges}")
            text.caption(plain(f"{candidate.evidence} {trial.outcome}"))
            best = place == 0 and trial.solves_it and candidate.likely
            button.button(
                "Apply",
                key=f"apply-{run.path.name}-{place}",
                on_click=choose,
                type="primary" if best else "secondary",
            )
