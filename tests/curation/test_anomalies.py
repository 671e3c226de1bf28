import math

import pytest

import pta_core as pta
from pta_core.network.edits import parse_equation
from pta_core.progress import Monitor
from pta_core.study.assessment import assess_case
from pta_core.study.cases import StudyCase
from pta_core.thermo.measurements import Concentration


@pytest.fixture(scope="module")
def curator(core):
    return pta.Curator(pta.assess(core))


def test_the_shares_of_the_pushing_reactions_sum_to_each_z_score(curator):
    for row in curator.anomalies.itertuples():
        assert curator.card(row.item).pushers.z_share.sum() == pytest.approx(row.z_score, abs=1e-5)


def test_anomalies_of_one_bottleneck_share_a_group(curator):
    groups = curator.anomalies.set_index("item").group
    assert groups["13dpg_c"] == groups["pi_c"] == "GAPD" != groups["cit_c"]


def test_the_profile_follows_the_flux_and_runs_downhill_at_the_mode(curator):
    path = curator.card("13dpg_c").path
    steps = list(path.reaction)
    assert steps[steps.index("GAPD") + 1] == "PGK"
    assert (path.required <= -0.1 + 1e-9).all()
    assert path.set_index("reaction").expected["GAPD"] > 0


def test_fixes_are_tried_and_ranked_and_do_what_their_trial_says(core, curator):
    best, *others = curator.try_fixes("13dpg_c")
    assert best.solves_it
    assert not others[-1].solves_it
    after = pta.assess(pta.with_fix(core, best.candidate.changes, "a note"))
    assert after.mode_objective == pytest.approx(best.objective)
    assert "13dpg_c" not in set(after.anomalies.metabolite)
    assert pta.Lump(metabolite="13dpg_c", first="GAPD", second="PGK") in [
        t.candidate.changes[0] for t in (best, *others)
    ]


def test_oxygen_is_offered_as_a_false_positive_and_can_be_accepted(core, curator):
    (accept,) = [c for c in curator.card("o2_c").candidates if c.cause == "false positive"]
    assert accept.likely
    study = pta.with_fix(core, accept.changes, "")
    assert study.fingerprint("glucose") == core.fingerprint("glucose")
    assert pta.Curator(pta.assess(study)).anomalies.set_index("item").accepted["o2_c"]


def test_an_anomalous_standard_energy_is_flagged(core):
    measured = {key: Concentration(log_mean=-7, log_sd=0) for key in ("2pg_c", "pep_c")}
    study = core.with_condition("glucose", concentrations=measured)
    found = pta.assess(study.with_change(pta.SetEnergy(reaction="ENO", mean=5.9, sd=3)))
    row = pta.Curator(found).anomalies.set_index("item").loc["ENO"]
    assert (row.kind, row.z_score) == ("standard energy", pytest.approx(-2))


def test_ten_millimolar_outside_the_cell_is_anomalous_even_at_a_small_z(core):
    inside = {"o2_c": Concentration(log_mean=math.log(0.02), log_sd=0)}
    found = pta.assess(core.with_condition("glucose", concentrations=inside, medium=None))
    row = found.anomalies.set_index("metabolite").loc["o2_e"]
    assert abs(row.z_score) < 1
    assert row.concentration_M > 0.02


def test_a_one_way_reaction_that_forces_a_direction_elsewhere_is_a_suspect(core):
    found = pta.assess(core.with_change(pta.SetBounds(reaction="GND", lower=-1000, upper=0)))
    curator = pta.Curator(found)
    item = next(
        i
        for i in curator.anomalies.item
        if "TKT2" in [s.reaction for s in curator.card(i).suspects[:1]]
    )
    assert "GND" in [suspect.reaction for suspect in curator.card(item).suspects[:3]]


def test_a_lump_is_the_sum_of_its_reactions_in_equation_and_energy(core):
    study = core.with_change(pta.Lump(metabolite="13dpg_c", first="GAPD", second="PGK"))
    net = study.network.reactions["GAPD_PGK"]
    assert net.stoichiometry == parse_equation(
        "g3p_c + nad_c + pi_c + adp_c = 3pg_c + atp_c + h_c + nadh_c"
    )
    assert net.gene_rule == "(b1779) and (b2926)"
    before, after = (pta.assess(s).coverage.set_index("reaction").drg0_mean for s in (core, study))
    assert after["GAPD_PGK"] == pytest.approx(before["GAPD"] - before["PGK"])


def test_an_unbalanced_equation_is_refused(core):
    change = pta.SetEquation(reaction="PGI", stoichiometry={"g6p_c": -1, "pyr_c": 1})
    with pytest.raises(pta.InputError, match=r"PGI would be unbalanced.*-3 C"):
        pta.with_fix(core, [change], "")


@pytest.mark.parametrize(
    "change",
    [
        pta.SetBounds(reaction="G6PDH2r", lower=0, upper=0),
        pta.SetBounds(reaction="PPC", lower=-1000, upper=1000),
        pta.SetBounds(reaction="EX_fru_e", lower=-5, upper=0),
        pta.Lump(metabolite="13dpg_c", first="GAPD", second="PGK"),
        pta.AddReaction(reaction="SK", stoichiometry={"e4p_c": -1}, lower=-1, upper=1),
        pta.RemoveReaction(reaction="PDH"),
        pta.Exempt(reaction="GAPD"),
        pta.SetEnergy(reaction="TPI", mean=20, sd=1),
    ],
    ids=lambda change: change.describe(),
)
def test_what_is_remembered_across_an_edit_changes_no_result(core, curator, change):
    study = core.with_change(change)
    cold = pta.assess(study)
    warm = assess_case(StudyCase(study, "glucose"), Monitor(), memory=curator.assessment.memory)
    assert warm.coverage.equals(cold.coverage)
    assert warm.mode_objective == pytest.approx(cold.mode_objective, abs=1e-4)
