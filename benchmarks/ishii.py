"""Elasticities from the data of Ishii et al. (2007): the four counts, and held-out prediction.

Five folds of conditions. A fold's fluxes and enzymes are hidden, and its flux per enzyme is
predicted from its concentrations. Each reaction's error is divided by that of its training mean.

    python benchmarks/ishii.py
"""

import tempfile
from dataclasses import replace

from common import ishii_tables, start

start(one_core=True)

import jax
import numpy as np
import pandas as pd

import pta_core as pta
from pta_core.linlog import gibbs
from pta_core.linlog.joint import Assumptions, sample_posterior
from pta_core.progress import Monitor

FOLDS = np.random.default_rng(2007).permutation(29) % 5
SWEEPS = 1500  # ample for a posterior mean, though not for every interval
TABLES = ishii_tables()
everything = pta.load_linlog(**TABLES)
four = pta.load_linlog(**{k: TABLES[k] for k in ("network", "fluxes", "metabolites", "enzymes")})


def counts(label, data, **options):
    facts = pta.elasticities(data, **options).facts
    print(
        f"{label:<36}",
        *facts["counts"].values(),
        facts["status"],
        f"{facts['seconds']:.0f} s",
        flush=True,
    )


def held_out(label, predict, data=everything):
    observed = data.observations
    predicted, mean = np.zeros((2, *observed.rates.shape))
    for fold in range(5):
        hidden = fold == FOLDS
        training = replace(observed, rates=np.where(hidden[:, None], np.nan, observed.rates))
        mean[hidden] = training.mean_rates
        predicted[hidden] = predict(replace(data, observations=training))[hidden]
    # Where a method has no answer, the mean stands in.
    ours, naive = (
        (values - observed.rates)[:, observed.estimable.any(1)]
        for values in (np.where(np.isnan(predicted), mean, predicted), mean)
    )
    squared = np.sqrt(np.nanmean(ours**2, 0) / np.nanmean(naive**2, 0))
    absolute = np.nanmean(np.abs(ours), 0) / np.nanmean(np.abs(naive), 0)
    print(
        f"{label:<36} RMS {squared.mean():.2f}  absolute {absolute.mean():.2f}  "
        f"better in {(squared < 1).sum()} of {len(squared)}",
        flush=True,
    )


def paper(method):
    def predict(data):
        fitted = pta.elasticities(data, method=method, reduce=False).frames["fitted_rates"].fitted
        return fitted.to_numpy().reshape(data.rates.shape)

    return predict


def joint(batches=True, reduce=True, **assumptions):
    def predict(data):
        seen = data.observations
        seen = replace(
            seen,
            batches=np.where(batches, seen.batches, -1),
            near_equilibrium=seen.near_equilibrium & reduce,
        )
        return sample_posterior(seen, Assumptions(**assumptions), 0, Monitor(), SWEEPS).fitted

    return predict


def flagged_by_energies():
    """Sampled on E. coli core, with the reference culture's concentrations give or take a half."""
    network = pd.read_csv(TABLES["network"]).drop(columns="near_equilibrium")
    lumps = {"GapA;Pgk": "GAPD PGK", "GpmA,GpmB;Eno": "PGM ENO", "Zwf;Pgl": "G6PDH2r PGL"}
    data = pta.load_linlog(
        **TABLES | {"network": network.assign(steps=network.reaction.map(lumps))}
    )
    levels = pd.read_csv(TABLES["metabolites"], index_col=0).loc["REF"].dropna().filter(regex="_c$")
    levels = levels.filter(pta.load("example:ecoli-core").network.metabolites)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pd.DataFrame({"mean_mM": levels, "sd_mM": levels / 2}).to_csv(
            file.name, index_label="metabolite"
        )
        samples = pta.sample(pta.load("example:ecoli-core", concentrations=file.name))
    found = pta.elasticities(data, method="em", energies=samples).frames["linlog_reactions"]
    print("Near equilibrium by PTA:", *found.reaction[found.near_equilibrium])
    counts("EM, reduced where PTA says", data, method="em", energies=samples)


print("unidentifiable, uncertain, expected, opposite; the paper has 26 40 20 14")
counts("EM, as in the paper", everything, method="em", reduce=False)
counts("EM, PCA at 95%", everything, method="em", reduce=False, kept_variance=0.95)
counts("EM, reduced near equilibrium", everything, method="em")
flagged_by_energies()
counts("EM, four tables", four, method="em")
counts("Joint", everything)
counts("Joint, four tables", four)

held_out("The median", lambda data: np.tile(data.rates.median(), (29, 1)))
held_out("Regression", paper("rg"))
held_out("EM", paper("em"))
held_out("Joint", joint())
held_out("Joint, four tables", joint(), four)
held_out("  without batches", joint(batches=False))
held_out("  without censoring", joint(censoring=False))
held_out("  without weights for conditions", joint(outliers=False))
held_out("  without the reduction", joint(reduce=False))
gibbs.FACTORS = 1
jax.clear_caches()
held_out(
    "  with none of them, and one factor", joint(False, False, censoring=False, outliers=False)
)
