"""The textbook mixed-integer forms of TMFA and PMO in cvxpy: peers for tests and benchmarks."""

import cvxpy as cp
import numpy as np
from scipy.stats import chi2, norm

from toys import energy_map

MARGIN = 0.1


def _linked(problem, flux, drg, reach, forward, backward, least):
    lower, upper, running = (
        problem.lb[problem.gamma],
        problem.ub[problem.gamma],
        flux[problem.gamma],
    )
    return [
        problem.S @ flux == 0,
        flux >= problem.lb,
        flux <= problem.ub,
        running <= cp.multiply(np.maximum(upper, 0), forward) - cp.multiply(least, backward),
        running >= cp.multiply(np.minimum(lower, 0), backward) + cp.multiply(least, forward),
        drg <= -MARGIN + cp.multiply(reach + MARGIN, 1 - forward),
        drg >= MARGIN - cp.multiply(reach + MARGIN, 1 - backward),
    ]


def tmfa(problem):
    """The variables by kind, and the constraints."""
    n, z = len(problem.gamma), norm.ppf(0.975)
    flux, log_conc = cp.Variable(len(problem.lb)), cp.Variable(len(problem.log_conc_mean))
    drg0, (forward, backward) = cp.Variable(n), (cp.Variable(n, boolean=True) for _ in "fb")
    activity = problem.RT * problem.thermo_stoichiometry.T
    drg, sd = drg0 + activity @ log_conc, np.linalg.norm(problem.drg0_sqrt, axis=1)
    reach = np.abs(energy_map(problem)[0]) + z * (sd + abs(activity) @ problem.log_conc_sd)
    return {"flux": flux, "drg": drg, "log_conc": log_conc}, [
        *_linked(problem, flux, drg, reach, forward, backward, np.zeros(n)),
        cp.abs(drg0 - problem.drg0_mean) <= z * sd,
        cp.abs(log_conc - problem.log_conc_mean) <= z * problem.log_conc_sd,
    ]


def pmo(problem):
    mean, root = energy_map(problem)
    radius = np.sqrt(
        chi2.ppf(0.95, np.linalg.matrix_rank(problem.drg0_sqrt, 1e-6) + len(problem.log_conc_sd))
    )
    flux, m = cp.Variable(len(problem.lb)), cp.Variable(root.shape[1])
    forward, drg = cp.Variable(len(mean), boolean=True), mean + root @ m
    log_conc = problem.log_conc_mean + cp.multiply(
        problem.log_conc_sd, m[: len(problem.log_conc_sd)]
    )
    reach = np.abs(mean) + radius * np.linalg.norm(root, axis=1)
    return {"flux": flux, "drg": drg, "log_conc": log_conc}, [
        *_linked(problem, flux, drg, reach, forward, 1 - forward, problem.min_flux),
        cp.norm(m) <= radius,
    ]
