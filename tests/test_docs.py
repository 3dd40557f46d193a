"""The code in the manual runs."""

import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from knnlib import cli, datasets
from knnlib.classroom.course import lesson_files, read_notebook

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, block {number}", "exec"), names)


def prose(page):
    if page.suffix == ".md":
        return page.read_text(encoding="utf-8")
    return "\n".join(c.source for c in read_notebook(page).cells if c.cell_type == "markdown")


def commands(text):
    """The arguments of each `knnlib` command that has any, on its own line or in a sentence."""
    start = r"(?:^ *|`|uv run |--no-dev )knnlib "
    found = re.findall(start + r"((?:lab|doctor|study|predict|grade) [^`\n]+)", text, flags=re.M)
    return [shlex.split(re.sub(r"[][]", "", line), comments=True) for line in found]


def test_every_command_is_one_that_knnlib_takes():
    found = [words for page in [*PAGES, *lesson_files()] for words in commands(prose(page))]
    assert {words[0] for words in found} >= {"lab", "study", "predict", "grade"}
    for words in found:
        passed_on = getattr(cli.parse(words), "passed_on", [])
        assert {word for word in passed_on if word.startswith("-")} <= {"--no-browser"}, words


@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("README.md", ["loan-study/report.html", "predictions.csv"]),
        ("docs/reports.md", ["my-study/report.html", "predictions.csv", "loan-study/report.html"]),
        ("docs/grading.md", ["marks.csv", "marks-mistakes.csv"]),
    ],
)
def test_shell_examples_run(page, written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers = datasets.load_loans().head(200)
    customers.to_excel("customers.xlsx", index=False)
    customers.rename(columns={"Personal Loan": "Renewed"}).to_excel("sales.xlsx", index=False)
    customers.drop(columns="Personal Loan").to_csv("new-customers.csv", index=False)
    Path("handed-in").mkdir()
    shutil.copy(lesson_files(["01"])[0], "handed-in/learner-a.ipynb")
    for words in commands("".join(blocks(ROOT / page, "sh"))):
        if words[0] != "lab":
            assert cli.main(words) == 0, words
    assert [name for name in written if not Path(name).is_file()] == []


def test_every_module_that_the_manual_runs_exists():
    named = {name for page in PAGES for name in re.findall(r"python -m ([\w.]+)", prose(page))}
    assert "tools.site" in named
    assert [name for name in named if find_spec(name) is None] == []
