"""Model files in and out, through cobra. Importing cobra is slow, so it waits until needed."""

import gzip
import hashlib
import io
import logging
import math
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl
from xml.parsers import expat

from pydantic import TypeAdapter

from pta_core.caching import cached
from pta_core.errors import InputError, listing
from pta_core.limits import MAX_FILE_BYTES, MAX_MODEL_BYTES, MAX_REACTIONS, check_size
from pta_core.network.model import Metabolite, Network, Reaction

FORMATS = {
    "xml": "SBML",
    "sbml": "SBML",
    "json": "JSON",
    "yaml": "YAML",
    "yml": "YAML",
    "mat": "MAT",
}
MEMBERS_NOTE = "Lumped from"  # as ID=RATIO, with spaces between
_NETWORK = TypeAdapter(Network)


def bundled_model(name: str) -> Path:
    """One of the models that are installed with cobra."""
    spec = find_spec("cobra")
    assert spec and spec.origin
    return Path(spec.origin).parent / "data" / f"{name}.xml.gz"


def read_network(path: Path) -> Network:
    """Read an SBML, JSON, YAML or MAT model, gzipped or not."""
    kind, data = _read(path)
    key = (hashlib.sha256(data).hexdigest(), path.name)
    return cached("models", key, _NETWORK, lambda: _to_network(_parse(path, kind, data), path))


def read_cobra_model(path: Path, id_rules: dict[str, Any] | None = None) -> Any:
    """`id_rules` take the place of cobra's own for SBML ids."""
    return _parse(path, *_read(path), id_rules)


@contextmanager
def quiet_cobra() -> Iterator[None]:
    """Silence cobra's remarks on style. What matters to the analysis is reported in its results."""
    logger = logging.getLogger("cobra")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _read(path: Path) -> tuple[str, bytes]:
    name = path.name.lower()
    kind = FORMATS.get(name.removesuffix(".gz").rpartition(".")[2])
    if kind is None:
        raise InputError(
            f"{path.name} is not a known kind of model file. Use SBML (.xml, .sbml), .json, .yaml "
            "or .mat; each may be gzipped (.gz)."
        )
    try:
        check_size(path.name, path.stat().st_size, MAX_FILE_BYTES)
        with gzip.open(path) if name.endswith(".gz") else path.open("rb") as file:
            data = file.read(MAX_MODEL_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} cannot be read: {error}. Check the file.") from error
    check_size(f"{path.name}, unpacked,", len(data), MAX_MODEL_BYTES)
    # A count of tags refuses a giant model before minutes go into parsing it.
    _check_reaction_count(path, max(data.count(b"<reaction "), data.count(b"lower_bound")))
    return kind, data


def _check_reaction_count(path: Path, count: int) -> None:
    if count > MAX_REACTIONS:
        raise InputError(
            f"{path.name} has {count:,} reactions, and the limit is {MAX_REACTIONS:,}. "
            "Take one organism, or a part of the network, at a time."
        )


def _parse(path: Path, kind: str, data: bytes, id_rules: dict[str, Any] | None = None) -> Any:
    try:
        with quiet_cobra():
            import cobra.io

            if kind == "MAT":
                with redirect_stdout(io.StringIO()):
                    return cobra.io.load_matlab_model(io.BytesIO(data))
            if kind == "JSON":
                return _from_document(cobra.io.json.json.loads(data))
            if kind == "YAML":
                return _from_document(cobra.io.yaml.yaml.load(io.BytesIO(data)))
            uncharged = _species_without_charge(data)
            rules = id_rules or cobra.io.sbml.F_REPLACE
            model = cobra.io.read_sbml_model(io.StringIO(data.decode("utf-8-sig")), f_replace=rules)
            for species in uncharged:
                # cobra reads an absent charge as 0.
                metabolite = model.metabolites.get_by_id(rules["F_SPECIE"](species))
                if metabolite.charge == 0 and "CHARGE" not in metabolite.notes:
                    metabolite.charge = None
            return model
    except Exception as error:  # cobra's readers raise every kind
        cause = error.__cause__ or error
        detail = (
            f"the entry {cause} is missing" if isinstance(cause, KeyError) else str(cause).strip()
        )
        raise InputError(
            f"{path.name} is not a valid {kind} model: {detail[:300]}. "
            "Correct the file, or export it again from the tool that made it."
        ) from error


