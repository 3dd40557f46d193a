"""Pieces of the one-line messages that ask for a decision."""

from collections.abc import Sequence


def flag(name: str, value: object) -> str:
    """Spell an option for the command line and for Python."""
    typed = value if str(value).isalnum() else f'"{value}"'
    return f"--{name} {typed} ({name}={value!r} in Python)"


def shown(value: object) -> str:
    """Quote a cell, short and with its control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(values: Sequence[object], most: int = 40) -> str:
    rest = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(shown, values[:most])) + rest
