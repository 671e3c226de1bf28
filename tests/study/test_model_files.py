import gzip
import json

import cobra
import pytest

import pta_core as pta
from pta_core.network import files
from pta_core.network.files import bundled_model, read_network

from toys import write_model

WRITERS = {
    "xml": cobra.io.write_sbml_model,
    "json": cobra.io.save_json_model,
    "yaml": cobra.io.save_yaml_model,
    "mat": cobra.io.save_matlab_model,
}


@pytest.fixture(scope="module")
def sbml():
    return gzip.decompress(bundled_model("textbook").read_bytes()).decode()


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("packed", [False, True])
def test_every_format_gives_the_same_network(textbook, tmp_path, kind, packed):
    path = tmp_path / f"model.{kind}"
    WRITERS[kind](cobra.io.read_sbml_model(bundled_model("textbook")), str(path))
    if packed:
        (path := tmp_path / f"MODEL.{kind.upper()}.GZ").write_bytes(
            gzip.compress((tmp_path / f"model.{kind}").read_bytes())
        )
    found = read_network(path)
    for key, reaction in textbook.network.reactions.items():
        other = found.reactions[key]
        assert (other.stoichiometry, other.lower, other.objective) == (
            reaction.stoichiometry,
            reaction.lower,
            reaction.objective,
        )
    assert found.metabolites["atp_c"].charge == -4


def test_a_charge_that_the_sbml_omits_is_unknown_and_not_zero(sbml, tmp_path):
    (tmp_path / "m.xml").write_text(sbml.replace('fbc:charge="-4"', ""))
    metabolites = read_network(tmp_path / "m.xml").metabolites
    assert (metabolites["atp_c"].charge, metabolites["h2o_c"].charge) == (None, 0)


def test_duplicate_ids_are_named(sbml, tmp_path):
    (tmp_path / "m.xml").write_text(sbml.replace('id="R_PGK"', 'id="R_PGI"'))
    with pytest.raises(pta.InputError, match="share the id R_PGI"):
        read_network(tmp_path / "m.xml")
    (tmp_path / "m.json").write_text(
        json.dumps({"metabolites": [{"id": "a"}, {"id": "a"}], "reactions": []})
    )
    with pytest.raises(pta.InputError, match="share the id a"):
        read_network(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m.xml", b"<sbml><model>", "not a valid SBML model"),
        ("m.json", b"{}", "'metabolites' is missing"),
        ("m.yaml", b"a: [", "not a valid YAML model"),
        ("m.mat", b"nonsense", "not a valid MAT model"),
        ("m.xml.gz", b"not packed", "cannot be read"),
        ("m.docx", b"", "not a known kind of model file"),
        ("m.npz", b"PK", "not a usable numerical problem"),
        ("m.xml", b"<reaction " * 50_001, "the limit is 50,000"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(pta.InputError, match=message):
        pta.load(tmp_path / name)


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_MODEL_BYTES", 1_000_000)
    (tmp_path / "m.xml.gz").write_bytes(gzip.compress(bytes(2_000_000)))
    with pytest.raises(pta.InputError, match="unpacked, is larger than the limit"):
        read_network(tmp_path / "m.xml.gz")


def test_infinite_bounds_are_capped_openly(tmp_path):
    species = {"g6p_c": {}, "f6p_c": {}}
    reactions = {
        "IN": ("= g6p_c", 0, 5),
        "PGI": ("g6p_c = f6p_c", "-inf", "inf"),
        "OUT": ("f6p_c =", 0, 5),
    }
    found = pta.assess(write_model(tmp_path / "m.json", species, reactions))
    assert found.prepared.problem.ub.max() == 1000
    assert (
        "1 reactions have infinite bounds, which are capped at ±1000."
        in found.summary()["assumptions"]
    )


@pytest.mark.parametrize(
    "name",
    [
        "iCH360.json.gz",
        "ECC2.sbml.gz",
        "ecoli_core_model.mat",
        "carveme_M_genitalium_G37.xml.gz",
        "modelseed_S_aureus.json.gz",
    ],
)
def test_published_models_reach_anomalies_with_most_reactions_constrained(reference, name):
    found = pta.assess(reference / "data" / "models" / name, repair=True)
    assert found.status == "done"
    assert len(found.anomalies) > 0
    internal = found.coverage[~found.coverage.reason.str.match("blocked|exchange|biomass")]
    assert internal.constrained.mean() >= 0.8


@pytest.mark.parametrize("name", ["iJO1366", "salmonella"])
def test_the_genome_scale_examples_reach_a_proved_mode(name):
    found = pta.assess(f"example:{name}", repair=True, max_seconds=600)
    assert found.status == "done"
    assert len(found.applied) > 0


def test_a_model_through_which_nothing_flows_gets_its_cause_and_no_empty_result(reference):
    found = pta.assess(reference / "data" / "models" / "yeast_jol2012.yaml", repair=True)
    assert (found.status, found.applied) == ("infeasible", [])
    assert "No exchange can carry any flux" in found.verdict
