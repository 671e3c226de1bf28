"""Draws in a NetCDF file, laid out so that one reaction's are quick to read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import h5py
import numpy as np

if TYPE_CHECKING:
    import xarray as xr


def write_draws(groups: Mapping[str, "xr.Dataset"], path: Path) -> None:
    for index, (group, draws) in enumerate(groups.items()):
        encoding = {
            name: {"chunksizes": (*array.shape[:-1], 1)}
            for name, array in draws.items()
            if array.size
        }
        draws.to_netcdf(
            path, "a" if index else "w", group=group, engine="h5netcdf", encoding=encoding
        )


def read_draws(path: Path, variable: str, items: Sequence[str]) -> dict[str, np.ndarray]:
    """The draws of each of `items` that the file has. xarray would take ten times as long."""
    with h5py.File(path) as file:
        group = file["flux" if variable == "flux" else "posterior"]
        labels = group["metabolite" if variable == "log_conc" else "reaction"].asstr()[:].tolist()
        return {
            item: group[variable][..., labels.index(item)].astype(float)
            for item in items
            if item in labels
        }
