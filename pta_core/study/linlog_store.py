"""A study's tables for elasticities: keep them, read them back, and start a study from them."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pta_core.errors import InputError, listing
from pta_core.linlog.dataset import LinlogData, assemble
from pta_core.linlog.structure import Step
from pta_core.study.linlog_inputs import LinlogInputs, content_tag, shown_name
from pta_core.study.record import StudyRecord
from pta_core.study.store import StudyFolder, safe_name
from pta_core.study.study import Study
from pta_core.tables.grid import TableFile


def inputs_of(study: Study) -> LinlogInputs:
    return study.record.elasticities or LinlogInputs()


def with_inputs(study: Study, **values: Any) -> Study:
    return study.with_record(elasticities=inputs_of(study).but(**values))


def keep_tables(folder: StudyFolder, files: Mapping[str, TableFile]) -> dict[str, str]:
    """Store the files untouched, and return their names for the record."""
    names = {kind: f"{content_tag(f)}-{safe_name(f.name)[-80:]}" for kind, f in files.items()}
    for kind, file in files.items():
        folder.keep_input(names[kind], file.data)
    return names


def stored_tables(study: Study) -> dict[str, TableFile]:
    return {
        kind: replace(TableFile.at(study.model_path.with_name(name)), name=shown_name(name))
        for kind, name in inputs_of(study).tables.items()
    }


def stored_data(study: Study) -> LinlogData:
    inputs = inputs_of(study)
    if inputs.lacking:
        raise InputError(f"The study has no table of {listing(inputs.lacking)} yet. Add it.")
    return assemble(inputs.steps, stored_tables(study))


def new_study(name: str, steps: Sequence[Step], files: Mapping[str, TableFile]) -> StudyFolder:
    """For someone who has only tables. The network stands in as the study's model."""
    assemble(steps, files)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "network.json"
        path.write_text(json.dumps(_as_cobra_json(name, steps)), encoding="utf-8")
        folder = StudyFolder.create(Study(path, StudyRecord(name=name, model_file=path.name)))
    tables = keep_tables(folder, files)
    folder.update(lambda study: with_inputs(study, steps=steps, tables=tables))
    return folder


def _as_cobra_json(name: str, steps: Sequence[Step]) -> dict[str, Any]:
    labels = dict.fromkeys(term.metabolite for step in steps for term in step.terms)
    ids = {label: f"M{number}" for number, label in enumerate(labels, 1)}
    reactions = [
        {
            "id": f"R{number}",
            "name": step.reaction,
            "metabolites": {
                ids[t.metabolite]: t.stoichiometry for t in step.terms if t.stoichiometry
            },
            "lower_bound": -1000,
            "upper_bound": 1000,
        }
        for number, step in enumerate(steps, 1)
    ]
    metabolites = [{"id": key, "name": label, "compartment": "c"} for label, key in ids.items()]
    return {"name": name, "metabolites": metabolites, "reactions": reactions, "genes": []}
