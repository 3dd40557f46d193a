"""A study's folder: writing it so that nothing is lost, and opening it again."""

import json
import os
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from knnlib.study.model import Model, Settings
from knnlib.study.result import Study
from knnlib.study.rulers import CategoryRuler, NumberRuler, Ruler
from knnlib.study.source import Source

FORMAT = 1
MARK = "knnlib study"
FILES = (
    "training.parquet",
    "held-out.parquet",
    "report.html",
    "report.ipynb",
    "results.json",
    "model.json",
)
# New files are written to DRAFT, which is renamed READY once they are all whole.
DRAFT, READY = ".knnlib-draft", ".knnlib-ready"
CLUTTER = {DRAFT, READY, ".DS_Store", "Thumbs.db", "desktop.ini"}
RULERS: dict[str, type[Ruler]] = {"number": NumberRuler, "category": CategoryRuler}


def check_destination(folder: Path, source: Source | None = None) -> None:
    """Refuse to write anywhere but a new folder, an empty one, or an earlier study."""
    if isinstance(source, str | os.PathLike) and is_study_file(folder, Path(source).expanduser()):
        raise ValueError(f"The study would overwrite {source}; choose another --out.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is a file, not a folder; choose another --out.")
    if not os.access(nearest, os.W_OK):
        raise ValueError(f"{nearest} is read-only; choose another --out.")
    if folder.exists():
        _finish_saving(folder)
        if {path.name for path in folder.iterdir()} - CLUTTER and _model_file(folder) is None:
            raise ValueError(
                f"{folder} holds other files and is not a study, so it was left alone; "
                "choose a new folder with --out."
            )


def is_study_file(folder: Path, path: Path) -> bool:
    return path.exists() and any(
        (folder / name).exists() and path.samefile(folder / name) for name in FILES
    )


def save(study: Study, reports: dict[str, bytes], folder: Path) -> None:
    """Write a study, replacing an earlier one whole or not at all. Other files stay."""
    files = reports | {
        "training.parquet": study.model.training.rename_axis(None).to_parquet(index=True),
        "held-out.parquet": study.held_out.rename_axis(None).to_parquet(index=True),
        "results.json": _as_json(study.results),
        "model.json": _as_json(_describe(study)),
    }
    check_destination(folder)
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        for name in FILES:
            (draft / name).write_bytes(files[name])
        _keep_edited_notebook(folder)
        draft.rename(folder / READY)
        _finish_saving(folder)
    except KeyboardInterrupt:
        _finish_saving(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _finish_saving(folder: Path) -> None:
    """Move a complete set of new files into place, even if the run that wrote them was killed."""
    ready = folder / READY
    if ready.is_dir():
        for name in FILES:
            if (ready / name).exists():
                (ready / name).replace(folder / name)
        shutil.rmtree(ready)


def _keep_edited_notebook(folder: Path) -> None:
    from knnlib.study.report.notebook import is_edited

    notebook = folder / "report.ipynb"
    if notebook.exists() and is_edited(notebook):
        number = 1
        while (copy := folder / f"report-edited-{number}.ipynb").exists():
            number += 1
        shutil.copy2(notebook, copy)


def _as_json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=1, allow_nan=False) + "\n").encode("ascii")


def _describe(study: Study) -> dict[str, Any]:
    settings = study.model.settings
    kinds = {kind: name for name, kind in RULERS.items()}
    rulers = [{"kind": kinds[type(ruler)], **asdict(ruler)} for ruler in settings.rulers]
    return {
        "made_by": MARK,
        "format": FORMAT,
        "settings": asdict(settings) | {"rulers": rulers},
        "reading": {"schema": study.schema, "codes": study.codes, "real": study.real},
    }


def _model_file(folder: Path) -> dict[str, Any] | None:
    """Return the contents of model.json, or None if a study did not write it."""
    try:
        content = json.loads((folder / "model.json").read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    return content if isinstance(content, dict) and content.get("made_by") == MARK else None


def load_study(folder: str | os.PathLike[str]) -> Study:
    """Open the folder that `run_study` wrote. It holds only data: no code in it is run.

    >>> load_study("no such place")
    Traceback (most recent call last):
    ValueError: no such place is not a study: it has no model.json that knnlib study wrote.
    """
    folder = Path(folder).expanduser()
    _finish_saving(folder)
    described = _model_file(folder)
    if described is None:
        raise ValueError(f"{folder} is not a study: it has no model.json that knnlib study wrote.")
    if described.get("format") != FORMAT:
        raise ValueError(
            f"{folder} is a study in format {described.get('format')!r}, and this knnlib reads "
            f"format {FORMAT}; upgrade knnlib."
        )
    try:
        chosen = described["settings"]
        rulers = [RULERS[ruler.pop("kind")](**ruler) for ruler in chosen["rulers"]]
        settings = Settings(**chosen | {"rulers": rulers})
        results = json.loads((folder / "results.json").read_bytes())
        kept = [*results["features"], settings.target]
        training, held_out = (pd.read_parquet(folder / name)[kept] for name in FILES[:2])
        return Study(results, Model(settings, training), held_out, **described["reading"])
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise ValueError(f"The study in {folder} is damaged ({cause}); run it again.") from None
