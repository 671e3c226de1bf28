import csv
import io
import math

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pta_core as pta
from pta_core.study.imports import Importer
from pta_core.study.settings_tables import with_compartments
from pta_core.tables.export import from_csv, to_csv
from pta_core.tables.grid import TableFile
from pta_core.tables.layout import Choices

CLEAN = {"atp_c": (9.6e-3, 1.5e-3), "glu__L_c": (9.6e-2, 4e-3), "pep_c": (1.8e-4, 2e-5)}


def read(study, text, kind="concentrations", condition=None, **choices):
    data = text.encode() if isinstance(text, str) else text
    return Importer(study, kind, TableFile("table.csv", data), Choices(**choices)).read(condition)


def assert_molar(found, expected):
    assert found.values.keys() == expected.keys()
    for key, moments in expected.items():
        assert found.values[key].moments == pytest.approx(moments)


@given(
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str, str.lower, str.title]),
    unit=st.sampled_from([("mM", 1e3), ("µM", 1e6), ("mol/L", 1), ("nmol L-1", 1e9)]),
    title=st.sampled_from([[], [["Metabolomics, run 7"], []], [["Exported", "2026"]]]),
    rows=st.permutations(list(CLEAN)),
    columns=st.permutations(range(3)),
    gaps=st.booleans(),
)
def test_a_table_means_the_same_however_it_is_saved(
    core, separator, decimal, encoding, newline, case, unit, title, rows, columns, gaps
):
    header = [case("metabolite"), f"{case('mean')} ({unit[0]})", f"{case('sd')} ({unit[0]})"]
    body = [
        [key, *(f"{x * unit[1]:.6f}".replace(".", decimal) for x in CLEAN[key])] for key in rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline)
    writer.writerows(title)
    for row in [header, *body]:
        writer.writerows([[row[i] for i in columns], *[["", "", ""]] * gaps])
    assert_molar(read(core, text.getvalue().encode(encoding)), CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "Name\tConcentration [mM]\nATP\t9.6 ± "
        "1.5\nL-Glutamate\t96+/-4\nphosphoenolpyruvate\t0.18±0.02",
        "compound,value,sd,unit\nC00002,9.6,1.5,mM\nGlu,0.096,0.004,M\nPEP,180,20,uM",
        "id,mean\natp[c],9.6±1.5 mM\nglu-L[c],96±4 mM\npep[c],180±20 µM",
        "metabolite,mean,sd\n,mM,mM\natp_c,9.6,1.5\nglu__L_c,96,4\npep_c,0.18,0.02",
        "metabolite,atp_c,glu__L_c,pep_c\nmean_mM,9.6,96,0.18\nsd_mM,1.5,4,0.02",
        "mM,,,\nmetabolite,rep 1,rep 2,rep "
        "3\natp_c,8.1,9.6,11.1\nglu__L_c,92,96,100\npep_c,0.16,0.18,0.2",
        "metabolite,r1 mM,r2 mM,r3 "
        "mM,sd\natp_c,8.1,9.6,11.1,1.5\nglu__L_c,92,96,100,4\npep_c,0.16,0.18,0.2,0.02",
        "metabolite,r1 mM,r2 mM,r3 "
        "mM,mean\natp_c,8.1,9.6,11.1,9.6\nglu__L_c,92,96,100,96\npep_c,0.16,0.18,0.2,0.18",
        "replicate,ATP (mM),Glu (mM),PEP (mM)\n1,8.1,92,0.16\n2,9.6,96,0.18\n3,11.1,100,0.2",
        "metabolite,mM\n"
        + "".join(
            f"{k},{(m + n * s) * 1e3:.4f}\n" for n in (-1, 0, 1) for k, (m, s) in CLEAN.items()
        ),
        "metabolite mean_mM sd_mM\natp_c  9.6 1.5\nglu__L_c 96 4\npep_c 0.18 0.02",
    ],
)
def test_other_layouts_give_the_same_values(core, text):
    assert_molar(read(core, text), CLEAN)


def test_a_workbook_with_several_sheets_asks_which(core):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Data")
    for row in [
        [],
        [None, "metabolite", "mean_M", "sd_M"],
        *([None, key, *v] for key, v in CLEAN.items()),
    ]:
        sheet.append(row)
    book.save(data := io.BytesIO())
    with pytest.raises(pta.InputError, match="Choose one of Sheet, Data"):
        read(core, data.getvalue())
    assert_molar(read(core, data.getvalue(), sheet="data"), CLEAN)


def test_every_row_is_accounted_for_and_none_without_a_value_becomes_a_logarithm(core):
    text = (
        "metabolite,mean_mM,sd_mM\natp_c,1,0.1\nadp_c,<LOD,\namp_c,n.d.,\n"
        "pep_c,0,0\ng6p_c,,\nNucleotides,,\n2pg_c+3pg_c,1,1\nfoo,1,1\nfdp_c,-1,1"
    )
    found = read(core, text)
    assert list(found.values) == ["atp_c"]
    assert len(found.rows) == 9
    notes = found.unused.set_index("label").note
    assert notes["adp_c"] == notes["amp_c"] == "below the detection limit"
    assert "pool" in notes["2pg_c+3pg_c"]
    assert notes["foo"] == "not in the model"


def test_amounts_per_dry_weight_need_and_use_the_cell_volume(core):
    text = "metabolite,mean (µmol/gDW),sd\natp_c,4.6,0.23"
    with pytest.raises(pta.InputError, match="cell volume"):
        read(core, text)
    assert_molar(read(core, text, cell_volume=2.3), {"atp_c": (2e-3, 1e-4)})


