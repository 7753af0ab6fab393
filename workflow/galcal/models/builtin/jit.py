"""Compilation with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import platformdirs

from galcal.models.builtin.source import physics_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Fast arithmetic, short of assuming that no NaN or infinity occurs.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "arcp", "nsz"},
    "nogil": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that other compiled functions call."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def cached_kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep it in the user's cache folder.

    numba does not notice edits to the modules that a function calls, so the folder is named by
    the hash of them all.
    """
    folder = platformdirs.user_cache_path("galcal") / "numba" / physics_digest()
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = usual
