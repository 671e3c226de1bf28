"""Section 3.1 of Gollub et al. (2021), on the whole of iML1515 with the data of Gerosa et al."""

import pytest

import pta_core as pta

pytestmark = pytest.mark.xdist_group("iML1515")


def study_of(reference, condition):
    data = reference / "data"
    tables = {name: data / "gerosa2015" / f"{name}.csv" for name in ("rates", "concentrations")}
    return pta.load(data / "models" / "iML1515.xml.gz", condition=condition, medium="M9", **tables)


@pytest.fixture(scope="module", params=["glucose", "acetate"])
def repaired(request, reference):
    return pta.Curator(pta.assess(study_of(reference, request.param), repair=True))


def test_the_propionate_cycle_is_found_and_the_papers_fix_resolves_it(reference):
    study = study_of(reference, "glucose")
    found = pta.assess(study)
    (place,) = [
        i for i, c in enumerate(found.conflicts) if set(c.parts[0]) == {"ACCOAL", "PTA2", "PPAKr"}
    ]
    trials = {
        frozenset(c.reaction for c in t.candidate.changes): t
        for t in pta.Curator(found).try_fixes(place)
    }
    # PPAt4pp is the transport that lets propionate be secreted.
    assert trials[frozenset({"ACCOAL", "PPCSCT", "PPAt4pp"})].solves_it


def test_glutamate_5_phosphate_is_offered_as_channelled(repaired):
    assert repaired.anomalies.set_index("item").z_score["glu5p_c"] < -1
    card = repaired.card("glu5p_c")
    assert card.candidates[0].changes == [
        pta.Lump(metabolite="glu5p_c", first="GLU5K", second="G5SD")
    ]
    assert list(card.path.reaction) == ["GLU5K", "G5SD"]


def test_pgcd_is_offered_ubiquinone(repaired):
    item = repaired.anomalies.query("group == 'PGCD'").item.iloc[0]
    fix = pta.SetEquation(
        reaction="PGCD", stoichiometry={"3pg_c": -1, "q8_c": -1, "3php_c": 1, "q8h2_c": 1}
    )
    assert [fix] in [candidate.changes for candidate in repaired.card(item).candidates]
