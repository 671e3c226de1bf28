import math

import numpy as np
import pandas as pd
import pytest
import scipy.linalg

import pta_core as pta
from pta_core.thermo.compartments import Compartment, guess_roles
from pta_core.thermo.measurements import Rate

from toys import write_model

FARADAY, RT = 96.485, 8.31446e-3 * 310.15


def coverage(study):
    return pta.assess(study, repair=True).coverage.set_index("reaction")


def place(ph, volts, outside=False):
    return Compartment(ph=ph, ionic_strength_M=0.1, pmg=3, potential_V=volts, outside=outside)


def test_energies_match_those_published_for_ich360(reference):
    models = reference / "data" / "models"
    published = pd.read_csv(models / "iCH360_drg0_prime_mean.csv", index_col=0)["0"]
    root = pd.read_csv(models / "iCH360_drg0_cov_sqrt.csv.gz", index_col=0)
    found = pta.assess(models / "iCH360.xml.gz")
    ours = found.coverage.set_index("reaction").loc[published.index]
    both = ours.energy_known & (np.linalg.norm(root, axis=1) < 1000)
    assert both.sum() >= 233
    np.testing.assert_allclose(ours.drg0_mean[both], published[both], atol=0.1)
    problem = found.prepared.problem
    shared = np.isin(problem.constrained, both.index[both])
    theirs, mine = root.loc[problem.constrained[shared]].to_numpy(), problem.drg0_sqrt[shared]
    np.testing.assert_allclose(mine @ mine.T, theirs @ theirs.T, atol=1e-3)


def test_the_mat_file_without_charges_or_annotations_gives_textbooks_energies(reference, textbook):
    mat = coverage(
        pta.load(reference / "data" / "models" / "ecoli_core_model.mat")
    ).drg0_mean.dropna()
    expected = coverage(textbook).drg0_mean.dropna().rename({"PYRt2": "PYRt2r"})
    assert set(mat.index) == set(expected.index)
    np.testing.assert_allclose(mat[expected.index], expected, atol=1e-6)


def test_an_ion_crossing_two_membranes_feels_each_potential_and_ph(tmp_path):
    ion, proton = {"formula": "Xx", "charge": 2}, {"formula": "H", "charge": 1}
    species = {f"ion_{c}": ion | {"compartment": c} for c in "ecm"}
    species |= {f"h_{c}": proton | {"compartment": c} for c in "ecm"}
    reactions = {
        "IN": ("= ion_e", 0, 10),
        "T1": ("ion_e + h_e = ion_c + h_c", -10, 10),
        "T2": ("ion_c + h_c = ion_m + h_m", -10, 10),
        "OUT": ("ion_m =", 0, 10),
        "H_IN": ("= h_e", 0, 10),
        "H_OUT": ("h_m =", 0, 10),
    }
    places = {"e": place(5, 0.0, True), "c": place(7, -0.06), "m": place(7.5, -0.2)}
    study = pta.load(write_model(tmp_path / "m.json", species, reactions))
    found = coverage(study.with_settings(compartments=places)).drg0_mean
    assert found["T1"] == pytest.approx(3 * FARADAY * -0.06 - RT * math.log(10) * 2, abs=0.01)
    assert found["T2"] == pytest.approx(3 * FARADAY * -0.14 - RT * math.log(10) * 0.5, abs=0.01)


def test_energies_and_their_errors_sum_to_zero_round_every_cycle(textbook):
    problem = pta.assess(textbook, repair=True).prepared.problem
    cycles = scipy.linalg.null_space(problem.S[:, problem.gamma].toarray())
    assert cycles.shape[1] > 5
    np.testing.assert_allclose(cycles.T @ problem.drg0_mean, 0, atol=1e-8)
    np.testing.assert_allclose(cycles.T @ problem.drg0_sqrt, 0, atol=1e-8)


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        (
            {"atp_c": -1, "adp_c": 1, "pi_c": 1, "h_c": 1},
            "unbalanced: the products have +2 H, +1 O",
        ),
        (
            {"atp_c": -1, "h2o_c": -1, "adp_c": 1, "pi_c": 1, "h_c": 1, "nad_c": -1, "nadh_c": 1},
            "unbalanced",
        ),
    ],
)
def test_an_unbalanced_reaction_gets_no_energy(core, terms, reason):
    row = coverage(core.with_change(pta.SetEquation(reaction="ATPM", stoichiometry=terms))).loc[
        "ATPM"
    ]
    assert not row.constrained
    assert row.reason.startswith(reason)
    assert math.isnan(row.drg0_mean)


def test_a_missing_proton_is_made_up_and_changes_no_energy(core):
    terms = {"atp_c": -1, "h2o_c": -1, "adp_c": 1, "pi_c": 1}
    row = coverage(core.with_change(pta.SetEquation(reaction="ATPM", stoichiometry=terms))).loc[
        "ATPM"
    ]
    assert row.drg0_mean == pytest.approx(coverage(core).drg0_mean["ATPM"])
    assert row.remark == "balanced with +1 H+"


