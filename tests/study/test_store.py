import io
import json
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import cobra
import pytest

import pta_core as pta
from pta_core.network.files import bundled_model
from pta_core.study.record import StudyRecord
from pta_core.study.study import Study
from pta_core.thermo.measurements import Rate

LUMP = pta.Lump(metabolite="13dpg_c", first="GAPD", second="PGK")
EDIT_FOREVER = """
import sys, pathlib, pta_core as pta
folder = pta.StudyFolder(pathlib.Path(sys.argv[1]))
while True:
    study = folder.update(lambda s: s.with_change(pta.Exempt(reaction="PGI"), "x" * 5000))
    print(len(study.record.edits), flush=True)
"""


@pytest.fixture
def folder(core):
    return pta.StudyFolder.create(core)


def test_a_study_reopens_and_travels_as_a_zip(folder):
    saved = folder.update(lambda study: study.with_change(LUMP, "channelled"))
    assert pta.StudyFolder.saved()[0].read().record == saved.record
    copy = pta.StudyFolder.from_zip("x.zip", folder.as_zip()).read()
    assert copy.record == saved.record
    assert copy.model_path.read_bytes() == bundled_model("textbook").read_bytes()


def test_a_study_of_format_version_1_opens_whole():
    text = (Path(__file__).parent / "format_1.json").read_text()
    record = StudyRecord.model_validate_json(text)
    assert_holds(json.loads(record.model_dump_json()), json.loads(text) | {"format_version": 2})
    assert len({edit.change.kind for edit in record.edits}) == 9


def test_the_results_of_a_format_1_study_do_not_turn_stale():
    record = StudyRecord.model_validate_json((Path(__file__).parent / "format_1.json").read_text())
    study = Study(Path("unread.xml"), record)
    # As the release that wrote format 1 computes them.
    assert [study.fingerprint(name) for name in record.conditions] == [
        "7919d9665bb0d0d6e0ed3609",
        "2b79dbea56b4b4ee1f750521",
    ]


