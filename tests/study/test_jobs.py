import subprocess
import sys
import time

import pandas as pd
import pytest

import pta_core as pta
from pta_core.jobs import work
from pta_core.jobs.launch import launch
from pta_core.jobs.runs import Run
from pta_core.sampling.options import SamplingOptions

LONG = SamplingOptions(min_ess=500_000)


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(run):
    wait_until(lambda: run.state != "running")
    return run.state


def test_a_background_repair_saves_its_edits_and_its_result_reopens(textbook):
    folder = pta.StudyFolder.create(textbook)
    run = launch(folder, folder.read(), "assess", "default", repair=True)
    assert ended(run) == "finished"
    study = folder.read()
    assert [edit.change.reaction for edit in study.record.edits] == ["FRD7"]
    assert Run.fresh(folder, study, "assess", "default") == run
    pd.testing.assert_frame_equal(work.assessment_of(run).anomalies, pta.assess(study).anomalies)


def test_a_result_is_stale_after_an_edit_and_fresh_again_after_undo(core):
    folder = pta.StudyFolder.create(core)
    work.execute(run := Run.create(folder, core, "assess", "glucose"))
    edited = core.with_change(pta.Exempt(reaction="PGI"))
    assert Run.fresh(folder, edited, "assess", "glucose") is None
    assert (
        Run.fresh(folder, edited.without_edits(edited.record.edits[-1].id), "assess", "glucose")
        == run
    )
    copy = pta.StudyFolder.from_zip("x.zip", folder.as_zip())
    assert Run.fresh(copy, copy.read(), "assess", "glucose").state == "finished"


def test_repairs_are_not_applied_to_a_study_that_changed_meanwhile(textbook):
    folder = pta.StudyFolder.create(textbook)
    run = Run.create(folder, folder.read(), "assess", "default", repair=True)
    changed = folder.update(lambda study: study.with_change(pta.RemoveReaction(reaction="SUCDi")))
    work.execute(run)
    assert run.state == "failed"
    assert folder.read().record == changed.record


@pytest.mark.parametrize(("ending", "state"), [("cancel", "cancelled"), ("kill", "interrupted")])
def test_a_run_that_is_stopped_has_no_result_and_harms_nothing(core, ending, state):
    folder = pta.StudyFolder.create(core)
    run = Run.create(folder, folder.read(), "sample", "glucose", sampling=LONG)
    with subprocess.Popen([sys.executable, "-m", "pta_core.jobs", run.path]) as process:
        try:
            wait_until(lambda: run.progress.message != "Starting")
            assert run.state == "running"
            run.cancel() if ending == "cancel" else process.kill()
            process.wait(60)
        finally:
            process.kill()
    assert run.state == state
    assert not (run.path / "summary.json").exists()
    assert folder.read().record == core.record


def test_a_damaged_run_does_not_hide_a_sound_one(core):
    folder = pta.StudyFolder.create(core)
    sound, damaged = (Run.create(folder, core, "assess", "glucose") for _ in range(2))
    (damaged.path / "request.json").write_text("{")
    assert Run.fresh(folder, core, "assess", "glucose") == sound
