"""Uniform flux draws: one in each of many orthants, or many in the whole space."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import numpy as np

from pta_core.fluxes.billiards import FLIGHTS
from pta_core.fluxes.space import FluxSpace, Region
from pta_core.fluxes.walkers import LEAST_FLIGHTS, Walkers, batch_size
from pta_core.numerics.arrays import Floats, Mask, Signs
from pta_core.progress import Monitor
from pta_core.thermo.problem import Problem

_CACHE_BYTES = 50_000_000
_CHAIN_LENGTH = 64  # the fewest draws that a chain of the whole space should have, to diagnose it


@dataclass(frozen=True, eq=False)
class OrthantDraws:
    flux: Floats  # (draws, reactions)
    drawn: Mask  # for each orthant tried; the rest were too thin to round
    memory: float  # the largest correlation left between a flux and its chain's start
    flights: int  # of the longest chains


def draw_in_orthants(
    problem: Problem,
    space: FluxSpace,
    signs: Signs,
    seed: int,
    device: Any,
    monitor: Monitor,
    least_flights: int = LEAST_FLIGHTS,
) -> OrthantDraws:
    """One draw from a chain of its own for each row of `signs`, or as many as time allows."""
    n_walls = len(space.whole().walls) + int((problem.fixed_signs == 0).sum())
    n_chains = batch_size(n_walls, device)

    @lru_cache(maxsize=_CACHE_BYTES // (16 * n_walls**2 + 16 * len(problem.lb)))
    def region_of(pattern: bytes) -> Region | None:
        orthant = np.frombuffer(pattern, np.int8)
        # An orthant that only just admits the least fluxes has an interior below them.
        regions = (space.region(*problem.bounds_in(orthant, share)) for share in (1, 0.5))
        return next(filter(None, regions), None)

    flux, drawn = np.empty((len(signs), len(problem.lb))), np.zeros(0, bool)
    memory, flights, started = 0.0, 0, monitor.seconds
    while len(drawn) < len(signs) and not (monitor.expired and len(drawn)):
        done = len(drawn)
        left = (monitor.seconds - started) * (len(signs) / done - 1) if done else None
        monitor.report("Sampling fluxes", done / len(signs), left)
        patterns = [row.tobytes() for row in signs[done : done + n_chains]]
        known = {pattern: region_of(pattern) for pattern in dict.fromkeys(patterns)}
        regions = [region for pattern in patterns if (region := known[pattern])]
        first = int(drawn.sum())
        drawn = np.append(drawn, [known[pattern] is not None for pattern in patterns])
        if not regions:
            continue
        walkers = Walkers(regions, n_chains, jax.random.fold_in(_key(seed), done), device)
        if space.n_dimensions:
            memory = max(memory, walkers.settle(monitor, least_flights) ** walkers.flights)
        flights = max(flights, walkers.flights)
        chains = defaultdict(list)
        for chain, region in enumerate(regions):
            chains[region].append(chain)
        for region, own in chains.items():
            flux[first + np.array(own)] = space.fluxes(region, walkers.slacks[own])
    return OrthantDraws(flux[: drawn.sum()], drawn, memory, flights)


def draw_uniformly(
    space: FluxSpace, n_draws: int, seed: int, device: Any, monitor: Monitor
) -> Floats:
    """About independent draws as (chain, draw, reaction): at least `n_draws`, time allowing."""
    region = space.whole()
    most_chains = 1 << (max(n_draws // _CHAIN_LENGTH, 16).bit_length() - 1)
    n_chains = min(batch_size(len(region.walls), device), most_chains)
    walkers = Walkers([region], n_chains, _key(seed), device)
    correlation = min(walkers.settle(monitor), 0.999) if space.n_dimensions else 0.0
    thinning = math.ceil((1 + correlation) / (1 - correlation) / 2)
    length = max(math.ceil(n_draws / n_chains), _CHAIN_LENGTH)
    flux = np.empty((n_chains, length, len(space.chains.chain)))
    for done in range(0, length, FLIGHTS):
        if done and monitor.expired:
            return flux[:, :done]
        monitor.report("Sampling the whole flux space", done / length)
        slacks = walkers.advance(thinning)[: length - done].swapaxes(0, 1)
        drawn = space.fluxes(region, slacks.reshape(-1, slacks.shape[-1]))
        flux[:, done : done + FLIGHTS] = drawn.reshape(*slacks.shape[:2], -1)
    return flux


def _key(seed: int) -> jax.Array:
    # The energy chains fold positive numbers into the seed's own key.
    return jax.random.fold_in(jax.random.key(seed), 0)
