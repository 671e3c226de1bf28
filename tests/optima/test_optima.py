"""Optima against enumeration of sign patterns, and against SCIP on the big-M forms."""

import itertools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize, stats

import pta_core as pta
from pta_core.cli.main import run
from pta_core.optima.extremes import KINDS, labels_of, range_table
from pta_core.optima.tmfa import Tmfa
from pta_core.progress import Monitor
from pta_core.study.outputs import read_summary

import big_m
from toys import energy_map, feasible_orthants, least_norm, random_problem, toy_problem, triangle

EVERYTHING = {key: ["all"] for key in ("flux_ranges", "energy_ranges", "concentration_ranges")}


def extremes(n, **constraints):
    """The least and the most of each variable, or None where there is no point."""
    if not optimize.linprog(np.zeros(n), **constraints).success:
        return None
    return np.array(
        [[s * optimize.linprog(s * e, **constraints).fun for s in (1, -1)] for e in np.eye(n)]
    )


def flux_extremes(problem, lower, upper):
    bounds = np.column_stack([problem.lb, problem.ub])
    bounds[problem.gamma, 0] = np.maximum(bounds[problem.gamma, 0], lower)
    bounds[problem.gamma, 1] = np.minimum(bounds[problem.gamma, 1], upper)
    balance = {"A_eq": problem.S.toarray(), "b_eq": np.zeros(problem.S.shape[0])}
    return extremes(len(bounds), bounds=bounds, **balance)


def envelope(found):
    return np.column_stack([np.min(found, axis=0)[:, 0], np.max(found, axis=0)[:, 1]])


def tmfa_by_enumeration(problem):
    """Each reaction is driven one way, or carries no flux."""
    z, n = stats.norm.ppf(0.975), len(problem.gamma)
    activity, sd = (
        problem.RT * problem.thermo_stoichiometry.T.toarray(),
        np.linalg.norm(problem.drg0_sqrt, axis=1),
    )
    rows = np.hstack([np.eye(n), -activity])
    box = {
        "A_ub": np.vstack([rows, -rows]),
        "b_ub": np.concatenate([problem.drg0_mean + z * sd, z * sd - problem.drg0_mean]),
    }
    concentrations = [
        (m - z * s, m + z * s)
        for m, s in zip(problem.log_conc_mean, problem.log_conc_sd, strict=True)
    ]
    found = []
    for signs in map(np.array, itertools.product((1, 0, -1), repeat=n)):
        fluxes = flux_extremes(
            problem, np.where(signs < 0, -np.inf, 0), np.where(signs > 0, np.inf, 0)
        )
        driven = [{1: (None, -0.1), 0: (None, None), -1: (0.1, None)}[sign] for sign in signs]
        if fluxes is not None:
            energies = extremes(rows.shape[1], bounds=driven + concentrations, **box)
            found += [] if energies is None else [np.vstack([fluxes, energies])]
    return envelope(found) if found else None


def pmo_by_enumeration(problem):
    mean, root = energy_map(problem)
    m, gain, signs = (
        cp.Variable(root.shape[1]),
        cp.Parameter(root.shape[1]),
        cp.Parameter(len(mean)),
    )
    inside = [
        cp.multiply(signs, mean + root @ m) <= -0.1,
        cp.norm(m) <= stats.chi2.ppf(0.95, m.size) ** 0.5,
    ]
    program, found = cp.Problem(cp.Maximize(gain @ m), inside), []
    rows, centres = (
        np.vstack([root, np.diag(problem.log_conc_sd)]),
        np.append(mean, problem.log_conc_mean),
    )

    def most(row):
        gain.value = row
        return program.solve(cp.CLARABEL)

    for signs.value in feasible_orthants(problem):
        if np.isfinite(most(rows[0])):
            least = problem.min_flux
            fluxes = flux_extremes(
                problem,
                np.where(signs.value > 0, least, -np.inf),
                np.where(signs.value < 0, -least, np.inf),
            )
            energies = [[-most(-row), most(row)] for row in rows] + centres[:, None]
            found.append(np.vstack([fluxes, energies]))
    return envelope(found) if found else None


def limits(problem, method):
    result = pta.optimise(problem, method=method, **EVERYTHING)
    assert result.status == "done"
    return result.ranges[["lower", "upper"]].to_numpy()


