"""Check an installation, and say how to mend what is wrong.

Each check imports what it needs, so that a broken package fails one check and not the doctor.
"""

import hashlib
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from knnlib import __version__
from knnlib._bundle import DATA

_KERNEL_SECONDS = 180
_RESTORE = "Install knnlib again or, in a clone, run: git restore data notebooks"


class CheckError(Exception):
    """A fault that a check understands, and its cure if that is not the check's usual one."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem)
        self.remedy = remedy


@dataclass(frozen=True)
class Finding:
    """What one check saw. Only a failed check has a remedy."""

    name: str
    detail: str
    remedy: str = ""


def examine() -> Iterator[Finding]:
    """Run every check, whatever the earlier ones found."""
    checks: list[tuple[str, Callable[[], str], str]] = [
        ("Versions", _versions, _reinstall("packaging")),
        ("Lessons", _lessons, _RESTORE),
        ("Data", _data, _RESTORE),
        ("Kernel", _kernel, _reinstall("ipykernel", "jupyter-client", "pyzmq")),
        ("Widgets", _widgets, _reinstall("ipywidgets", "jupyterlab-widgets")),
        ("Slides", _slides, _reinstall("jupyterlab", "jupyterlab-rise")),
        ("Compile cache", _compile_cache, _reinstall("numba", "llvmlite")),
    ]
    for name, check, remedy in checks:
        try:
            yield Finding(name, check())
        except CheckError as error:
            yield Finding(name, str(error), error.remedy or remedy)
        except Exception as error:
            yield Finding(name, f"{type(error).__name__}: {error}", remedy)


def _reinstall(*packages: str) -> str:
    """The command that suits the way in which this environment was made."""
    names = " ".join(f'"{package}"' for package in packages)
    if Path(sys.prefix, "conda-meta").is_dir():
        return "In the course's folder, run: conda env update --file environment.yml"
    if (metadata.distribution("knnlib").read_text("INSTALLER") or "").strip() == "uv":
        flags = " ".join(f"--reinstall-package {re.split('[<>=]', name)[0]}" for name in packages)
        uv = os.environ.get("UV", "uv")  # `uv run` says where it is
        return f'Run: "{uv}" pip install --python "{sys.executable}" {flags} {names}'
    return f'Run: "{sys.executable}" -m pip install --force-reinstall {names}'


def _versions() -> str:
    from packaging.requirements import Requirement

    needs = [Requirement(text) for text in metadata.requires("knnlib") or []]
    needs = [need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    faults = {}
    for need in needs:
        try:
            version = metadata.version(need.name)
        except metadata.PackageNotFoundError:
            faults[str(need)] = f"{need.name} is missing"
        else:
            if not need.specifier.contains(version, prereleases=True):
                faults[str(need)] = f"{need.name} is {version}, not {need.specifier}"
    if faults:
        raise CheckError("; ".join(faults.values()), _reinstall(*faults))
    python = f"Python {platform.python_version()} on {platform.system()}"
    return f"knnlib {__version__} and its {len(needs)} packages, with {python}"


def _lessons() -> str:
    from knnlib.classroom.course import lesson_files, lesson_number, read_notebook
    from knnlib.exercises import lesson_numbers

    notebooks = {lesson_number(file): read_notebook(file) for file in lesson_files()}
    if missing := sorted({"00", *lesson_numbers()} - set(notebooks)):
        raise CheckError(f"missing: {', '.join(missing)}")
    return f"{len(notebooks)} notebooks"


def _data() -> str:
    listing = (DATA / "README.md").read_text(encoding="utf-8")
    tables = re.findall(r"^([0-9a-f]{64})  (.+)$", listing, flags=re.MULTILINE)
    damaged = [
        name
        for checksum, name in tables
        if not (DATA / name).is_file()
        or hashlib.sha256((DATA / name).read_bytes()).hexdigest() != checksum
    ]
    if damaged:
        raise CheckError(f"changed or missing: {', '.join(damaged)}")
    return f"{len(tables)} tables match their checksums"


def _kernel() -> str:
    from knnlib.classroom.kernel import after, running_kernel

    knnlib = "__import__('knnlib')"
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        running_kernel(Path(folder)) as kernel,
    ):
        give_up = after(_KERNEL_SECONDS)
        model = f"{knnlib}.KNNClassifier(1).fit([[0], [9]], ['near', 'far'])"
        if kernel.evaluate(f"{model}.predict([[1]]).tolist()", give_up) != ["near"]:
            raise CheckError("it gives a wrong prediction", _RESTORE)
        kernel.evaluate(f"{knnlib}.plots.__name__", give_up)
    return "starts, makes a prediction and loads the plots"


def _widgets() -> str:
    import ipywidgets

    _require_extension("@jupyter-widgets/jupyterlab-manager")
    return f"ipywidgets {ipywidgets.__version__}, with its JupyterLab extension"


def _slides() -> str:
    import jupyterlab_rise

    _require_extension("jupyterlab-rise")
    return f"RISE {jupyterlab_rise.__version__}"


def _require_extension(name: str) -> None:
    from jupyter_core.paths import jupyter_path
    from jupyterlab_server.config import get_page_config

    config = get_page_config(jupyter_path("labextensions"))
    if name not in {extension["name"] for extension in config["federated_extensions"]}:
        raise CheckError(f"JupyterLab cannot find {name}")
    if name in config["disabledExtensions"]:
        enable = f'Run: "{sys.executable}" -m jupyter labextension enable {name}'
        raise CheckError(f"{name} is switched off", enable)


def _compile_cache() -> str:
    from knnlib.search import compile_cache_folder

    folder = compile_cache_folder()
    if folder is None:
        raise CheckError(
            "there is nowhere to keep compiled code, so large searches will start slowly",
            "Set the environment variable NUMBA_CACHE_DIR to a folder that you can write to.",
        )
    return folder
