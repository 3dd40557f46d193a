"""The commands for a class: lab, doctor and grade."""

import argparse
from contextlib import closing
from pathlib import Path

DEFAULT_FOLDER = "~/knn-course"
START_PAGE = "00-start-here.ipynb"
MISTAKES_SHOWN = 10


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add this module's commands to the `knnlib` parser."""
    lab = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        usage="%(prog)s [FOLDER] [--fresh NN] [--copy-only] [JUPYTER FLAGS]",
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
    lab.add_argument(
        "--copy-only", action="store_true", help="do not start Jupyter, as on a JupyterHub"
    )
    lab.set_defaults(run=_lab, passed_on=[])

    doctor = commands.add_parser(
        "doctor",
        help="check the installation",
        description="Check the installation, and say how to mend what is wrong.",
    )
    doctor.set_defaults(run=_doctor)

    grade = commands.add_parser(
        "grade",
        help="mark a class's notebooks",
        description="Run each handed-in notebook and mark its exercises. This runs the learners' "
        "code on this computer, with your rights.",
    )
    grade.add_argument(
        "folder",
        type=Path,
        metavar="FOLDER",
        help="holds a notebook or a subfolder for each learner",
    )
    grade.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="the marks, such as marks.csv"
    )
    grade.add_argument(
        "--lesson",
        action="append",
        default=[],
        metavar="NN",
        help="mark only this lesson (repeatable)",
    )
    grade.add_argument(
        "--timeout",
        type=float,
        default=120,
        metavar="SECONDS",
        help="the time limit for a notebook (default: %(default)s)",
    )
    grade.set_defaults(run=_grade)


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
    if not args.copy_only:
        print("Keep this window open while you work. To stop, press Ctrl-C twice.", flush=True)
        launch(first_page, flags)
    return 0


def _doctor(args: argparse.Namespace) -> int:
    from knnlib.classroom.doctor import examine

    faults = 0
    for finding in examine():
        status = "FAIL" if finding.remedy else "ok"
        print(f"{status:<6}{finding.name:<15}{finding.detail}", flush=True)
        if finding.remedy:
            print(f"{'':<21}{finding.remedy}")
            faults += 1
    print("\nMend the first failure, then check again." if faults else "\nAll is well.")
    return int(faults > 0)


def _grade(args: argparse.Namespace) -> int:
    from knnlib import exercises
    from knnlib.classroom.grading import find_submissions, grade
    from knnlib.classroom.marksheet import marks_table, mistakes_table, output_files
    from knnlib.progress import progress
    from knnlib.tables import write_csv

    if not args.timeout > 0:
        raise ValueError(f"--timeout is a number of seconds above 0, not {args.timeout:g}.")
    lessons = [exercises.lesson(number).number for number in args.lesson]
    marks_file, mistakes_file = output_files(args.out.expanduser())
    submissions = find_submissions(args.folder.expanduser(), ignored=(marks_file, mistakes_file))
    learners = len({submission.learner for submission in submissions})
    with closing(grade(submissions, time_limit=args.timeout, lessons=lessons)) as graded:
        results = dict(iter(progress(graded, "Grading", total=learners)))
    mistakes = mistakes_table(results)
    write_csv(marks_table(results), marks_file)
    write_csv(mistakes, mistakes_file)

    for learner, result in results.items():
        for problem in result.problems:
            print(f"{learner}: {problem}")
    if len(mistakes):
        print("\nThe commonest mistakes")
    for row in mistakes.head(MISTAKES_SHOWN).itertuples():
        print(f"{row.learners:>4} of {learners}  {row.exercise}: {row.mistake}")
    print(f"\nWrote {marks_file} and {mistakes_file}")
    return 0
