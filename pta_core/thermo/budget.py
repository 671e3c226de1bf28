"""A limit on the total enzymatic flux: the resource cost that Gollub et al. (2021) leave out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import sparse

from pta_core.network.model import Network, Reaction
from pta_core.numerics.arrays import Floats
from pta_core.thermo.matching import Match
from pta_core.thermo.problem import Problem

_NO_LIMIT = 1e7


def enzyme_costs(
    network: Network, original: Network, matches: Mapping[str, Match], reactions: list[str]
) -> Floats:
    """1 for a reaction that changes a compound, and 0 for plain transport. A lump adds them up."""

    def converts(reaction: Reaction) -> bool:
        net: Counter[str] = Counter()
        for key, coefficient in reaction.stoichiometry.items():
            net[matches[key].key] += round(coefficient * 1e6)
        return any(net.values())

    def cost(reaction: Reaction) -> float:
        if not reaction.members:
            return converts(reaction)
        return sum(
            abs(ratio) * converts(original.reactions.get(key, reaction))
            for key, ratio in reaction.members.items()
        )

    return np.array([cost(network.reactions[key]) for key in reactions], float)


def with_total(problem: Problem) -> Problem:
    """The same steady states, and a last column that is at least their total cost.

    It is capped at the budget. A reversible flux v costs v + 2b, for some b ≥ 0 with v + b ≥ 0.
    """
    if not problem.flux_cost.any():
        return problem
    (n_rows, n_columns), signs = problem.S.shape, problem.fixed_signs
    either = np.flatnonzero((signs == 0) & (problem.flux_cost > 0))
    picked = sparse.csr_array(sparse.eye_array(n_columns))[problem.gamma[either]]
    total, identity = np.zeros((1, n_columns)), sparse.eye_array(len(either))
    total[0, problem.gamma] = problem.flux_cost * np.where(signs < 0, -1, 1)
    blocks = [
        [problem.S, None, None, None],
        [picked, identity, -identity, None],
        [total, 2 * problem.flux_cost[None, either], None, -np.ones((1, 1))],
    ]
    S = sparse.csc_array(sparse.block_array(blocks))
    added = S.shape[1] - n_columns
    return replace(
        problem,
        S=S,
        lb=np.append(problem.lb, np.zeros(added)),
        ub=np.append(problem.ub, [*[_NO_LIMIT] * (added - 1), min(problem.flux_budget, _NO_LIMIT)]),
        reactions=np.append(problem.reactions, [""] * added),
        metabolites=np.append(problem.metabolites, [""] * (S.shape[0] - n_rows)),
    )
