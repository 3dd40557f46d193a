"""The commands for one's own data: study and predict."""

import argparse


def add_commands(commands: argparse._SubParsersAction) -> None:
    """Add this module's commands to the `knnlib` parser."""
