"""Start JupyterLab on the learner's folder."""

import os
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from jupyterlab.labapp import LabApp

ADDITIONS = Path(__file__).with_name("jupyter")


def split_arguments(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """Tell the folder, if one is named, from Jupyter's flags and their values.

    >>> split_arguments(["--port", "9000", "--no-browser", "course"])
    ('course', ['--port', '9000', '--no-browser'])
    """
    folders, flags = [], []
    value_is_due = False
    for word in words:
        is_flag = word.startswith("-")
        if is_flag or value_is_due:
            flags.append(word)
        else:
            folders.append(word)
        value_is_due = is_flag and "=" not in word and word.lstrip("-") not in LabApp.flags
    if len(folders) > 1:
        raise ValueError(
            f"Name one folder, not {len(folders)}: {', '.join(folders)}. "
            "Put quotes round a name that has spaces."
        )
    return (folders[0] if folders else None), flags


def launch(notebook: Path, flags: Sequence[str]) -> None:
    """Serve a notebook's folder, opening at that notebook, until Jupyter is stopped."""
    # So that `!knnlib ...` works in a cell, though nobody activated this environment.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={notebook.parent.resolve()}",
            "--ServerApp.kernel_spec_manager_class=knnlib.classroom.kernel.OwnKernelSpecs",
            "--MappingKernelManager.transport_encryption=auto",
            f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
            f"--LabApp.app_settings_dir={ADDITIONS / 'settings'}",
            f"--LabServerApp.extra_labextensions_path={ADDITIONS / 'labextensions'}",
            *flags,
        ]
    )
