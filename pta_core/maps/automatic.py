"""A layout for any set of reactions, and the set that surrounds one reaction."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from scipy.sparse.csgraph import shortest_path

from pta_core.maps.layout import Layout, Node, curved_arrow
from pta_core.network.model import Network, Reaction

_MOST_TERMS = 12  # a biomass reaction would fill the picture
IsCurrency = Callable[[str], bool]


def main_terms(reaction: Reaction, is_currency: IsCurrency) -> list[tuple[int, str]]:
    """Each side's metabolites without its cofactors, unless it has nothing else."""
    terms = []
    for side in (-1, 1):
        own = [key for key, n in reaction.stoichiometry.items() if n * side > 0]
        terms += [(side, key) for key in [k for k in own if not is_currency(k)] or own][
            :_MOST_TERMS
        ]
    return terms


def neighbourhood(
    network: Network, centre: str, is_currency: IsCurrency, shown: Collection[str], size: int
) -> list[Reaction]:
    """Breadth first, through the metabolites that few reactions share before the others."""
    found = {centre: network.reaction(centre)}
    waiting = [centre]
    for key in waiting:
        linking = [name for _, name in main_terms(found[key], is_currency)]
        for name in sorted(linking, key=lambda name: len(network.reactions_of[name])):
            if key != centre and is_currency(name):
                continue
            for other in network.reactions_of[name]:
                new = other.id in shown and other.id not in found and not other.is_biomass
                drawn = new and name in {term for _, term in main_terms(other, is_currency)}
                if drawn and len(found) < size:
                    found[other.id] = other
                    waiting.append(other.id)
    return list(found.values())


def automatic_layout(reactions: Sequence[Reaction], is_currency: IsCurrency) -> Layout:
    terms = [main_terms(reaction, is_currency) for reaction in reactions]
    metabolites = list(dict.fromkeys(key for own in terms for _, key in own))
    index = {key: len(reactions) + place for place, key in enumerate(metabolites)}
    edges = [(row, index[key]) for row, own in enumerate(terms) for _, key in own]
    places = 1.6 * _spread(len(reactions) + len(metabolites), edges) @ [1, 1j]
    arrows = [
        curved_arrow(reaction.id, place, [(side, places[index[key]]) for side, key in own])
        for reaction, place, own in zip(reactions, places, terms, strict=False)
    ]
    return Layout([Node(key, key, places[index[key]]) for key in metabolites], arrows)


def _spread(n_nodes: int, edges: list[tuple[int, int]]) -> np.ndarray:
    """Place nodes at about their distances in the graph, by stress majorisation."""
    adjacency = np.zeros((n_nodes, n_nodes))
    adjacency[tuple(np.transpose(edges))] = 1
    distance = shortest_path(adjacency, directed=False, unweighted=True)
    distance[np.isinf(distance)] = distance[np.isfinite(distance)].max() + 1
    centred = np.eye(n_nodes) - 1 / n_nodes
    values, vectors = np.linalg.eigh(-centred @ distance**2 @ centred / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # parts twins
    # Near neighbours count most, which keeps them from landing on each other.
    weights = (1 / np.where(distance > 0, distance, np.inf) ** 2)[..., None]
    for _ in range(150):
        gaps = points[:, None] - points
        stretch = (distance / np.maximum(np.linalg.norm(gaps, axis=2), 1e-9))[..., None]
        points = (
            points + (weights * (points + gaps * stretch)).sum(axis=1) / weights.sum(axis=1)
        ) / 2
    return points
