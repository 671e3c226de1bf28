"""From a model in one condition to the numerical problem, with reasons for what is left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pta_core.errors import InputError, listing
from pta_core.network.edits import SetEnergy
from pta_core.network.model import Network, Reaction
from pta_core.network.variability import BLOCKED_BELOW
from pta_core.numerics.arrays import Floats
from pta_core.thermo.balance import Balance, check_balance
from pta_core.thermo.compartments import Compartment
from pta_core.thermo.energies import (
    GAS_CONSTANT,
    Potentials,
    reaction_energies,
    with_free_dimensions,
    with_own_values,
)
from pta_core.thermo.matching import Match
from pta_core.thermo.measurements import LOG_CONC_MEAN, LOG_CONC_SD, OUTSIDE_WIDENING, Concentration
from pta_core.thermo.problem import Problem

# Of each reaction's reach: small enough that all reactions can carry it at once.
_MIN_FLUX_SHARE = 1e-3
_AT_EQUILIBRIUM = 1.0  # kJ/mol


@dataclass(frozen=True, eq=False)
class Chemistry:
    """What is known about a model's metabolites. No edit of its reactions changes this."""

    matches: Mapping[str, Match]
    compartments: Mapping[str, Compartment]
    potentials: Potentials
    temperature: float
    _balances: dict[object, Balance] = field(default_factory=dict)

    def balance(self, reaction: Reaction, network: Network) -> Balance:
        equation = tuple(reaction.stoichiometry.items())
        if equation not in self._balances:
            self._balances[equation] = check_balance(reaction, network, self.matches)
        return self._balances[equation]


@dataclass(frozen=True, eq=False)
class Scope:
    """The user's say on which reactions are constrained, and with what energies."""

    exempt: frozenset[str] = frozenset()
    compartments: Sequence[str] = ()  # empty for all, as is `subsystems`
    subsystems: Sequence[str] = ()
    energies: Sequence[SetEnergy] = ()


def prepare(
    network: Network,
    reach: Floats,
    chemistry: Chemistry,
    concentrations: Mapping[str, Concentration],
    scope: Scope,
) -> tuple[Problem, pd.DataFrame]:
    """The problem without its blocked reactions, and the coverage table."""
    reactions = list(network.reactions.values())
    ids = np.array(list(network.reactions))
    given = {change.reaction for change in scope.energies if change.mean is not None}
    balances = [
        Balance(remark="your own energy")
        if r.id in given
        else Balance("exchange or sink")
        if r.is_boundary
        else Balance("biomass")
        if r.is_biomass
        else chemistry.balance(r, network)
        for r in reactions
    ]
    estimates, free = reaction_energies(
        network.S, chemistry.potentials, [b.protons for b in balances]
    )
    live = reach.max(axis=0) > 0
    reasons = [
        _exclusion(r, network, chemistry, scope, balance, energy) if flows else _blocked(r)
        for r, balance, energy, flows in zip(reactions, balances, estimates.mean, live, strict=True)
    ]
    constrained = np.array([not reason for reason in reasons])
    energies = with_free_dimensions(estimates, free, constrained) if constrained.any() else None
    if energies:
        energies = with_own_values(
            energies,
            network.S[:, constrained],
            ids[constrained],
            reach[:, constrained] > 0,
            scope.energies,
        )
    if not energies or not energies.known.any():
        counts = pd.Series(
            [(r or "unknown compounds").partition(":")[0] for r in reasons]
        ).value_counts()
        raise InputError(
            "No reaction that can carry flux has a standard energy "
            f"({listing(f'{n} {reason}' for reason, n in counts.items())}). Give the metabolites "
            "formulas and database ids, supply your own energies, or open the model's uptakes."
        )
    shown = estimates.known & [
        not b.fault and r.id not in given for r, b in zip(reactions, balances, strict=True)
    ]
    coverage = pd.DataFrame(
        {
            "reaction": ids,
            "constrained": constrained,
            "reason": reasons,
            "drg0_mean": np.where(shown, estimates.mean, np.nan),
            "drg0_sd": np.where(shown, estimates.sd, np.nan),
            "energy_known": shown,
            "remark": [balance.remark for balance in balances],
            "name": [reaction.name for reaction in reactions],
            "equation": [reaction.equation for reaction in reactions],
        }
    )
    for column, values in (
        ("drg0_mean", energies.mean),
        ("drg0_sd", energies.sd),
        ("energy_known", energies.known),
    ):
        coverage.loc[constrained, column] = values
    coverage.loc[constrained, "reason"] = np.where(
        energies.known, "constrained", "constrained, but a compound's energy is unknown"
    )

    lower, upper = network.bounds
    lower = np.where(constrained & (reach[1] == 0), np.maximum(lower, 0.0), lower)
    upper = np.where(constrained & (reach[0] == 0), np.minimum(upper, 0.0), upper)
    used = np.unique(network.S[:, live].indices)
    in_gamma = np.isin(used, network.S[:, constrained].indices)
    metabolites = np.array(list(network.metabolites))[used]
    has_concentration = in_gamma & [not _is_solvent(chemistry.matches[key]) for key in metabolites]
    species = metabolites[has_concentration]
    outside = np.array(
        [chemistry.compartments[network.metabolites[key].compartment].outside for key in species],
        bool,
    )
    measured = np.isin(species, list(concentrations))
    log_mean = np.full(len(species), LOG_CONC_MEAN)
    log_sd = LOG_CONC_SD * np.where(outside, OUTSIDE_WIDENING, 1.0)
    log_mean[measured] = [concentrations[key].log_mean for key in species[measured]]
    log_sd[measured] = [concentrations[key].log_sd for key in species[measured]]
    problem = Problem(
        S=network.S[:, live][used],
        lb=lower[live],
        ub=upper[live],
        reactions=ids[live],
        metabolites=metabolites,
        gamma=np.flatnonzero(constrained[live]),
        thermo_metabolites=np.flatnonzero(has_concentration),
        log_conc_mean=log_mean,
        log_conc_sd=log_sd,
        drg0_mean=energies.mean,
        drg0_sqrt=energies.root,
        RT=GAS_CONSTANT * chemistry.temperature,
        min_flux=_MIN_FLUX_SHARE * reach.min(axis=0, where=reach > 0, initial=np.inf)[constrained],
        outside=outside,
        measured=measured,
        flux_cost=np.zeros(constrained.sum()),
    )
    return problem, coverage


