"""Section 3 of Gollub et al. (2021) again, on the shipped recipe and on iML1515.

    python benchmarks/ecoli.py FOLDER [recipe] [iML1515]

Runs TFS, TMFA and uniform sampling for each condition, with and without metabolomics, and scores
them against Gerosa et al. (2015). Each result stays in FOLDER, and is not run again. It then prints
the tables of docs/ecoli.md, and writes its figures there as ecoli.html.
"""

import sys
import time
from pathlib import Path

from common import REFERENCE, start

start()

import pta_core as pta
from pta_core.progress import Monitor
from pta_core.sampling.options import SamplingOptions
from pta_core.study import ecoli
from pta_core.study.comparing import Comparison, find_baselines
from pta_core.study.record import PAPER_METHOD
from pta_core.study.scoring import score
from pta_core.study.sources import with_condition_chosen, with_tables

import ecoli_report

GEROSA = REFERENCE / "data" / "gerosa2015"
TEST = ["fructose", "glycerol", "pyruvate", "succinate"]
FLUX_DRAWS, SECONDS = 256, 240


def iml1515():
    """The recipe's steps: the same rates and protection, and each edit that still applies."""
    study = pta.load(REFERENCE / "data" / "models" / "iML1515.xml.gz")
    study = study.with_record(conditions=ecoli.conditions(study.network.biomass))
    began, study = time.perf_counter(), pta.reduce(study, repair=True)
    print(
        f"iML1515: {len(study.network.reactions)} reactions in {time.perf_counter() - began:.0f} s"
    )
    for edit in ecoli.curation():
        try:
            study = study.with_edits([edit])
        except pta.InputError:
            print(f"  does not apply: {edit.change.describe()}")
    return study


def run(study, condition, metabolomics, methods, folder):
    """TMFA and uniform sampling do not depend on the method, so they run once."""
    concentrations = "concentrations" if metabolomics else "held_out_concentrations"
    tables = {
        concentrations: GEROSA / "concentrations.csv",
        "held_out_rates": GEROSA / "fluxes_13c.csv",
    }
    study = with_tables(with_condition_chosen(study, condition, False), tables, {}, condition)
    baselines = None
    for method in methods:
        out = folder / f"{condition}-{'with' if metabolomics else 'without'}-{method}"
        if (out / "scores.csv").exists():
            continue
        chosen = study.with_settings(**PAPER_METHOD) if method == "paper" else study
        sampled = pta.sample(chosen, repair=True, flux_samples=FLUX_DRAWS, max_seconds=SECONDS)
        case = sampled.assessment.case
        baselines = baselines or find_baselines(sampled.assessment, SamplingOptions(), Monitor(60))
        scored, notes = score(
            sampled.tables() | baselines.tables(),
            case.study.record.conditions[condition],
            case.network,
        )
        pta.save(Comparison(sampled, baselines, **scored, notes=notes), out)
        print(f"{folder.name} {out.name}: {sampled.status} in {sampled.seconds:.0f} s", flush=True)


results = Path(sys.argv[1])
models = {"recipe": lambda: pta.load("example:ecoli"), "iML1515": iml1515}
for name in sys.argv[2:] or models:
    model = models[name]()
    for substrate in TEST:
        run(model, substrate, False, ["default", "paper"], results / name)
    for substrate in ecoli.SUBSTRATES:
        run(model, substrate, True, ["default"], results / name)
ecoli_report.report(results, TEST)
