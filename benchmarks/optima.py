"""All of TMFA's ranges on `paper`, against cvxpy with HiGHS on a few of them, on one core.

python benchmarks/optima.py
"""

import sys
import time
from pathlib import Path

from common import REFERENCE, start

start(one_core=True)
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import cvxpy as cp
import numpy as np

import pta_core as pta
from pta_core.optima.extremes import labels_of

import big_m

problem = pta.load(REFERENCE / "problems" / "paper.npz")
assessment, began = pta.assess(problem), time.perf_counter()
everything = {key: ["all"] for key in ("flux_ranges", "energy_ranges", "concentration_ranges")}
ranges = pta.optimise(assessment, method="tmfa", **everything).ranges
seconds = time.perf_counter() - began
print(f"ours: {ranges.proved.sum():,} of {len(ranges):,} ranges proved in {seconds:.1f} s")

variables, constraints = big_m.tmfa(problem)
times = []
for row in ranges.sample(6, random_state=0).itertuples():
    variable = variables[row.quantity][labels_of(problem, row.quantity).tolist().index(row.item)]
    program = cp.Problem(cp.Maximize(variable), constraints)
    program.solve(cp.HIGHS, time_limit=30)
    times.append(program.solver_stats.solve_time)
    print(
        f"  {row.quantity} {row.item}: ours {row.upper:.5g}, HiGHS {program.value:.5g} in "
        f"{times[-1]:.1f} s"
    )
print(f"ratio for one limit: {np.mean(times) / (seconds / (2 * len(ranges))):,.0f}")

for question in ({"maximise": "growth"}, {"driving_force": ["all"]}, {"energy_ranges": ["PGI"]}):
    began = time.perf_counter()
    verdict = pta.optimise(assessment, **question).verdict
    print(f"PMO, {time.perf_counter() - began:.2f} s: {verdict}")
