"""Reduce a study's model (section 2.5 of Gollub et al. 2021), and map results back."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pta_core.curation.rates import explain_rates
from pta_core.errors import InfeasibleError, listing
from pta_core.network.coupling import find_chains
from pta_core.network.edits import Accept, Reduce, net_stoichiometry
from pta_core.network.files import bundled_model, read_network
from pta_core.network.model import Network, require_known
from pta_core.network.pruning import Bounds, prune
from pta_core.progress import Monitor
from pta_core.records import Record
from pta_core.solvers.linear import LinearProgram
from pta_core.study.cases import repair_edit
from pta_core.study.record import Edit
from pta_core.study.study import Study
from pta_core.thermo.preparation import expected_energies

SHARE_OF_BEST = 0.99
# Carbon, energy, amino acid and nucleotide metabolism, as BiGG and KEGG name them.
_CENTRAL = re.compile(
    "glycolysis|pentose|citric acid|citrate cycle|tca|anapler|pyruvate|glyox|carbon|oxidative phos|"
    "nitrogen|folate|nucleotide|purine|pyrimidine|alanine|arginine|aspar|cysteine|glutam|glycine|"
    "histidine|leucine|lysine|methionine|proline|serine|threonine|tryptophan|tyrosine|valine",
    re.IGNORECASE,
)


class Protection(Record):
    """What a reduction must keep, besides each condition's rates and best growth."""

    subsystems: list[str] | None = None  # None for those of carbon, amino acids and nucleotides
    reactions: list[str] = []
    metabolites: list[str] = []


def subsystems_of(network: Network) -> dict[str, str]:
    """By reaction. A model that has none borrows iJO1366's, for the ids that they share."""
    own = {key: reaction.subsystem for key, reaction in network.reactions.items()}
    if any(own.values()):
        return own
    lender = read_network(bundled_model("iJO1366")).reactions
    return {key: lender[key].subsystem if key in lender else "" for key in own}


def central_subsystems(network: Network) -> list[str]:
    return sorted(filter(_CENTRAL.search, set(subsystems_of(network).values())))


def reduction(study: Study, protection: Protection, monitor: Monitor) -> Edit:
    """The edit that prunes the curated model, and lumps the unprotected chains that are left."""
    network, subsystem = study.network, subsystems_of(study.network)
    spelled = {name.casefold(): name for name in subsystem.values() if name}
    chosen = [spelled.get(name.casefold(), name) for name in protection.subsystems or ()]
    require_known("subsystem", chosen, spelled.values())
    require_known("reaction", protection.reactions, network.reactions)
    require_known("metabolite", protection.metabolites, network.metabolites)
    if protection.subsystems is None:
        chosen = central_subsystems(network)
    reactions = {*protection.reactions, *_named_reactions(study)}
    reactions |= {key for key, name in subsystem.items() if name in chosen}
    measured = {key for c in study.record.conditions.values() for key in c.concentrations}
    metabolites = measured | set(protection.metabolites)
    rows = [row for row, key in enumerate(network.metabolites) if key in metabolites]
    ids = np.array(list(network.reactions))
    keep = prune(network.S, _phenotypes(study), np.isin(ids, list(reactions)), rows, monitor)
    change = Reduce(
        removed=ids[~keep].tolist(),
        lumps=_lumps(network.changed(remove=ids[~keep].tolist()), reactions, rows),
    )
    borrowed = ", as iJO1366 assigns them" * (
        not any(r.subsystem for r in network.reactions.values())
    )
    kept = f"the subsystems {listing(chosen, 40)}{borrowed}" if chosen else "no subsystem"
    note = f"Protects {kept}; and the rates and best growth of {listing(study.record.conditions)}."
    return Edit(change=change, note=note)


def with_steady_states(study: Study) -> Study:
    """The study with the least changes that give each of its conditions a steady state."""
    for condition in study.record.conditions:
        situation = study.situation(condition)
        if not _has_steady_state(situation.network):
            found = explain_rates(situation, expected_energies(situation.network, study.chemistry))
            study = study.with_edits(map(repair_edit, found.repairs))
    return study


