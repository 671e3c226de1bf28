import json

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import pta_core as pta
from pta_core.sampling import directions, warmup
from pta_core.sampling.convergence import diagnose

from toys import energy_map, has_steady_state, toy_problem, triangle


def test_a_seed_repeats_its_run_and_another_does_not(core):
    first, again, other = (pta.sample(core, seed=seed) for seed in (3, 3, 4))
    assert first.draws.equals(again.draws)
    pd.testing.assert_frame_equal(first.concentrations, again.concentrations)
    assert not first.energies.drg_mean.equals(other.energies.drg_mean)


def test_every_draw_obeys_the_mass_action_law_and_has_a_steady_state(core):
    found = pta.sample(core)
    problem, draws = found.assessment.prepared.problem, found.draws
    activity = problem.RT * draws.log_conc.values @ problem.thermo_stoichiometry.toarray()
    np.testing.assert_allclose(draws.drg, draws.drg0 + activity, atol=1e-3)
    patterns = np.unique(-np.sign(draws.drg.values.reshape(-1, len(problem.gamma))), axis=0)
    assert len(patterns) == found.facts["n_orthants"] > 1
    assert all(has_steady_state(problem, signs) for signs in patterns)
    assert found.orthants["count"].sum() == found.facts["n_draws"]


def test_both_of_two_orthants_that_only_touch_in_a_point_are_weighted_equally():
    found = pta.sample(triangle((0.0, 0.0, 0.0)), min_ess=4000)
    assert found.facts["n_orthants"] == 2
    assert (np.abs(found.directions.p_forward - 0.5) < 4.5 * found.directions.p_forward_se).all()


def test_a_direction_never_seen_has_a_bound_and_an_impossible_one_has_none():
    reactions = {key: (f"{key}1 = {key}2", -10, 10) for key in "PQ"}
    reactions |= {f"EX_{key}{n}": (f"{key}{n} =", -10, 10) for key in "PQ" for n in (1, 2)}
    found = pta.sample(toy_problem(reactions, {"P": -10.5, "Q": -40.0})).directions.set_index(
        "reaction"
    )
    assert found.p_forward.tolist() == [1, 1]
    assert 0 < found.unseen_below["P"] < 0.01
    assert found.p_forward_se["P"] > 0
    assert found.unseen_cost["P"] == pytest.approx(10.6**2 / 12.5)
    assert (found.p_forward_se["Q"], found.unseen_cost["Q"]) == (0, np.inf)


def test_one_stuck_chain_among_many_is_not_converged():
    drg = np.random.default_rng(0).normal(-10, 1, (64, 100, 1))
    assert diagnose(drg).converged(1000)
    drg[0] *= -1
    assert not diagnose(drg).converged(1000)


def test_sampling_an_infeasible_condition_raises_with_the_conflict(textbook):
    with pytest.raises(pta.InfeasibleError, match="FRD7, SUCDi") as caught:
        pta.sample(textbook)
    assert caught.value.assessment.proposed


@pytest.mark.parametrize(
    ("name", "reference_ess", "min_ess"), [("core", 400_000, 20_000), ("paper", 50_000, 1000)]
)
def test_every_probability_and_mean_agrees_with_the_reference(
    reference, name, reference_ess, min_ess
):
    answers = json.loads((reference / "problems" / f"{name}.json").read_text())
    found = pta.sample(reference / "problems" / f"{name}.npz", min_ess=min_ess)
    assert found.converged
    p = pd.Series(answers["p_forward"])
    their_error = pd.Series(answers.get("p_forward_se", np.sqrt(p * (1 - p) / reference_ess)))
    ours = found.directions.set_index("reaction").loc[p.index]
    assert (
        (ours.p_forward - p).abs() <= 4.5 * np.hypot(ours.p_forward_se, their_error) + 5e-5
    ).all()
    energies = found.energies.set_index("reaction")
    error = energies.drg_sd * np.sqrt(1 / energies.ess + 1 / reference_ess)
    assert ((energies.drg_mean - pd.Series(answers["drg_mean"])).abs() <= 4.5 * error + 5e-4).all()
    table = found.concentrations.set_index("metabolite")
    error = table.log_conc_sd * np.sqrt(1 / found.facts["min_ess"] + 1 / reference_ess)
    assert (
        (table.log_conc_mean - pd.Series(answers["log_conc_mean"])).abs() <= 4.5 * error + 5e-5
    ).all()


def test_jumps_between_the_means_of_two_modes_weigh_them_rightly(monkeypatch):
    monkeypatch.setattr(warmup, "joint_turns", lambda *_: [])
    monkeypatch.setattr(directions, "_SLOW_RATE", 0.0)
    problem = triangle((0.0, -2.0, -1.0))
    found = pta.sample(problem).directions
    mean, root = energy_map(problem)
    m = np.random.default_rng(0).standard_normal((400_000, 3))
    forward = (mean + m @ root.T < 0)[(m**2).sum(axis=1) <= chi2.ppf(0.95, 3)]
    expected = forward[forward[:, 0] == forward[:, 1]].mean(axis=0)
    assert (abs(found.p_forward - expected) < 4.5 * found.p_forward_se).all()


def test_chains_that_cannot_cross_between_modes_stop_and_say_so(monkeypatch):
    # Without these, no direction changes all three reactions of the triangle at once.
    monkeypatch.setattr(warmup, "mode_jumps", lambda *_: [])
    monkeypatch.setattr(warmup, "joint_turns", lambda *_: [])
    monkeypatch.setattr(directions, "_SLOW_RATE", 0.0)
    found = pta.sample(triangle((0.0, 0.0, 0.0)))
    assert (found.status, found.converged) == ("unfinished", False)
    assert "separate modes" in found.verdict
    assert "AC" in found.verdict


def test_a_network_of_one_way_reactions_is_sampled_also_under_64_bit_jax():
    pathway = {"IN": ("= A", 0, 10), "R": ("A = B", 0, 10), "OUT": ("B =", 0, 10)}
    with jax.enable_x64(True):
        found = pta.sample(toy_problem(pathway, {"R": 1.0}))
    assert found.converged
    assert found.directions.loc[0, ["p_forward", "p_forward_se"]].tolist() == [1, 0]
    assert found.orthants.probability.tolist() == [1]


def test_more_draws_than_fit_in_memory_are_refused(core):
    with pytest.raises(pta.InputError, match="would not fit in memory"):
        pta.sample(core, min_ess=1_000_000)
