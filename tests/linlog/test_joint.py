"""The joint model, against closed forms and the truth of simulated data."""

from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy import stats

import pta_core as pta
from pta_core.linlog import gibbs, joint
from pta_core.progress import Monitor

from linlog_toys import one_reaction

Q = 200


def interval(data, **assumptions):
    posterior = joint.sample_posterior(data, joint.Assumptions(**assumptions), 0, Monitor(), 6000)
    return np.quantile(posterior.elasticities[:, :, 0, 0], [0.025, 0.5, 0.975]), posterior


@pytest.fixture
def line():
    rng = np.random.default_rng(0)
    z = rng.standard_normal(Q)
    return z, 10 + 2 * z + rng.standard_normal(Q), rng


def test_without_gaps_or_level_noise_it_is_regression(line):
    z, w, _ = line
    found, _ = interval(
        replace(one_reaction(z[:, None], w), level_sd=np.array([1e-3])), outliers=False
    )
    peer = stats.linregress(z, w)
    wanted = (peer.slope + peer.stderr * np.array([-1.96, 0, 1.96])) / w.mean()
    assert found == pytest.approx(wanted, abs=0.4 * peer.stderr / w.mean())


def test_replicates_undo_the_attenuation_by_noisy_levels(line):
    z, w, rng = line
    y = z + 0.7 * rng.standard_normal(Q)
    (lower, _, upper), _ = interval(replace(one_reaction(y[:, None], w), level_sd=np.array([0.7])))
    assert stats.linregress(y, w).slope / w.mean() < lower < 0.2 < upper


def test_it_learns_whether_the_gaps_are_the_low_values(line):
    z, w, rng = line
    for hidden, censored in (z < -0.3, True), (rng.random(Q) < 0.4, False):
        found, posterior = interval(one_reaction(np.where(hidden, np.nan, z)[:, None], w))
        assert (np.quantile(posterior.censoring, 0.005) > 0) == censored
        assert found[0] < 0.2 < found[2]
        filled = posterior.levels.mean((0, 1))[hidden, 0]
        assert filled.mean() == pytest.approx(z[hidden].mean(), abs=0.25)


def test_a_batch_effect_is_not_taken_for_an_elasticity(line):
    z, w, _ = line
    batches = np.arange(Q) % 2
    data = one_reaction((z + 3 * batches)[:, None], w - 3 * batches)
    found, _ = interval(replace(data, batches=batches))
    assert stats.linregress(data.levels[:, 0], data.rates[:, 0]).slope < 0.5
    assert found[1] == pytest.approx(2 / data.rates.mean(), rel=0.1)


def test_without_rates_the_slopes_keep_their_prior():
    """Very noisy levels make the scaling move act often, and a wrong Jacobian would show here."""
    rng = np.random.default_rng(1)
    levels = np.where(np.arange(Q) < 4, rng.standard_normal(Q), np.nan)[:, None]
    data = replace(one_reaction(levels, np.full(Q, np.nan)), level_sd=np.array([5.0]))
    model = joint._model(data, joint.Assumptions(censoring=False))
    with jax.enable_x64(True):
        state, slopes = joint._start(model, rng), []
        for _ in range(40):
            state, traces = joint._run(
                model, state, gibbs.random_numbers(model, rng, 100, 4), np.zeros(100)
            )
            slopes.append(np.asarray(traces[0])[:, :, 0, 0])
    for size in 0.5, 1, 3:
        assert (np.abs(slopes) < size).mean() == pytest.approx(
            2 * stats.t.cdf(size, 2) - 1, abs=0.03
        )


def test_on_simulated_data_it_covers_the_truth_and_beats_em():
    errors, covered = {"joint": [], "em": []}, []
    for seed in 500, 501, 502:
        simulation = pta.simulate_linlog(seed=seed)
        for method in errors:
            result = pta.elasticities(simulation.data, method=method, kept_variance=1)
            both = result.table.merge(simulation.truth)
            errors[method] += list((both.estimate / both.elasticity - 1).abs())
            if method == "joint":
                assert result.status == "done"
                covered += list(both.elasticity.between(both.lower, both.upper))
    assert len(covered) == 3 * 78
    assert 0.9 <= np.mean(covered) <= 0.99
    assert np.median(errors["joint"]) < np.median(errors["em"]) / 3


def test_the_advised_measurement_helps_more_than_the_last_on_the_list():
    whole = pta.simulate_linlog(seed=503, missing=0).data
    data = whole.hiding(0.5)
    before = pta.elasticities(data)
    advice = before.frames["next_measurements"]

    def gain(names):
        levels = data.levels.assign(**{name: whole.levels[name] for name in names}).to_numpy()
        after = pta.elasticities(
            replace(data, observations=replace(data.observations, levels=levels))
        ).table
        return (
            1
            - (
                ((after.upper - after.lower) / (before.table.upper - before.table.lower)) ** 2
            ).mean()
        )

    assert gain(advice.metabolite.head(3)) > gain(advice.metabolite.tail(3)) + 0.05
