"""The commands for one's own data: study and predict."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# The keywords of read_table.
READING: dict[str, dict[str, Any]] = {
    "sep": {"metavar": "CHAR", "help": 'the character between cells, or "tab" or "space"'},
    "decimal": {"metavar": "MARK", "help": 'the decimal mark: "." or ","'},
    "encoding": {"metavar": "NAME", "help": "such as utf-8 or cp1252"},
    "header": {"metavar": "LINE", "type": int, "help": "the line of column names, or 0 for none"},
    "sheet": {"metavar": "SHEET", "help": "a workbook's sheet, by name or number"},
    "dates": {"metavar": "ORDER", "help": "dmy, mdy or ymd, for a date such as 01/02/03"},
    "missing": {
        "metavar": "WORD",
        "action": "append",
        "help": "this too means no value; or COLUMN=NUMBER",
    },
    "text": {"metavar": "COLUMN", "action": "append", "help": "read this column as categories"},
}

NOT_TEXT = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet")
# Under a memory cap, the first thing to fail may be starting a thread or loading a library.
SIGNS_OF_NO_MEMORY = ("start new thread", "failed to map segment", "cannot map zero-fill pages")


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add this module's commands to the `knnlib` parser."""
    study = commands.add_parser(
        "study",
        help="study your own table and write a report",
        description="Find out how well KNN predicts one column of a table, and write a report and "
        "a reusable model. A COLUMN is a name or a number from 1. Repeat a flag for more columns.",
    )
    add = study.add_argument
    add("file", nargs="?", metavar="FILE", help="CSV, text, Excel or Parquet (default: the loans)")
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--out", metavar="FOLDER", help="where to write (default: FILE's name and -study)")
    add("--seed", type=int, default=0, metavar="N", help="settles the split (default: 0)")
    add("--task", choices=["classification", "regression"], help="default: told from the target")
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    add("--keep", metavar="COLUMN", help="use a column that would be left out", **repeatable)
    add("--drop", metavar="COLUMN", help="leave a column out", **repeatable)
    add("--group", metavar="COLUMN", help="never split rows that are equal in this column")
    add("--real", type=float, metavar="NUMBER", help="is no code for a missing value", **repeatable)
    _add_reading_flags(study)
    study.set_defaults(run=_study)

    predict = commands.add_parser(
        "predict",
        help="predict new rows with a study's model",
        description="Write NEW_FILE's rows, in order, with a prediction beside each.",
    )
    add = predict.add_argument
    add("folder", metavar="FOLDER", help="what knnlib study wrote")
    add("file", metavar="NEW_FILE", help="a table with the study's columns, in any order")
    add("--out", metavar="CSV", help="where to write (default: predictions.csv)")
    _add_reading_flags(predict)
    predict.set_defaults(run=_predict)


def _add_reading_flags(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("reading the file (needed only if a message asks)")
    for name, settings in READING.items():
        group.add_argument(f"--{name}", **settings)


def _reading(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in READING}


def _say(text: object = "") -> None:
    """Print, even where the terminal's code page lacks a letter of a column's name."""
    encoding = sys.stdout.encoding or "utf-8"
    print(str(text).encode(encoding, "replace").decode(encoding))


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError, ImportError, OSError) as error:
        said = f"{error} {error.__context__}"
        if not (isinstance(error, MemoryError) or any(sign in said for sign in SIGNS_OF_NO_MEMORY)):
            raise
        raise OSError("There is not enough memory for this table; save a part of it.") from None


@_within_memory()
def _study(args: argparse.Namespace) -> int:
    from knnlib.study import run_study
    from knnlib.tables.messages import shown

    out = Path(args.out or f"{Path(args.file or 'loan').stem}-study")
    names = "seed", "task", "keep", "drop", "group", "real"
    choices = {name: getattr(args, name) for name in names}
    study = run_study(args.file, args.target, out=out, **choices, **_reading(args))
    _say(f"{study}\n")
    for name, reason in study.results["dropped"].items():
        _say(f"Left out {shown(name)}. {reason}")
    for note in study.results["notes"]:
        _say(note)
    if study.results["dropped"] or study.results["notes"]:
        _say()
    _say(f"The file to read and to pass on is {out / 'report.html'}")
    _say("The rest of the folder holds your training rows: share it as you would the data.")
    return 0


@_within_memory()
def _predict(args: argparse.Namespace) -> int:
    from knnlib.study import load_study
    from knnlib.study.folder import is_study_file
    from knnlib.study.words import counted
    from knnlib.tables import write_csv

    names = args.folder, args.file, args.out or "predictions.csv"
    folder, new, out = (Path(name).expanduser() for name in names)
    study = load_study(folder)
    if is_study_file(folder, out) or (out.exists() and out.samefile(new)):
        raise ValueError(f"The predictions would overwrite {out}; choose another --out.")
    if args.out is None and out.exists():
        raise ValueError(f"{out} exists; name it with --out to replace it, or choose another.")
    if out.suffix.lower() in NOT_TEXT:
        raise ValueError(f"Predictions are written as CSV; try --out {out.with_suffix('.csv')}")
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("always", UserWarning)
        predictions = study.predict(new, **_reading(args))
    write_csv(predictions.convert_dtypes(), out)  # so that one empty cell does not turn 7 into 7.0
    for remark in [*predictions.attrs["notes"], *(each.message for each in remarks)]:
        _say(remark)
    made = predictions.iloc[:, -1].count()
    if empty := len(predictions) - made:
        _say(f"Kept {counted(empty, 'empty row')} in place, with no prediction.")
    _say(f"Wrote {counted(made, 'prediction')} to {out}")
    return 0