@pytest.mark.parametrize("seed", range(6))
def test_tmfa_ranges_match_enumeration(seed):
    problem = random_problem(seed, n_metabolites=3, n_reactions=4)
    lower = problem.lb.copy()
    lower[-2] = 1  # some flux must pass, so not everything can be switched off
    problem = replace(
        problem,
        lb=lower,
        drg0_sqrt=0.3 * (seed % 2) * np.eye(4),
        log_conc_sd=problem.log_conc_sd / 2,
    )
    expected = tmfa_by_enumeration(problem)
    if expected is None:
        with pytest.raises(pta.InfeasibleError, match="TMFA finds no state"):
            limits(problem, "tmfa")
    else:
        np.testing.assert_allclose(limits(problem, "tmfa"), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_pmo_ranges_match_enumeration(seed):
    problem = random_problem(seed)
    expected = pmo_by_enumeration(problem)
    if expected is None:
        with pytest.raises(pta.InfeasibleError):
            limits(problem, "pmo")
    else:
        np.testing.assert_allclose(limits(problem, "pmo"), expected, atol=3e-4)


def test_no_flux_leaks_uphill_however_small_beside_its_bound():
    reactions = {"IN": ("= A", 0, 1e-4), "UP": ("A = B", -1e6, 1e6), "OUT": ("B =", 0, 1e6)}
    assert (
        pta.optimise(toy_problem(reactions, {"UP": 50.0}), method="tmfa", maximise="OUT").optimum
        == 0
    )
    assert pta.optimise(
        toy_problem(reactions, {"UP": 5.0}), method="tmfa", maximise="OUT"
    ).optimum == pytest.approx(1e-4)


@pytest.mark.parametrize("method", ["tmfa", "pmo"])
def test_optima_on_core_match_scip(reference, method):
    problem = pta.load(reference / "problems" / "core.npz")
    table = pta.optimise(problem, method=method, **EVERYTHING).ranges.set_index(
        ["quantity", "item"]
    )
    variables, constraints = getattr(big_m, method)(problem)
    chosen = [("Biomass_Ecoli_core", "PGI", "FBA", "MDH"), ("GAPD", "FUM"), ("13dpg_c", "oaa_c")]
    for kind, names in zip(KINDS, chosen, strict=True):
        for name, (column, aim) in itertools.product(
            names, [("lower", cp.Minimize), ("upper", cp.Maximize)]
        ):
            variable = variables[kind][labels_of(problem, kind).tolist().index(name)]
            # At SCIP's default tolerance, a big-M of 1,000 leaks more than the least flux.
            expected = cp.Problem(aim(variable), constraints).solve(
                cp.SCIP,
                scip_params={"numerics/feastol": 1e-9, "limits/absgap": 2e-4, "limits/time": 90},
            )
            assert table.loc[(kind, name), column] == pytest.approx(expected, abs=1e-3), name


def test_the_best_growth_comes_with_fluxes_that_some_state_drives(core):
    assessment = pta.assess(core)
    result, problem = pta.optimise(assessment, maximise="growth"), assessment.problem
    flux = result.fluxes.flux.to_numpy()
    assert result.optimum == pytest.approx(0.65 + 2 * 0.01)
    assert np.abs(problem.S @ flux).max() < 1e-8
    assert (np.abs(flux[problem.gamma]) >= 0.999 * problem.min_flux).all()
    mean, root = energy_map(problem)
    signs = np.sign(flux[problem.gamma])
    assert (
        least_norm(-signs[:, None] * root, 0.1 + signs * mean)
        <= assessment.mode.space.squared_radius
    )


def test_the_driving_force_of_a_chain_is_shared_evenly():
    # A and C are fixed, so the two steps can only share the 8 kJ/mol between them.
    reactions = {
        "IN": ("= A", 1, 1),
        "AB": ("A = B", 0, 9),
        "BC": ("B = C", 0, 9),
        "OUT": ("C =", 0, 9),
    }
    problem = toy_problem(reactions, {"AB": -1.0, "BC": -7.0}, log_conc_sd=np.array([0, 5, 0]))
    force = pta.optimise(problem, driving_force=["all"]).driving_force
    assert force.value == pytest.approx(4, abs=1e-5)
    assert dict(
        zip(force.bottlenecks.reaction, force.bottlenecks.price, strict=True)
    ) == pytest.approx({"AB": 0.5, "BC": 0.5})


def test_the_driving_force_and_its_prices_match_a_cone_programme(core):
    assessment = pta.assess(core)
    pathway = ["PGI", "FBA", "TPI", "GAPD", "PGK", "PGM", "ENO"]
    force = pta.optimise(assessment, driving_force=pathway, backward=["PGI"]).driving_force
    table = force.reactions.set_index("reaction").loc[assessment.problem.constrained]
    assert table.direction["PGI"] == -1
    mean, root = energy_map(assessment.problem)
    m, least = cp.Variable(root.shape[1]), cp.Variable()
    counted = table.counted.to_numpy()
    driven = (
        -cp.multiply(table.direction.to_numpy(), mean + root @ m)
        >= least * counted + 0.1 * ~counted
    )
    radius = assessment.mode.space.squared_radius**0.5
    expected = cp.Problem(cp.Maximize(least), [driven, cp.norm(m) <= radius]).solve(cp.CLARABEL)
    assert force.value == pytest.approx(expected, abs=1e-4)
    np.testing.assert_allclose(table.price, driven.dual_value, atol=1e-3)


def test_a_range_that_time_cuts_short_is_marked_and_still_holds_every_state(reference):
    problem = pta.load(reference / "problems" / "paper.npz")
    tmfa, items = Tmfa(problem), [("flux", list(problem.reactions).index("CS"))]
    range_table(tmfa, [("flux", 0)], Monitor(), "")
    cut = range_table(tmfa, items, Monitor(0), "")
    assert not cut.proved[0]
    # cvxpy with HiGHS on the big-M form gives 526.77.
    assert cut.most_found[0] <= 526.78 < cut.upper[0]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--maximise", "AB"], 0, "The most flux through AB is"),
        (["--maximise", "ab"], 2, "no reaction 'ab'"),
        (["--maximise", "growth"], 2, "no single biomass"),
        ([], 2, "Nothing is asked"),
        (["--energy-range", "EX_A"], 2, "no constrained reaction 'EX_A'"),
        (["--driving-force", "all", "--forward", "AB", "--backward", "BC"], 3, "No state"),
    ],
)
def test_the_command_answers_or_names_the_fault(tmp_path, capsys, options, status, message):
    triangle().save(tmp_path / "toy.npz")
    assert (
        run(["optimise", str(tmp_path / "toy.npz"), "--out", str(tmp_path / "out"), *options])
        == status
    )
    assert message in "".join(capsys.readouterr())
    if status != 2:
        assert read_summary(tmp_path / "out")["status"] == ("infeasible" if status else "done")
