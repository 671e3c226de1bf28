"""Real laboratory files, with cells whose meaning is known."""

import math

import pandas as pd
import pytest

import pta_core as pta
from pta_core.study.imports import Importer
from pta_core.tables.grid import TableFile
from pta_core.tables.layout import Choices
from pta_core.tables.readings import read_table

THORFINNSDOTTIR, PACZIA = "thorfinnsdottir2023_table_S2.csv", "paczia2012_table_1.xlsx"
PARK, SCHMIDT = "park2016_table_S5.csv", "schmidt2016_proteins.csv"
MALINA, LONG = "malina2021_hplc_cerevisiae.csv", "long2019_fluxes.xlsx"
CHOICES = {
    THORFINNSDOTTIR: {"items": "columns"},
    PACZIA: {"sheet": "Raw data"},
    MALINA: {"items": "columns"},
}


@pytest.fixture(scope="module")
def ecoli():
    return pta.load("example:iJO1366")


def lab_file(reference, name):
    return TableFile.at(reference / "data" / "lab_tables" / name)


@pytest.mark.parametrize(
    ("name", "label", "condition", "nth", "expected"),
    [
        (THORFINNSDOTTIR, "ATP", "Mineral Bioreactor", 0, {"value": 3.2e-3, "unit": "M"}),
        (THORFINNSDOTTIR, "F1,6BP", "Rich Shake flask", 3, {"value": 3.6e-5}),
        (
            THORFINNSDOTTIR,
            "Cys",
            "Mineral Bioreactor",
            0,
            {"status": "below limit", "value": math.nan},
        ),
        (
            PACZIA,
            "Glucose-6-phosphate",
            "E.coli (K12W3110)",
            0,
            {"cell": "B2", "value": 17.65, "sd": 0.53},
        ),
        (PACZIA, "Pyruvate", "E.coli (K12W3110)", 0, {"cell": "B9", "value": 4924, "sd": 509}),
        (
            PACZIA,
            "Glyceraldehyde-3-phosphate",
            "S.cerevisiae (CEN.PK113-7D)",
            0,
            {"cell": "D6", "status": "below limit"},
        ),
        (PARK, "ATP", "E. coli", 0, {"value": 9.63e-3, "lower": 8.13e-3, "upper": 1.14e-2}),
        (PARK, "glu-L", "Yeast", 0, {"value": 3.91e-2}),
        (PARK, "2,3-dihydroxybenzoic acid", "Yeast", 0, {"status": "missing"}),
        (SCHMIDT, "rpoB", "glucose", 0, {"value": 3028}),
        (SCHMIDT, "aceE", "acetate", 0, {"value": 1390}),
        (SCHMIDT, "acnB", "chemostat µ=0.12", 0, {"value": 2813}),
        (MALINA, "Glucose", "t0", 0, {"value": 21.7496}),
        (MALINA, "CDW", "t2", 1, {"value": -0.04}),
        (MALINA, "CDW", "t0", 0, {"status": "missing"}),
        (
            LONG,
            "Gluc.Ext + PEP -> G6P + Pyr",
            "WT",
            0,
            {"cell": "D5", "value": 8.5763, "lower": 8.5645, "upper": 8.5882, "unit": "mmol/gDW/h"},
        ),
        (LONG, "G6P <=> F6P (net)", "WT", 0, {"cell": "D6", "value": 5.9311}),
        (LONG, "Gluc.Ext + PEP -> G6P + Pyr", "glk", 0, {"cell": "D84", "value": 8.0539}),
    ],
)
def test_expected_cell(reference, name, label, condition, nth, expected):
    table = read_table(lab_file(reference, name), Choices(**CHOICES.get(name, {})))
    reading = [r for r in table.of_condition(condition) if label in r.labels][nth]
    for key, value in expected.items():
        wanted = value if isinstance(value, str) else pytest.approx(value, rel=1e-5, nan_ok=True)
        assert getattr(reading, key) == wanted


def imported(study, file, condition, kind="concentrations", **choices):
    return Importer(study, kind, file, Choices(**choices)).read(condition)


def test_micromolar_values_with_errors_reach_the_model_in_mol_per_litre(reference, ecoli):
    found = imported(
        ecoli,
        lab_file(reference, PACZIA),
        "E.coli (K12W3110)",
        sheet="Raw data",
        unit="uM",
        compartment="e",
    )
    assert found.values["g6p_e"].moments == pytest.approx((1.765e-5, 5.3e-7))
    assert found.values["pyr_e"].moments == pytest.approx((4.924e-3, 5.09e-4))
    notes = found.unused.set_index("label").note
    assert notes["Malate"] == "below the detection limit"
    assert all(
        "pool" in notes[label] for label in ("2/3-phosphoglycerate", "NAD(P)", "Leucine/Isoleucine")
    )


def test_old_bigg_ids_with_bounds_reach_the_model(reference, ecoli):
    found = imported(ecoli, lab_file(reference, PARK), "E. coli")
    assert math.exp(found.values["atp_c"].log_mean) == pytest.approx(9.63e-3)
    assert found.values["atp_c"].log_sd == pytest.approx(
        math.log(1.14e-2 / 8.13e-3) / 3.92, rel=1e-3
    )
    assert "glu__L_c" in found.values


def test_grams_per_litre_use_the_molar_mass(reference, ecoli):
    found = imported(ecoli, lab_file(reference, MALINA), "t0", unit="g/L", compartment="e")
    assert found.values["glc__D_e"].moments[0] == pytest.approx(
        (21.7496 + 21.4296 + 21.5795) / 3 / 180.156, rel=1e-4
    )


def test_equations_in_place_of_ids_can_be_matched_by_the_user(reference, ecoli):
    aliases = {"G6P <=> F6P (net)": "PGI"}
    found = imported(
        ecoli, lab_file(reference, LONG), "WT", "rates", aliases=aliases, skip_unknown=True
    )
    assert found.values["PGI"].mean == pytest.approx(5.9311, abs=1e-4)


@pytest.mark.parametrize(
    "condition",
    [
        "acetate",
        "fructose",
        "galactose",
        "glucose",
        "glycerol",
        "gluconate",
        "pyruvate",
        "succinate",
    ],
)
def test_gerosas_workbook_gives_the_concentrations_of_the_tidy_table(reference, ecoli, condition):
    folder = reference / "data" / "gerosa2015"
    found = imported(
        ecoli,
        TableFile.at(folder / "mmc2.xlsx"),
        condition,
        sheet="Metabolite concentrations",
        cell_volume=2.3,
    )
    tidy = (
        pd.read_csv(folder / "concentrations.csv")
        .query("condition == @condition")
        .dropna(subset="mean_mM")
    )
    expected = {
        row.bigg_id: (row.mean_mM / 1e3, row.sd_mM / 1e3)
        for row in tidy.itertuples()
        if "+" not in row.bigg_id
    }
    assert found.values.keys() == expected.keys()
    for key, moments in expected.items():
        assert found.values[key].moments == pytest.approx(moments)


def test_a_sign_column_turns_published_uptakes_into_the_models_signs(reference, core):
    found = imported(
        core, TableFile.at(reference / "data" / "gerosa2015" / "rates.csv"), "glucose", "rates"
    )
    assert found.values == core.record.conditions["glucose"].rates
