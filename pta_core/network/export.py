"""The curated model as a file: the user's own file, with only the edited reactions changed."""

import gzip
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pta_core.errors import InputError
from pta_core.network.files import FORMATS, MEMBERS_NOTE, quiet_cobra, read_cobra_model
from pta_core.network.model import Network, Reaction


def curated_file(
    path: Path, original: Network, curated: Network, notes: dict[str, list[str]], kind: str
) -> bytes:
    """As "SBML" or "JSON". `notes` are added to the reactions that they name."""
    with quiet_cobra():
        import cobra

        rules = _id_keeping_rules(cobra.io.sbml.F_REPLACE)
        model = read_cobra_model(path, rules)
        gone = original.reactions.keys() - curated.reactions.keys()
        model.remove_reactions([model.reactions.get_by_id(key) for key in gone])
        model.add_reactions(
            [cobra.Reaction(key) for key in curated.reactions if key not in original.reactions]
        )
        for key, reaction in curated.reactions.items():
            target = model.reactions.get_by_id(key)
            if reaction != original.reactions.get(key):
                _rewrite(target, reaction, model)
            if key in notes:
                target.notes["PTA Workbench"] = " | ".join(notes[key]).translate(_NOT_MARKUP)
        before, after = original.reactions_of, curated.reactions_of
        model.remove_metabolites([m for m in model.metabolites if before[m.id] and not after[m.id]])
        if kind == "JSON":
            return str(cobra.io.to_json(model)).encode()
        text = io.StringIO()
        cobra.io.write_sbml_model(model, text, f_replace=rules)
    return text.getvalue().encode()


_NOT_MARKUP = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;", "\n": " "})


def export_format(path: Path, original: Path) -> str:
    kind = FORMATS.get(path.name.lower().removesuffix(".gz").rpartition(".")[2], "")
    if kind not in ("SBML", "JSON"):
        raise InputError(
            f"{path.name} is no name for an SBML or JSON file. End it in .xml, .xml.gz or .json."
        )
    if path.resolve() == original.resolve():
        raise InputError(
            f"{path.name} is the original model, which is never overwritten. Choose another name."
        )
    return kind


def compressed_if_named(path: Path, data: bytes) -> bytes:
    return gzip.compress(data) if path.suffix.lower() == ".gz" else data


def _rewrite(target: Any, reaction: Reaction, model: Any) -> None:
    target.bounds = reaction.lower, reaction.upper
    target.name, target.subsystem = reaction.name, target.subsystem or reaction.subsystem
    terms = {metabolite.id: 0.0 for metabolite in target.metabolites} | reaction.stoichiometry
    target.add_metabolites(
        {model.metabolites.get_by_id(key): n for key, n in terms.items()}, combine=False
    )
    if reaction.members:
        target.notes[MEMBERS_NOTE] = urlencode(reaction.members).replace("&", " ")
    if target.gene_reaction_rule != reaction.gene_rule:
        target.gene_reaction_rule = reaction.gene_rule
    if reaction.objective and not target.objective_coefficient:
        target.objective_coefficient = reaction.objective * (
            1 if model.objective_direction == "max" else -1
        )


def _id_keeping_rules(defaults: dict[str, Callable[[str], str]]) -> dict[str, Callable[[str], str]]:
    """cobra adds prefixes such as R_ on writing, even where the file had none."""
    rules = dict(defaults)
    for kind in ("F_SPECIE", "F_REACTION", "F_GENE", "F_GROUP"):
        written: dict[str, str] = {}

        def read(sbml_id: str, kind: str = kind, written: dict[str, str] = written) -> str:
            written.setdefault(defaults[kind](sbml_id), sbml_id)
            return defaults[kind](sbml_id)

        def write(key: str, kind: str = kind, written: dict[str, str] = written) -> str:
            return written.get(key) or defaults[f"{kind}_REV"](key)

        rules[kind], rules[f"{kind}_REV"] = read, write
    return rules