def _from_document(document: Any) -> Any:
    import cobra.io

    for part in ("metabolites", "reactions"):
        _require_unique(part, [entry["id"] for entry in document[part]])
    return cobra.io.model_from_dict({"genes": []} | dict(document))


def _species_without_charge(data: bytes) -> list[str]:
    ids: dict[str, list[str]] = {"species": [], "reaction": []}
    uncharged = []

    def visit(tag: str, attributes: dict[str, str]) -> None:
        if tag in ids and "id" in attributes:
            ids[tag].append(attributes["id"])
            if tag == "species" and not any(key.endswith("charge") for key in attributes):
                uncharged.append(attributes["id"])

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(data, True)
    _require_unique("species", ids["species"])
    _require_unique("reactions", ids["reaction"])
    return uncharged


def _require_unique(kind: str, ids: list[str]) -> None:
    seen: set[str] = set()
    repeated = [key for key in ids if key in seen or seen.add(key)]  # type: ignore[func-returns-value]
    if repeated:
        raise ValueError(f"several {kind} share the id {listing(dict.fromkeys(repeated))}")


def _to_network(model: Any, path: Path) -> Network:
    from cobra.util.solver import linear_reaction_coefficients

    if not model.reactions or not model.metabolites:
        raise InputError(f"{path.name} holds no reactions. Check that it is a metabolic model.")
    _check_reaction_count(path, len(model.reactions))
    sense = 1 if model.objective_direction == "max" else -1
    objective = {r.id: sense * c for r, c in linear_reaction_coefficients(model).items()}
    group = {member.id: g.name or g.id for g in model.groups for member in g.members}
    reactions = {
        r.id: Reaction(
            r.id,
            {m.id: float(c) for m, c in r.metabolites.items() if c},
            float(r.lower_bound),
            float(r.upper_bound),
            str(r.name or ""),
            str(r.subsystem or group.get(r.id) or r.notes.get("SUBSYSTEM", "")),
            objective.get(r.id, 0.0),
            r.gene_reaction_rule,
            _members(r, path),
        )
        for r in model.reactions
    }
    for r in reactions.values():
        if not (r.lower <= r.upper and all(map(math.isfinite, r.stoichiometry.values()))):
            raise InputError(
                f"{r.id} in {path.name} has a bound or coefficient that is not a number, or a "
                "lower bound above its upper one. Correct the reaction."
            )
    # Where every charge is 0, the file's writer filled in a default.
    charged = any(m.charge for m in model.metabolites)
    metabolites = {m.id: _to_metabolite(m, charged) for m in model.metabolites}
    used = dict.fromkeys(metabolite.compartment for metabolite in metabolites.values())
    names = model.compartments
    compartments = {key: str(names.get(key) or key) for key in used}
    return Network(
        str(model.id or path.name.partition(".")[0]), compartments, metabolites, reactions
    )


def _members(reaction: Any, path: Path) -> dict[str, float]:
    note = str(reaction.notes.get(MEMBERS_NOTE, ""))
    try:
        return {key: float(ratio) for key, ratio in parse_qsl(note, separator=" ")}
    except ValueError as error:
        raise InputError(
            f"{reaction.id} in {path.name} has the note {MEMBERS_NOTE!r}, but not as ID=RATIO. "
            "Correct or delete the note."
        ) from error


def _to_metabolite(metabolite: Any, charged: bool) -> Metabolite:
    charge = metabolite.charge
    return Metabolite(
        metabolite.id,
        str(metabolite.compartment or "unnamed"),
        str(metabolite.name or ""),
        str(metabolite.formula) if metabolite.formula else None,
        int(charge) if charged and charge is not None and math.isfinite(charge) else None,
        {
            str(key): [str(item) for item in (value if isinstance(value, list) else [value])]
            for key, value in dict(metabolite.annotation).items()
        },
        {str(key): str(value) for key, value in metabolite.notes.items()},
    )
