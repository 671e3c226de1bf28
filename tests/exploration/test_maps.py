import json

import numpy as np
import pytest

import pta_core as pta
from pta_core.curation.cofactors import Carriers
from pta_core.maps.automatic import automatic_layout, neighbourhood
from pta_core.maps.central import central_carbon
from pta_core.maps.escher import read_escher

from toys import escher_map


def test_the_central_map_holds_all_of_glycolysis_the_pentose_pathway_and_the_tca_cycle(core):
    layout = central_carbon(core.network, core.matches, core.network.reactions)
    expected = (
        "GLCpts PGI PFK FBP FBA TPI GAPD PGK PGM ENO PYK PDH G6PDH2r PGL GND RPE RPI TKT1 TKT2 "
        "TALA "
        "CS ACONTa ACONTb ICDHyr AKGDH SUCOAS SUCDi FUM MDH ICL MALS PPC PPCK ME1 PTAr ACKr EX_ac_e"
    )
    assert set(expected.split()) <= {arrow.reaction for arrow in layout.arrows}
    places = np.array([item.place for item in layout.arrows + layout.nodes])
    assert np.sort(np.abs(places[:, None] - places))[:, 1].min() > 0.4
    for arrow in layout.arrows:
        for side, path in arrow.branches:
            (node,) = [node for node in layout.nodes if abs(node.place - path[-1]) < 1e-9]
            stems = {
                key[:-2]: n
                for key, n in core.network.reactions[arrow.reaction].stoichiometry.items()
            }
            assert np.sign(stems[node.metabolite[:-2]]) == side


def test_a_lumped_reaction_finds_its_place_on_the_central_map(core):
    study = core.with_change(pta.Lump(metabolite="13dpg_c", first="GAPD", second="PGK"))
    layout = central_carbon(study.network, study.matches, study.network.reactions)
    assert "GAPD_PGK" in {arrow.reaction for arrow in layout.arrows}
    assert "13dpg_c" not in {node.metabolite for node in layout.nodes}


def test_every_reaction_has_a_neighbourhood_that_can_be_drawn(core):
    network, is_currency = core.network, Carriers(core.network, core.matches).is_currency
    for key in network.reactions:
        layout = automatic_layout(
            neighbourhood(network, key, is_currency, network.reactions, 8), is_currency
        )
        assert layout.arrows[0].reaction == key
        assert np.isfinite([item.place for item in layout.arrows + layout.nodes]).all()
    near = neighbourhood(network, "ENO", is_currency, network.reactions, 2)
    assert [reaction.id for reaction in near] == ["ENO", "PGM"]


def test_an_escher_map_keeps_its_places_and_takes_its_sides_from_the_model(core):
    layout, unknown = read_escher("map.json", json.dumps(escher_map()).encode(), core.network)
    assert unknown == ["NOT_IN_MODEL"]
    (arrow,) = layout.arrows
    ends = {side: path[-1] for side, path in arrow.branches}
    places = {node.metabolite: node.place for node in layout.nodes}
    assert ends == pytest.approx({-1: places["g6p_c"], 1: places["f6p_c"]})
    assert arrow.place == pytest.approx((places["g6p_c"] + places["f6p_c"]) / 2)


@pytest.mark.parametrize("text", ["", "{}", "[1, 2]", '{"reactions": []}', "[{}, {}]"])
def test_a_file_that_is_no_escher_map_is_named(core, text):
    with pytest.raises(pta.InputError, match=r"model\.json is not an Escher map"):
        read_escher("model.json", text.encode(), core.network)
