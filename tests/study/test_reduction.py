"""Reduction, checked by cobra on the file that it writes."""

import cobra
import numpy as np
import pytest
from cobra.flux_analysis import flux_variability_analysis
from scipy.linalg import null_space
from scipy.optimize import linprog

import pta_core as pta
from pta_core.cli.main import run
from pta_core.network.coupling import find_chains
from pta_core.network.files import bundled_model
from pta_core.study import ecoli
from pta_core.tables.export import from_csv

GLYCOLYSIS = "Glycolysis/Gluconeogenesis"


@pytest.fixture(scope="module")
def reduced(tmp_path_factory):
    out = tmp_path_factory.mktemp("reduced") / "small.xml"
    options = [
        "--keep-subsystem",
        GLYCOLYSIS.lower(),
        "--keep-metabolite",
        "glx_c",
        "--out",
        str(out),
    ]
    assert run(["reduce", str(bundled_model("textbook")), *options]) == 0
    return out


def read(path):
    return cobra.io.read_sbml_model(str(path))


def test_a_reduced_model_keeps_its_growth_and_what_was_protected(reduced):
    model, whole = read(reduced), read(bundled_model("textbook"))
    assert len(model.reactions) < 50
    assert model.slim_optimize() >= 0.99 * whole.slim_optimize()
    assert all(metabolite.reactions for metabolite in model.metabolites)
    protected = [
        "PGI",
        "PFK",
        "FBP",
        "FBA",
        "TPI",
        "GAPD",
        "PGK",
        "PGM",
        "ENO",
        "PYK",
        "PPS",
        "PDH",
    ]
    before, after = (
        flux_variability_analysis(m, protected, fraction_of_optimum=0, processes=1)
        for m in (whole, model)
    )
    assert ((before.maximum > 1e-6) == (after.maximum > 1e-6)).all()
    assert ((before.minimum < -1e-6) == (after.minimum < -1e-6)).all()
    through = list(model.metabolites.glx_c.reactions)
    assert (
        flux_variability_analysis(model, through, fraction_of_optimum=0, processes=1)
        .abs()
        .max()
        .max()
        > 1e-6
    )


def test_the_fluxes_of_a_reduced_model_map_back_to_a_steady_state_of_the_whole(reduced):
    table, whole = (
        from_csv(reduced.with_name("small-reactions.csv")),
        read(bundled_model("textbook")),
    )
    assert set(table.status) == {"kept", "lumped", "removed"}
    assert list(table.reaction) == [reaction.id for reaction in whole.reactions]
    flux = (
        read(reduced).optimize().fluxes.reindex(table.now, fill_value=0.0).to_numpy() * table.ratio
    )
    assert np.abs(cobra.util.create_stoichiometric_matrix(whole) @ flux).max() < 1e-6
    assert all(
        r.lower_bound - 1e-6 <= v <= r.upper_bound + 1e-6
        for r, v in zip(whole.reactions, flux, strict=True)
    )


def test_sampling_the_written_file_gives_results_under_the_original_ids(reduced):
    tables = pta.sample(reduced, repair=True, min_ess=100, flux_samples=200).tables()
    whole, mapped = (
        read(bundled_model("textbook")),
        tables["original_reactions"].set_index("reaction"),
    )
    assert (mapped.now != mapped.index).any()
    mean = mapped.flux_mean.reindex([reaction.id for reaction in whole.reactions], fill_value=0.0)
    assert np.abs(cobra.util.create_stoichiometric_matrix(whole) @ mean).max() < 1e-6
    assert (mapped.p_forward[mapped.flux_mean > 6 * mapped.flux_sd] == 1).all()


def test_every_chain_keeps_its_ratio_in_the_null_space(textbook):
    chains, basis = find_chains(textbook.network.S), null_space(textbook.network.S.toarray())
    assert chains.S.shape[1] < 70
    assert null_space(chains.S.toarray()).shape[1] == basis.shape[1]
    for chain in range(chains.S.shape[1]):
        rows = basis[chains.chain == chain] / chains.ratio[chains.chain == chain, None]
        np.testing.assert_allclose(rows, np.broadcast_to(rows[0], rows.shape), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--keep-subsystem", "Glycolysis/Gluconeogenesi"], 2, f"Did you mean {GLYCOLYSIS}"),
        (["--keep-reaction", "nothing"], 2, "no reaction 'nothing'"),
        (["--rates", "rates.csv"], 3, "--repair"),
        (["--rates", "rates.csv", "--repair"], 0, "Edit: allow"),
    ],
)
def test_reduce_names_what_it_cannot_protect(
    tmp_path, monkeypatch, capsys, options, status, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rates.csv").write_text("reaction,mean,sd\nEX_glc__D_e,-1,0.1\ngrowth,0.6,0.01\n")
    assert (
        run(["reduce", str(bundled_model("textbook")), "--out", "small.json", *options]) == status
    )
    assert message in "".join(capsys.readouterr())
    assert (tmp_path / "small.json").exists() == (status == 0)


def test_every_condition_of_a_table_of_rates_is_protected(tmp_path):
    rates, out = tmp_path / "rates.csv", tmp_path / "small.xml"
    rates.write_text(
        "condition,reaction,mean,sd\nglucose,EX_glc__D_e,-10,0.1\nlactate,EX_lac__D_e,-15,0.1\n"
    )
    options = [
        "--rates",
        str(rates),
        "--medium",
        "M9",
        "--keep-subsystem",
        GLYCOLYSIS,
        "--out",
        str(out),
    ]
    assert run(["reduce", str(bundled_model("textbook")), *options]) == 0
    for model in (models := [read(bundled_model("textbook")), read(out)]):
        model.reactions.EX_glc__D_e.bounds, model.reactions.EX_lac__D_e.bounds = (
            (0, 0),
            (-15.2, -14.8),
        )
    assert models[1].slim_optimize() >= 0.99 * models[0].slim_optimize() > 0


def test_iml1515_comes_down_to_the_papers_size_and_still_has_every_measured_phenotype(reference):
    study = pta.load(reference / "data" / "models" / "iML1515.xml.gz")
    study = pta.reduce(
        study.with_record(conditions=ecoli.conditions(study.network.biomass)), repair=True
    )
    assert 750 < len(study.network.reactions) < 1000
    assert {"GHMT2r", "PGI", "ADSS", "ARGSS", "NDPK1", "MALS"} <= study.network.reactions.keys()
    for condition in ecoli.SUBSTRATES:
        network = study.situation(condition).network
        bounds = np.column_stack(network.bounds)
        assert linprog(
            np.zeros(len(bounds)), A_eq=network.S, b_eq=np.zeros(network.S.shape[0]), bounds=bounds
        ).success
