"""Error and coverage of the joint model and of EM on random networks, over all 78 elasticities.

EM is told the true noise, as in the paper; the joint model gets only the four tables. Seeds
below 1,000 were used while developing, so these start there. Takes a minute for each network.

    python benchmarks/elasticity_accuracy.py [NETWORKS]
"""

import os
import sys
from dataclasses import replace

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import numpy as np
import pandas as pd

import pta_core as pta

NETWORKS = int(sys.argv[1]) if len(sys.argv) > 1 else 20
SCENARIOS = [  # kinetics, noise_of, missing, noise, near equilibrium flagged
    ("linlog", "sd", 0.4, 0.1, False),
    ("linlog", "sd", 0.75, 0.2, False),
    ("linlog", "mean", 0.4, 0.1, False),
    ("linlog", "mean", 0.75, 0.2, False),
    ("michaelis-menten", "sd", 0.4, 0.1, False),
    ("michaelis-menten", "sd", 0.75, 0.2, False),
    ("linlog", "sd", 0.4, 0.2, False),
    ("linlog", "sd", 0.75, 0.1, False),
    ("linlog", "mean", 0.75, 0.2, True),
]


def told(data, **values):
    return replace(data, observations=replace(data.observations, **values))


def control_coverage(result, truth):
    """Of the flux control coefficients, where they are offered."""
    if not (model := result.kinetics):
        return np.nan
    true = truth.pivot(index="reaction", columns="metabolite", values="elasticity")
    true = true.loc[model.reactions, model.metabolites].fillna(0).to_numpy()
    wanted = replace(model, elasticities=true[None]).control()[0].ravel()
    table = result.frames["flux_control"]
    return ((table.lower - 1e-9 <= wanted) & (wanted <= table.upper + 1e-9)).mean()


for place, (kinetics, noise_of, missing, noise, flagged) in enumerate(SCENARIOS):
    tables, runs = {"joint": [], "em": []}, []
    for seed in range(1000 + 100 * place, 1000 + 100 * place + NETWORKS):
        simulation = pta.simulate_linlog(
            seed=seed, kinetics=kinetics, noise_of=noise_of, missing=missing, noise=noise
        )
        truth = simulation.truth
        reactions = truth.groupby("reaction", sort=False).first()
        data = told(
            simulation.data, near_equilibrium=reactions.near_equilibrium.to_numpy() & flagged
        )
        joint = pta.elasticities(data, seed=seed)
        known = told(simulation.data, rate_sd=reactions.noise_sd.to_numpy())
        em = pta.elasticities(known, method="em", seed=seed, kept_variance=1)
        for name, result in ("joint", joint), ("em", em):
            tables[name].append(result.table.merge(truth).assign(seed=seed))
        runs.append(
            (joint.status == "done", joint.facts["seconds"], control_coverage(joint, truth))
        )
    print(
        f"{kinetics}, {missing:.0%} missing, noise {noise:.0%} of the {noise_of}"
        + ", flagged" * flagged
    )
    for name, parts in tables.items():
        table = pd.concat(parts, ignore_index=True).dropna(subset="estimate")
        covered = table.elasticity.between(table.lower, table.upper)
        near = table.near_equilibrium & table.role.isin(["substrate", "product"])
        print(
            f"  {name:<6} error {(table.estimate / table.elasticity - 1).abs().median():.3f}"
            f"  coverage {covered.mean():.1%} ± {covered.groupby(table.seed).mean().sem():.1%}"
            f" (near equilibrium {covered[near].mean():.0%})"
            f"  sure of the wrong sign {(table.verdict == 'opposite').mean():.1%}  n {len(table)}"
        )
    done, seconds, control = np.array(runs).T
    print(
        f"  converged {done.sum():.0f}, in {np.median(seconds):.1f} s (at most "
        f"{seconds.max():.0f}); control "
        f"offered for {np.isfinite(control).sum()}, coverage {np.nanmean(control):.0%}",
        flush=True,
    )
