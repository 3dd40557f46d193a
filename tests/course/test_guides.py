"""The instructor's guide and the glossary stay true to the lessons."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from knnlib.classroom.course import lesson_files, lesson_number, read_notebook

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "teaching.md").read_text(encoding="utf-8")
PROSE = {
    lesson_number(file): "\n".join(
        cell.source for cell in read_notebook(file).cells if cell.cell_type == "markdown"
    )
    for file in lesson_files()
}


def unknown_sections(text, number):
    """The guide names a lesson's sections in italics, by their first words."""
    named = re.findall(r"(?<!\*)\*([^*\s][^*]*)\*(?!\*)", " ".join(text.split()).replace("**", ""))
    return [name for name in named if f"# {name}" not in PROSE[number]]


@pytest.mark.parametrize("number", PROSE)
def test_each_lesson_has_its_notes(number):
    title = PROSE[number].partition("\n")[0]
    notes = GUIDE.partition(f"##{title}\n")[2].partition("\n#")[0]
    assert re.findall(r"^- \*\*(\w+)", notes, flags=re.MULTILINE) == ["Expect", "Ask", "Catch"]
    assert unknown_sections(notes, number) == []


def test_the_plans_name_real_sections():
    rows = re.findall(r"^\| \d.*?[Ll]esson (\d\d)(.*)$", GUIDE, flags=re.MULTILINE)
    assert rows
    assert [name for number, row in rows for name in unknown_sections(row, number)] == []


def test_the_minutes_of_each_plan_add_up():
    rows = re.findall(r"^\| (\d+):(\d\d) \| (\d*) ?\|", GUIDE, flags=re.MULTILINE)
    steps = [(int(hour) * 60 + int(minute), length) for hour, minute, length in rows]
    ends = [(start + int(length), then) for (start, length), (then, _) in pairwise(steps) if length]
    assert ends
    assert [end for end, then in ends if end != then] == []


def test_each_term_of_the_glossary_is_in_the_lesson_that_it_cites():
    glossary = (DOCS / "glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"^\*\*(.+?)\*\* \(\[(\d\d)\]\)", glossary, flags=re.MULTILINE)
    assert len(entries) == glossary.count("\n**") > 0
    assert [term for term, number in entries if term.lower() not in PROSE[number].lower()] == []
