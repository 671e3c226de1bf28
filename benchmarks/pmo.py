"""The mode of the reference problems: our search against cvxpy with SCIP on the big-M form.

python benchmarks/pmo.py [SCIP_SECONDS]
"""

import sys
import time

from common import REFERENCE, start

start(one_core=True)

import cvxpy as cp
import numpy as np

import pta_core as pta
from pta_core.thermo.space import MARGIN, Space

BIG_ENERGY = 1000.0


def with_scip(problem, limit):
    """One binary for each reversible reaction; one-way reactions need none."""
    space, signs = Space(problem), problem.fixed_signs
    free, fixed = np.flatnonzero(signs == 0), np.flatnonzero(signs)
    flux, m = cp.Variable(len(problem.lb)), cp.Variable(space.rank)
    forward = cp.Variable(len(free), boolean=True)
    drg, v, least = space.drg_mean + space.root @ m, flux[problem.gamma], problem.min_flux
    big_flux = np.maximum(problem.ub, -problem.lb)[problem.gamma][free] + least[free]
    constraints = [
        problem.S @ flux == 0,
        flux >= problem.lb,
        flux <= problem.ub,
        cp.multiply(signs[fixed], v[fixed]) >= least[fixed],
        cp.multiply(signs[fixed], drg[fixed]) <= -MARGIN,
        v[free] >= least[free] - cp.multiply(big_flux, 1 - forward),
        v[free] <= -least[free] + cp.multiply(big_flux, forward),
        drg[free] <= -MARGIN + BIG_ENERGY * (1 - forward),
        drg[free] >= MARGIN - BIG_ENERGY * forward,
    ]
    program = cp.Problem(cp.Minimize(cp.sum_squares(m)), constraints)
    began = time.perf_counter()
    try:
        program.solve(cp.SCIP, scip_params={"limits/time": limit})
        outcome = f"{program.status}, {program.value:.6f}"
    except (cp.SolverError, KeyError):
        outcome = "no solution"
    return min(time.perf_counter() - began, limit), outcome


def ours(problem):
    began = time.perf_counter()
    found = pta.assess(problem)
    return time.perf_counter() - began, f"{found.status}, {found.mode_objective:.6f}"


limit = float(sys.argv[1]) if len(sys.argv) > 1 else 200.0
for name in ("core", "paper", "genome"):
    problem = pta.load(REFERENCE / "problems" / f"{name}.npz")
    seconds, outcome = sorted(ours(problem) for _ in range(3))[1]
    print(f"{name}: ours {seconds:.3f} s ({outcome})", flush=True)
    if name != "genome":
        theirs, outcome = with_scip(problem, limit)
        print(f"{name}: SCIP {theirs:.1f} s ({outcome}); ratio {theirs / seconds:,.0f}", flush=True)
