"""Imports point one way."""

import ast
from pathlib import Path

import pytest

import knnlib

PACKAGE = Path(knnlib.__file__).parent
LEVELS = {
    "search": 1,
    "models": 2,
    "plots": 3,
    "exercises": 4,
    "classroom": 5,
    "study": 5,
    "cli": 6,
}


def parts_imported_by(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "knnlib":
            yield from (knnlib._HOMES.get(a.name, a.name).split(".")[0] for a in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("knnlib."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("part", [*LEVELS, "scratch", "tables", "datasets", "progress"])
def test_a_part_imports_only_lower_parts(part):
    files = [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(f"{part}.py")]
    assert files
    for file in files:
        for other in set(parts_imported_by(file)) & set(LEVELS) - {part}:
            assert LEVELS[other] < LEVELS.get(part, 0), f"{file.name} imports {other}"
