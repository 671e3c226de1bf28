import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pta_core as pta
from pta_core.network.formulas import parse_formulas
from pta_core.network.model import Metabolite, Network
from pta_core.thermo.matching import match_compounds

ATP_KEY, ATP = "ZKHQWZAMYRWXGA", {"formula": "C10H12N5O13P3", "charge": -4}


def match(overrides=None, id="x1", compartment="c", **fields):
    network = Network("toy", {compartment: ""}, {id: Metabolite(id, compartment, **fields)}, {})
    return match_compounds(network, overrides or {})[id]


@pytest.mark.parametrize(
    "evidence",
    [
        *(
            {"id": key}
            for key in ("atp_c", "atp[c]", "M_atp_c", "cpd00002_c0", "C00002_c", "MNXM3@c")
        ),
        {"annotations": {"bigg.metabolite": ["atp"]}},
        {"annotations": {"kegg.compound": ["C00002"]}},
        {"annotations": {"seed.compound": ["cpd00002"]}},
        {"annotations": {"chebi": ["CHEBI:30616"]}},
        {"annotations": {"metanetx.chemical": ["MNXM3"]}},
        {"annotations": {"inchi_key": ["ZKHQWZAMYRWXGA-KQYNXXCUSA-N"]}},
        {"notes": {"KEGG Compound": "C00002;D08646"}},
        {"name": "Adenosine 5'-triphosphate"},
        {"name": "ATP [cytoplasm]"},
    ],
)
def test_each_kind_of_evidence_finds_atp(evidence):
    found = match(**ATP | evidence)
    assert found.compound.inchi_key.startswith(ATP_KEY)
    assert found.has_energy


def test_a_match_with_another_formula_is_no_match():
    found = match(id="adp_c", **ATP)
    assert found.compound is None
    assert found.doubt == "the formula differs"


def test_a_match_in_another_state_of_oxidation_is_no_match():
    assert match(id="nad_c", formula="C21H27N7O14P2", charge=-2).compound is None


def test_a_wrong_annotation_gives_way_to_one_that_fits_the_formula():
    found = match(annotations={"bigg.metabolite": ["adp"], "kegg.compound": ["C00002"]}, **ATP)
    assert found.compound.inchi_key.startswith(ATP_KEY)


@given(st.integers(11, 16))
@settings(max_examples=6)
def test_a_missing_charge_or_formula_follows_the_protonation_state_that_is_given(hydrogens):
    assert match(id="atp_c", formula=f"C10H{hydrogens}N5O13P3").charge == hydrogens - 16
    borrowed = match(id="atp_c", charge=hydrogens - 16)
    assert (borrowed.formulas[0]["H"], borrowed.borrowed) == (hydrogens, ["formula"])


@pytest.mark.parametrize("key", ["h_c", "cpd00067_c0"])
def test_a_proton_without_formula_is_still_a_proton(key):
    assert match(id=key).is_proton


def test_formulas_with_alternatives_and_blanks():
    assert parse_formulas("HPO4;HO4P") == [{"H": 1, "P": 1, "O": 4}]
    assert len(parse_formulas("HSR;HX")) == 2
    assert parse_formulas("Na") == [{"Na": 1}]
    assert parse_formulas("NaN") == parse_formulas("(C6H10O5)n") == parse_formulas(None) == []


def test_overrides_set_and_unset_a_match_and_are_checked():
    assert match({"x1": "kegg:C00002"}, **ATP).compound.inchi_key.startswith(ATP_KEY)
    assert match({"x1": "CHEBI:30616"}, **ATP).evidence == "your choice"
    assert match({"atp_c": "none"}, id="atp_c", name="ATP", **ATP).compound is None
    with pytest.raises(pta.InputError, match="x1 cannot be matched to kegg:C00008"):
        match({"x1": "kegg:C00008"}, **ATP)


def test_copies_of_an_unknown_compound_share_their_free_dimension():
    copies = [Metabolite(f"s_{n}", c, "unheardofine", "C99H9", 0) for n, c in enumerate("ce")]
    found = match_compounds(Network("toy", {"c": "", "e": ""}, {m.id: m for m in copies}, {}), {})
    assert found["s_0"].key == found["s_1"].key
