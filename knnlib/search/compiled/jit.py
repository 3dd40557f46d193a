"""Compiling kernels, and keeping them on disk."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

# Numba notices a change only in a kernel's own file, though it compiles in code from the others.
_SOURCES = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
).hexdigest()[:8]

# With no reference counting, arrays are free to pass around, but none can be allocated.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile, on first use, a function that Python calls."""
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the installation nor the user's cache folder is writable.
        return numba.njit(**_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function into the kernels that call it."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)


def cache_folder() -> str | None:
    """Return where kernels are kept, or None if they must be compiled in every process."""
    return kernel(lambda: None).stats.cache_path
