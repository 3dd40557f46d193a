"""Run lessons and save their outputs: `python -m tools.refresh [NN ...]`."""

import argparse
import hashlib
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from knnlib.classroom.course import lesson_files, notebook_bytes, read_notebook
from knnlib.classroom.kernel import OwnKernelSpecs

WIDGET = "application/vnd.jupyter.widget-view+json"
KEPT_CELL_METADATA = ("given", "slideshow", "tags")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    # notebooks/rise.css does the rest. RISE's default theme would fetch its fonts from the web.
    "rise": {
        "center": False,
        "height": 720,
        "margin": 0,
        "minScale": 0.2,
        "slideNumber": "c/t",
        "theme": "white",
        "transition": "none",
        "width": 1280,
    },
}


def run(notebook: NotebookNode) -> None:
    """Run every cell in order, in an empty folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        kernel = AsyncKernelManager(
            kernel_spec_manager=OwnKernelSpecs(), transport_encryption="auto"
        )
        NotebookClient(notebook, km=kernel, coalesce_streams=True).execute(
            cwd=folder, cleanup_kc=True
        )


def normalise(notebook: NotebookNode) -> None:
    """Remove all that would differ between two runs, or between two editors."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata = {
            key: cell.metadata[key] for key in KEPT_CELL_METADATA if cell.metadata.get(key)
        }
        if cell.cell_type == "code":
            _drop_widgets(cell)


def _drop_widgets(cell: NotebookNode) -> None:
    """A saved widget is dead, so keep only what it offers to a static page."""
    compared = "nbval-ignore-output" not in cell.metadata.get("tags", [])
    kept = []
    for output in cell.outputs:
        was_widget = output.get("data", {}).pop(WIDGET, None)
        if compared or not was_widget or set(output.data) - {"text/plain"}:
            kept.append(output)
    cell.outputs = kept


def refresh(file: Path) -> None:
    """Run a notebook and save it in place. If a cell fails, the file stays as it was."""
    notebook = read_notebook(file)
    run(notebook)
    normalise(notebook)
    file.write_bytes(notebook_bytes(notebook))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.refresh", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="default: every lesson")
    try:
        files = lesson_files(parser.parse_args().lessons)
    except ValueError as error:
        parser.error(str(error))
    failed = False
    for file in files:
        start = time.perf_counter()
        try:
            refresh(file)
        except (CellExecutionError, DeadKernelError) as error:
            print(f"{file.name}: not saved\n{error}", file=sys.stderr)
            failed = True
        else:
            seconds, kilobytes = time.perf_counter() - start, file.stat().st_size / 1000
            print(f"{file.name}: {seconds:.0f} s, {kilobytes:.0f} kB")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
