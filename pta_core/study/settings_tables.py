"""Compartment settings and compound overrides from tables."""

from pta_core.errors import InputError
from pta_core.study.study import Study
from pta_core.tables.grid import TableFile
from pta_core.tables.plain import read_records
from pta_core.tables.readings import naming
from pta_core.thermo.compartments import Compartment

_COMPARTMENT_COLUMNS: dict[str, type] = {
    "compartment": str,
    "ph": float,
    "ionic_strength_M": float,
    "pmg": float,
    "potential_V": float,
    "outside": bool,
}


def with_compartments(study: Study, file: TableFile) -> Study:
    found: dict[str, Compartment] = {}
    for number, record in read_records(file, _COMPARTMENT_COLUMNS):
        with naming(f"{file.name}, row {number}"):
            key = study.original.compartment(str(record.pop("compartment")))
            compartment = Compartment(**record)
            if found.setdefault(key, compartment) != compartment:
                raise InputError(f"{key} is given twice with different values. Keep one row.")
    if not found:
        raise InputError(f"{file.name} has no rows below its header. Add one for each compartment.")
    return study.with_settings(compartments=study.settings.compartments | found)


def with_matches(study: Study, file: TableFile) -> Study:
    """Metabolites that this model lacks are passed over, so one file serves many models."""
    records = [record for _, record in read_records(file, {"metabolite": str, "compound": str})]
    found = {
        str(r["metabolite"]): str(r["compound"])
        for r in records
        if r["metabolite"] in study.original.metabolites
    }
    if not found:
        raise InputError(f"{file.name} names no metabolite of this model. Use the model's own ids.")
    return study.with_settings(matches=study.settings.matches | found)