def _has_steady_state(network: Network) -> bool:
    return LinearProgram(network.S, *network.bounds).is_feasible()


def _named_reactions(study: Study) -> set[str]:
    """Those that the study's rates, edits and settings would lose."""
    named = {key for condition in study.record.conditions.values() for key in condition.rates}
    for change in (*(edit.change for edit in study.record.edits), *study.settings.energies):
        named.add(change.item if isinstance(change, Accept) else change.reaction)
    demanded = [
        r.id for r in study.network.reactions.values() if r.objective or r.lower > 0 or r.upper < 0
    ]
    return {*named, *demanded, *study.settings.protected}


def _phenotypes(study: Study) -> list[Bounds]:
    phenotypes = []
    gain = np.array([reaction.objective for reaction in study.network.reactions.values()])
    for condition in study.record.conditions:
        network = study.situation(condition).network
        if not _has_steady_state(network):
            raise InfeasibleError(
                f"The condition {condition!r} has no steady state, so a reduction has nothing to "
                "protect. Assess and repair it first (--repair)."
            )
        phenotypes.append(network.bounds)
        lower, upper = np.where(gain != 0, study.network.bounds, network.bounds)
        best = LinearProgram(network.S, lower, upper).minimise(-gain)
        if best is not None and gain @ best > 0:
            lower = np.where(
                (gain > 0) & (best > 0), np.maximum(lower, SHARE_OF_BEST * best), lower
            )
            upper = np.where(
                (gain < 0) & (best < 0), np.minimum(upper, SHARE_OF_BEST * best), upper
            )
            phenotypes.append((lower, upper))
    return phenotypes


def _lumps(
    network: Network, protected: set[str], rows: Sequence[int]
) -> dict[str, dict[str, float]]:
    """Exchanges and biomass stay as they are, since they have no energy to add up."""
    reactions = list(network.reactions.values())
    apart = {
        j for j, r in enumerate(reactions) if r.id in protected or r.is_boundary or r.is_biomass
    }
    chains = find_chains(network.S, apart, set(rows))
    groups: dict[int, dict[str, float]] = defaultdict(dict)
    for reaction, chain, ratio in zip(reactions, chains.chain, chains.ratio.tolist(), strict=True):
        groups[chain][reaction.id] = ratio
    lumps = {}
    for members in groups.values():
        name = f"{next(key for key, ratio in members.items() if ratio == 1)}_chain"
        two_sided = len({n > 0 for n in net_stoichiometry(network, members).values()}) == 2
        if len(members) > 1 and two_sided and name not in network.reactions:
            lumps[name] = members
    return lumps


def reaction_map(study: Study) -> pd.DataFrame:
    """What became of each of the model's own reactions. Its flux is `ratio` times that of `now`."""
    places = study.network.origins
    rows = [
        (key, "removed", "", 0.0)
        if key not in places
        else (key, "kept" if places[key][0] == key else "lumped", *places[key])
        for key in dict.fromkeys([*study.original.reactions, *places])
    ]
    return pd.DataFrame(rows, columns=["reaction", "status", "now", "ratio"])


def mapped_back(
    network: Network, shares: pd.DataFrame, fluxes: pd.DataFrame | None
) -> pd.DataFrame:
    """Directions and fluxes under the ids that the reactions had before any lumping."""
    table = pd.DataFrame(
        [(key, *place) for key, place in network.origins.items()],
        columns=["reaction", "now", "ratio"],
    )
    own, along = shares.reindex(table.now), table.ratio.to_numpy() > 0
    table["p_forward"] = np.where(along, own.p_forward, own.p_backward)
    if fluxes is not None:
        own = fluxes.set_index("reaction").reindex(table.now)
        table["flux_mean"] = table.ratio * own.flux_mean.to_numpy() + 0.0
        table["flux_sd"] = table.ratio.abs() * own.flux_sd.to_numpy()
    return table
