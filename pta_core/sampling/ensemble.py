"""The chains on their device, and the steady-state check of the draws that they keep."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np

from pta_core.numerics.arrays import Floats, Mask, Signs
from pta_core.sampling.directions import Directions, Schedule
from pta_core.sampling.draws import Draws
from pta_core.sampling.kernel import Chains, advance
from pta_core.sampling.packing import Packer
from pta_core.sampling.reduced import ReducedSpace

_STEADY_SIGN = 0.97


class Ensemble:
    def __init__(self, space: ReducedSpace, starts: Floats, seed: int, device: Any) -> None:
        self.space, self._device = space, device
        # Each chunk is a kernel launch on a GPU, so fewer and wider ones suit it.
        self._packer = Packer(space, chunk_width=8 if device.platform == "cpu" else 64)
        self._target = jax.device_put(self._packer.target(), device)
        self._key, self._n_calls = jax.random.key(seed), 0
        room = space.full.squared_radius - (starts**2).sum(axis=1)
        hidden = np.minimum(space.hidden_dimensions, room / 2).astype(np.float32)
        self._checked = Chains(self._packer.widen(starts), hidden)
        self._chains = jax.device_put(self._checked, device)

    def use(self, directions: Directions, schedule: Schedule) -> None:
        """Fix the transition: these moves, and the clauses known now."""
        self._plan = directions, schedule
        moves = self._packer.moves(directions.changes, schedule.moves, schedule.crosses)
        self._moves = jax.device_put(moves, self._device)

    def run(self, n_draws: int, sweeps: int) -> Iterator[Draws]:
        """Yield one checked draw of every chain at a time. The device runs ahead meanwhile."""
        pending = self._advance(sweeps)
        for index in range(n_draws):
            current = jax.device_get(pending)
            if index + 1 < n_draws:
                pending = self._advance(sweeps)
            signs = self.space.signs(self._unpadded(current))
            orthants = self.space.orthants
            feasible = orthants.clauses.allow(signs)
            feasible[feasible] = [orthants.is_feasible(row) for row in signs[feasible]]
            yield self._as_draw(current, feasible)

    def explore(self, sweeps: int, check: bool) -> Draws:
        """One warm-up draw. A chain found with no steady state teaches a clause and goes back."""
        current = jax.device_get(self._advance(sweeps))
        if not check:
            return self._as_draw(current, np.ones(len(current.hidden), bool))
        feasible = self.learn(self.space.signs(self._unpadded(current)))
        self._checked = jax.tree.map(
            lambda new, old: np.where(feasible, new.T, old.T).T, current, self._checked
        )
        if not feasible.all():
            self._chains = jax.device_put(self._checked, self._device)
            self.use(*self._plan)
        return self._as_draw(self._checked, feasible)

    def learn(self, signs: Signs) -> Mask:
        """Say which patterns have a steady state, and keep a clause against the others."""
        orthants = self.space.orthants
        firmness = signs * signs.mean(axis=0)
        firmness[firmness > _STEADY_SIGN] = np.inf
        return np.array(
            [
                orthants.clauses.allow(row) and orthants.learn(row, firm) is None
                for row, firm in zip(signs, firmness, strict=True)
            ]
        )

    def _advance(self, sweeps: int) -> Chains:
        self._n_calls += 1
        key = jax.random.fold_in(self._key, self._n_calls)
        self._chains = advance(key, self._chains, self._target, self._moves, sweeps)
        return self._chains

    def _unpadded(self, chains: Chains) -> np.ndarray:
        return np.asarray(chains.position)[:, : self.space.n_dimensions]

    def _as_draw(self, chains: Chains, feasible: Mask) -> Draws:
        hidden = np.asarray(chains.hidden)
        return Draws(self._unpadded(chains)[:, None], hidden[:, None], feasible[:, None])
