"""Clicks in Chromium on the pages that explore a run, with 100,000 draws of `ecoli-glucose`.

Two short runs are repeated in their files up to that many draws, since only their number matters.

    python benchmarks/clicks.py
"""

import os
import statistics
import tempfile
import time

import numpy as np
import xarray as xr

import pta_core as pta
from pta_core.jobs.runs import Run
from pta_core.jobs.work import execute
from pta_core.sampling.options import SamplingOptions
from pta_core.study.draw_files import write_draws

from browser import dashboard
from common import start

DRAWS = 100_000
# For each page: what to click, and a text that is there once its last figure is drawn.
CLICKS = {
    "Flux_modes": {
        "Split by a direction": "Cohen's d of the activity term",
        "Pairs of fluxes": "Draws",
        "Orthants": "Pattern of directions",
        "What to measure next": "Doubt removed",
        "Multimodal fluxes": "Clarity",
    },
    "Map": {"Flux": "median flux", "Driving force": "Median driving", "z-score": "at the mode"},
    "Compare": {
        "Fluxes": "TMFA's range",
        "Concentrations": "times narrower",
        "Two runs": "Share of draws",
    },
}
DRAWN = "text => [...document.querySelectorAll('svg text')].some(t => t.textContent.includes(text))"


def sampled(folder, study, condition):
    run = Run.create(
        folder, study, "sample", condition, sampling=SamplingOptions(min_ess=100, flux_samples=256)
    )
    execute(run)
    with xr.open_datatree(run.path / "draws.nc") as tree:
        energies, fluxes = (tree[name].to_dataset().load() for name in ("posterior", "flux"))
    length = -(-DRAWS // energies.sizes["chain"])
    groups = {
        "posterior": energies.isel(draw=np.arange(length) % energies.sizes["draw"]),
        "flux": fluxes.isel(sample=np.arange(DRAWS) % fluxes.sizes["sample"]),
    }
    write_draws(
        {name: group.drop_encoding() for name, group in groups.items()}, run.path / "draws.nc"
    )


start()
with tempfile.TemporaryDirectory() as scratch:
    os.environ["PTA_WORKBENCH_STUDIES"] = scratch
    study = pta.load("example:ecoli")
    folder = pta.StudyFolder.create(study)
    for name in ("glucose", "acetate"):
        sampled(folder, study, name)
    for kind in ("assess", "baselines"):
        execute(Run.create(folder, study, kind, "glucose"))
    with dashboard("") as page:
        for name, clicks in CLICKS.items():
            page.goto(f"{page.url.rsplit('/', 1)[0]}/{name}?study={folder.path.name}")
            page.locator(".js-plotly-plot").first.wait_for(timeout=60_000)
            times = {}
            for label, text in clicks.items():
                page.wait_for_timeout(2000)
                button = page.get_by_test_id("stButtonGroup").get_by_text(label, exact=True).first
                button = button.element_handle()
                began = time.perf_counter()
                button.evaluate("element => element.click()")
                page.wait_for_function(DRAWN, arg=text)
                times[label] = round(time.perf_counter() - began, 2)
            print(f"{name}: median {statistics.median(times.values()):.2f} s; {times}", flush=True)
