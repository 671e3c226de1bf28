"""Tables as people bring them give the right result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

import pta_core as pta
from pta_core.study.linlog_structure import enzyme_groups

from linlog_toys import CHAIN_SLOPES, chain_tables


@pytest.fixture
def tables():
    return chain_tables()


def fitted(tables, method="rg", **options):
    return pta.elasticities(pta.load_linlog(**tables), method=method, **options)


def slopes(result):
    means = result.frames["linlog_reactions"].set_index("reaction").mean_rate
    return list(result.table.estimate * result.table.reaction.map(means))


@pytest.mark.parametrize("method", ["joint", "em", "maxll", "mi", "rg"])
def test_every_method_recovers_a_chain(tables, method):
    result = fitted(tables, method)
    assert slopes(result) == pytest.approx(CHAIN_SLOPES, abs=0.04)
    assert set(result.table.verdict) == {"expected"}


@pytest.mark.parametrize("method", ["joint", "em"])
@pytest.mark.parametrize("absent", [True, False], ids=["absent", "empty"])
def test_a_column_never_measured_is_unidentifiable(tables, method, absent):
    levels = tables["metabolites"]
    tables["metabolites"] = levels.drop(columns="S") if absent else levels.assign(S=np.nan)
    result = fitted(tables, method)
    row = result.table.iloc[0]
    assert (row.verdict, row.reason) == ("unidentifiable", "it was never measured")
    assert np.isnan([row.estimate, row.lower, row.upper]).all()
    assert slopes(result)[2:] == pytest.approx(CHAIN_SLOPES[2:], abs=0.04)
    # S drives A, so a regression on A alone would be far from the truth.
    assert list(result.table.verdict[1:]) == ["unidentifiable"] + ["expected"] * 3
    assert result.kinetics is None


@pytest.mark.parametrize("blank", [np.nan, 0.0])
def test_an_enzyme_never_measured_is_taken_as_constant_only_when_asked(tables, blank):
    tables["enzymes"]["e2"] = blank
    result = fitted(tables)
    assert list(result.table.verdict[2:4]) == ["unidentifiable"] * 2
    assert any(
        "no enzyme of theirs" in note and "Mid" in note for note in result.facts["assumptions"]
    )
    tables["network"].loc[1, "enzyme_columns"] = ""
    result = fitted(tables)
    assert result.table.estimate.notna().all()
    assert "No enzyme is named for Mid" in result.facts["cautions"][0]


@pytest.mark.parametrize("how", ["zero", "label", "table"])
def test_a_knocked_out_enzyme_drops_only_its_own_rate(tables, how):
    tables["fluxes"].loc["c3", "v2"] = 0.05
    tables["enzymes"].loc["c3", "e2"] = 0.0 if how == "zero" else 0.001
    if how == "label":
        tables = {name: table.rename(index={"c3": "Δmid"}) for name, table in tables.items()}
    if how == "table":
        tables["conditions"] = pd.DataFrame({"condition": ["c3"], "knockout": ["e2"]})
    result = fitted(tables)
    assert list(result.frames["linlog_reactions"].conditions) == [24, 23, 24]
    assert slopes(result) == pytest.approx(CHAIN_SLOPES, abs=0.04)


def test_a_zero_concentration_is_a_gap_and_a_zero_flux_is_data(tables):
    tables["metabolites"].loc["c1", "A"] = tables["fluxes"].loc["c2", "v3"] = 0
    data = pta.load_linlog(**tables)
    assert np.isnan(data.levels.A["c1"])
    assert data.rates.Out["c2"] == 0


def test_a_reaction_written_backwards_keeps_its_elasticities(tables):
    forward = fitted(tables).table
    tables["fluxes"]["v2"] *= -1
    tables["network"].loc[1, ["substrates", "products"]] = ["B", "A"]
    backward = fitted(tables).table.iloc[[0, 1, 3, 2, 4]]
    assert list(backward.lower) == pytest.approx(list(forward.lower))
    assert set(backward.verdict) == {"expected"}


def test_the_notation_for_fluxes_enzymes_and_ratios(tables):
    tables["network"].loc[0] = ["In", "-v2 + v1", "e1+e2;e3", "2 S/B", "A", "- B"]
    data = pta.load_linlog(**tables)
    v, e, x = tables["fluxes"], tables["enzymes"], tables["metabolites"]
    assert list(data.rates.In) == pytest.approx(list((v.v1 - v.v2) / np.sqrt((e.e1 + e.e2) * e.e3)))
    assert list(data.levels["S/B"]) == pytest.approx(list(np.log(x.S / x.B)))
    assert list(data.observations.stoichiometry[0]) == [-2, 1, 0]
    assert fitted(tables).table.reason[0] == "its mean flux cannot be told from zero"


def test_the_noise_follows_from_replicates(tables):
    tables["enzymes"] = tables["enzymes"].assign(e1=2.0)
    tables["enzyme_sd"] = 0.1 * tables["enzymes"]
    tables["flux_replicates"] = pd.DataFrame({"sample": [*"xyz"], "v1": [0.7, 1.0, 1.3]})
    tables["metabolite_replicates"] = pd.DataFrame(
        {"sample": [*"xyz"], "A": np.exp([-0.2, 0, 0.2])}
    )
    observed = pta.load_linlog(**tables).observations
    assert observed.rate_sd[0] == pytest.approx(
        np.hypot(0.3 / 2, 0.1 * tables["fluxes"].v1.mean() / 2)
    )
    assert observed.level_sd == pytest.approx(0.2)


def saved_in_germany(table, path):
    text = table.rename(columns=str.lower, index=str.upper).iloc[::-1].to_csv(sep=";", decimal=",")
    path.write_bytes(f"Messung vom März;;;\r\n;;;\r\n{text};;;\r\n".encode("cp1252"))


@pytest.mark.parametrize(
    "save",
    [
        saved_in_germany,
        lambda table, path: table.to_excel(path, startrow=2, startcol=1, engine="openpyxl"),
        lambda table, path: table.T.to_csv(path, sep="\t"),
        lambda table, path: (1000 * table).add_suffix(" (µM)").assign(note="fine").to_csv(path),
        lambda table, path: pd.concat([table, table.agg(["sum", "mean"])]).to_csv(path),
    ],
    ids=["semicolons", "workbook", "transposed", "units", "totals"],
)
def test_other_ways_to_save_a_table_give_the_same_data(tables, save, tmp_path):
    clean = pta.load_linlog(**tables).levels
    save(tables["metabolites"], path := tmp_path / "levels.xlsx")
    pd.testing.assert_frame_equal(pta.load_linlog(**tables | {"metabolites": path}).levels, clean)


def test_a_condition_that_one_table_lacks_is_a_gap_and_is_noted(tables):
    data = pta.load_linlog(**tables | {"metabolites": tables["metabolites"].drop("c5")})
    assert data.levels.loc["c5"].isna().all()
    assert "has no row for them: c5" in data.notes[0]


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("metabolites", lambda t: t.rename(index={"c4": "c-4"}), "labels differ.* c4, but .* c-4"),
        ("metabolites", lambda t: t.rename(index={"c4": "C5"}), "several rows for C5, c5"),
        ("metabolites", np.log, r"cell B\d+ \(S\).* is negative.*logarithms"),
        ("enzymes", lambda t: -t, r"cell B2 \(e1\).* is negative"),
        ("fluxes", lambda t: t.assign(v2="high"), r"cell C2 \(v2\): 'high' is not a number"),
        (
            "fluxes",
            lambda t: t.rename(columns={"v2": "v22"}),
            "no column 'v2', which Mid needs. Did you mean v22",
        ),
        ("enzymes", lambda t: t.add_prefix("x"), "no column for any of e1, e2, e3"),
        ("fluxes", lambda t: t.head(2), "No elasticity can be estimated.*too few conditions"),
        (
            "fluxes",
            lambda t: t.iloc[[0] * 1001].set_axis([f"k{j}" for j in range(1001)]),
            "limit is 1,000",
        ),
        ("network", lambda t: t.assign(effectors="B"), "In: the effector 'B' has no sign"),
        ("network", lambda t: t.assign(effectors="-A"), "In names a twice"),
        ("network", lambda t: t.assign(reaction="R"), "several rows for R"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tables, name, spoil, message):
    with pytest.raises(pta.InputError, match=message):
        fitted(tables | {name: spoil(tables[name])})


def test_too_few_conditions_for_one_reaction_leave_the_others(tables):
    tables["enzymes"].iloc[3:, 0] = np.nan
    table = fitted(tables).table
    assert list(table.verdict) == ["unidentifiable"] * 2 + ["expected"] * 3
    assert "too few conditions" in table.reason[0]


@pytest.mark.parametrize(
    ("rule", "groups"),
    [
        ("a or b or x", ["a+b"]),
        ("a and b and x", ["a", "b"]),
        ("(a and b) or (a and c)", ["a", "b+c"]),
        ("a or (a and b)", ["a"]),
        ("(a or 2.b-1) AND c", ["a+2.b-1", "c"]),
        ("x", []),
    ],
)
def test_gene_rules_become_sums_and_geometric_means(rule, groups):
    assert enzyme_groups(rule, {"a", "b", "c", "2.b-1"}) == groups


def test_the_structure_comes_from_the_model(core):
    rng = np.random.default_rng(0)

    def table(names):
        names = names.split()
        return pd.DataFrame(
            rng.uniform(1, 2, (10, len(names))), [f"c{j}" for j in range(10)], names
        )

    data = pta.load_linlog(
        model=core,
        fluxes=table("PFK GAPD EX_glc__D_e").assign(PGK=lambda fluxes: -fluxes.GAPD),
        metabolites=table("f6p_c fdp_c g3p_c 3pg_c atp_c adp_c nad_c nadh_c"),
        enzymes=table("b3916 b1723 b1779 b2926"),
    )
    found = {
        step.reaction: (
            sorted(step.enzyme_columns.split("+")),
            {*step.substrates.split()},
            {*step.products.split()},
        )
        for step in data.steps
    }
    assert found == {
        "PFK": (["b1723", "b3916"], {"f6p_c", "atp_c/adp_c"}, {"fdp_c"}),
        "GAPD;PGK": (["b1779;b2926"], {"g3p_c"}, {"3pg_c", "atp_c/adp_c", "nadh_c/nad_c"}),
    }


def test_ishiis_tables_have_the_papers_dimensions(reference):
    folder = reference / "data" / "ishii2007"
    names = ("network", "fluxes", "metabolites", "enzymes", "conditions")
    data = pta.load_linlog(**{name: folder / f"{name}.csv" for name in names})
    assert data.rates.shape == (29, 31)
    assert data.observations.used.sum() == 100
    assert data.levels.isna().to_numpy().mean() == pytest.approx(0.28, abs=0.015)
    assert np.isnan(data.rates.Pgi["pgi"])
    assert data.observations.batches.max() == 4
