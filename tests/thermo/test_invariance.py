"""Results do not depend on a model's order, its ids, or which way its reactions are written."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pta_core as pta


def disguised(network, path, rng):
    """The same model with opaque ids, shuffled, and half its reactions written backwards."""
    names = {
        key: f"s_{n}" for key, n in zip(network.metabolites, rng.permutation(1000), strict=False)
    }
    places = {"c": "inner", "e": "medium"}
    metabolites = [
        {
            "id": names[m.id],
            "compartment": places[m.compartment],
            "name": m.name,
            "formula": m.formula,
            "charge": m.charge,
            "annotation": m.annotations,
        }
        for m in network.metabolites.values()
    ]
    signs = dict(
        zip(network.reactions, rng.choice([-1, 1], len(network.reactions)).tolist(), strict=True)
    )
    reactions = [
        {
            "id": f"r_{n}",
            "metabolites": {
                names[key]: signs[r.id] * value for key, value in r.stoichiometry.items()
            },
            "lower_bound": r.lower if signs[r.id] > 0 else -r.upper,
            "upper_bound": r.upper if signs[r.id] > 0 else -r.lower,
            "objective_coefficient": signs[r.id] * r.objective,
        }
        for n, r in enumerate(network.reactions.values())
    ]
    rng.shuffle(metabolites)
    rng.shuffle(reactions)
    path.write_text(json.dumps({"metabolites": metabolites, "reactions": reactions}))
    return names, np.array(list(signs.values()))


@given(st.integers(0, 10**6))
@settings(max_examples=8)
def test_a_disguised_model_has_the_same_repair_energies_and_z_scores(
    textbook, tmp_path_factory, seed
):
    path = tmp_path_factory.mktemp("model") / "m.json"
    names, signs = disguised(textbook.network, path, np.random.default_rng(seed))
    expected, found = pta.assess(textbook, repair=True), pta.assess(path, repair=True)
    ids = [f"r_{n}" for n in range(len(signs))]
    assert list(found.repairs.reaction) == [ids[list(textbook.network.reactions).index("FRD7")]]
    assert found.mode_objective == pytest.approx(expected.mode_objective, abs=1e-4)
    energies = found.coverage.set_index("reaction").drg0_mean[ids] * signs
    np.testing.assert_allclose(energies, expected.coverage.drg0_mean, atol=1e-8)
    z = found.mode.metabolites.set_index("metabolite").z_score
    np.testing.assert_allclose(
        z[expected.anomalies.metabolite.map(names)], expected.anomalies.z_score, atol=1e-3
    )
