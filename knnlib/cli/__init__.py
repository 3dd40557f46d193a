"""The `knnlib` command."""

import argparse
import sys
from collections.abc import Sequence

from knnlib import __version__
from knnlib.cli import classroom, study

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    args = parse(argv)
    try:
        return args.run(args)
    except (ValueError, OSError) as error:
        print(f"knnlib: {_describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """Read a command line, or exit with a message. The result's ``run`` carries it out.

    >>> parse(["grade", "handed-in", "--out", "marks.csv"]).timeout
    120
    """
    parser = argparse.ArgumentParser(
        prog="knnlib", description="A course on k-nearest neighbours. Start with: knnlib lab"
    )
    parser.add_argument("--version", action="version", version=f"knnlib {__version__}")
    parser.set_defaults(run=lambda _: _help(parser))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    classroom.add_commands(commands)
    study.add_commands(commands)

    args, unknown = parser.parse_known_args(argv)
    # A command that hands flags on to another program declares a default for `passed_on`.
    if "passed_on" in args:
        args.passed_on = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def _help(parser: argparse.ArgumentParser) -> int:
    parser.print_help()
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
