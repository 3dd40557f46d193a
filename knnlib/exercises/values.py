"""Compare, measure and show values by what they hold, whatever they are held in."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_MAX_LINES, _MAX_WIDTH = 12, 300


def plain(value: Any) -> Any:
    """Turn arrays, tables and other containers into lists, and NumPy scalars into Python's.

    >>> plain({"a": (np.int64(1), np.arange(2))})
    {'a': [1, [0, 1]]}
    """
    if isinstance(value, pd.DataFrame):
        return plain(value.to_numpy())
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {plain(key) if np.isscalar(key) else key: plain(v) for key, v in value.items()}
    if _is_container(value):
        return [plain(item) for item in value]
    return value


def same(expected: Any, actual: Any, tolerance: float) -> bool:
    """Say whether ``actual`` holds what ``expected`` does. An expected set may be in any order.

    >>> same([0.3, 1], np.array([0.1 + 0.2, 1]), 1e-9), same({"a", "b"}, ["b", "a"], 1e-9)
    (True, True)
    """
    if isinstance(expected, Mapping) or isinstance(actual, Mapping):
        if not all(isinstance(side, Mapping | pd.Series) for side in (expected, actual)):
            return False
        return set(expected.keys()) == set(actual.keys()) and all(
            same(item, actual[key], tolerance) for key, item in expected.items()
        )
    if _is_container(expected) != _is_container(actual):
        return False
    if isinstance(expected, Set):
        return Counter(map(_frozen, expected)) == Counter(map(_frozen, _items(actual)))
    if _is_container(expected):
        wanted, given = _items(expected), _items(actual)
        return (
            not (isinstance(actual, set | frozenset) and len(actual) > 1)
            and len(wanted) == len(given)
            and all(same(a, b, tolerance) for a, b in zip(wanted, given, strict=True))
        )
    expected, actual = plain(expected), plain(actual)
    if isinstance(expected, Real) and isinstance(actual, Real):
        both_missing = math.isnan(expected) and math.isnan(actual)
        return both_missing or math.isclose(expected, actual, rel_tol=1e-9, abs_tol=tolerance)
    return expected is actual or (expected == actual) is True


def settled(value: Any) -> Any:
    """Read a generator to its end, so that its items can be both compared and shown.

    >>> settled(map(abs, [-1, 2]))
    [1, 2]
    """
    return list(value) if isinstance(value, Iterator) else value


def size(value: Any) -> int:
    """Count the numbers and words in a value, to tell which input is the smallest.

    >>> size((np.zeros((2, 3)), {"k": [1, 2]}))
    8
    """
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        return value.size
    if isinstance(value, Mapping):
        return sum(map(size, value.values()))
    return sum(map(size, value)) if _is_container(value) else 1


def shown(value: Any) -> str:
    """Write a value briefly, and alike on every processor and version of NumPy.

    >>> shown([np.sqrt(2), {"b", "a"}])
    "[1.4142136, {'a', 'b'}]"
    """
    if isinstance(value, pd.DataFrame | pd.Series):
        text = value.to_string(max_rows=_MAX_LINES - 4)
    else:
        text = _written(value)
    lines = text.splitlines()
    kept = [line if len(line) <= _MAX_WIDTH else f"{line[:_MAX_WIDTH]} …" for line in lines]
    return "\n".join(kept if len(kept) <= _MAX_LINES else [*kept[:_MAX_LINES], "…"])


def _written(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        small_integers = value.dtype.kind in "iu" and value.dtype.itemsize < 4
        dtype = f", dtype={value.dtype}" if small_integers else ""
        return f"array({_written(value.tolist())}{dtype})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_written(k)}: {_written(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Set) and value:
        return "{" + ", ".join(sorted(map(_written, value))) + "}"
    if _is_container(value):
        items = ", ".join(map(_written, _items(value)))
        comma = "," * (len(value) == 1)
        return f"({items}{comma})" if isinstance(value, tuple) else f"[{items}]"
    value = plain(value)
    if isinstance(value, float):
        return repr(float(f"{value:.8g}"))
    return getattr(value, "__name__", None) or repr(value)


def _is_container(value: Any) -> bool:
    is_single = isinstance(value, str | bytes | type) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Collection) and not is_single


def _items(container: Any) -> list[Any]:
    # Looping over a DataFrame would give its column names.
    return plain(container) if getattr(container, "ndim", 1) > 1 else list(container)


def _frozen(value: Any) -> Any:
    if isinstance(value, Set):
        return frozenset(map(_frozen, value))
    return tuple(map(_frozen, _items(value))) if _is_container(value) else plain(value)
