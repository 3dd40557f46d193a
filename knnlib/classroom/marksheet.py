"""A class's results as two tables: learner by exercise, and the commonest mistakes."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from knnlib import exercises
from knnlib.classroom.marking import Mark, Result

_UNNAMED = {"wrong": "Another wrong answer", "error": "An exception", "timed out": "Timed out"}


def marks_table(results: Mapping[str, Result]) -> pd.DataFrame:
    """A row for each learner, and a column for each exercise of the lessons handed in.

    >>> result = Result({("01", "by_hand"): Mark("wrong", "Forgotten square root")})
    >>> marks_table({"first": result}).loc[0, "01 by_hand"]
    'wrong: Forgotten square root'
    """
    lessons = sorted({lesson for result in results.values() for lesson, _ in result.marks})
    keys = [(lesson, name) for lesson in lessons for name in exercises.lesson(lesson).exercises]
    return pd.DataFrame(
        {
            "learner": learner,
            "passed": sum(mark.status == "passed" for mark in result.marks.values()),
            "out of": len(keys),
            "problems": "; ".join(result.problems),
        }
        | {" ".join(key): _cell(result.marks.get(key, Mark("missing"))) for key in keys}
        for learner, result in results.items()
    )


def _cell(mark: Mark) -> str:
    return f"{mark.status}: {mark.mistake}" if mark.mistake else mark.status


def mistakes_table(results: Mapping[str, Result]) -> pd.DataFrame:
    """Each mistake that was made, with who made it, commonest first.

    >>> result = Result({("01", "by_hand"): Mark("wrong", "Forgotten square root")})
    >>> mistakes_table({"first": result, "second": result}).values.tolist()
    [[2, '01 by_hand', 'Forgotten square root', 'first; second']]
    """
    makers = defaultdict(list)
    for learner, result in results.items():
        for key, mark in result.marks.items():
            if mistake := mark.mistake or _UNNAMED.get(mark.status):
                makers[" ".join(key), mistake].append(learner)
    rows = [(len(who), *made, "; ".join(who)) for made, who in sorted(makers.items())]
    table = pd.DataFrame(rows, columns=["learners", "exercise", "mistake", "who"])
    return table.sort_values("learners", ascending=False, kind="stable", ignore_index=True)


def output_files(marks: Path) -> tuple[Path, Path]:
    """The files for the two tables, once it is clear that writing them destroys nothing else."""
    if marks.suffix.lower() != ".csv":
        raise ValueError(f"The marks are a CSV file, so name one, such as marks.csv, not {marks}.")
    if not marks.parent.is_dir():
        raise ValueError(f"There is no folder {marks.parent} to put the marks in.")
    mistakes = marks.with_stem(f"{marks.stem}-mistakes")
    for file, header in (marks, b"learner,passed,out of,"), (mistakes, b"learners,exercise,"):
        if file.exists():
            # Opened for writing too, to learn before the long run that a spreadsheet has it locked.
            with file.open("r+b") as stream:
                first_line = stream.readline()
            if first_line and header not in first_line:
                raise ValueError(f"{file} exists and holds something else. Choose another --out.")
    return marks, mistakes
