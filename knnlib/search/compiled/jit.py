"""Compiling kernels, and keeping them on disk."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import is_jitted

PROCESSOR = cpu_target.target_context.codegen().magic_tuple()

# Numba notices a change only in a kernel's own file, though it compiles in code and constants
# from the others.
_SOURCES = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
).hexdigest()

# With no reference counting, arrays are free to pass around, but none can be allocated.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def _types(value: Any) -> object:
    if isinstance(value, tuple):
        return type(value).__name__, *map(_types, value)
    return value.dtype.char if isinstance(value, np.ndarray) else type(value).__name__


def _cached(function: Callable[..., Any], types: object) -> Any:
    twin = FunctionType(function.__code__, function.__globals__)
    label = hashlib.sha256(repr((_SOURCES, PROCESSOR, types)).encode()).hexdigest()[:12]
    twin.__qualname__ = f"{function.__name__}_{label}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(twin)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return numba.njit(**_OPTIONS)(twin)


class kernel:
    """Compile, on first use, a function that Python calls.

    Each mix of argument types gets a name, and so cache files, of its own. Numba numbers the files
    of one name without a lock, so two processes could file one metric's code under another's types.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.variants: dict[object, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        types = _types(arguments)
        if types not in self.variants:
            self.variants.setdefault(types, _cached(self._function, types))
        return self.variants[types](*arguments)


def helper(function: Callable[..., Any], fastmath: Any = False) -> Any:
    """Compile a function into the kernels that call it."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(fastmath=fastmath, **options)(function)


def in_any_order(function: Callable[..., Any]) -> Any:
    """Compile a helper whose sums may be taken in any order, and so in vectors."""
    return helper(function, {"reassoc", "nsz"})


def cache_folder() -> str | None:
    """Return where kernels are kept, or None if they must be compiled in every process."""
    compiled = _cached(cache_folder, None)
    return compiled.stats.cache_path if is_jitted(compiled) else None
