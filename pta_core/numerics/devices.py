"""JAX set-up: the choice of device, and the cache of compiled code."""

from typing import Any

import jax

from pta_core.errors import InputError
from pta_core.folders import cache_folder


def choose_device(name: str) -> Any:
    """The JAX device for "cpu", "gpu" or "auto", which takes a GPU where there is one."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)
    try:
        return jax.devices(None if name == "auto" else name)[0]
    except RuntimeError as error:
        raise InputError(
            f"JAX finds no {name.upper()} on this machine. Use the device 'cpu' or 'auto', or "
            "install the 'gpu' extra on a machine with an NVIDIA card."
        ) from error
