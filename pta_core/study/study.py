"""A model with its settings, conditions and edits. Every change gives a new `Study`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from pta_core.caching import fingerprint
from pta_core.curation.findings import Situation
from pta_core.errors import InputError, listing
from pta_core.network.edits import Accept, Change, Exempt, LimitInCondition, SetEnergy
from pta_core.network.files import read_network
from pta_core.network.model import Network, require_known
from pta_core.study.linlog_inputs import WHOLE_STUDY
from pta_core.study.record import PAPER_METHOD, Condition, Edit, Settings, StudyRecord
from pta_core.thermo.compartments import PRESETS, Compartment, Preset, guess_roles
from pta_core.thermo.energies import species_potentials
from pta_core.thermo.matching import Match, match_compounds
from pta_core.thermo.measurements import Concentration, Rate
from pta_core.thermo.media import MEDIA, Medium
from pta_core.thermo.preparation import Chemistry, Scope

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Study:
    model_path: Path
    record: StudyRecord
    table_rows: pd.DataFrame | None = None  # what became of each row of the tables just read

    @property
    def settings(self) -> Settings:
        return self.record.settings

    @cached_property
    def original(self) -> Network:
        """The model as its file has it."""
        stat = self.model_path.stat() if self.model_path.exists() else None
        return _read_once(self.model_path, stat and (stat.st_mtime_ns, stat.st_size))

    @cached_property
    def network(self) -> Network:
        """The curated model: the original with the edits applied."""
        network = self.original
        for edit in self.record.edits:
            network = edit.change.apply(network)
        return network

    @property
    def preset(self) -> Preset:
        return _pick("preset", self.settings.preset, PRESETS)

    @property
    def temperature(self) -> float:
        return self.settings.temperature_K or self.preset.temperature

    @cached_property
    def compartments(self) -> dict[str, Compartment]:
        require_known("compartment", self.settings.compartments, self.original.compartments)
        assumed = {
            key: self.preset.compartment(role) for key, role in guess_roles(self.original).items()
        }
        return assumed | self.settings.compartments

    @property
    def matches(self) -> dict[str, Match]:
        return _match_once(self.original, tuple(self.settings.matches.items()))

    @property
    def chemistry(self) -> Chemistry:
        overrides = tuple(self.settings.matches.items())
        return _chemistry_once(
            self.original, overrides, tuple(self.compartments.items()), self.temperature
        )

    @property
    def scope(self) -> Scope:
        settings, reactions = self.settings, self.network.reactions.values()
        require_known("compartment", settings.only_compartments, self.network.compartments)
        require_known(
            "subsystem", settings.only_subsystems, filter(None, (r.subsystem for r in reactions))
        )
        return Scope(
            frozenset(change.reaction for change in self.changes(Exempt)),
            settings.only_compartments,
            settings.only_subsystems,
            [*settings.energies, *self.changes(SetEnergy)],
        )

    @property
    def accepted(self) -> set[str]:
        return {change.item for change in self.changes(Accept)}

    def changes(self, kind: type[T]) -> list[T]:
        return [edit.change for edit in self.record.edits if isinstance(edit.change, kind)]

    def condition_name(self, name: str | None) -> str:
        """`name` as the study spells it, or the only condition where none is named."""
        names = list(self.record.conditions)
        chosen = [key for key in names if name is None or key.casefold() == name.casefold()]
        if name in names:
            return name
        if len(chosen) != 1:
            fault = f"has no condition {name!r}" if name else "has several conditions"
            raise InputError(f"The study {fault}. Choose one of {listing(names)} (--condition).")
        return chosen[0]

    def medium(self, condition: str) -> Medium | None:
        name = self.record.conditions[condition].medium
        return _pick("medium", name, MEDIA) if name else None

    def situation(self, condition: str) -> Situation:
        """The curated model with the condition's medium, rates and limits as its bounds."""
        network, rates = self.network, self.record.conditions[condition].rates
        lost = [key for key in rates if key not in network.reactions]
        if lost:
            raise InputError(
                f"The condition {condition!r} has a rate for {listing(lost)}, which the curated "
                "model lacks. Delete the rate, or undo the edit that removed or lumped the "
                "reaction."
            )
        bounds = {}
        if medium := self.medium(condition):
            bounds = medium.closed_uptakes(network, self.matches, self.compartments, rates)
        bounds |= {key: rate.bounds(network.reactions[key]) for key, rate in rates.items()}
        rates = dict(rates)
        for limit in self.changes(LimitInCondition):
            if limit.condition == condition and limit.reaction in network.reactions:
                bounds[limit.reaction] = limit.lower, limit.upper
                rates.setdefault(limit.reaction, Rate(mean=0.0))
        return Situation(
            network.bounded(bounds), condition, rates, frozenset(self.settings.protected)
        )

    def concentrations(self, condition: str) -> dict[str, Concentration]:
        medium = self.medium(condition)
        supplied = (
            medium.concentrations(self.network, self.matches, self.compartments) if medium else {}
        )
        return supplied | self.record.conditions[condition].concentrations

    def fingerprint(self, condition: str) -> str:
        """A hash of what this condition's results depend on, besides the fixed model file."""
        if condition == WHOLE_STUDY:
            series = self.record.elasticities
            sampled = series.energies_condition if series else None
            known = sampled and sampled in self.record.conditions
            return fingerprint(series, self.fingerprint(str(sampled)) if known else None)
        changes = [
            edit.change
            for edit in self.record.edits
            if not isinstance(edit.change, Accept)
            and getattr(edit.change, "condition", condition) == condition
        ]
        inputs = self.record.conditions[condition].but(source="").model_dump(exclude={"held_out"})
        # Left out where they are as in format 1, whose results then stay fresh.
        same = {key for key, value in PAPER_METHOD.items() if getattr(self.settings, key) == value}
        return fingerprint(self.settings.model_dump(exclude=same), inputs, changes)

    def with_record(self, **values: Any) -> "Study":
        return replace(self, record=self.record.but(**values))

    def with_settings(self, **values: Any) -> "Study":
        return self.with_record(settings=self.settings.but(**values))

    def with_condition(self, name: str, **values: Any) -> "Study":
        """Change a condition, or add it. A new rate ends any limit that stood in for the old."""
        conditions = self.record.conditions
        condition = conditions.get(name, Condition()).but(**values)
        require_known("reaction", values.get("rates", ()), self.network.reactions)
        require_known("metabolite", values.get("concentrations", ()), self.network.metabolites)
        before = conditions.get(name, Condition()).rates
        remeasured = {key for key, rate in condition.rates.items() if rate != before.get(key)}
        edits = [
            edit
            for edit in self.record.edits
            if not isinstance(limit := edit.change, LimitInCondition)
            or limit.condition != name
            or limit.reaction not in remeasured
        ]
        return self.with_record(conditions=conditions | {name: condition}, edits=edits)

    def with_copied_condition(self, source: str, name: str) -> "Study":
        if not name or name.casefold() in map(str.casefold, self.record.conditions):
            raise InputError(f"The name {name!r} is empty or taken. Choose another.")
        limits = [
            edit for edit in self.record.edits if getattr(edit.change, "condition", None) == source
        ]
        copies = [Edit(change=edit.change.but(condition=name), note=edit.note) for edit in limits]
        condition = self.record.conditions[self.condition_name(source)].but(source="")
        return self.with_record(conditions=self.record.conditions | {name: condition}).with_edits(
            copies
        )

    def without_condition(self, name: str) -> "Study":
        return self.with_record(
            conditions={key: value for key, value in self.record.conditions.items() if key != name},
            edits=[
                edit
                for edit in self.record.edits
                if getattr(edit.change, "condition", None) != name
            ],
        )

    def with_change(self, change: Change, note: str = "") -> "Study":
        return self.with_edits([Edit(change=change, note=note)])

    def with_edits(self, edits: Iterable[Edit]) -> "Study":
        now = datetime.now(UTC)
        step = [edit.but(time=now) for edit in edits]
        return self.with_record(edits=[*self.record.edits, *step]).checked()

    def step_of(self, edit: Edit) -> list[Edit]:
        """The edits that were made together with this one."""
        return [other for other in self.record.edits if other.time == edit.time]

    def without_edits(self, *edit_ids: str) -> "Study":
        """Undo edits, unless a later one builds on them."""
        try:
            return self.with_record(
                edits=[e for e in self.record.edits if e.id not in edit_ids]
            ).checked()
        except InputError as error:
            raise InputError(
                f"Something later depends on this edit; undo that first. {error}"
            ) from error

    def checked(self) -> "Study":
        """This study, once its edits are known to apply and to leave every rate its reaction."""
        reactions = self.network.reactions
        for name, condition in self.record.conditions.items():
            if not condition.rates.keys() <= reactions.keys():
                self.situation(name)
        return self


def _pick(kind: str, name: str, options: dict[str, T]) -> T:
    for key, option in options.items():
        if key.casefold() == name.casefold():
            return option
    raise InputError(f"The {kind} {name!r} is unknown. Choose one of {listing(options)}.")


# Edits make new studies all the time; these keep what does not change with them.
@lru_cache(maxsize=4)
def _read_once(path: Path, version: object) -> Network:
    return read_network(path)


@lru_cache(maxsize=4)
def _match_once(network: Network, overrides: tuple[tuple[str, str], ...]) -> dict[str, Match]:
    return match_compounds(network, dict(overrides))


@lru_cache(maxsize=4)
def _chemistry_once(
    network: Network,
    overrides: tuple[tuple[str, str], ...],
    compartments: tuple[tuple[str, Compartment], ...],
    temperature: float,
) -> Chemistry:
    matches, places = _match_once(network, overrides), dict(compartments)
    return Chemistry(
        matches, places, species_potentials(network, matches, places, temperature), temperature
    )
