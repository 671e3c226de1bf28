import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import integrate, special, stats

import pta_core as pta
from pta_core.cli.main import run
from pta_core.exploration import directions, scores
from pta_core.exploration.marginals import find_peaks, marginal_modes
from pta_core.tables.export import from_csv

from toys import RT, toy_problem, triangle


@pytest.mark.parametrize("n", [200, 2000, 100_000])
@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential", "lognormal"])
def test_noise_makes_no_second_mode(shape, n):
    rng = np.random.default_rng(0)
    assert [len(find_peaks(getattr(rng, shape)(size=n), n).peaks) for _ in range(15)] == [1] * 15


def test_the_clarity_of_a_mixture_is_its_excess_mass():
    rng = np.random.default_rng(0)
    found = find_peaks(rng.normal(5 * (rng.random(100_000) < 0.3)), 100_000)
    grid = np.linspace(0, 12, 12_001)
    density = 0.7 * stats.norm.pdf(grid) + 0.3 * stats.norm.pdf(grid, 5)
    valley = density[:5000].argmin()
    np.testing.assert_allclose([*found.peaks, *found.valleys], [0, 5, grid[valley]], atol=0.1)
    assert found.clarity == pytest.approx(
        np.maximum(density[valley:] - density[valley], 0).sum() / 1000, abs=0.03
    )


def test_a_mode_is_explained_by_the_directions_that_cause_it_and_not_by_its_own_chain():
    rng = np.random.default_rng(1)
    forward = pd.DataFrame(rng.random((4000, 3)) < 0.5, columns=["A", "B", "C"])
    forward["twin"] = high = forward.A & ~forward.C
    flux = pd.DataFrame({"X": rng.normal(10 * high), "flat": rng.normal(size=4000)})
    chains = pd.Series({"X": "X", "flat": "flat"})
    flux = flux.join(pd.DataFrame(rng.normal(size=(4000, 4)), columns=forward.columns))
    chains = pd.concat([chains, pd.Series({"A": "A", "B": "B", "C": "C", "twin": "X"})])
    table = marginal_modes(flux, forward, chains, 4000)
    assert list(table.reaction) == ["X", "X"]
    assert set(table.explanation[1].split(" and ")) == {"A forward", "C backward"}
    assert table.share[1] == high.mean()
    assert table.share_if_so[1] == table.share_explained[1] == 1


@pytest.fixture(scope="module")
def gaussian_draws():
    """One direction that is the sign of ΔrG'° + ln A, with sds 1 and 2. B is unrelated."""
    rng = np.random.default_rng(2)
    log_conc, drg0 = rng.normal(0, 2, (40, 1000, 2)), rng.normal(size=(40, 1000, 1))
    by = ("chain", "draw", "reaction")
    variables = {
        "drg": (by, drg0 + log_conc[..., :1]),
        "drg0": (by, drg0),
        "log_conc": ((*by[:2], "metabolite"), log_conc),
    }
    return xr.Dataset(variables, {"reaction": ["R"], "metabolite": ["A", "B"]})


def test_cohens_d_matches_the_half_normal(gaussian_draws):
    row = directions.separation(gaussian_draws).iloc[0]
    for found, correlation in ((row.d_standard, 1 / 5**0.5), (row.d_activity, 2 / 5**0.5)):
        shift = correlation * np.sqrt(2 / np.pi)
        assert found == pytest.approx(2 * shift / np.sqrt(1 - shift**2), abs=0.04)


def test_the_worth_of_a_measurement_is_its_mutual_information(gaussian_draws):
    table = directions.next_measurements(gaussian_draws, np.random.default_rng(0))
    seen = 4 / np.sqrt(4 + directions.MEASUREMENT_LOG_SD**2)

    def doubt(z):
        p = stats.norm.cdf(z * seen / np.sqrt(5 - seen**2))
        return stats.norm.pdf(z) * (special.entr(p) + special.entr(1 - p)) / np.log(2)

    assert list(table.metabolite) == ["A", "B"]
    np.testing.assert_allclose(table.bits, [1 - integrate.quad(doubt, -8, 8)[0], 0], atol=0.015)
    assert list(table.settles) == ["R", ""]


def test_hellinger_distances_match_quadrature():
    measured = stats.norm(0.4, 0.3)
    for found, predicted in (
        (scores.hellinger_normal(*map(pd.Series, (-0.5, 0.8, 0.4, 0.3))), stats.norm(-0.5, 0.8)),
        (scores.hellinger_uniform(*map(pd.Series, (-2.0, 0.5, 0.4, 0.3))), stats.uniform(-2, 2.5)),
    ):
        grid = np.linspace(-4, 4, 400_001)
        overlap = np.trapezoid(np.sqrt(measured.pdf(grid) * predicted.pdf(grid)), grid)
        assert found[0] == pytest.approx(np.sqrt(1 - overlap), abs=1e-4)


