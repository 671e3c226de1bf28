import itertools

import numpy as np
import pytest
import scipy.linalg
from scipy import sparse

import pta_core as pta
from pta_core.network.elementary import elementary_modes
from pta_core.thermo.measurements import Concentration, Rate

from toys import energy_map, feasible_orthants, least_norm, random_problem, toy_problem

GROWING = {"Biomass_Ecoli_core": Rate(lower=0.5)}


def test_core_has_one_forced_cycle_and_none_without_sucdi(textbook):
    study = textbook.with_condition("default", rates=GROWING)
    found = pta.assess(study)
    assert found.status == "infeasible"
    assert found.forced == [{"FRD7": 1, "SUCDi": 1}]
    assert [conflict.kind for conflict in found.conflicts] == ["cycle"]
    without = pta.assess(study.with_change(pta.RemoveReaction(reaction="SUCDi")))
    assert (without.status, without.forced) == ("done", [])


def test_repair_reverses_the_uphill_member_and_leaves_the_callers_study_alone(textbook):
    found = pta.assess(textbook, repair=True)
    assert found.status == "done"
    assert [repair.change for repair in found.applied] == [
        pta.SetBounds(reaction="FRD7", lower=-1000, upper=1000)
    ]
    assert textbook.record.edits == []
    assert textbook.network.reactions["FRD7"].lower == 0


def test_repair_keeps_off_protected_reactions(textbook):
    other = pta.assess(textbook.with_settings(protected=["FRD7"]), repair=True)
    assert list(other.repairs.reaction) == ["SUCDi"]
    neither = pta.assess(textbook.with_settings(protected=["FRD7", "SUCDi"]), repair=True)
    assert (neither.status, neither.applied, len(neither.conflicts)) == ("infeasible", [], 1)


def test_cycles_forced_only_jointly_are_named_together():
    # X runs one way or the other. Forwards it closes a cycle with P; backwards the steady state
    # of B sends Y backwards too, which closes one with Q.
    reactions = {
        "X": ("A + U = B + V", -10, 10),
        "P": ("B + V = A + U", 0, 10),
        "Y": ("V + C = U + D", -10, 10),
        "Q": ("V + C = U + D", 0, 10),
        **{f"EX_{key}": (f"{key} =", -10, 10) for key in "ABCD"},
    }
    found = pta.assess(toy_problem(reactions, dict.fromkeys("XPYQ", 0.0)))
    assert (found.status, found.forced) == ("infeasible", [])
    (conflict,) = found.conflicts
    assert conflict.kind == "joint cycles"
    assert sorted(conflict.parts, key=sorted) == [{"X": 1, "P": 1}, {"Y": -1, "Q": 1}]
    assert len(found.proposed) == 1


def fewest_exemptions(problem):
    mean, root = energy_map(problem)
    orthants, n = feasible_orthants(problem), len(mean)
    for size in range(n):
        for kept in map(list, itertools.combinations(range(n), n - size)):
            if any(
                least_norm(-(s[:, None] * root)[kept], (0.1 + s * mean)[kept]) < np.inf
                for s in orthants
            ):
                return size
    return n


def test_no_smaller_set_of_exemptions_than_the_repair_exists():
    checked = 0
    for seed in range(40):
        problem = random_problem(seed, n_metabolites=4, n_reactions=8)
        found = pta.assess(problem)
        if feasible_orthants(problem) and any(
            "cycle" in conflict.kind for conflict in found.conflicts
        ):
            checked += 1
            assert 0 < len(found.proposed) <= fewest_exemptions(problem)
            assert pta.assess(problem, repair=True).status == "done"
    assert checked > 10


