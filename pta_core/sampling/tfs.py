"""Sample the thermodynamic space until the chains converge (section 2.4 of Gollub et al. 2021)."""

import math
from dataclasses import dataclass

import numpy as np

from pta_core.errors import InputError
from pta_core.limits import MAX_SAMPLED_VALUES
from pta_core.numerics.devices import choose_device
from pta_core.progress import Monitor
from pta_core.sampling.convergence import Diagnostics, diagnose, screen
from pta_core.sampling.draws import Draws
from pta_core.sampling.ensemble import Ensemble
from pta_core.sampling.options import SamplingOptions
from pta_core.sampling.reduced import ReducedSpace
from pta_core.sampling.starts import dispersed_states
from pta_core.sampling.warmup import WarmUp
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import State
from pta_core.thermo.space import Space

_CHAINS = {"cpu": 64, "gpu": 256}
_FIRST_BATCH, _LEAST_BATCH = 32, 8
_KEPT_DRAWS = 20_000  # past this, or ten times the ESS asked for, a long run thins what it keeps


@dataclass(frozen=True, eq=False)
class Run:
    space: ReducedSpace
    draws: Draws
    diagnostics: Diagnostics
    warmed_up: bool
    trapped: bool
    warm_up_seconds: float
    device: str


def run_chains(
    space: Space, orthants: Orthants, mode: State, options: SamplingOptions, monitor: Monitor
) -> Run:
    """Draw ΔrG' from Eq. 7 to 9. At the time limit, return the few draws that there are."""
    started = monitor.seconds
    device = choose_device(options.device)
    reduced = ReducedSpace(space, orthants)
    if not reduced.n_dimensions:
        raise InputError(
            "There is nothing to sample: every reaction energy is known exactly. "
            "Give the concentrations or the standard energies an uncertainty."
        )
    most_ess = MAX_SAMPLED_VALUES // (len(space.drg_mean) + space.rank)
    if options.min_ess > most_ess:
        raise InputError(
            f"So many draws of this model would not fit in memory. Ask for at most {most_ess:,}."
        )
    n_chains = options.chains or _CHAINS.get(device.platform, _CHAINS["gpu"])
    states = dispersed_states(space, orthants, mode, n_chains, monitor)
    points = np.array([space.whitened(state.point) for state in states]) @ reduced.basis.T
    if len(points) > n_chains:
        n_chains = 8 * math.ceil(len(points) / 8)
    starts = points[np.arange(n_chains) % len(points)]
    ensemble = Ensemble(reduced, starts, options.seed, device)
    warm_up = WarmUp(ensemble, np.random.default_rng(options.seed), monitor)
    while True:
        sweeps = warm_up.run()
        warmed_up, seconds = not (monitor.expired or warm_up.trapped), monitor.seconds - started
        limit = monitor if warmed_up else monitor.within(0)
        if result := _sample(ensemble, sweeps, options.min_ess, limit):
            return Run(reduced, *result, warmed_up, warm_up.trapped, seconds, device.platform)


def _sample(
    ensemble: Ensemble, sweeps: int, min_ess: int, monitor: Monitor
) -> tuple[Draws, Diagnostics] | None:
    """Draw with a fixed transition. None where too many draws fail, and warm-up must resume."""
    space, started = ensemble.space, monitor.seconds
    parts: list[Draws] = []
    batch, done, needed = _FIRST_BATCH, 0, 0.0  # the last two in sweeps
    note = "Sampling"
    while True:
        for draw in ensemble.run(batch, sweeps):
            parts.append(draw)
            done += sweeps
            total = max(needed, done + sweeps)
            left = min((monitor.seconds - started) * (total / done - 1), monitor.seconds_left)
            monitor.report(note, *((done / total, max(left, 0.0)) if needed else ()))
            if monitor.expired and sum(map(len, parts)) >= _LEAST_BATCH:
                break
        draws = Draws.joined(parts)
        drg = draws.as_chains(space.energies(draws.positions[draws.feasible]).astype(np.float32))
        diagnostics = screen(drg)
        if monitor.expired or diagnostics.converged(min_ess):
            monitor.report("Checking convergence", 1.0)
            diagnostics = diagnose(drg)
            if monitor.expired or diagnostics.converged(min_ess):
                return draws, diagnostics
        if draws.shortest < len(draws) / 2:
            ensemble.learn(space.signs(draws.positions[~draws.feasible]))
            return None
        progress = max(diagnostics.progress(min_ess), 0.01)
        needed = done / progress
        note = f"Sampling: least ESS {diagnostics.min_ess:,.0f} of {min_ess:,}"
        if draws.feasible.size > max(_KEPT_DRAWS, 10 * min_ess):
            draws, sweeps = draws.every_other(), 2 * sweeps
        parts = [draws]
        batch = int(np.clip(len(draws) * (1.05 / progress - 1), _LEAST_BATCH, len(draws)))