def test_orthants_covering_95_percent_are_counted_where_all_were_seen():
    reactions = {"R": ("A = B", -9, 9), "EA": ("A =", -9, 9), "EB": ("B =", -9, 9)}
    for spread, expected in ((0.5, 2), (2.1, 1)):
        problem = toy_problem(reactions, {"R": -spread * RT * 2**0.5})
        assert pta.sample(problem, min_ess=300).summary()["orthants_covering_95"] == expected


def test_held_out_measurements_score_the_methods_and_constrain_none(core, tmp_path):
    (tmp_path / "c.csv").write_text(
        "metabolite,mean_mM,sd_mM\natp_c,5,1\nfdp_c,1,0.1\npep_c,0.2,0.05\n"
    )
    # TALA and TPI are written against their true directions. PGI's spans zero.
    # Acetate is an input.
    (tmp_path / "r.csv").write_text(
        "reaction,mean,sd\nTKT1,1,0.1\nTALA,-1,0.1\nTPI,-8,1\nPGI,1,2\nEX_ac_e,6,1\n"
    )
    tables = {"held_out_concentrations": tmp_path / "c.csv", "held_out_rates": tmp_path / "r.csv"}
    study = pta.load("example:ecoli-core", **tables)
    assert study.fingerprint("glucose") == core.fingerprint("glucose")
    result = pta.compare(study, flux_samples=300, min_ess=300)
    assert result.status == "done"
    assert result.notes == ["1 of the held-out measurements are also inputs, and are not scored."]
    value = result.scores.set_index(["method", "quantity", "score"]).value
    assert [value["TFS", "directions", key] for key in ("measured", "right", "wrong")] == [2, 1, 1]
    assert value["TFS", "directions", "wrong among the other reactions"] == 1
    predicted = result.sampling.concentrations.set_index("metabolite").log_conc_mean[
        ["atp_c", "fdp_c", "pep_c"]
    ]
    medians = np.array([5, 1, 0.2]) * 1e-3 / np.sqrt(1 + np.array([0.2, 0.1, 0.25]) ** 2)
    errors = predicted / np.log(10) - np.log10(medians)
    assert value["TFS", "log10 concentrations", "RMSE"] == pytest.approx(
        np.sqrt((errors**2).mean())
    )
    assert value["TFS", "log10 concentrations", "r"] == pytest.approx(
        stats.pearsonr(predicted, np.log(medians))[0]
    )


def test_a_contrast_ranks_by_effect_size_and_names_reversals(tmp_path, capsys):
    for name, potentials in (("a", (0, -20, -40)), ("b", (0, 20, 40))):
        triangle(potentials).save(tmp_path / f"{name}.npz")
        options = ["--flux-samples", "2000", "--out", str(tmp_path / name)]
        assert run(["sample", str(tmp_path / f"{name}.npz"), *options]) == 0
    arguments = ["contrast", str(tmp_path / "a"), str(tmp_path / "b"), "--out", str(tmp_path / "c")]
    assert run(arguments) == 0
    table = from_csv(tmp_path / "c" / "contrast.csv")
    assert table.effect_size.abs().is_monotonic_decreasing
    flux = table[table.quantity == "flux"].set_index("item")
    assert flux.reversed.all()
    # Beta(1, 2) has the mean 1/3 and the variance 1/18.
    assert flux.effect_size["AB"] == pytest.approx(-2 / 3 * 18**0.5, abs=0.2)

    summary = tmp_path / "b" / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"converged": False}))
    assert run(arguments) == 2
    assert "did not converge" in capsys.readouterr().err


def test_a_comparison_keeps_the_other_methods_where_tmfa_has_no_state():
    # Each of A and B must move 2.1 sd: outside TMFA's box, inside the region of 12 dimensions.
    reactions = {"IN": ("= A", 1, 2), "AB": ("A = B", 0, 9), "OUT": ("B =", 0, 9)}
    reactions |= {f"EX{i}": (f"X{i} =", 0, 0) for i in range(10)}
    result = pta.compare(toy_problem(reactions, {"AB": 4.2 * RT}), flux_samples=100, min_ess=100)
    assert "TMFA finds no state" in result.verdict
    assert set(result.scores.method) == {"TFS", "Uniform sampling"}
