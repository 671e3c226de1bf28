import streamlit as st

from pta_core.jobs.launch import launch
from pta_core.jobs.runs import Run
from pta_core.sampling.options import DEVICES, SamplingOptions
from pta_core.ui.frame import Workspace, link, page, plain, workspace
from pta_core.ui.runs import STALE, follow, is_running
from pta_core.ui.samples import show_samples


def sampling_form(work: Workspace) -> None:
    with st.form("sampling"):
        columns = st.columns(5, vertical_alignment="bottom")
        min_ess = columns[0].number_input(
            "Effective draws",
            100,
            1_000_000,
            1000,
            500,
            help="For every reaction. Four times as many halve the errors.",
        )
        seed = columns[1].number_input("Seed", 0, 2**31 - 1, help="The same seed repeats a run.")
        minutes = columns[2].number_input(
            "Minutes at most", 0.01, value=60.0, step=10.0, format="%g"
        )
        device = columns[3].selectbox("Device", DEVICES)
        if columns[4].form_submit_button("Sample", type="primary", width="stretch"):
            options = SamplingOptions(seed, min_ess, device=device)
            launch(
                work.folder,
                work.study,
                "sample",
                work.condition,
                sampling=options,
                max_seconds=60 * minutes,
            )
            st.rerun()


with page("Sampling"):
    work = workspace()
    newest = next(iter(Run.all(work.folder, "sample", work.condition)), None)
    assessment = Run.fresh(work.folder, work.study, "assess", work.condition)
    if (
        assessment
        and assessment.state == "finished"
        and assessment.summary["status"] == "infeasible"
    ):
        st.error("This condition is infeasible, so there is nothing to sample.")
        link("Assessment", "See its conflicts and repair them")
    elif not is_running(newest):
        sampling_form(work)
    follow(newest)

    run = Run.fresh(work.folder, work.study, "sample", work.condition)
    if not run or run.state != "finished":
        run = Run.last_finished(work.folder, "sample", work.condition)
    if run is None:
        st.write(
            "Sampling gives the probability of each reaction's direction, and the range of each "
            "energy and concentration. It runs in the background until the chains agree, so you "
            "can reload or leave this page."
        )
    else:
        stale = run.request.inputs != work.study.fingerprint(work.condition)
        if stale:
            st.warning(f"{STALE} Sample again to bring it up to date.")
        elif run != newest:
            st.info("These results are from an earlier run on the same inputs.")
        if not run.summary["converged"]:
            st.error(plain(run.summary["verdict"]))
        elif not stale:
            st.success(plain(run.summary["verdict"]))
        show_samples(run)
