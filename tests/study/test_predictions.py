"""The priors by compound, the flux budget, and the E. coli example that they serve."""

from dataclasses import replace

import cobra
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pta_core as pta
from pta_core.progress import Monitor
from pta_core.study import ecoli
from pta_core.study.predicting import sampled_space
from pta_core.thermo import priors

from toys import RT, toy_problem


def test_the_priors_weights_are_the_fit_to_glucose_and_acetate(reference):
    matches = pta.load("example:iJO1366").matches
    data = pd.read_csv(reference / "data" / "gerosa2015" / "concentrations.csv")
    data = data[data.condition.isin(["glucose", "acetate"]) & data.bigg_id.isin(matches)]
    y = np.log(data.mean_mM / 1000).groupby(data.bigg_id).mean()
    X = np.array([priors.features(matches[key]) for key in y.index])
    ridge = np.diag(np.sqrt(2 * X.var(axis=0)))
    fit = np.linalg.lstsq(np.vstack([X, ridge]), np.append(y, np.zeros(4)))[0]
    np.testing.assert_allclose(priors.WEIGHTS, fit, atol=0.01)
    assert [priors.features(matches[key])[2:] for key in ("glu__L_c", "atp_c", "g6p_c")] == [
        [1, 0],
        [0, 1],
        [0, 0],
    ]
    assert priors.features(matches["pi_c"]) is None


def test_a_budget_removes_the_dear_orthant_and_leaves_the_fluxes_of_the_rest_uniform(tmp_path):
    # A must reach B, by R or by the driven bypass P. If R runs backward, P carries more than 1.
    reactions = {
        "IN": ("= A", 1, 1),
        "R": ("A = B", -9, 9),
        "P": ("A + X = B", 0, 9),
        "FUEL": ("= X", 0, 9),
        "OUT": ("B =", 0, 9),
    }
    free = toy_problem(reactions, {"R": 0.0, "P": -40 * RT})
    assert pta.sample(free).directions.p_forward[0] == pytest.approx(0.5, abs=0.07)
    replace(free, flux_cost=np.array([1.0, 3.0]), flux_budget=2.0).save(tmp_path / "budget.npz")
    result = pta.sample(tmp_path / "budget.npz", flux_samples=2000)
    assert result.directions.p_forward[0] == 1
    assert stats.kstest(result.flux_draws.sel(reaction="P"), stats.uniform(0, 1).cdf).pvalue > 1e-4


def test_the_budget_is_a_multiple_of_the_least_total_flux_that_cobra_finds(core):
    assessment = pta.assess(core)
    problem = sampled_space(assessment, Monitor())[0].problem
    costs = dict(zip(problem.constrained, problem.flux_cost, strict=True))
    assert [costs[key] for key in ("PGI", "GLCpts", "ATPS4r", "O2t", "PIt2r")] == [1, 1, 1, 0, 0]
    model = cobra.io.load_model("textbook")
    for key, reaction in core.situation("glucose").network.reactions.items():
        model.reactions.get_by_id(key).bounds = reaction.lower, reaction.upper
    model.objective = model.problem.Objective(
        sum(r.forward_variable + r.reverse_variable for r in model.reactions if costs.get(r.id)),
        direction="min",
    )
    assert problem.flux_budget == pytest.approx(1.1 * model.slim_optimize(), rel=1e-4)


def test_the_papers_method_and_numerical_problems_are_sampled_as_assessed(core, textbook):
    paper = pta.load("example:ecoli-core", paper_method=True)
    for source in (paper, pta.assess(core).problem):
        assessment = pta.assess(source)
        space, _, _, notes = sampled_space(assessment, Monitor())
        assert space is assessment.mode.space
        assert not notes
    space, _, _, notes = sampled_space(pta.assess(textbook, repair=True), Monitor())
    assert np.isinf(space.problem.flux_budget)
    assert "no growth rate" in notes[-1]


def test_a_measured_concentration_and_the_outside_keep_their_priors(core, tmp_path):
    (tmp_path / "c.csv").write_text("metabolite,mean_mM,sd_mM\natp_c,5,1\n")
    assessment = pta.assess(pta.load("example:ecoli-core", concentrations=tmp_path / "c.csv"))
    before, after = assessment.problem, sampled_space(assessment, Monitor())[0].problem
    changed = set(before.species[before.log_conc_mean != after.log_conc_mean])
    assert {"glu__L_c", "adp_c"} <= changed
    assert not changed & {"atp_c", "ac_e", "pi_c"}


@pytest.mark.parametrize("substrate", ecoli.SUBSTRATES)
def test_each_e_coli_example_is_feasible_as_shipped_with_the_published_rates(reference, substrate):
    study = pta.load(f"example:ecoli-{substrate}")
    (condition,) = study.record.conditions.values()
    published = pd.read_csv(reference / "data" / "gerosa2015" / "rates.csv").query(
        "condition == @substrate"
    )
    assert sorted((r.mean, r.sd) for r in condition.rates.values()) == sorted(
        zip(published["mean"] * published.sign, published.sd, strict=True)
    )
    assert not condition.concentrations
    assert all(edit.note for edit in study.record.edits)
    assert pta.assess(study).status == "done"
