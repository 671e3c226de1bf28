"""Flux sampling against hopsy and cobra, on one core.

    python benchmarks/fluxes.py [orthants] [uniform] [lengths]

orthants: seconds for one independent draw from a new orthant of `paper`. Ours counts measuring
the flux space and compiling. hopsy's counts only its rounding, by PolyRound, and none of its steps.
uniform: the least ESS a second in the whole flux space, rounding included.
lengths: default chains against chains a hundred times longer, on five orthants of `paper`.
"""

import os
import sys
import tempfile
import time
import tracemalloc
import warnings

from common import REFERENCE, start

start(one_core=True)
scratch = tempfile.TemporaryDirectory()
os.environ["PTA_WORKBENCH_CACHE"] = scratch.name
warnings.simplefilter("ignore")

import cobra
import hopsy
import numpy as np
from scipy import stats

import pta_core as pta
from pta_core.fluxes.draws import draw_in_orthants, draw_uniformly
from pta_core.fluxes.space import FluxSpace
from pta_core.fluxes.walkers import LEAST_FLIGHTS
from pta_core.numerics.devices import choose_device
from pta_core.numerics.diagnostics import ess_and_r_hat
from pta_core.progress import Monitor

CPU = choose_device("cpu")
PAPER = pta.load(REFERENCE / "problems" / "paper.npz")


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def least_ess(draws):
    return np.nanmin(ess_and_r_hat(draws[:, :, draws.std(axis=(0, 1)) > 1e-9])[0])


def rounded_by_hopsy(S, lower, upper):
    identity = np.eye(len(lower))
    problem = hopsy.Problem(np.vstack([identity, -identity]), np.concatenate([upper, -lower]))
    return hopsy.round(hopsy.add_equality_constraints(problem, S.toarray(), np.zeros(S.shape[0])))


def with_hopsy(problem, proposal, n_draws, thinning):
    centre = hopsy.compute_chebyshev_center(problem)
    chains = [hopsy.MarkovChain(problem, proposal, starting_point=centre) for _ in range(4)]
    generators = [hopsy.RandomNumberGenerator(seed) for seed in range(4)]
    draws = hopsy.sample(chains, generators, n_draws, thinning, n_procs=1)[1]
    return draws[:, n_draws // 10 :]


def as_cobra(S, lower, upper):
    model = cobra.Model()
    metabolites = [cobra.Metabolite(f"m{row}") for row in range(S.shape[0])]
    reactions = [
        cobra.Reaction(f"r{j}", "", "", *pair)
        for j, pair in enumerate(zip(lower, upper, strict=True))
    ]
    for reaction, column in zip(reactions, S.toarray().T, strict=True):
        reaction.add_metabolites({metabolites[row]: column[row] for row in np.flatnonzero(column)})
    model.add_reactions(reactions)
    return model


def distinct_orthants():
    drg = pta.sample(PAPER, seed=5, min_ess=200).draws.drg.values
    signs = np.unique(np.where(drg < 0, 1, -1).astype(np.int8).reshape(-1, drg.shape[2]), axis=0)
    return np.random.default_rng(0).permutation(signs)


def in_orthants(signs, **options):
    space = FluxSpace(PAPER.S, PAPER.lb, PAPER.ub, Monitor())
    return draw_in_orthants(PAPER, space, signs, options.pop("seed", 0), CPU, Monitor(), **options)


def orthants(signs):
    found, seconds = timed(lambda: in_orthants(signs[:480]))
    ours = seconds / len(found.flux)
    print(
        f"ours: {len(found.flux)} orthants, {ours:.4f} s each, correlation left {found.memory:.4f}"
    )
    for count in (64, 256):
        tracemalloc.start()
        size = in_orthants(signs[:count]).flux.nbytes
        print(
            f"  {count} orthants: {(tracemalloc.get_traced_memory()[1] - size) / 1e6:.0f} MB "
            "besides the draws"
        )
        tracemalloc.stop()
    theirs = timed(lambda: rounded_by_hopsy(PAPER.S, *PAPER.bounds_in(signs[0])))[1]
    print(f"hopsy: {theirs:.1f} s to round one; ratio {theirs / ours:,.0f}", flush=True)


def uniform():
    core = pta.load(pta.load("example:ecoli-core").model_path).network
    cases = {
        "E. coli core": (core.S, *core.bounds, 100_000),
        "paper": (PAPER.S, PAPER.lb, PAPER.ub, 20_000),
    }
    for name, (S, lower, upper, n_draws) in cases.items():
        rates = uniform_rates(S, lower, upper, n_draws)
        ours = rates.pop("ours")
        print(f"{name}: ratio {ours / max(rates.values()):.1f} to the best peer", flush=True)


def uniform_rates(S, lower, upper, n_draws):
    """A peer's chains that are too short to converge get a flattering ESS."""
    rates, small = {}, len(lower) < 200

    def note(name, work, set_up=0.0):
        draws, seconds = timed(work)
        rates[name] = least_ess(draws) / (set_up + seconds)
        print(
            f"  {name}: {rates[name]:,.2f} a second, over {set_up:.1f} + {seconds:.1f} s",
            flush=True,
        )

    note(
        "ours",
        lambda: draw_uniformly(FluxSpace(S, lower, upper, Monitor()), n_draws, 0, CPU, Monitor()),
    )
    problem, rounding = timed(lambda: rounded_by_hopsy(S, lower, upper))
    coordinate = (
        hopsy.UniformCoordinateHitAndRunProposal,
        *((10_000, 400) if small else (100, 3000)),
    )
    note("hopsy, coordinate hit-and-run", lambda: with_hopsy(problem, *coordinate), rounding)
    note(
        "hopsy, billiard walk",
        lambda: with_hopsy(
            problem, hopsy.BilliardWalkProposal, *((40_000, 5) if small else (2000, 8))
        ),
        rounding,
    )
    # cobra's default sampler, where hopsy is installed, is the first of those two.
    model = as_cobra(S, lower, upper)
    note(
        "cobra, OptGP",
        lambda: (
            cobra.sampling.sample(model, 2000, "optgp", 100, 1, 0).to_numpy().reshape(2, 1000, -1)
        ),
    )
    return rates


def lengths(signs):
    for index, orthant in enumerate(signs[:5]):
        short = in_orthants(np.tile(orthant, (1024, 1)), seed=2 * index).flux
        long = in_orthants(
            np.tile(orthant, (64, 1)), seed=2 * index + 1, least_flights=100 * LEAST_FLIGHTS
        ).flux
        shift = (
            (long.mean(axis=0) - short.mean(axis=0))
            / short.std(axis=0)
            / np.sqrt(1 / 64 + 1 / 1024)
        )
        print(
            f"means: root mean square z {np.sqrt((shift**2).mean()):.2f}, largest "
            f"{np.abs(shift).max():.1f}; "
            "median ratio of sds "
            f"{np.median(short.std(axis=0, ddof=1) / long.std(axis=0, ddof=1)):.3f}; "
            f"least Kolmogorov-Smirnov p of {short.shape[1]} fluxes "
            f"{stats.ks_2samp(short, long).pvalue.min():.1g}",
            flush=True,
        )


wanted = sys.argv[1:] or ["orthants", "uniform", "lengths"]
if "uniform" in wanted:
    uniform()
if parts := [part for part in (orthants, lengths) if part.__name__ in wanted]:
    sampled = distinct_orthants()
    for part in parts:
        part(sampled)
