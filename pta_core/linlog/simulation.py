"""Steady states of random networks of the paper's size, with known elasticities."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pta_core.linlog.observations import Observations
from pta_core.numerics.arrays import Floats, Indices, Mask

Kinetics = Literal["linlog", "michaelis-menten"]
INTERNAL, EXTERNAL, CROSS_LINKS, DRAINS, PARAMETERS = 14, 3, 5, 6, 78
_MOST_TERMS, _NEAR_EQUILIBRIUM, _PERTURBATION = 4, 4, 0.3


@dataclass(frozen=True, eq=False)
class RandomNetwork:
    """All levels are 1 and all w are 1 in its reference state. Internal metabolites come first."""

    stoichiometry: Floats  # (m, d)
    fluxes: Floats
    elasticities: Floats  # (m, d), of the linlog law
    near_equilibrium: Mask
    saturation: Floats  # (m, d), of the Michaelis-Menten law: the share of enzyme bound
    back_flux: Floats  # its backward over its forward flux

    def rates(self, levels: Floats, kinetics: Kinetics) -> tuple[Floats, Floats]:
        """w (q, m), and its derivative by the log levels (q, m, d)."""
        if kinetics == "linlog":
            slopes = np.broadcast_to(self.elasticities, (len(levels), *self.elasticities.shape))
            return 1 + levels @ self.elasticities.T, slopes
        x, n = np.exp(levels)[:, None, :], self.stoichiometry
        forward, backward = x * (n < 0), x * (n > 0) * self.back_flux[:, None]
        drive = (forward - backward) / (1 - self.back_flux[:, None])
        bound = self.saturation * (n != 0)
        denominator = 1 + (bound * (x - 1)).sum(2, keepdims=True)
        # An activator's factor is x/(K + x), an inhibitor's 1/(K + x); each is 1 at x = 1.
        effect = self.elasticities * (n == 0)
        share = np.where(effect > 0, 1 - effect, -effect)
        binding = 1 + share * (x - 1)
        factor = (x ** (effect > 0) / binding).prod(2, keepdims=True) / denominator
        w = drive.sum(2, keepdims=True) * factor
        logarithmic = (effect > 0) - share * x / binding - bound * x / denominator
        return w[:, :, 0], drive * factor + w * logarithmic


@dataclass(frozen=True, eq=False)
class SteadyStates:
    network: RandomNetwork
    enzymes: Floats  # (q, m)
    levels: Floats  # (q, d)
    rates: Floats  # (q, m)
    elasticities: Floats  # (m, d), at the mean of the levels

    @property
    def terms(self) -> Indices:
        members = self.network.elasticities != 0
        order = np.argsort(~members, axis=1, stable=True)[:, :_MOST_TERMS]
        return np.where(np.take_along_axis(members, order, 1), order, -1)

    def by_term(self, matrix: Floats) -> Floats:
        return np.take_along_axis(matrix, self.terms, 1) * (self.terms >= 0)

    def measured(
        self, rng: np.random.Generator, missing: float, rate_sd: Floats, level_sd: float = 0.0
    ) -> Observations:
        """With noise, and the same share of gaps in every column. The noise is not disclosed."""
        (q, m), d = self.rates.shape, self.levels.shape[1]
        exact = Observations(
            rates=self.rates + rate_sd * rng.standard_normal((q, m)),
            levels=self.levels + level_sd * rng.standard_normal((q, d)),
            terms=self.terms,
            signs=self.by_term(np.sign(self.network.elasticities)),
            stoichiometry=self.by_term(self.network.stoichiometry),
            near_equilibrium=np.zeros(m, bool),
            rate_sd=np.full(m, np.nan),
            level_sd=np.full(d, np.nan),
            batches=np.full(q, -1),
        )
        return replace(exact, levels=with_gaps(exact.levels, missing, rng))


def with_gaps(values: Floats, share: float, rng: np.random.Generator) -> Floats:
    """Hide that share of each column. With one seed, a larger share hides the same and more."""
    ranks = rng.random(values.shape).argsort(0).argsort(0)
    return np.where(ranks < int(share * len(values) + 1e-9), np.nan, values)


def steady_states(
    rng: np.random.Generator, conditions: int = 30, kinetics: Kinetics = "linlog"
) -> SteadyStates:
    """Draw networks until one is stable and stays in a range where its rate law makes sense."""
    while True:
        network = _random_network(rng)
        m, d = network.stoichiometry.shape
        balance = network.stoichiometry[:, :INTERNAL].T * network.fluxes
        slopes = network.rates(np.zeros((1, d)), kinetics)[1][0]
        if np.linalg.eigvals(balance @ slopes[:, :INTERNAL]).real.max() >= 0:
            continue
        # Spare conditions stand in for the few that leave that range.
        tried = conditions + conditions // 10
        enzymes = np.exp(_PERTURBATION * rng.standard_normal((tried, m)))
        levels = np.zeros((tried, d))
        levels[:, INTERNAL:] = _PERTURBATION * rng.standard_normal((tried, EXTERNAL))
        weighted = balance * enzymes[:, None, :]
        for _ in range(30):
            rates, slopes = network.rates(levels, kinetics)
            surplus = weighted @ rates[:, :, None]
            if np.abs(surplus).max() < 1e-12:
                break
            step = (np.linalg.pinv(weighted @ slopes[:, :, :INTERNAL]) @ surplus)[:, :, 0]
            step /= np.maximum(np.abs(step).max(1, keepdims=True), 1)
            levels[:, :INTERNAL] = np.clip(levels[:, :INTERNAL] - step, -4, 4)
        solved = np.abs(surplus).max((1, 2)) < 1e-10
        chosen = np.flatnonzero(solved & (np.abs(levels).max(1) < 3))[:conditions]
        if len(chosen) == conditions and rates[chosen].mean(0).min() > 0.5:
            centre, slopes = network.rates(levels[chosen].mean(0, keepdims=True), kinetics)
            elasticities = slopes[0] / centre[0, :, None]
            return SteadyStates(
                network, enzymes[chosen], levels[chosen], rates[chosen], elasticities
            )


def _random_edges(rng: np.random.Generator) -> list[tuple[int, int | None]]:
    """An uptake, a tree, cross links and drains. All lead onward, so positive fluxes balance."""
    while True:
        tree = [(int(rng.integers(max(0, k - 3), k)), k) for k in range(1, INTERNAL)]
        parents = sorted({parent for parent, _ in tree})
        if INTERNAL - len(parents) <= DRAINS:
            break
    others = [(i, k) for k in range(INTERNAL) for i in range(k) if (i, k) not in tree]
    links = [others[i] for i in rng.choice(len(others), CROSS_LINKS, replace=False)]
    leaves = [k for k in range(INTERNAL) if k not in parents]
    drained = [*leaves, *rng.choice(parents, DRAINS - len(leaves), replace=False)]
    return [(INTERNAL, 0), *tree, *links, *((k, None) for k in sorted(drained))]


def _random_network(rng: np.random.Generator) -> RandomNetwork:
    edges = _random_edges(rng)
    m, d = len(edges), INTERNAL + EXTERNAL
    n = np.zeros((m, d))
    for reaction, (source, target) in enumerate(edges):
        n[reaction, source] = -1
        if target is not None:
            n[reaction, target] = 1
    fluxes = np.ones(m)
    for column in n[:, :INTERNAL].T:
        split = rng.uniform(0.5, 1.5, (column < 0).sum())
        fluxes[column < 0] = fluxes[column > 0].sum() * split / split.sum()

    near = np.zeros(m, bool)
    near[1 + rng.choice(m - DRAINS - 1, _NEAR_EQUILIBRIUM, replace=False)] = True
    elasticities = (n < 0) * rng.uniform(0.5, 1.5, (m, d)) - (n > 0) * rng.uniform(0.2, 1, (m, d))
    elasticities[near] *= 5
    while np.count_nonzero(elasticities) < PARAMETERS:
        reaction, metabolite = int(rng.integers(m)), int(rng.integers(d))
        row = elasticities[reaction]
        if not row[metabolite] and np.count_nonzero(row) < _MOST_TERMS:
            row[metabolite] = rng.choice([-1, 1]) * rng.uniform(0.2, 0.8)
    saturation = (n < 0) * rng.uniform(0.2, 0.6, (m, d)) + (n > 0) * rng.uniform(0.1, 0.3, (m, d))
    back_flux = np.where(near, 0.8, rng.uniform(0.05, 0.4, m)) * (n > 0).any(1)
    return RandomNetwork(n, fluxes, elasticities, near, saturation, back_flux)
