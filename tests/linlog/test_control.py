"""Control analysis, against its theorems and an integration of the rate equations."""

import numpy as np
import pytest
import scipy.linalg
from scipy.integrate import solve_ivp

import pta_core as pta
from pta_core.linlog.control import Kinetics
from pta_core.linlog.simulation import INTERNAL, steady_states

from linlog_toys import chain_tables


def kinetics(n, fluxes, elasticities, concentrations):
    d, m = n.shape
    names = (
        np.array([f"{letter}{k}" for k in range(size)]) for letter, size in (("r", m), ("x", d))
    )
    ranges = np.repeat([[-1.0], [1]], d, 1), np.repeat([[0.5], [2]], m, 1)
    return Kinetics(*names, n, fluxes, concentrations, elasticities[None], *ranges)


def branched():
    network = steady_states(np.random.default_rng(7)).network
    n = network.stoichiometry[:, :INTERNAL].T
    return kinetics(n, network.fluxes, network.elasticities[:, :INTERNAL], np.ones(INTERNAL))


def with_moiety():
    """-> A; A + ATP -> ADP; ADP -> ATP."""
    n = np.array([[1.0, -1, 0], [0, -1, 1], [0, 1, -1]])
    elasticities = np.array([[-0.6, 0, 0], [0.8, 0.5, -0.3], [0, -0.4, 0.9]])
    return kinetics(n, np.full(3, 2.0), elasticities, np.array([1.0, 3.0, 0.5]))


@pytest.mark.parametrize("make", [branched, with_moiety])
def test_the_summation_and_connectivity_theorems_hold(make):
    model = make()
    (flux,), (level,) = model.control()
    link = scipy.linalg.orth(model.stoichiometry) / model.concentrations[:, None]
    assert flux.sum(1) == pytest.approx(1)
    assert level.sum(1) == pytest.approx(0, abs=1e-9)
    assert flux @ model.elasticities[0] @ link == pytest.approx(0, abs=1e-9)
    assert level @ model.elasticities[0] @ link == pytest.approx(-link)


@pytest.mark.parametrize("make", [branched, with_moiety])
def test_a_predicted_steady_state_is_where_the_rate_equations_settle(make):
    model = make()
    enzymes = np.where(model.reactions == "r1", 1.6, 1.0)

    def relative(x):
        return enzymes * (1 + model.elasticities[0] @ np.log(x / model.concentrations))

    end = solve_ivp(
        lambda _, x: model.stoichiometry @ (model.fluxes * relative(x)),
        (0, 1e4),
        model.concentrations,
        "LSODA",
        rtol=1e-10,
        atol=1e-12,
    ).y[:, -1]
    assert model.is_stable()[0]
    found = model.predict({"r1": 1.6})
    assert list(found.estimate) == pytest.approx(
        [*relative(end), *(end / model.concentrations)], rel=1e-6
    )
    assert model.predict({"r1": 3}).extrapolated.all()


def test_from_tables_to_the_control_of_a_chain_solved_on_paper():
    result = pta.elasticities(pta.load_linlog(**chain_tables()))
    table = result.frames["flux_control"].query("reaction == 'Out'")
    # Connectivity gives C1 = C2 and C3 = C2/2, and they sum to 1.
    assert list(table.estimate) == pytest.approx([0.4, 0.4, 0.2], abs=0.03)
    assert ((table.upper - table.lower) < 0.1).all()
    # J = 2.5 / (1/e1 + 1/e2 + 0.5/e3)
    assert result.predict({"In": 1.2}).estimate[0] == pytest.approx(2.5 / (1 / 1.2 + 1.5), abs=0.01)


def test_unbalanced_fluxes_withhold_control_and_say_where():
    tables = chain_tables()
    tables["fluxes"]["v3"] *= 0.6
    data = pta.load_linlog(**tables)
    result = pta.elasticities(data)
    assert "flux_control" not in result.frames
    with pytest.raises(pta.InputError, match=r"do not balance.* B \(by 50%\)"):
        result.predict({"In": 2})
    assert "flux_control" in pta.elasticities(data, held=["B"]).frames


@pytest.mark.parametrize("law", ["linlog", "michaelis-menten"])
def test_simulated_states_balance_and_their_truth_is_the_rate_laws_derivative(law):
    states = steady_states(np.random.default_rng(8), kinetics=law)
    network, centre = states.network, states.levels.mean(0)
    assert states.elasticities.shape == (25, 17)
    assert np.count_nonzero(states.elasticities) == 78
    fluxes = network.fluxes * states.enzymes * states.rates
    assert np.abs(fluxes @ network.stoichiometry[:, :INTERNAL]).max() < 1e-9
    up, down = (network.rates(centre + step * np.eye(17), law)[0] for step in (1e-6, -1e-6))
    assert pytest.approx(states.elasticities, abs=1e-6) == np.log(up / down).T / 2e-6
    gaps = np.isnan(states.measured(np.random.default_rng(0), 0.75, np.zeros(25)).levels)
    assert set(gaps.sum(0)) == {22}
