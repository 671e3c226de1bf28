"""Small networks, and brute-force answers that share no code with the product."""

import itertools
import json

import numpy as np
from scipy import optimize, sparse

from pta_core.network.edits import parse_equation
from pta_core.thermo.problem import Problem

RT = 2.5


def toy_problem(reactions, drg0, drg0_sd=0.0, log_conc_sd=1.0):
    """`reactions` maps ids to (equation, lower, upper); those in `drg0` are constrained."""
    columns = [parse_equation(equation) for equation, _, _ in reactions.values()]
    metabolites = list(dict.fromkeys(key for column in columns for key in column))
    ids, n = list(reactions), len(metabolites)
    return Problem(
        S=sparse.csc_array([[column.get(key, 0.0) for column in columns] for key in metabolites]),
        lb=np.array([lower for _, lower, _ in reactions.values()], float),
        ub=np.array([upper for _, _, upper in reactions.values()], float),
        reactions=np.array(ids),
        metabolites=np.array(metabolites),
        gamma=np.array([ids.index(key) for key in drg0]),
        thermo_metabolites=np.arange(n),
        log_conc_mean=np.zeros(n),
        log_conc_sd=np.zeros(n) + log_conc_sd,
        drg0_mean=np.array(list(drg0.values()), float),
        drg0_sqrt=np.eye(len(drg0)) * drg0_sd,
        RT=RT,
        min_flux=np.full(len(drg0), 1e-5),
        outside=np.zeros(n, bool),
        measured=np.zeros(n, bool),
        flux_cost=np.zeros(len(drg0)),
    )


def triangle(potentials=(0.0, -2.0, -1.0), **options):
    """Fig. 2 of Gollub et al.: A to C directly or by way of B, with A and C exchanged freely."""
    a, b, c = potentials
    reactions = {
        "AB": ("A = B", -10, 10),
        "BC": ("B = C", -10, 10),
        "AC": ("A = C", -10, 10),
        "EX_A": ("A =", -10, 10),
        "EX_C": ("C =", -10, 10),
    }
    return toy_problem(reactions, {"AB": b - a, "BC": c - b, "AC": c - a}, **options)


def random_problem(seed, n_metabolites=5, n_reactions=7):
    """A connected network of isomerisations, some of them one-way, with two exchanges."""
    rng = np.random.default_rng(seed)
    pairs = [(i, i + 1) for i in range(n_metabolites - 1)]
    pairs += [rng.choice(n_metabolites, 2, replace=False) for _ in range(n_reactions - len(pairs))]
    potential = rng.normal(0, 2.5, n_metabolites)
    reactions = {
        f"R{k}": (f"M{i} = M{j}", -10 * (rng.random() < 0.6), 10) for k, (i, j) in enumerate(pairs)
    }
    drg0 = {f"R{k}": potential[j] - potential[i] for k, (i, j) in enumerate(pairs)}
    reactions |= {"IN": ("= M0", -10, 10), "OUT": (f"M{n_metabolites - 1} =", -10, 10)}
    return toy_problem(reactions, drg0, log_conc_sd=rng.uniform(0.5, 2, n_metabolites))


def has_steady_state(problem, signs):
    lower, upper = problem.lb.copy(), problem.ub.copy()
    for column, sign, least in zip(problem.gamma, signs, problem.min_flux, strict=True):
        if sign > 0:
            lower[column] = max(lower[column], least)
        elif sign < 0:
            upper[column] = min(upper[column], -least)
    balance = {"A_eq": problem.S.toarray(), "b_eq": np.zeros(problem.S.shape[0])}
    bounds = np.column_stack([lower, upper])
    return (lower <= upper).all() and optimize.linprog(0 * lower, bounds=bounds, **balance).success


def feasible_orthants(problem):
    options = [(1,) if problem.lb[i] >= 0 else (1, -1) for i in problem.gamma]
    return [np.array(s) for s in itertools.product(*options) if has_steady_state(problem, s)]


def energy_map(problem):
    """ΔrG' = mean + root @ m."""
    activity = problem.RT * problem.S.toarray()[np.ix_(problem.thermo_metabolites, problem.gamma)].T
    root = np.hstack([activity * problem.log_conc_sd, problem.drg0_sqrt])
    return problem.drg0_mean + activity @ problem.log_conc_mean, root[:, root.any(axis=0)]


def least_norm(rows, limits):
    """min |x|² with rows @ x >= limits, by Lawson and Hanson's reduction to NNLS."""
    matrix = np.vstack([rows.T, limits])
    target = np.eye(len(matrix))[-1]
    residual = matrix @ optimize.nnls(matrix, target)[0] - target
    return np.inf if residual[-1] > -1e-10 else ((residual[:-1] / residual[-1]) ** 2).sum()


def mode_by_enumeration(problem, margin=0.1):
    mean, root = energy_map(problem)
    values = [least_norm(-s[:, None] * root, margin + s * mean) for s in feasible_orthants(problem)]
    return min(values, default=np.inf)


def write_model(path, metabolites, reactions):
    """A cobra JSON file. `metabolites` maps ids to their fields; the compartment defaults to c."""
    document = {
        "id": "toy",
        "metabolites": [
            {"id": key, "compartment": "c"} | rest for key, rest in metabolites.items()
        ],
        "reactions": [
            {
                "id": key,
                "metabolites": parse_equation(text),
                "lower_bound": low,
                "upper_bound": high,
            }
            for key, (text, low, high) in reactions.items()
        ],
    }
    path.write_text(json.dumps(document))
    return path


def escher_map():
    """PGI drawn from product to substrate, and a reaction that no model has."""
    nodes = {
        "1": {
            "node_type": "metabolite",
            "x": 0,
            "y": 0,
            "bigg_id": "f6p_c",
            "node_is_primary": True,
        },
        "2": {"node_type": "midmarker", "x": 200, "y": 0},
        "3": {
            "node_type": "metabolite",
            "x": 400,
            "y": 0,
            "bigg_id": "g6p_c",
            "node_is_primary": True,
        },
    }
    segments = {
        "1": {"from_node_id": "1", "to_node_id": "2", "b1": None, "b2": None},
        "2": {
            "from_node_id": "2",
            "to_node_id": "3",
            "b1": {"x": 260, "y": 0},
            "b2": {"x": 300, "y": 40},
        },
    }
    reactions = {key: {"bigg_id": key, "segments": segments} for key in ("PGI", "NOT_IN_MODEL")}
    labels = {"9": {"text": "<b>My map</b>", "x": 200, "y": -100}}
    return [{"map_name": "toy"}, {"reactions": reactions, "nodes": nodes, "text_labels": labels}]
