"""What `study.json` holds. Any change to its meaning needs a new format version and a migration."""

import uuid
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field, model_validator

from pta_core.curation.anomalies import Z_THRESHOLD
from pta_core.network.edits import Change, SetEnergy
from pta_core.records import Number, Record
from pta_core.study.linlog_inputs import LinlogInputs
from pta_core.thermo.compartments import Compartment
from pta_core.thermo.measurements import Concentration, Rate
from pta_core.thermo.space import CONFIDENCE

FORMAT_VERSION = 2
DEFAULT_CONDITION = "default"
FLUX_BUDGET = 1.1
PAPER_METHOD = {"prior": "paper", "flux_budget": None}


class Settings(Record):
    preset: str = "ecoli"  # gives the temperature and compartments that are not set below
    temperature_K: Number | None = Field(default=None, ge=273, le=400)
    compartments: dict[str, Compartment] = {}
    only_compartments: list[str] = []
    only_subsystems: list[str] = []
    confidence: Number = Field(default=CONFIDENCE, gt=0, lt=1)
    z_threshold: Number = Field(default=Z_THRESHOLD, gt=0)
    matches: dict[str, str] = {}
    energies: list[SetEnergy] = []
    energies_ph: Number | None = Field(default=None, ge=0, le=14)
    protected: list[str] = []
    # These two apply to sampling alone.
    prior: Literal["paper", "compound"] = "compound"
    flux_budget: Number | None = Field(default=FLUX_BUDGET, ge=1.01)  # times the least total flux


class HeldOut(Record):
    """Measurements that only score the predictions."""

    rates: dict[str, Rate] = {}
    concentrations: dict[str, Concentration] = {}


class Condition(Record):
    rates: dict[str, Rate] = {}
    concentrations: dict[str, Concentration] = {}
    medium: str | None = None
    source: str = ""
    held_out: HeldOut = HeldOut()


class Edit(Record):
    change: Change
    note: str = ""
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))


class StudyRecord(Record):
    format_version: Literal[2] = 2
    name: str
    model_file: str = Field(pattern=r"^[^/\\:.][^/\\:]*$")  # a bare name, in `inputs/`
    settings: Settings = Settings()
    conditions: dict[str, Condition] = Field(default={DEFAULT_CONDITION: Condition()}, min_length=1)
    edits: list[Edit] = []
    elasticities: LinlogInputs | None = Field(default=None, exclude_if=lambda v: v is None)

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, document: Any) -> Any:
        """Format 2 only added fields. Format 1 always sampled as the paper does."""
        if isinstance(document, dict) and document.get("format_version") == 1:
            settings = PAPER_METHOD | dict(document.get("settings", {}))
            return document | {"format_version": 2, "settings": settings}
        return document
