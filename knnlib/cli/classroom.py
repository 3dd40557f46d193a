"""The commands for a class: lab, doctor and grade."""

import argparse
from pathlib import Path

DEFAULT_FOLDER = "~/knn-course"
START_PAGE = "00-start-here.ipynb"


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add this module's commands to the `knnlib` parser."""
    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        usage="%(prog)s [FOLDER] [--fresh NN] [JUPYTER FLAGS]",
        description=f"Copy the lessons into FOLDER (default: {DEFAULT_FOLDER}) and open JupyterLab "
        "there. Your own copies are never overwritten. Other flags, such as --no-browser or "
        "--port 9000, go to Jupyter.",
        allow_abbrev=False,
    )
    lab.add_argument(
        "--fresh",
        action="append",
        default=[],
        metavar="NN",
        help="put an untouched copy of lesson NN beside yours, and open it",
    )
    lab.set_defaults(run=_lab, passed_on=[])


def _lab(args: argparse.Namespace) -> int:
    from knnlib.classroom.course import lesson_files
    from knnlib.classroom.folder import copy_afresh, copy_course
    from knnlib.classroom.lab import launch, split_arguments

    name, flags = split_arguments(args.passed_on)
    folder = Path(name or DEFAULT_FOLDER).expanduser()
    wanted_afresh = lesson_files(args.fresh) if args.fresh else []
    copied = copy_course(folder)
    first_page = folder / START_PAGE
    for lesson in wanted_afresh:
        first_page = folder / lesson.name
        if first_page not in copied:
            first_page = copy_afresh(lesson, folder)
        print(f"A fresh copy: {first_page.name}")
    print(f"Your lessons are in {folder.resolve()}")
    print("Keep this window open while you work. To stop, press Ctrl-C twice.", flush=True)
    launch(first_page, flags)
    return 0
