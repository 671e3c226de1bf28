"""The Python API. The command and the dashboard run these same analyses."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pta_core.errors import InputError
from pta_core.folders import replacing, write_text
from pta_core.network.edits import Exempt
from pta_core.network.export import compressed_if_named
from pta_core.network.model import require_known
from pta_core.progress import Monitor, Progress
from pta_core.sampling.options import SamplingOptions
from pta_core.study.assessment import Assessment, assess_case
from pta_core.study.cases import Case, ProblemCase, StudyCase
from pta_core.study.history import change_log, export_sbml
from pta_core.study.outputs import Result, write_result
from pta_core.study.settings_tables import with_compartments, with_matches
from pta_core.study.sources import open_source, with_condition_chosen, with_tables
from pta_core.study.study import Study
from pta_core.tables.export import to_csv
from pta_core.tables.grid import TableFile
from pta_core.tables.layout import Choices
from pta_core.thermo.problem import Problem

if TYPE_CHECKING:
    from pta_core.study.sampling import Sampling

File = str | Path
Listener = Callable[[Progress], None]
SAMPLING_SECONDS = 3600.0


def load(
    source: File,
    *,
    concentrations: File | None = None,
    rates: File | None = None,
    energies: File | None = None,
    compartments: File | None = None,
    matches: File | None = None,
    choices: Mapping[str, Choices] | None = None,
    condition: str | None = None,
    medium: str | None = None,
    exempt: Sequence[str] = (),
    **settings: object,
) -> Study | Problem:
    """Open a model, a study, a numerical problem or `example:NAME`. No file is changed.

    Parameters
    ----------
    concentrations, rates, energies, compartments, matches
        Tables, as described in docs/tables.md.
    choices
        How to read the first three, by their names: `{"rates": Choices(sheet="WT")}`.
    condition
        Picks one condition of the study, or of a table that holds several.
    medium
        "M9" or "M9-anaerobic".
    exempt
        Reactions to leave without thermodynamic constraint.
    settings
        Any of `preset`, `temperature_K`, `only_compartments`, `only_subsystems`, `confidence`,
        `z_threshold`, `protected` and `energies_ph`.
    """
    study = open_source(source)
    given = {"concentrations": concentrations, "rates": rates, "energies": energies}
    tables = {kind: Path(path) for kind, path in given.items() if path}
    if isinstance(study, Problem):
        if tables or compartments or matches or condition or medium or exempt or settings:
            raise InputError(
                "A numerical problem is solved as given. Leave out the tables and settings, or "
                "name a model."
            )
        return study
    study = study.with_settings(**settings)
    require_known(
        "reaction", study.settings.protected, study.original.reactions | study.network.reactions
    )
    if compartments:
        study = with_compartments(study, TableFile.at(Path(compartments)))
    if matches:
        study = with_matches(study, TableFile.at(Path(matches)))
    if condition or tables or medium:
        study = with_condition_chosen(study, condition, bool(tables))
        study = with_tables(study, tables, choices or {}, condition)
    if medium:
        study = study.with_condition(study.condition_name(None), medium=medium)
    for reaction in exempt:
        study = study.with_change(Exempt(reaction=reaction))
    return study


def assess(
    source: Study | Problem | File,
    *,
    condition: str | None = None,
    repair: bool = False,
    max_seconds: float | None = None,
    progress: Listener | None = None,
) -> Assessment:
    """Find the most probable state and its anomalies or, where there is none, the conflicts.

    With `repair`, the least changes are applied to a copy, `result.case.study`, and listed.
    Without `max_seconds`, only the proof of optimality is limited, to 30 seconds.
    """
    return assess_case(_case(source, condition), _monitor(max_seconds, math.inf, progress), repair)


def sample(
    source: Assessment | Study | Problem | File,
    *,
    condition: str | None = None,
    repair: bool = False,
    seed: int = 0,
    min_ess: int = 1000,
    chains: int | None = None,
    device: str = "auto",
    max_seconds: float | None = None,
    progress: Listener | None = None,
) -> "Sampling":
    """Sample energies and concentrations until converged, or for `max_seconds` (an hour).

    Check `result.converged`. Raises `InfeasibleError` where the condition has no state.
    """
    from pta_core.study.sampling import sample_assessment

    options = SamplingOptions(seed, min_ess, chains, device)
    monitor = _monitor(max_seconds, SAMPLING_SECONDS, progress)
    if not isinstance(source, Assessment):
        source = assess_case(_case(source, condition), monitor, repair, proof_seconds=0)
    return sample_assessment(source, options, monitor)


def save(result: Result, folder: File) -> None:
    """Write a result's files, as the command does."""
    write_result(result, Path(folder))


def export(study: Study, path: File) -> None:
    """Write the curated model as SBML, and its change log beside it as NAME-changes.csv."""
    path = Path(path)
    if not path.name.lower().removesuffix(".gz").endswith((".xml", ".sbml")):
        raise InputError(f"{path.name} is no name for an SBML file. End it in .xml or .xml.gz.")
    if path.resolve() == study.model_path.resolve():
        raise InputError(
            f"{path.name} is the original model, which is never overwritten. Choose another name."
        )
    with replacing(path) as draft:
        draft.write_bytes(compressed_if_named(path, export_sbml(study)))
    stem = Path(path.name.removesuffix(".gz")).stem
    write_text(path.with_name(f"{stem}-changes.csv"), to_csv(change_log(study)))


def _case(source: Study | Problem | File, condition: str | None) -> Case:
    opened = source if isinstance(source, Study | Problem) else open_source(source)
    if isinstance(opened, Problem):
        return ProblemCase(opened)
    return StudyCase(opened, opened.condition_name(condition))


def _monitor(max_seconds: float | None, default: float, progress: Listener | None) -> Monitor:
    if max_seconds is not None and not max_seconds > 0:
        raise InputError(f"max_seconds is {max_seconds:g}. Give a time above zero.")
    return Monitor(max_seconds or default, progress)
