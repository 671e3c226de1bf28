"""An assessment on disk, whole enough to carry on curating from it after a restart."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from pta_core.curation.anomalies import Mode
from pta_core.curation.findings import Conflict, Fluxes, Prepared, Repair
from pta_core.errors import InputError
from pta_core.network.variability import Variability
from pta_core.numerics.least_norm import Point
from pta_core.progress import Monitor
from pta_core.study.assessment import Assessment
from pta_core.study.cases import StudyCase
from pta_core.study.memory import Memory
from pta_core.study.outputs import read_summary, write_outputs
from pta_core.thermo.space import Space


@dataclass(frozen=True)
class _Findings:
    conflicts: list[Conflict]
    mended: list[Conflict]
    forced: list[Fluxes]
    applied: list[Repair]
    proposed: list[Repair]
    signs: list[int] | None
    flux_space: str
    reactions: list[str]
    clauses: list[dict[str, int]]


_FINDINGS = TypeAdapter(_Findings)


def write_assessment(assessment: Assessment, folder: Path) -> None:
    memory = assessment.memory
    findings = _Findings(
        assessment.conflicts,
        assessment.mended,
        assessment.forced,
        assessment.applied,
        assessment.proposed,
        assessment.found.signs.tolist() if assessment.found else None,
        memory.flux_space,
        memory.reactions,
        memory.clauses,
    )
    others = {
        "findings.json": lambda path: path.write_bytes(_FINDINGS.dump_json(findings)),
        "variability.npz": lambda path: np.savez_compressed(
            path, **(vars(memory.found) if memory.found else {})
        ),
    }
    write_outputs(folder, assessment.summary(), assessment.tables(), others)


def read_memory(folder: Path) -> Memory:
    findings = _FINDINGS.validate_json((folder / "findings.json").read_bytes())
    with np.load(folder / "variability.npz") as arrays:
        found = Variability(**arrays) if arrays else None
    return Memory(findings.flux_space, findings.reactions, found, findings.clauses)


def read_assessment(folder: Path, case: StudyCase) -> Assessment:
    """`case` must be the one that was assessed, with its repairs."""
    summary, memory = read_summary(folder), read_memory(folder)
    saved = _FINDINGS.validate_json((folder / "findings.json").read_bytes())
    prepared = case.prepare(memory, Monitor())
    assessment = Assessment(
        status=summary["status"],
        case=case,
        prepared=prepared if isinstance(prepared, Prepared) else None,
        memory=memory,
        seconds=summary["seconds"],
        forced=saved.forced,
        mended=saved.mended,
        applied=saved.applied,
        conflicts=saved.conflicts,
        proposed=saved.proposed,
        bound=summary.get("mode_lower_bound", np.inf),
    )
    if saved.signs is None:
        return assessment
    if assessment.prepared and len(assessment.prepared.problem.gamma) == len(saved.signs):
        space, signs = (
            Space(assessment.prepared.problem, case.settings.confidence),
            np.array(saved.signs, np.int8),
        )
        point = space.most_probable(signs)
        if isinstance(point, Point) and np.isclose(point.squared_norm, summary["mode_objective"]):
            return replace(
                assessment,
                found=Mode(assessment.prepared, space, signs, point, case.settings.z_threshold),
            )
    raise InputError(
        "This assessment was made with other energy data than are installed now. Assess again."
    )