def test_coverage_gives_every_reaction_its_reason(core):
    reasons = coverage(core).reason
    assert len(reasons) == 95
    assert reasons[["PGI", "H2Ot", "EX_ac_e", "Biomass_Ecoli_core", "FRD7"]].tolist() == [
        "constrained",
        "water transport",
        "exchange or sink",
        "biomass",
        "blocked: its bounds are zero",
    ]
    assert reasons["FRUpts2"].startswith("blocked")


def test_gamma_can_be_limited_to_a_compartment(core):
    reasons = coverage(core.with_settings(only_compartments=["c"])).reason
    assert (reasons["PGI"], reasons["GLCpts"]) == ("constrained", "outside the chosen compartments")


def test_gamma_can_be_limited_to_a_subsystem(reference):
    path = reference / "data" / "models" / "ecoli_core_model.mat"
    table = coverage(pta.load(path, only_subsystems=["Pentose Phosphate Pathway"]))
    assert set(table.index[table.constrained]) == {
        "G6PDH2r",
        "PGL",
        "GND",
        "RPE",
        "RPI",
        "TKT1",
        "TKT2",
        "TALA",
    }


def test_an_own_energy_changes_that_reaction_alone(core):
    before, after = (
        coverage(core),
        coverage(core.with_change(pta.SetEnergy(reaction="PGI", mean=-4, sd=0.5))),
    )
    assert after.loc["PGI", ["drg0_mean", "drg0_sd"]].tolist() == pytest.approx([-4, 0.5])
    np.testing.assert_allclose(after.drg0_mean.drop("PGI"), before.drg0_mean.drop("PGI"), atol=1e-9)


def test_an_own_energy_cannot_open_a_cycle_that_could_spin(textbook):
    study = textbook.with_change(pta.SetEnergy(reaction="FRD7", mean=-20, sd=1))
    found = pta.assess(study)
    assert found.status == "infeasible"
    assert found.coverage.set_index("reaction").drg0_mean["SUCDi"] == pytest.approx(20)


def test_own_energies_that_leave_a_cycle_open_are_refused(textbook):
    energies = [pta.SetEnergy(reaction=key, mean=-20, sd=1) for key in ("FRD7", "SUCDi")]
    with pytest.raises(pta.InputError, match="FRD7, SUCDi do not sum to zero"):
        pta.assess(textbook.with_settings(energies=energies))


def test_widening_adds_variance(core):
    before = coverage(core).drg0_sd["ENO"]
    after = coverage(core.with_change(pta.SetEnergy(reaction="ENO", sd=10))).drg0_sd["ENO"]
    assert after == pytest.approx(math.hypot(before, 10))


def test_a_model_without_chemistry_needs_own_energies(tmp_path):
    reactions = {"IN": ("= foo1", 0, 10), "R": ("foo1 = foo2", 0, 10), "OUT": ("foo2 =", 0, 10)}
    model = write_model(tmp_path / "m.json", {"foo1": {}, "foo2": {}}, reactions)
    with pytest.raises(
        pta.InputError, match="No reaction that can carry flux has a standard energy"
    ):
        pta.assess(model)
    (tmp_path / "e.csv").write_text("reaction,drg0_mean,drg0_sd\nR,9.9,0\n")
    found = pta.assess(pta.load(model, energies=tmp_path / "e.csv"))
    assert found.mode_objective == pytest.approx(10**2 / (2 * (2 * RT) ** 2))


def test_the_outside_is_found_from_exchanges_and_not_from_its_letter(tmp_path):
    species = {
        "a": {"compartment": "c"},
        "b": {"compartment": "e"},
        "d": {"compartment": "e"},
        "f": {"compartment": "mito"},
    }
    reactions = {
        "EX": ("a =", -1, 1),
        "T": ("a = b", -1, 1),
        "R": ("b = d", -1, 1),
        "M": ("d = f", -1, 1),
    }
    network = pta.load(write_model(tmp_path / "m.json", species, reactions)).network
    assert guess_roles(network) == {"c": "outside", "e": "cytosol", "mito": "mitochondrion"}


def test_presets_are_reported_as_assumptions_until_confirmed(core):
    assert "Assumed from the yeast preset: c (pH 7, -60 mV)" in " ".join(
        pta.assess(core.with_settings(preset="yeast")).summary()["assumptions"]
    )
    confirmed = core.with_settings(compartments=core.compartments)
    assert "preset" not in " ".join(pta.assess(confirmed).summary()["assumptions"])


def test_a_minimal_medium_closes_the_nutrients_that_have_no_rate(core):
    study = core.with_condition(
        "glucose", rates={"EX_ac_e": Rate(mean=-10, sd=1)}, medium="M9-anaerobic"
    )
    reactions = study.situation("glucose").network.reactions
    assert [reactions[key].lower for key in ("EX_glc__D_e", "EX_o2_e", "EX_ac_e", "EX_co2_e")] == [
        0,
        0,
        -12,
        -1000,
    ]
