"""What a study keeps for elasticities, and how it gets there."""

import hashlib
from typing import Annotated

from pydantic import Field

from pta_core.linlog.names import NEEDED_TABLES
from pta_core.linlog.options import FitOptions
from pta_core.linlog.structure import Step
from pta_core.records import Record
from pta_core.tables.grid import TableFile

WHOLE_STUDY = ""  # in place of a condition's name, which is never empty
_TAG_LENGTH = 12
StoredName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # a bare name, in `inputs/`


class LinlogInputs(Record):
    steps: list[Step] = Field(default_factory=list)
    tables: dict[str, StoredName] = Field(default_factory=dict)  # by kind
    options: FitOptions = FitOptions(compare=True)
    energies_condition: str | None = None  # whose sampling run gives the energies

    @property
    def lacking(self) -> list[str]:
        return [kind for kind in NEEDED_TABLES if kind not in self.tables] + ["network"] * (
            not self.steps
        )


def content_tag(file: TableFile) -> str:
    """Starts a stored table's name, so that new content changes the record and makes runs stale."""
    return hashlib.sha256(file.data).hexdigest()[:_TAG_LENGTH]


def shown_name(stored: str) -> str:
    return stored[_TAG_LENGTH + 1 :]
