"""Effective draws a second on the `paper` problem: the whole `sample` command against hopsy.

Ours is the worst reaction, from start to exit with an empty cache, so compiling counts. hopsy's
is the median reaction on the mode's orthant alone: TruncatedGaussianProposal, 4 chains of 1,000
steps from the mode, the first 100 dropped.

    python benchmarks/sampling.py
"""

import json
import tempfile
import time
from pathlib import Path

from common import REFERENCE, command, start

start(one_core=True)
PAPER = REFERENCE / "problems" / "paper.npz"


def ours(seed):
    with tempfile.TemporaryDirectory() as folder:
        status, seconds, memory = command(
            "sample", PAPER, "--out", folder, "--seed", seed, PTA_WORKBENCH_CACHE=f"{folder}/cache"
        )
        ess = json.loads((Path(folder) / "summary.json").read_text())["min_ess"]
    print(
        f"ours, seed {seed}: exit {status}, least ESS {ess:,.0f} in {seconds:.1f} s, {memory:.2f} "
        "GB",
        flush=True,
    )
    return ess / seconds


def with_hopsy():
    import hopsy
    import numpy as np

    import pta_core as pta
    from pta_core.numerics.arrays import compact_svd
    from pta_core.numerics.diagnostics import ess_and_r_hat

    mode = pta.assess(PAPER).mode
    u, scales, basis = compact_svd(mode.space.root)
    root, mean, signs = u * scales, mode.space.drg_mean, mode.signs
    began = time.perf_counter()
    target = hopsy.Gaussian(np.zeros(len(scales)), np.eye(len(scales)))
    problem = hopsy.Problem(signs[:, None] * root, -signs * mean, target)
    point = basis @ mode.space.whitened(mode.point)
    chains = [
        hopsy.MarkovChain(problem, hopsy.TruncatedGaussianProposal, starting_point=point)
        for _ in range(4)
    ]
    generators = [hopsy.RandomNumberGenerator(seed) for seed in range(4)]
    draws = hopsy.sample(chains, generators, n_samples=1000, n_procs=1)[1]
    seconds = time.perf_counter() - began
    ess = np.nanmedian(ess_and_r_hat(mean + draws[:, 100:] @ root.T)[0])
    print(f"hopsy {hopsy.__version__}: median ESS {ess:.0f} in {seconds:.1f} s", flush=True)
    return ess / seconds


rates = [ours(seed) for seed in (11, 12, 13)]
theirs = with_hopsy()
for rate in rates:
    print(f"{rate:.1f} against {theirs:.2f} a second: ratio {rate / theirs:.1f}")
