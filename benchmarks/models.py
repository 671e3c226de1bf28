"""`assess --repair` on every published model, from an empty cache and again, and `sample` on the
smaller ones.

    python benchmarks/models.py
"""

import csv
import json
import tempfile
from pathlib import Path

from common import REFERENCE, command, start

MODELS = REFERENCE / "data" / "models"
SAMPLED = [
    "example:ecoli-core",
    *(
        MODELS / name
        for name in (
            "ecoli_core_model.mat",
            "iCH360.xml.gz",
            "ECC2.sbml.gz",
            "carveme_M_genitalium_G37.xml.gz",
        )
    ),
]
OTHERS = [
    *(
        MODELS / name
        for name in ("modelseed_S_aureus.json.gz", "yeast_jol2012.yaml", "iML1515.xml.gz")
    ),
    "example:iJO1366",
    "example:salmonella",
]

start()
print("model | exit | cold s | cached s | GB | internal | constrained | known | repairs | sample")
for source in SAMPLED + OTHERS:
    with tempfile.TemporaryDirectory() as folder:
        options, cache = ("--repair", "--out", folder), {"PTA_WORKBENCH_CACHE": f"{folder}/cache"}
        status, cold, memory = command("assess", source, *options, **cache)
        cached = command("assess", source, *options, **cache)[1]
        repairs = json.loads((Path(folder) / "summary.json").read_text())["n_repairs"]
        rows = list(csv.DictReader((Path(folder) / "coverage.csv").read_text().splitlines()))
        internal = [
            r for r in rows if not r["reason"].startswith(("blocked", "exchange", "biomass"))
        ]
        constrained = [row for row in internal if row["constrained"] == "True"]
        known = [row for row in constrained if row["energy_known"] == "True"]
        sampled = ""
        if source in SAMPLED:
            sampled = "exit {}, {:.0f} s".format(*command("sample", source, *options, **cache))
        cells = [Path(source).name, status, f"{cold:.0f}", f"{cached:.0f}", f"{memory:.1f}"]
        print(
            *cells,
            len(internal),
            len(constrained),
            len(known),
            repairs,
            sampled,
            sep=" | ",
            flush=True,
        )
