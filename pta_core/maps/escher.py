"""A map saved by Escher, in its JSON schema 1-0-0."""

import json
from typing import Any

import numpy as np

from pta_core.errors import InputError, listing
from pta_core.limits import MAX_TABLE_BYTES, check_size
from pta_core.maps.layout import Arrow, Layout, Node, bezier
from pta_core.network.model import Network

_PIXELS = 110.0  # to one unit of our maps


def read_escher(name: str, data: bytes, network: Network) -> tuple[Layout, list[str]]:
    """The layout, and the map's reactions that the model lacks."""
    check_size(name, len(data), MAX_TABLE_BYTES)
    try:
        body = json.loads(data)[1]
        reactions = list(body["reactions"].values())
        arrows = [
            _arrow(reaction, body["nodes"], network)
            for reaction in reactions
            if reaction["bigg_id"] in network.reactions and reaction["segments"]
        ]
        nodes = [
            Node(str(n["bigg_id"]), str(n["bigg_id"]), _place(n), not n.get("node_is_primary"))
            for n in body["nodes"].values()
            if n["node_type"] == "metabolite"
        ]
        captions = [(str(t["text"]), _place(t)) for t in body.get("text_labels", {}).values()]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{name} is not an Escher map ({error!r}). In Escher, choose Map, Save map JSON."
        ) from error
    unknown = [str(r["bigg_id"]) for r in reactions if r["bigg_id"] not in network.reactions]
    if not arrows:
        raise InputError(
            f"The model has none of the reactions on {name} ({listing(unknown, 4)}). Use a map "
            "with the model's ids."
        )
    return Layout(nodes, arrows, captions), unknown


def _place(item: dict[str, Any]) -> complex:
    place = complex(item["x"], item["y"]) / _PIXELS
    if not abs(place) < 1e9:
        raise ValueError("a position is not a finite number")
    return place


def _arrow(reaction: dict[str, Any], nodes: dict[str, Any], network: Network) -> Arrow:
    """The model says which side a metabolite is on; a map may have the reaction reversed."""
    stoichiometry = network.reactions[reaction["bigg_id"]].stoichiometry
    branches, markers = [], []
    for segment in reaction["segments"].values():
        start, end = nodes[segment["from_node_id"]], nodes[segment["to_node_id"]]
        controls = (start, segment.get("b1") or start, segment.get("b2") or end, end)
        path = bezier(*map(_place, controls))
        if start["node_type"] == "metabolite":
            start, end, path = end, start, path[::-1]
        branches.append((int(np.sign(stoichiometry.get(end.get("bigg_id", ""), 0))), path))
        markers += [start, end]
    middle = next((node for node in markers if node["node_type"] == "midmarker"), markers[0])
    return Arrow(reaction["bigg_id"], _place(middle), branches)
