"""Find a class's notebooks and mark them side by side."""

import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from joblib import cpu_count

from knnlib.classroom.marking import UNANSWERED, Conditions, Result, code_cells, lessons_in, mark

# What editors, archivers and file managers leave behind.
_LITTER = shutil.ignore_patterns(".*", "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Submission:
    """One file that a learner handed in, or their folder if it holds no notebook."""

    learner: str
    file: Path
    own_folder: Path | None = None


def find_submissions(folder: Path, ignored: Collection[Path] = ()) -> list[Submission]:
    """Each file in a folder is a learner's; so is each subfolder, with all its notebooks."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name the folder that holds the notebooks.")
    skipped = {file.resolve() for file in ignored}
    found = []
    for entry in _entries(folder):
        if entry.is_dir():
            notebooks = list(_notebooks_under(entry)) or [entry]
            found += [Submission(entry.name, file, entry) for file in notebooks]
        elif entry.resolve() not in skipped:
            found.append(Submission(entry.stem.removesuffix(".ipynb"), entry))
    if not found:
        raise ValueError(f"{folder} is empty. It needs a notebook or a subfolder for each learner.")
    return found


def _entries(folder: Path) -> list[Path]:
    names = sorted((entry.name for entry in folder.iterdir()), key=str.casefold)
    litter = _LITTER(folder, names)
    return [folder / name for name in names if name not in litter]


def _notebooks_under(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_dir() and not entry.is_symlink():
            yield from _notebooks_under(entry)
        elif entry.suffix.lower() == ".ipynb":
            yield entry


def grade(
    submissions: list[Submission], *, time_limit: float, lessons: Collection[str] = ()
) -> Generator[tuple[str, Result], None, None]:
    """Yield each learner's name and result. With ``lessons``, run only those lessons' notebooks.

    Where a learner hands in a lesson twice, each exercise keeps the better mark.
    """
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cpu_count()) as pool:
        conditions = Conditions(time_limit, _kernel_variables(scratch))
        try:
            pending = defaultdict(list)
            for each in submissions:
                job = pool.submit(_mark, each, code_cells(each.file), lessons, conditions)
                pending[each.learner].append((each.file.name, job))
            for learner, jobs in pending.items():
                yield learner, _combined([(name, job.result()) for name, job in jobs])
        finally:
            conditions.cancelled.set()
            pool.shutdown(cancel_futures=True)


def _kernel_variables(scratch: str) -> dict[str, str]:
    variables = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    # A learner's leftover `%pip install` must not change the instructor's packages.
    variables |= {"PIP_DRY_RUN": "1", "PIP_NO_INDEX": "1"}
    if sys.dont_write_bytecode:
        # Or every kernel would compile pandas and the rest anew, which nearly doubles the time.
        variables |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
    return variables


def _mark(
    submission: Submission,
    cells: list[str] | None,
    lessons: Collection[str],
    conditions: Conditions,
) -> Result:
    if cells is None:
        return Result(
            problems=["holds no notebook" if submission.file.is_dir() else "not a notebook"]
        )
    if lessons and set(lessons).isdisjoint(lessons_in(cells)):
        return Result()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        workplace = Path(name)
        if submission.own_folder:
            try:
                shutil.copytree(
                    submission.own_folder, workplace, ignore=_LITTER, dirs_exist_ok=True
                )
            except OSError:
                return Result(problems=["its folder could not be copied"])
            workplace /= submission.file.parent.relative_to(submission.own_folder)
        return mark(cells, workplace, conditions)


def _combined(results: list[tuple[str, Result]]) -> Result:
    whole = Result()
    for file_name, result in results:
        whole.problems += [f"{file_name}: {problem}" for problem in result.problems]
        for key, found in result.marks.items():
            whole.marks[key] = max(
                whole.marks.get(key, found), found, key=lambda m: _merit(m.status)
            )
    if not whole.marks and not whole.problems:
        whole.problems.append("no exercises found")
    return whole


def _merit(status: str) -> tuple[bool, bool, bool]:
    return status == "passed", status == "wrong", status not in UNANSWERED
