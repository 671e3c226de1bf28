"""Plant one error at a time in a clean model, and see whether the product names its reaction.

A clean model is a published one, repaired, growing at half its best rate or more. An error counts
as raised if the condition becomes infeasible or a new anomaly appears. The suspects are those
that the dashboard shows: for the first conflict, or for the anomaly whose |z| grew most.

    python benchmarks/planted_errors.py [SEED]
"""

import sys

import numpy as np
import pandas as pd

import pta_core as pta
from pta_core.curation.cofactors import Carriers
from pta_core.network.variability import best_objective
from pta_core.progress import Monitor
from pta_core.study.assessment import assess_case
from pta_core.study.cases import StudyCase
from pta_core.thermo.measurements import Rate

from common import REFERENCE, start

MODELS = (
    "ecoli_core_model.mat",
    "iCH360.json.gz",
    "ECC2.sbml.gz",
    "carveme_M_genitalium_G37.xml.gz",
)
EACH = 15  # errors of each kind in each model


def clean(name):
    study = pta.load(REFERENCE / "data" / "models" / name)
    growth = {study.network.biomass: Rate(lower=best_objective(study.network) / 2)}
    return pta.assess(study.with_condition("default", rates=growth), repair=True)


def errors(base, rng):
    """Reactions are drawn at random from those that have a known energy."""
    study, mode = base.case.study, base.mode.reactions.set_index("reaction")
    known = base.coverage.query("constrained and energy_known").reaction
    reactions = [study.network.reactions[key] for key in rng.permutation(known)]
    carriers = Carriers(study.network, study.matches)
    one_way = [r for r in reactions if (r.lower == 0) != (r.upper == 0)]
    for r in one_way[:EACH]:
        yield "reversed direction", pta.SetBounds(reaction=r.id, lower=-r.upper, upper=-r.lower)
    swaps = [(r, list(carriers.swaps(r))) for r in reactions]
    for r, options in [pair for pair in swaps if pair[1]][:EACH]:
        terms = options[rng.integers(len(options))][2]
        yield "wrong cofactor", pta.SetEquation(reaction=r.id, stoichiometry=terms)
    for r in reactions[-EACH:]:
        row = mode.loc[r.id]
        mean = row.drg0_mean + row.direction * rng.uniform(20, 60)
        yield "shifted energy", pta.SetEnergy(reaction=r.id, mean=mean, sd=row.drg0_sd)


def z_scores(mode):
    tables = mode.metabolites.set_index("metabolite"), mode.reactions.set_index("reaction")
    return pd.concat([table.z_score for table in tables]).abs()


def suspects(base, change):
    """What the error raises, and the reactions blamed for it."""
    case = StudyCase(base.case.study.with_change(change), "default")
    found = assess_case(case, Monitor(), memory=base.memory)
    if found.status == "infeasible":
        return "conflict", found.conflicts[0].suspects
    anomalous = found.mode.anomalous_items
    if anomalous <= base.mode.anomalous_items:
        return "nothing", []
    growth = z_scores(found.mode).sub(z_scores(base.mode), fill_value=0)[sorted(anomalous)]
    return "anomaly", [s.reaction for s in pta.Curator(found).tracer.suspects(growth.idxmax())]


def main(seed):
    rng, rows = np.random.default_rng(seed), []
    for name in MODELS:
        base = clean(name)
        for kind, change in errors(base, rng):
            raised, named = suspects(base, change)
            rows.append(
                (name, kind, change.reaction, raised, change.reaction in named[:3], named[:3])
            )
    table = pd.DataFrame(
        rows, columns=["model", "error", "reaction", "raised", "top_three", "named"]
    )
    raised = table[table.raised != "nothing"]
    print(raised[~raised.top_three].drop(columns="top_three").to_string(index=False), end="\n\n")
    print(pd.crosstab(table.error, table.raised, margins=True), end="\n\n")
    print(raised.groupby("error").top_three.agg(["sum", "count"]), end="\n\n")
    print(
        f"In the top three: {raised.top_three.sum()} of {len(raised)} "
        f"({raised.top_three.mean():.1%})"
    )


if __name__ == "__main__":
    start()
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
