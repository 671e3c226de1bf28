"""The paper's estimators, against published reference answers, closed forms and SciPy."""

import json

import numpy as np
import pytest
from scipy import stats

from pta_core.linlog.design import design_of, identifiable, single_slopes
from pta_core.linlog.least_squares import multiple_imputation, regression
from pta_core.linlog.likelihood import EM_STEPS, climb, with_noise_estimated
from pta_core.linlog.profiles import profile_intervals

from linlog_toys import one_reaction


def steps_from(design, starts, count):
    which = np.zeros(len(starts), int)
    return climb(design, which, starts, design.projector[which], count, max(count, 1))


@pytest.mark.parametrize("em_steps", [EM_STEPS, 0], ids=["em", "maxll"])
@pytest.mark.parametrize("index", range(3))
def test_the_reference_cases_are_matched(reference, index, em_steps):
    document = json.loads((reference / "problems" / "linlog.json").read_text())
    case, within = document["cases"][index], document["conventions"]["suggested_tolerances"]
    given, wanted = case["inputs"], case["outputs"]
    data = one_reaction(np.array(given["ln_concentration"], float), given["w"], given["noise_sd"])
    design, start = design_of(data, 1.0), np.array([wanted["c_test"]])

    held = climb(design, np.zeros(1, int), start, 0 * design.projector, 0)[1]
    assert held[0] == pytest.approx(wanted["loglik_at_c_test"], abs=within["loglik"])
    assert steps_from(design, start, 1)[0][0] == pytest.approx(
        wanted["one_em_step_from_c_test"], abs=within["one_em_step"]
    )
    for seed in range(3):
        rng = np.random.default_rng(seed)
        found = profile_intervals(design, single_slopes(data.used), rng, em_steps)
        assert found.log_likelihood[0] == pytest.approx(
            wanted["loglik_at_mle"], abs=within["loglik"]
        )
        assert found.estimates.slopes[0] == pytest.approx(wanted["mle"], abs=within["mle"])
        assert np.c_[found.estimates.lower, found.estimates.upper] == pytest.approx(
            np.array(wanted["profile_interval_95"]), abs=within["interval"]
        )
        assert list(found.connected) == wanted["profile_set_connected"]


@pytest.mark.parametrize("missing", [0.2, 0.75])
def test_em_takes_the_textbook_step_and_its_likelihood_never_falls(missing):
    rng = np.random.default_rng(1)
    y = rng.standard_normal((30, 3))
    w = 5 + y @ [1.0, -0.5, 0.3] + 0.1 * rng.standard_normal(30)
    y[rng.random(y.shape) < missing] = np.nan
    design = design_of(one_reaction(y, w, 0.1), 1.0)
    m, gaps = np.nan_to_num(y - np.nanmean(y, 0)), np.isnan(y) * np.nanvar(y, 0, ddof=1)
    w -= w.mean()

    def likelihood(c):
        return stats.norm.logpdf(w, m @ c, np.sqrt(0.01 + gaps @ c**2)).sum()

    def textbook_step(c):
        g, v = gaps * c, 0.01 + gaps @ c**2
        h = m + g * ((w - m @ c) / v)[:, None]
        return np.linalg.solve(h.T @ h + np.diag(gaps.sum(0)) - (g.T / v) @ g, h.T @ w)

    slopes = rng.standard_normal((20, 3))
    for _ in range(25):
        # Ours would refuse a step downhill, so agreement shows that it never had to.
        after = steps_from(design, slopes, 1)[0]
        assert after == pytest.approx(np.array([*map(textbook_step, slopes)]), abs=1e-7)
        assert all(
            likelihood(b) >= likelihood(a) - 1e-10 for a, b in zip(slopes, after, strict=True)
        )
        slopes = after


def test_regression_uses_the_complete_rows_and_imputation_without_gaps_is_regression():
    rng = np.random.default_rng(2)
    y = rng.standard_normal(20)
    w = 5 + 2 * y + rng.standard_normal(20)
    peer = stats.linregress(y[6:], w[6:])
    wanted = peer.slope + peer.stderr * stats.t.ppf([0.025, 0.975], 12)
    holed = one_reaction(np.r_[[np.nan] * 6, y[6:]][:, None], w)
    targets = single_slopes(holed.used)
    whole = design_of(one_reaction(y[6:, None], w[6:]))
    for found in regression(design_of(holed), targets), multiple_imputation(whole, targets, rng):
        assert [found.lower[0], found.upper[0]] == pytest.approx(wanted)


def test_imputation_shrinks_a_slope_by_the_share_that_is_missing():
    rng = np.random.default_rng(3)
    y = rng.standard_normal((2000, 1))
    data = one_reaction(np.where(np.arange(2000)[:, None] < 800, np.nan, y), 9 + 2 * y[:, 0])
    found = multiple_imputation(design_of(data), single_slopes(data.used), rng)
    assert found.slopes[0, 0] == pytest.approx(2 * 0.6, abs=0.08)


def test_the_estimated_noise_is_the_residual_sd_on_complete_data():
    rng = np.random.default_rng(4)
    y = rng.standard_normal((15, 2))
    w = 9 + y @ [1, 2] + 0.3 * rng.standard_normal(15)
    squares = np.linalg.lstsq(np.c_[np.ones(15), y], w)[1][0]
    found = with_noise_estimated(design_of(one_reaction(y, w)), rng).noise_sd[0]
    assert found == pytest.approx(np.sqrt(squares / 12), rel=0.03)


def test_pca_gives_up_only_the_slopes_of_levels_that_move_together():
    y = np.random.default_rng(5).standard_normal((20, 2))
    design = design_of(one_reaction(np.c_[y, 2 * y[:, 1]], 9 + y.sum(1)))
    assert list(identifiable(design)[0]) == [True, False, False]
