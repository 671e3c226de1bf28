"""A study's edits for the outside world: the change log, and the curated model."""

from collections import defaultdict

import pandas as pd

from pta_core.network.edits import Accept, LimitInCondition
from pta_core.network.export import curated_file
from pta_core.study.study import Study


def change_log(study: Study) -> pd.DataFrame:
    rows = [
        (
            number,
            edit.time.isoformat(timespec="seconds"),
            edit.change.item if isinstance(edit.change, Accept) else edit.change.reaction,
            edit.change.describe(),
            getattr(edit.change, "condition", "all"),
            edit.note,
        )
        for number, edit in enumerate(study.record.edits, 1)
    ]
    return pd.DataFrame(rows, columns=["edit", "time", "item", "change", "condition", "note"])


def export_model(study: Study, kind: str = "SBML") -> bytes:
    """The base model with its edits. A condition's rates and limits are not part of it."""
    notes = defaultdict(list)
    for edit in study.record.edits:
        if not isinstance(edit.change, Accept | LimitInCondition):
            notes[edit.change.reaction].append(f"{edit.change.describe()}. {edit.note}".strip())
    return curated_file(study.model_path, study.original, study.network, notes, kind)