def test_a_condition_is_picked_from_a_long_or_a_wide_table(core):
    long = "condition,metabolite,mean_mM,sd_mM\nGlucose,atp_c,9,1\nacetate,atp_c,4,1"
    wide = "metabolite,Glucose mM,Glucose sd,acetate mM,acetate sd\natp_c,9,1,4,1"
    for text in (long, wide):
        assert_molar(read(core, text, condition="ACETATE"), {"atp_c": (4e-3, 1e-3)})
        with pytest.raises(
            pta.InputError, match=r"several conditions\. Choose one of Glucose, acetate"
        ):
            read(core, text)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("concentrations", "metabolite,mean,sd\natp_c,1,0.1", "unit is not stated"),
        ("concentrations", "atp_c,1,0.1\nadp_c,2,0.1", "no header row"),
        (
            "concentrations",
            "metabolite;mean_mM\natp_c;1,234",
            "'1,234' in cell B2 could be a fraction or thousands",
        ),
        ("concentrations", "metabolite,mean_mM,sd_mM\natp_c,9,6,1,5", "Row 2 has more numbers"),
        (
            "concentrations",
            "metabolite,mean_mM,sd_mM\natp_c,1,0.1\nadp_c,l.5,0.1",
            "cell B3: 'l.5' is not a number",
        ),
        ("concentrations", "metabolite,mean_mM,sd_mM\natp_c,1,-0.1", "atp_c .*sd is negative"),
        ("concentrations", "metabolite,mean_mM,sd_mM\natp_c,1,0.1\natp_c,2,0.1", "more than once"),
        ("concentrations", "metabolite,mean_mM,sd_uM\natp_c,1,100", "different units"),
        ("concentrations", "metabolite,mean_M\natp_c,9600", "Check the unit"),
        (
            "concentrations",
            "metabolite,tissue,mM\natp_c,liver,1\natp_c,heart,9",
            "several conditions",
        ),
        ("concentrations", "", "is empty"),
        ("rates", "reaction,lower,upper\nEX_glc__D_e,-9,-11", "lower bound exceeds"),
        ("rates", "reaction,mean,sd\nPGI,1,1\nPGX,1,1", "'PGX' .B3: not in the model"),
        ("rates", "reaction,kind,mean,sd\nEX_glc__D_e,uptake,9.6,0.1", "marked as an uptake"),
        ("energies", "reaction,energy,sd\nPGI,2.5,1", "unit is not stated"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cause(core, kind, text, message):
    with pytest.raises(pta.InputError, match=message):
        read(core, text, kind)


def test_a_typographic_minus_in_utf_8_is_a_minus(core):
    assert (
        read(core, "reaction,mean,sd\nEX_glc__D_e,−9.65,0.04", "rates").values["EX_glc__D_e"].mean
        == -9.65
    )


@pytest.mark.parametrize("header", ["MEAN_MM", "meanMM", "Mean M M", "mean [mmol/l]", "mean in mM"])
def test_millimolar_is_never_taken_for_molar(core, header):
    assert_molar(read(core, f"metabolite,{header},sd\natp_c,2,1"), {"atp_c": (2e-3, 1e-3)})


def test_thousands_follow_the_tables_other_numbers(core):
    assert_molar(read(core, "metabolite;uM;sd\natp_c;9.600;1,5"), {"atp_c": (9.6e-3, 1.5e-6)})
    assert_molar(read(core, 'metabolite,uM,sd\natp_c,"9,600",1.5'), {"atp_c": (9.6e-3, 1.5e-6)})


def test_rates_take_bounds_one_bound_or_an_error_that_keeps_a_direction(core):
    found = read(
        core, "reaction,mean,sd,lower,upper\ngrowth,,,0.5,\nEX_ac_e,0.2,0.5,,\nPGI,,,-1,2", "rates"
    )
    bounds = {key: rate.bounds(core.network.reactions[key]) for key, rate in found.values.items()}
    assert bounds == {"Biomass_Ecoli_core": (0.5, 1000), "EX_ac_e": (0, 1.2), "PGI": (-1, 2)}


def test_energies_in_kilocalories_are_converted(core):
    found = read(core, "reaction,dG0 (kcal/mol),sd\nPGI,0.5,0.25", "energies").values["PGI"]
    assert (found.mean, found.sd) == pytest.approx((2.092, 1.046))


def test_compartments_are_read_as_typed_and_checked(core):
    text = (
        "My settings\nCompartment;pH;Ionic strength (M);pMg;Potential "
        "(V);Outside\nCytosol;7,5;0,25;3;-0,15;no\n"
    )
    assert (
        with_compartments(core, TableFile("c.csv", text.encode())).compartments["c"].potential_V
        == -0.15
    )
    with pytest.raises(pta.InputError, match=r"row 3: .*potential_V is '-150"):
        with_compartments(core, TableFile("c.csv", text.replace("-0,15", "-150").encode()))


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(pta.InputError, match="limit of 20 MB"):
        TableFile("big.csv", bytes(20_000_001))


def test_exported_text_is_no_formula_and_reads_back_unchanged(tmp_path):
    table = pd.DataFrame(
        {
            "reaction": ["=1+1", "@x", "-a", "NA", "007", "'=q"],
            "value": [-1.5, 0, 1, 2, 3, math.nan],
        }
    )
    (tmp_path / "t.csv").write_text(to_csv(table))
    assert to_csv(table).splitlines()[1] == "'=1+1,-1.5"
    pd.testing.assert_frame_equal(from_csv(tmp_path / "t.csv"), table)