def expected_energies(network: Network, chemistry: Chemistry) -> Floats:
    """A rough ΔrG' of each reaction, with all concentrations typical. 0 where it is unknown."""
    reactions = list(network.reactions.values())
    balances = [chemistry.balance(reaction, network) for reaction in reactions]
    energies, _ = reaction_energies(network.S, chemistry.potentials, [b.protons for b in balances])
    log_conc = [
        0.0 if _is_solvent(chemistry.matches[key]) else LOG_CONC_MEAN for key in network.metabolites
    ]
    drg = energies.mean + GAS_CONSTANT * chemistry.temperature * (network.S.T @ log_conc)
    return np.where(energies.known & [not balance.fault for balance in balances], drg, 0.0)


def _is_solvent(match: Match) -> bool:
    return match.is_proton or match.is_water


def _blocked(reaction: Reaction) -> str:
    if reaction.lower == reaction.upper == 0:
        return "blocked: its bounds are zero"
    return f"blocked: no steady state gives it a flux above {BLOCKED_BELOW:g}"


def _exclusion(
    reaction: Reaction,
    network: Network,
    chemistry: Chemistry,
    scope: Scope,
    balance: Balance,
    energy: float,
) -> str:
    """Why a reaction that can carry flux is not constrained. Empty if it is."""
    if reaction.id in scope.exempt:
        return "exempt"
    if balance.fault:
        return balance.fault
    matches = [chemistry.matches[key] for key in reaction.stoichiometry]
    if all(match.is_water for match in matches):
        return "water transport"
    # With no concentration to vary, a difference within the settings' error would fix its sign.
    if all(map(_is_solvent, matches)) and abs(energy) < _AT_EQUILIBRIUM:
        return "protons at equilibrium"
    if scope.compartments and not network.compartments_of(reaction) <= set(scope.compartments):
        return "outside the chosen compartments"
    if scope.subsystems and reaction.subsystem not in scope.subsystems:
        return "outside the chosen subsystems"
    return ""
