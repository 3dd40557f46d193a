"""Maintainers' commands, run from a checkout as `python -m tools.NAME`."""