def test_rates_against_stoichiometry_name_a_minimal_set_and_move_the_looser_rate(textbook):
    rates = {
        "Biomass_Ecoli_core": Rate(mean=1.2, sd=0.1),
        "EX_glc__D_e": Rate(mean=-10, sd=1e-4),
        "EX_ac_e": Rate(lower=0, upper=5),
    }
    study = textbook.with_condition("default", rates=rates)
    found = pta.assess(study)
    (conflict,), (repair,) = found.conflicts, found.proposed
    assert conflict.kind == "rates"
    assert set(conflict.parts[0]) == {"Biomass_Ecoli_core", "EX_glc__D_e"}
    # The published optimum on 10 mmol/gDW/h of glucose is 0.8739.
    assert repair.change.reaction == "Biomass_Ecoli_core"
    assert 0.82 < repair.change.lower < 0.8739
    protected = pta.assess(study.with_settings(protected=["Biomass_Ecoli_core"]))
    assert [repair.change.reaction for repair in protected.proposed] == ["EX_glc__D_e"]
    assert pta.assess(study, repair=True).status == "done"


def test_concentrations_against_energies_are_told_apart_from_cycles(core):
    measured = {
        key: Concentration.from_moments(molar, molar / 50)
        for key, molar in (("2pg_c", 1e-7), ("pep_c", 1e-1))
    }
    study = core.with_condition("glucose", concentrations=measured)
    found = pta.assess(study)
    assert [(c.kind, c.parts) for c in found.conflicts] == [("energies", [{"ENO": 1}])]
    assert "2pg_c" in found.conflicts[0].explanation
    assert list(pta.assess(study, repair=True).repairs.reaction) == ["ENO"]


def test_a_reversed_essential_reaction_is_named_by_the_rate_conflict(core):
    found = pta.assess(core.with_change(pta.SetBounds(reaction="CS", lower=-1000, upper=0)))
    assert found.conflicts[0].suspects[0] == "CS"


def cycles_by_enumeration(S, reversible):
    found = set()
    for size in range(1, S.shape[1] + 1):
        for support in map(list, itertools.combinations(range(S.shape[1]), size)):
            kernel = scipy.linalg.null_space(S[:, support])
            if kernel.shape[1] == 1 and np.abs(kernel).min() > 1e-9:
                one_way = kernel[~reversible[support], 0]
                if (one_way > 0).all() or (one_way < 0).all():
                    found.add(tuple(support))
    return found


@pytest.mark.parametrize("seed", range(15))
def test_elementary_modes_are_exactly_the_minimal_cycles(seed):
    rng = np.random.default_rng(seed)
    S = rng.choice([-2.0, -1, 0, 0, 0, 1, 1], (4, 9))
    reversible = rng.random(9) < 0.4
    modes = elementary_modes(sparse.csc_array(S), np.ones(9, bool), reversible)
    assert modes.complete
    assert {tuple(np.flatnonzero(mode)) for mode in modes.fluxes} == cycles_by_enumeration(
        S, reversible
    )
    np.testing.assert_allclose(S @ modes.fluxes.T, 0, atol=1e-6)


def test_past_the_cap_the_list_of_modes_says_that_it_is_incomplete():
    ring = np.hstack(
        [np.roll(np.eye(8), 1, axis=0) - np.eye(8)] * 2
    )  # two ways for each of 8 steps
    directions = np.ones(16, bool), np.zeros(16, bool)
    assert len(elementary_modes(sparse.csc_array(ring), *directions).fluxes) == 2**8
    capped = elementary_modes(sparse.csc_array(ring), *directions, most=20)
    assert not capped.complete
    assert capped.fluxes.any(axis=0).all()


def test_energy_generating_cycles_appear_with_the_edit_that_makes_one(textbook):
    clean = pta.Curator(pta.assess(textbook)).structure()
    assert (clean.internal, clean.energy_generating) == ([{"FRD7": 1, "SUCDi": 1}], {})
    broken = textbook.with_change(pta.SetBounds(reaction="FBP", lower=-1000, upper=1000))
    broken = broken.with_change(pta.SetBounds(reaction="PFK", lower=-1000, upper=1000))
    cycle = pta.Curator(pta.assess(broken)).structure().energy_generating["ATP"]
    assert cycle == {"FBP": -1, "PFK": -1}
