"""EM with all intervals on Ishii's data against the paper's recipe, scaling, and whole commands.

The recipe is EM from 10 starts with a SciPy simplex search for each M step, and one warm-started
search for each of 70 profile points, as many as ours evaluates. It runs
on every fifth reaction by size, and is scaled to all.

    python benchmarks/elasticity_speed.py
"""

import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from common import command, ishii_tables, start

start(one_core=True)

import numpy as np
from scipy.optimize import minimize

import pta_core as pta
from pta_core.linlog.design import design_of, single_slopes
from pta_core.linlog.fitting import paper_fit
from pta_core.linlog.joint import Assumptions, sample_posterior
from pta_core.linlog.likelihood import with_noise_estimated
from pta_core.linlog.simulation import steady_states
from pta_core.progress import Monitor

PROFILE_POINTS = 70


def timed(work):
    work()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def recipe(w, m, gaps, noise, scales, rng):
    """Eq. 12 to 14, with Z, the missing part of Yc, as the latent variable."""
    holed = gaps.any(1)

    def minus_log_likelihood(c):
        v = noise + gaps @ c**2
        return (np.log(v) + (w - m @ c) ** 2 / v).sum() / 2

    def minus_q(c, mean, variance):
        prior = (gaps @ c**2)[holed] + 1e-300
        missing = np.log(prior) + (mean**2 + variance)[holed] / prior
        return (((w - m @ c - mean) ** 2).sum() / noise + missing.sum()) / 2

    def pinned(rest, c, others):
        c[others] = rest
        return minus_log_likelihood(c)

    fits = []
    for c in scales * rng.standard_normal((10, len(scales))):
        for _ in range(200):
            before, share = minus_log_likelihood(c), 1 - noise / (noise + gaps @ c**2)
            c = minimize(minus_q, c, (share * (w - m @ c), share * noise), "Nelder-Mead").x
            if before - minus_log_likelihood(c) < 1e-6:
                break
        fits.append(c)
    best = min(fits, key=minus_log_likelihood)
    for k in range(len(best) if len(best) > 1 else 0):
        c, others = best.copy(), np.delete(np.arange(len(best)), k)

        for step in np.linspace(-1, 1, PROFILE_POINTS):
            c[k] = best[k] + step * scales[k]
            minimize(pinned, c[others], (c, others), "Nelder-Mead")


def against_the_recipe():
    data, rng = pta.load_linlog(**ishii_tables()), np.random.default_rng(0)
    ours = timed(lambda: pta.elasticities(data, method="em", reduce=False, kept_variance=1))
    used = data.observations.determined
    design = with_noise_estimated(design_of(data.observations, 1), rng)
    fitted = [i for i in np.argsort(used.sum(1), stable=True) if used[i].any()]
    began = time.perf_counter()
    for i in (chosen := fitted[2::5]):
        rows, own = design.rows[i] > 0, used[i]
        m, gaps = design.levels[i][rows][:, own], design.gaps[i][rows][:, own]
        recipe(design.rates[i, rows], m, gaps, design.noise_sd[i] ** 2, design.scales[i, own], rng)
    theirs = (time.perf_counter() - began) * len(fitted) / len(chosen)
    print(
        f"EM with {used.sum()} intervals: {ours:.2f} s. The recipe, scaled from {len(chosen)} of "
        f"{len(fitted)} reactions: {theirs:.0f} s. Ratio {theirs / ours:.0f}",
        flush=True,
    )


def enlarged(copies, conditions):
    """Independent networks side by side."""
    rng = np.random.default_rng(0)
    parts = [
        steady_states(rng, conditions).measured(rng, 0.4, np.full(25, 0.03)) for _ in range(copies)
    ]
    terms = [np.where(part.used, part.terms + 17 * k, -1) for k, part in enumerate(parts)]
    joined = {
        name: np.concatenate(
            [getattr(part, name) for part in parts], axis=int(name in ("rates", "levels"))
        )
        for name in ("rates", "levels", "signs", "stoichiometry", "near_equilibrium", "level_sd")
    }
    return replace(
        parts[0], terms=np.concatenate(terms), rate_sd=np.full(25 * copies, 0.03), **joined
    )


def scaling():
    for copies, conditions, sweeps in (1, 30, 300), (10, 30, 20), (1, 300, 60):
        seen, rng = enlarged(copies, conditions), np.random.default_rng(0)
        design, targets = design_of(seen, 1), single_slopes(seen.used)
        em = timed(partial(paper_fit, seen, design, targets, "em", rng))
        sweep = timed(partial(sample_posterior, seen, Assumptions(), 0, Monitor(), sweeps)) / sweeps
        print(
            f"{25 * copies} reactions, {17 * copies} metabolites, {conditions} conditions: EM with "
            f"intervals {em:.2f} s; the joint model {1000 * sweep:.1f} ms a sweep",
            flush=True,
        )


def commands():
    with tempfile.TemporaryDirectory() as folder:
        pta.save(pta.simulate_linlog(), folder)
        kinds = ("network", "fluxes", "metabolites", "enzymes")
        example = {kind: Path(folder) / f"simulated_{kind}.csv" for kind in kinds}
        for name, tables, method in ("Example", example, "joint"), ("Ishii", ishii_tables(), "em"):
            options = [f"--{kind.replace('_', '-')}={path}" for kind, path in tables.items()]
            options += ["--method", method, "--out", f"{folder}/out"]
            runs = [command("elasticities", *options, PTA_WORKBENCH_CACHE=folder) for _ in range(2)]
            print(
                f"{name}, {method}: exit {runs[0][0]}, {runs[0][1]:.1f} s at first, then "
                f"{runs[1][1]:.1f} s",
                flush=True,
            )


against_the_recipe()
scaling()
commands()