def assert_holds(new, old):
    """`new` has all that `old` has, and may have more keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    else:
        assert new == old


def test_a_study_from_a_newer_release_is_refused_and_left_alone(folder):
    file = folder.path / "study.json"
    file.write_text(text := file.read_text().replace('"format_version": 2', '"format_version": 3'))
    with pytest.raises(pta.InputError, match="newer"):
        folder.update(lambda study: study)
    assert file.read_text() == text


@pytest.mark.parametrize("delay", [0.0, 0.013, 0.05, 0.11])
def test_a_kill_at_any_moment_loses_no_saved_edit_and_leaves_no_lock(folder, delay):
    with subprocess.Popen(
        [sys.executable, "-c", EDIT_FOREVER, folder.path], stdout=subprocess.PIPE
    ) as editor:
        first = editor.stdout.readline()
        time.sleep(delay)
        editor.kill()
        confirmed = int([first, *editor.stdout.read().splitlines()][-1])
    assert len(folder.read().record.edits) in (confirmed, confirmed + 1)
    assert folder.update(lambda study: study.with_change(LUMP)).record.edits[-1].change == LUMP


def test_simultaneous_editors_lose_none_of_each_others_edits(folder):
    def edit(name):
        for n in range(15):
            pta.StudyFolder(folder.path).update(
                lambda s, n=n: s.with_change(pta.Exempt(reaction="PGI"), f"{name}{n}")
            )

    tabs = [threading.Thread(target=edit, args=(name,)) for name in "ab"]
    for tab in tabs:
        tab.start()
    for tab in tabs:
        tab.join()
    assert {edit.note for edit in folder.read().record.edits} >= {
        f"{name}{n}" for name in "ab" for n in range(15)
    }


def test_undo_is_refused_while_a_later_edit_builds_on_it(core):
    study = core.with_change(LUMP).with_change(pta.Exempt(reaction="GAPD_PGK"))
    lump, exempt = study.record.edits[-2:]
    with pytest.raises(pta.InputError, match="undo that first"):
        study.without_edits(lump.id)
    assert study.without_edits(exempt.id, lump.id).fingerprint("glucose") == core.fingerprint(
        "glucose"
    )


def test_a_reaction_with_a_measured_rate_cannot_be_removed(core):
    with pytest.raises(pta.InputError, match="has a rate for EX_ac_e"):
        core.with_change(pta.RemoveReaction(reaction="EX_ac_e"))


def test_edits_reach_every_condition_and_limits_only_their_own(core):
    study = core.with_copied_condition("glucose", "other")
    limited = study.with_change(
        pta.LimitInCondition(reaction="PFL", lower=0, upper=0, condition="other")
    )
    assert limited.fingerprint("glucose") == study.fingerprint("glucose")
    assert [
        limited.situation(name).network.reactions["PFL"].upper for name in ("glucose", "other")
    ] == [1000, 0]
    assert all(
        "GAPD_PGK" in study.with_change(LUMP).situation(name).network.reactions
        for name in ("glucose", "other")
    )


def zipped(folder, extra, model_file=None):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(folder.as_zip())) as source,
        zipfile.ZipFile(data, "w") as target,
    ):
        for name in source.namelist():
            content = source.read(name)
            if model_file and name == "study.json":
                content = json.dumps(json.loads(content) | {"model_file": model_file})
            target.writestr(name, content)
        for name in extra:
            target.writestr(name, "print('ran')")
    return data.getvalue()


def test_a_zip_writes_only_a_studys_own_files(folder, tmp_path):
    strays = [
        "../out.txt",
        "inputs/../../out.txt",
        "inputs/..\\..\\out.txt",
        f"{tmp_path}/out.txt",
        "runs/../out.json",
        "runs/a/x.py",
        "sitecustomize.py",
    ]
    opened = pta.StudyFolder.from_zip("x.zip", zipped(folder, strays), tmp_path / "deep" / "er")
    assert {p.relative_to(opened.path).as_posix() for p in opened.path.rglob("*.*")} == {
        "study.json",
        "inputs/textbook.xml.gz",
    }
    assert not list(tmp_path.rglob("out.*"))


def test_a_zip_cannot_point_at_a_file_outside_itself(folder, tmp_path):
    with pytest.raises(pta.InputError, match="model_file"):
        pta.StudyFolder.from_zip("x.zip", zipped(folder, [], "../../secret.xml"), tmp_path / "new")
    assert not list((tmp_path / "new").iterdir())


def test_the_export_shows_the_edits_and_keeps_everything_else(core, tmp_path):
    swap = pta.SetEquation(
        reaction="ME1", stoichiometry=core.network.reactions["ME2"].stoichiometry
    )
    sink = pta.AddReaction(reaction="SK_e4p", stoichiometry={"e4p_c": -1}, lower=0, upper=1)
    pta.export(
        pta.with_fix(core, [LUMP, swap, sink], "=see <b>paper</b> & co"), tmp_path / "out.xml"
    )
    original, curated = map(
        cobra.io.read_sbml_model, (bundled_model("textbook"), tmp_path / "out.xml")
    )
    assert {r.id for r in curated.reactions} == {r.id for r in original.reactions} - {
        "GAPD",
        "PGK",
    } | {"GAPD_PGK", "SK_e4p"}
    assert curated.reactions.FRD7.bounds == (0, 0)
    assert curated.reactions.ME1.reaction == original.reactions.ME2.reaction
    assert {gene.id for gene in curated.reactions.GAPD_PGK.genes} == {"b1779", "b2926"}
    assert "paper" in curated.reactions.GAPD_PGK.notes["PTA Workbench"]
    for key in (
        "FRUpts2",
        "EX_glc__D_e",
        "Biomass_Ecoli_core",
    ):  # blocked, or bounded by the condition
        ours, theirs = curated.reactions.get_by_id(key), original.reactions.get_by_id(key)
        assert (ours.bounds, ours.annotation, ours.gene_reaction_rule) == (
            theirs.bounds,
            theirs.annotation,
            theirs.gene_reaction_rule,
        )
    assert set(curated.metabolites.atp_c.annotation["chebi"]) == set(
        original.metabolites.atp_c.annotation["chebi"]
    )
    assert curated.slim_optimize() == pytest.approx(original.slim_optimize())
    assert (tmp_path / "out-changes.csv").read_text().count(",'=see <b>paper</b> & co") == 3


def test_the_export_keeps_sbml_ids_that_have_no_prefix(tmp_path):
    cobra.io.write_sbml_model(
        cobra.io.read_sbml_model(bundled_model("textbook")), str(tmp_path / "a.xml")
    )
    (tmp_path / "b.xml").write_text(
        (tmp_path / "a.xml").read_text().replace('"R_', '"r_').replace('"M_', '"s_')
    )
    pta.export(pta.load(tmp_path / "b.xml"), tmp_path / "out.xml")
    text = (tmp_path / "out.xml").read_text()
    assert 'id="r_PGI"' in text
    assert 'id="s_atp_c"' in text
    with pytest.raises(pta.InputError, match="never overwritten"):
        pta.export(pta.load(tmp_path / "b.xml"), tmp_path / "b.xml")


@pytest.mark.parametrize(
    "name",
    [
        "ECC2.sbml.gz",
        "carveme_M_genitalium_G37.xml.gz",
        "ecoli_core_model.mat",
        "modelseed_S_aureus.json.gz",
        "yeast_jol2012.yaml",
    ],
)
def test_any_model_comes_back_from_its_export_unchanged(reference, tmp_path, name):
    study = pta.load(reference / "data" / "models" / name)
    pta.export(study, tmp_path / "out.xml.gz")
    before, after = study.network, pta.load(tmp_path / "out.xml.gz").network

    def essentials(network):
        reactions = {
            r.id: (r.stoichiometry, r.lower, r.upper, r.objective, r.subsystem)
            for r in network.reactions.values()
        }
        return reactions, {
            m.id: (m.compartment, m.formula, m.charge, m.annotations)
            for m in network.metabolites.values()
        }

    assert essentials(after) == essentials(before)


def test_a_new_rate_takes_the_place_of_the_limit_that_repaired_the_old_one(core):
    limit = pta.LimitInCondition(reaction="EX_ac_e", lower=1, upper=2, condition="glucose")
    study, rates = core.with_change(limit), core.record.conditions["glucose"].rates
    same = study.with_condition("glucose", rates=rates | {"PGI": Rate(lower=0)})
    remeasured = study.with_condition("glucose", rates=rates | {"EX_ac_e": Rate(mean=5, sd=1)})
    lowers = [s.situation("glucose").network.reactions["EX_ac_e"].lower for s in (same, remeasured)]
    assert lowers == [1, 3]
