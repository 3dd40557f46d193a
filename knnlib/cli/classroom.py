"""The commands for a class: lab, doctor and grade."""

import argparse


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add this module's commands to the `knnlib` parser."""
