"""The page's other paths, without a browser. Runs are carried out at once, in this process."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import pta_core as pta
from pta_core.folders import app_folder
from pta_core.jobs.runs import Run
from pta_core.jobs.work import execute
from pta_core.sampling.options import SamplingOptions
from pta_core.study.linlog_store import inputs_of, keep_tables, with_inputs
from pta_core.tables.grid import TableFile
from pta_core.ui import linlog_runs


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(
        linlog_runs, "launch", lambda *what, **how: execute(Run.create(*what, **how))
    )
    app = AppTest.from_file(app_folder() / "app.py", default_timeout=120).run()
    return app.switch_page("pages/Elasticities.py")


def widget(widgets, label):
    return next(found for found in widgets if found.label == label)


def press(page, label):
    widget(page.button, label).click().run()
    assert not page.exception


def go(page, section):
    page.button_group[0].set_value(section).run()
    assert not page.exception


def test_the_example_opens_and_the_synthetic_study_runs(page):
    press(page.run(), "Open the simulated example")
    assert any("40% missing" in text.value for text in page.markdown)
    go(page, "Synthetic study")
    widget(page.number_input, "Repetitions").set_value(3)
    widget(page.number_input, "With the joint model").set_value(0)
    press(page, "Simulate")
    assert len(page.get("plotly_chart")) == 1
    assert page.dataframe[0].value.method.nunique() == 5


def test_a_models_reactions_and_sampled_energies_reach_the_estimates(page, core, tmp_path):
    folder, rng = pta.StudyFolder.create(core), np.random.default_rng(0)
    columns = {
        "fluxes": "PGI PFK",
        "metabolites": "g6p_c f6p_c fdp_c atp_c adp_c",
        "enzymes": "b4025 b3916",
    }
    files = {}
    for kind, names in columns.items():
        table = pd.DataFrame({name: rng.uniform(1, 2, 24) for name in names.split()})
        table.iloc[:, 0] *= 3  # so PGI makes more f6p than PFK uses
        files[kind] = TableFile(kind, table.rename_axis("condition").to_csv().encode())
    study = folder.update(lambda s: with_inputs(s, tables=keep_tables(folder, files)))
    execute(
        sampled := Run.create(
            folder, study, "sample", "glucose", sampling=SamplingOptions(min_ess=100)
        )
    )

    page.session_state.study = folder.path.name
    go(page.run(), "Network")
    press(page, "Replace it with the model's reactions")
    assert [step.reaction for step in inputs_of(folder.read()).steps] == ["PFK", "PGI"]
    widget(page.selectbox, "Energies from the sampling of").select("glucose")
    press(page, "Fit")
    assert page.subheader[0].value == "Thermodynamic parts"
    go(page, "Control")
    assert "do not balance" in page.info[0].value

    # The energies reach a script as they reach the page.
    data = pta.load_linlog(model=folder.path)
    found = pta.elasticities(data, method="rg", energies=sampled.path).frames["linlog_reactions"]
    assert found.driving_force[0] == pytest.approx(
        -sampled.table("energies").set_index("reaction").drg_median["PFK"], rel=0.02
    )
    folder.update(lambda s: s.with_condition("glucose", medium=None))
    assert "Stale" in page.run().warning[0].value
