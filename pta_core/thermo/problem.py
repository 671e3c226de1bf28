"""A prepared condition as plain arrays, and its `.npz` file."""

import zipfile
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from pta_core.errors import InputError, listing
from pta_core.limits import MAX_UNPACKED_BYTES, check_size
from pta_core.numerics.arrays import Floats, Indices, Labels, Mask, Signs


@dataclass(frozen=True, eq=False)
class Problem:
    """The inputs of Eq. 1 to 9 of Gollub et al. (2021). Energies are in kJ/mol."""

    S: sparse.csc_array
    lb: Floats
    ub: Floats
    reactions: Labels
    metabolites: Labels
    gamma: Indices  # the reactions under thermodynamic constraint
    thermo_metabolites: Indices  # the metabolites that have a concentration
    log_conc_mean: Floats
    log_conc_sd: Floats
    drg0_mean: Floats
    drg0_sqrt: Floats
    RT: float
    min_flux: Floats  # one for each of `gamma`
    outside: Mask  # one for each of `thermo_metabolites`, as is `measured`
    measured: Mask
    flux_cost: Floats  # for a unit of absolute flux, for each of `gamma`
    flux_budget: float = np.inf  # an orthant is sampled only if it has fluxes that cost no more

    @property
    def constrained(self) -> Labels:
        return self.reactions[self.gamma]

    @property
    def species(self) -> Labels:
        return self.metabolites[self.thermo_metabolites]

    @property
    def thermo_stoichiometry(self) -> sparse.csc_array:
        """S for `species` (rows) and `constrained` (columns)."""
        return self.S[:, self.gamma][self.thermo_metabolites]

    @property
    def fixed_signs(self) -> Signs:
        """The flux sign that the bounds give each of `gamma`; 0 where both are open."""
        forward, backward = self.lb[self.gamma] >= 0, self.ub[self.gamma] <= 0
        return np.where(forward, 1, np.where(backward, -1, 0)).astype(np.int8)

    def bounds_in(self, signs: Signs, share_of_min_flux: float = 1.0) -> tuple[Floats, Floats]:
        """The flux bounds where each of `gamma` runs as its sign says; 0 leaves it free."""
        lower, upper, least = self.lb.copy(), self.ub.copy(), share_of_min_flux * self.min_flux
        lower[self.gamma] = np.maximum(lower[self.gamma], np.where(signs > 0, least, -np.inf))
        upper[self.gamma] = np.minimum(upper[self.gamma], np.where(signs < 0, -least, np.inf))
        return lower, upper

    def constraining(self, kept: Mask) -> "Problem":
        """The same flux space, with only the `kept` part of `gamma` constrained."""
        return replace(
            self,
            gamma=self.gamma[kept],
            drg0_mean=self.drg0_mean[kept],
            drg0_sqrt=self.drg0_sqrt[kept],
            min_flux=self.min_flux[kept],
            flux_cost=self.flux_cost[kept],
        )

    def save(self, path: Path | str) -> None:
        arrays: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        np.savez_compressed(path, **(arrays | {"S": self.S.toarray()}))


def load_problem(path: Path) -> Problem:
    """Read and check a numerical problem."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_size(f"{path.name}, unpacked,", unpacked, MAX_UNPACKED_BYTES)
        with np.load(path, allow_pickle=False) as file:
            return _checked_problem(dict(file))
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} is not a usable numerical problem: {error}. "
            "See docs/files.md for the arrays that it must hold."
        ) from error


def _checked_problem(arrays: dict[str, Any]) -> Problem:
    flags = ("outside", "measured")
    optional = (*flags, "flux_cost", "flux_budget")
    missing = [f.name for f in fields(Problem) if f.name not in (*arrays, *optional)]
    if missing:
        raise ValueError(f"it lacks {listing(missing)}")
    if arrays["S"].ndim != 2 or arrays["drg0_sqrt"].ndim != 2:
        raise ValueError("S and drg0_sqrt must be matrices")
    n_metabolites, n_reactions = arrays["S"].shape
    for name, size in (("gamma", n_reactions), ("thermo_metabolites", n_metabolites)):
        chosen = arrays[name]
        if chosen.dtype.kind not in "iu" or not np.isin(chosen, np.arange(size)).all():
            raise ValueError(f"{name} must hold whole numbers from 0 to {size - 1}")
        if chosen.ndim != 1 or len(np.unique(chosen)) != len(chosen):
            raise ValueError(f"{name} must list each index once")
    gamma, n_species = arrays["gamma"], len(arrays["thermo_metabolites"])
    if not len(gamma):
        raise ValueError("gamma is empty, so no reaction is constrained")
    if arrays["min_flux"].size == 1:
        arrays["min_flux"] = np.full(len(gamma), arrays["min_flux"].item())
    elif len(gamma) != n_reactions and arrays["min_flux"].shape == (n_reactions,):
        arrays["min_flux"] = arrays["min_flux"][gamma]
    arrays = {flag: np.zeros(n_species, bool) for flag in flags} | arrays
    arrays = {"flux_cost": np.zeros(len(gamma)), "flux_budget": np.array(np.inf)} | arrays
    lengths = {
        **dict.fromkeys(("lb", "ub", "reactions"), n_reactions),
        **dict.fromkeys(("log_conc_mean", "log_conc_sd", *flags), n_species),
        **dict.fromkeys(("drg0_mean", "min_flux", "flux_cost"), len(gamma)),
        "metabolites": n_metabolites,
    }
    for name, length in lengths.items():
        if arrays[name].shape != (length,):
            raise ValueError(f"{name} has shape {arrays[name].shape} but needs ({length},)")
    if len(arrays["drg0_sqrt"]) != len(gamma):
        raise ValueError(f"drg0_sqrt needs one row for each of gamma's {len(gamma)} reactions")
    finite = (
        "S",
        "log_conc_mean",
        "log_conc_sd",
        "drg0_mean",
        "drg0_sqrt",
        "RT",
        "min_flux",
        "flux_cost",
    )
    numbers = {name: arrays[name].astype(float) for name in (*finite, "lb", "ub", "flux_budget")}
    for name in finite:
        if not np.isfinite(numbers[name]).all():
            raise ValueError(f"{name} holds values that are not finite")
    crossed = ~(numbers["lb"] <= numbers["ub"])
    if crossed.any():
        raise ValueError(f"lb is missing or above ub for {listing(arrays['reactions'][crossed])}")
    if numbers["RT"] <= 0 or numbers["min_flux"].min() <= 0 or (numbers["log_conc_sd"] < 0).any():
        raise ValueError("RT and min_flux must be positive, and log_conc_sd not negative")
    if (numbers["flux_cost"] < 0).any() or not numbers["flux_budget"].item() > 0:
        raise ValueError("flux_budget must be positive, and flux_cost not negative")
    typed: dict[str, Any] = {
        **numbers,
        **{name: arrays[name].astype(str) for name in ("reactions", "metabolites")},
        **{name: arrays[name].astype(np.intp) for name in ("gamma", "thermo_metabolites")},
        **{name: arrays[name].astype(bool) for name in flags},
        "S": sparse.csc_array(numbers["S"]),
        **{name: numbers[name].item() for name in ("RT", "flux_budget")},
    }
    return Problem(**typed)
