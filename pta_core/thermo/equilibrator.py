"""eQuilibrator's bundled compounds and estimates. Offline, and loaded on first use."""

import atexit
import itertools
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import periodictable
from scipy.special import logsumexp

from pta_core.network.formulas import Atoms
from pta_core.network.ids import plain_name

Accession = tuple[str, str]  # namespace, identifier
_LOCK = threading.Lock()  # the dashboard's visitors share one database session
_BATCH = 900  # SQLite limits the parameters of one query


@dataclass(frozen=True)
class Compound:
    id: int
    inchi_key: str
    atoms: Atoms  # of the major species at pH 7; empty if the structure is unknown
    charge: int
    has_energy: bool
    bigg: list[str]
    names: list[str]


def find_accessions(wanted: Iterable[Accession]) -> dict[Accession, list[int]]:
    """Compound ids for each accession. The namespace "inchikey" ignores the protonation flag."""
    wanted = set(wanted)
    found = defaultdict(list)
    for batch in _batches({accession for _, accession in wanted}):
        for namespace, accession, compound in _identifiers("accession", batch):
            found[namespace, accession].append(compound)
    if any(namespace == "inchikey" for namespace, _ in wanted):
        for compound, key in _query("SELECT id, inchi_key FROM compounds WHERE inchi_key NOTNULL"):
            found["inchikey", key[:25]].append(compound)
    return {accession: found[accession] for accession in wanted if accession in found}


@cache
def compounds_by_name() -> dict[str, set[int]]:
    found = defaultdict(set)
    for _, name, compound in _identifiers("namespace", ["synonyms"]):
        if len(name) < 80:
            found[plain_name(name)].add(compound)
    return dict(found)


def describe_compounds(ids: Iterable[int]) -> dict[int, Compound]:
    ids = set(ids)
    labels: dict[tuple[int, str], dict[str, None]] = defaultdict(dict)
    for batch in _batches(ids):
        for namespace, accession, compound in _identifiers("compound_id", batch):
            labels[compound, namespace][accession] = None
    described = {}
    for compound in _load(ids):
        atoms = dict(compound.atom_bag or {})
        electrons = atoms.pop("e-", 0)
        vector = _predictor().preprocess.get_compound_vector(compound)
        described[compound.id] = Compound(
            compound.id,
            compound.inchi_key or "",
            {element: float(count) for element, count in atoms.items() if count},
            _nuclear_charge(atoms) - electrons,
            vector is not None and compound.can_be_transformed(),
            [name for name in labels[compound.id, "bigg.metabolite"] if not name.startswith("M_")],
            [name for name in labels[compound.id, "synonyms"] if len(name) < 50],
        )
    return described


def formation_energies(
    species: list[tuple[int, float, float, float]], temperature: float
) -> dict[str, np.ndarray]:
    """ΔfG'° in kJ/mol for (compound id, pH, ionic strength, pMg), with its uncertainty.

    `finite` is a root of the covariance; `free` spans what the estimate knows nothing about.
    """
    compounds = {compound.id: compound for compound in _load({entry[0] for entry in species})}
    from equilibrator_cache.thermodynamic_constants import default_R_in_kJ_per_mol_per_K as R

    model = _predictor().preprocess
    vectors = np.zeros((len(species), len(model.mu)))
    transforms = np.zeros(len(species))
    for row, (key, ph, ionic_strength, pmg) in enumerate(species):
        vectors[row] = model.get_compound_vector(compounds[key])
        # The same sum as Compound.transform, without its slow unit checks.
        terms = [
            -form.transform(ph, pmg, ionic_strength, temperature)
            for form in compounds[key].microspecies
        ]
        transforms[row] = -R * temperature * logsumexp(terms)
    return {
        "mean": vectors @ model.mu + transforms,
        "finite": vectors @ model.L_c.T,
        "free": vectors @ model.L_inf.T,
    }


@contextmanager
def _session() -> Iterator[Any]:
    with _LOCK, warnings.catch_warnings(action="ignore"):
        yield _compound_cache().session


@cache
def _compound_cache() -> Any:
    from equilibrator_cache import create_compound_cache_from_sqlite_file
    from equilibrator_cache_data import MINI_COMPOUND_CACHE_PATH

    # Its finaliser prints a traceback if it runs after SQLAlchemy is unloaded.
    atexit.register(_compound_cache.cache_clear)
    # The default cache would start a 1.3 GB download on some look-ups.
    return create_compound_cache_from_sqlite_file(MINI_COMPOUND_CACHE_PATH)


@cache
def _predictor() -> Any:
    from component_contribution.predict import GibbsEnergyPredictor

    return GibbsEnergyPredictor()


def _load(ids: set[int]) -> list[Any]:
    with _session() as session:
        from equilibrator_cache import Compound as Stored
        from sqlalchemy.orm import selectinload

        query = session.query(Stored).options(selectinload(Stored.microspecies))
        return [found for batch in _batches(ids) for found in query.filter(Stored.id.in_(batch))]


def _identifiers(column: str, values: list[Any]) -> list[Any]:
    return _query(
        "SELECT namespace, accession, compound_id FROM compound_identifiers AS i "
        f"JOIN registries AS r ON r.id = registry_id WHERE {column} IN "
        f"({','.join('?' * len(values))}) ORDER BY i.id",
        tuple(values),
    )


def _query(sql: str, parameters: tuple[Any, ...] = ()) -> list[Any]:
    with _session() as session:
        return list(session.connection().exec_driver_sql(sql, parameters))


def _batches(items: set[Any]) -> Iterator[list[Any]]:
    remaining = iter(sorted(items))
    while batch := list(itertools.islice(remaining, _BATCH)):
        yield batch


def _nuclear_charge(atoms: dict[str, int]) -> int:
    return sum(getattr(periodictable, e).number * n for e, n in atoms.items() if e != "*")
