"""From applying a fix to seeing the new anomalies, against a cold `assess` of the same study.

The model is iJO1366 cut down to the reactions of the `paper` problem. The best fix of the worst
open anomaly is applied again and again, through the library and then by clicks in Chromium.

    python benchmarks/editing.py
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import cobra
import numpy as np

import pta_core as pta
from pta_core.jobs.launch import launch
from pta_core.jobs.work import assessment_of
from pta_core.network.files import bundled_model

from browser import dashboard
from common import REFERENCE, command, start

FIXES = 6
# The edit is counted, and the chart and the card are those of the new assessment.
REDRAWN = """count => !document.body.innerText.includes(count)
    && [...document.querySelectorAll('h3')].some(
        h => h.innerText.includes('Likely causes') && !h.closest('[data-stale=true]'))"""


def paper_sized_study(folder):
    model = cobra.io.read_sbml_model(bundled_model("iJO1366"))
    kept = set(np.load(REFERENCE / "problems" / "paper.npz")["reactions"])
    model.remove_groups(list(model.groups))
    model.remove_reactions([r for r in model.reactions if r.id not in kept], remove_orphans=True)
    # The problem's biomass leaves out the cofactors whose pathways were cut.
    problem = pta.load(REFERENCE / "problems" / "paper.npz")
    (biomass,) = [r for r in model.reactions if r.objective_coefficient]
    column = problem.S[:, problem.reactions == biomass.id].toarray()[:, 0]
    terms = dict(zip(problem.metabolites, column, strict=True))
    biomass.add_metabolites({m: terms.get(m.id, 0.0) for m in biomass.metabolites}, combine=False)
    cobra.io.write_sbml_model(model, str(folder / "paper.xml"))
    found = pta.assess(folder / "paper.xml", repair=True)
    print(f"{len(model.reactions)} reactions, {len(found.prepared.problem.gamma)} constrained")
    return found.case.study


def assessed(folder):
    run = launch(folder, folder.read(), "assess", "default")
    while run.state == "running":
        time.sleep(0.01)
    return pta.Curator(assessment_of(run))


def through_the_library(folder):
    curator = assessed(folder)
    for _ in range(FIXES):
        fix = curator.try_fixes(curator.anomalies.query("not accepted").item.iloc[0])[0].candidate
        began = time.perf_counter()
        folder.update(lambda study, fix=fix: pta.with_fix(study, fix.changes, ""))
        curator = assessed(folder)
        assert curator.card(curator.anomalies.item[0]).suspects
        yield time.perf_counter() - began


def through_the_page(folder):
    with dashboard(f"Anomalies?study={folder.path.name}") as page:
        page.get_by_role("button", name="Assess").click()
        for _ in range(FIXES):
            page.locator(".st-key-fix-0").wait_for(timeout=60_000)
            page.wait_for_timeout(1500)
            count = page.get_by_text("Edits so far").inner_text()
            began = time.perf_counter()
            page.evaluate("document.querySelector('.st-key-fix-0 button').click()")
            page.wait_for_function(REDRAWN, arg=count)
            yield time.perf_counter() - began
            page.wait_for_timeout(1000)


start()
with tempfile.TemporaryDirectory() as scratch:
    os.environ["PTA_WORKBENCH_STUDIES"] = scratch
    study = paper_sized_study(Path(scratch))
    arguments = "assess", pta.StudyFolder.create(study).path, "--out", f"{scratch}/out"
    cold, cached = (
        command(*arguments, PTA_WORKBENCH_CACHE=f"{scratch}/cache")[1] for _ in range(2)
    )
    print(f"assess: {cold:.1f} s cold, {cached:.1f} s with the model and energies cached")
    for name, way in (("library", through_the_library), ("page", through_the_page)):
        times = list(way(pta.StudyFolder.create(study)))
        median = statistics.median(times)
        print(
            f"{name}: median {median:.2f} s, slowest {max(times):.2f} s; cold / median = "
            f"{cold / median:.1f}"
        )
