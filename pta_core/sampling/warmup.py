"""Warm-up: learn the clauses, fit the directions, and forget the starting points."""

import numpy as np

from pta_core.progress import Monitor
from pta_core.sampling.convergence import slowness
from pta_core.sampling.directions import DirectionFinder
from pta_core.sampling.draws import Draws
from pta_core.sampling.ensemble import Ensemble
from pta_core.sampling.turns import joint_turns, mode_jumps

_WINDOW = 24  # draws per round
_CHECK_EVERY = 4
_SLOWEST_ALLOWED = 6.0  # autocorrelation time in draws, so a round spans several of them
_SLOWEST_WANTED = 3.0  # in sampling, where each kept draw costs an LP
_MOST_FAILURES = 0.06
_MOST_SWEEPS = 256
_GIVE_UP_SWEEPS = 64


class WarmUp:
    """Rounds of growing length, until one is long enough for every reaction to mix."""

    def __init__(self, ensemble: Ensemble, rng: np.random.Generator, monitor: Monitor) -> None:
        self._ensemble, self._rng, self._monitor = ensemble, rng, monitor
        self._finder = DirectionFinder(ensemble.space)
        self._turnable = ensemble.space.orthants.fixed_signs == 0
        self._slowness = np.ones(len(self._turnable))
        self._sweeps, self._round = 1, 0
        self.trapped = False  # chains sit in different modes, and none crosses over
        monitor.report("Compiling the sampler")
        basic = self._finder.basic()
        # The starts lie in corners, where the walls say nothing yet about typical draws.
        ensemble.use(
            basic, basic.schedule(self._slowness, np.zeros_like(self._turnable), self._rng)
        )
        self._draws = Draws.joined([ensemble.explore(2, check=False) for _ in range(8)][4:])

    def run(self) -> int:
        """Warm up, or carry on doing so. Return the sweeps to make between kept draws."""
        while not self._monitor.expired:
            slowest, failures = self._play_round()
            mixed = slowest <= _SLOWEST_ALLOWED or self._sweeps >= _MOST_SWEEPS
            if mixed and failures <= _MOST_FAILURES and self._round > 1:
                return max(1, round(self._sweeps * slowest / _SLOWEST_WANTED))
            if self._sweeps >= _GIVE_UP_SWEEPS and slowest > 0.98 * _WINDOW:
                self.trapped = True
                break
            if not mixed:
                self._sweeps *= 2
        return 1

    def _play_round(self) -> tuple[float, float]:
        self._round += 1
        space = self._ensemble.space
        drg = space.energies(self._draws.positions.reshape(-1, space.n_dimensions))
        turns = joint_turns(space, drg, self._rng) + mode_jumps(drg, self._slowness)
        directions = self._finder.fit(drg, turns)
        schedule = directions.schedule(self._slowness, self._turnable, self._rng)
        self._ensemble.use(directions, schedule)
        parts: list[Draws] = []
        for index in range(1, _WINDOW + 1):
            self._monitor.report(f"Warming up, round {self._round}", index / _WINDOW)
            check = index % _CHECK_EVERY == 0 or self._monitor.expired
            parts.append(self._ensemble.explore(self._sweeps, check))
            if check and self._monitor.expired:
                break
        self._draws = Draws.joined(parts)
        times = slowness(space.energies(self._draws.positions))
        self._slowness = np.maximum(times * self._sweeps, 1.0) * schedule.effort
        failures = _CHECK_EVERY * (~self._draws.feasible[:, _WINDOW // 2 :]).sum()
        return float(times.max()), failures / (len(self._draws.feasible) * _WINDOW / 2)
