"""What a learner does and sees in JupyterLab. Every step waits for a state, never for a time."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from knnlib.classroom.course import lesson_files, read_notebook
from tools.figures import figure_descriptions

pytestmark = pytest.mark.browser

(LESSON,) = lesson_files(["01"])
FIGURES = ".jp-OutputArea img"


def open_notebook(page, lab, name):
    page.goto(lab.url(f"lab/workspaces/{name.removesuffix('.ipynb')}/tree/{name}"))
    expect(page.get_by_text(re.compile(r"\| Idle$"))).to_be_visible()


def cell_with(page, code):
    cells = read_notebook(LESSON).cells
    (number,) = [
        n for n, cell in enumerate(cells) if cell.cell_type == "code" and code in cell.source
    ]
    cell = page.locator(".jp-Notebook .jp-Cell").nth(number)
    cell.scroll_into_view_if_needed()
    return cell


def rewrite_and_run(page, cell, code):
    editor = cell.locator(".cm-content")
    editor.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    expect(editor).to_have_text(code)
    page.keyboard.press("ControlOrMeta+Enter")


def expect_the_lessons_figures(page):
    """Each is there, can be decoded, and has its alt text."""
    descriptions = figure_descriptions(read_notebook(LESSON))
    expect(page.locator(FIGURES)).to_have_count(len(descriptions))
    assert descriptions == page.locator(FIGURES).evaluate_all(
        "images => Promise.all(images.map(image => image.decode().then(() => image.alt)))"
    )


def test_run_a_lesson_answer_an_exercise_and_move_a_slider(page, lab):
    open_notebook(page, lab, LESSON.name)
    expect(page.locator(FIGURES)).to_have_count(0)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    finished = page.locator(".knnlib-card", has_text="Lesson 01: 0 of")
    errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    expect(finished.or_(errors).first).to_be_attached()
    assert errors.all_text_contents() == []

    explorer = cell_with(page, "explore_neighbours").locator(".knnlib-explorer")
    expect(explorer).to_contain_text("At (5, 7) with k = 3 the answer is C1")
    expect_the_lessons_figures(page)

    exercise = cell_with(page, 'lesson.check("by_hand"')
    verdict = exercise.locator(".knnlib-card")
    expect(verdict).to_contain_text("Not attempted")
    rewrite_and_run(page, exercise, 'lesson.check("by_hand", 3**2 + 4**2)')
    expect(verdict).to_contain_text(re.compile("Not yet.*Forgotten square root"))
    rewrite_and_run(page, exercise, 'lesson.check("by_hand", (3**2 + 4**2) ** 0.5)')
    expect(verdict).to_contain_text("Passed")
    rewrite_and_run(page, cell_with(page, "lesson.progress()"), "lesson.progress()")
    expect(page.locator(".knnlib-card", has_text="Lesson 01: 1 of")).to_be_attached()

    cell_with(page, "explore_neighbours")
    before = explorer.locator("img").get_attribute("src")
    explorer.locator(".widget-slider", has_text="Y_Coordinate").get_by_role("slider").press(
        "ArrowRight"
    )
    expect(explorer).to_contain_text("At (5, 7.5) with k = 3 the answer is C2")
    expect(explorer.locator("img")).not_to_have_attribute("src", before)

    cell = cell_with(page, "explore_neighbours")
    rewrite_and_run(page, cell, "[old.comm for old in Out.values() if hasattr(old, 'finding')]")
    expect(cell.locator(".jp-OutputArea-output")).to_have_text("[None]")
    assert "without encryption" not in lab.log.read_text(encoding="utf-8", errors="replace")


def test_a_saved_lesson_that_is_not_trusted_shows_its_figures_and_no_dead_widget(page, lab, folder):
    shutil.copy(LESSON, folder / "downloaded.ipynb")
    open_notebook(page, lab, "downloaded.ipynb")
    expect(cell_with(page, "explore_neighbours")).to_contain_text("to get the controls")
    expect_the_lessons_figures(page)
    expect(page.locator(".jupyter-widgets")).to_have_count(0)
    expect(page.locator("[data-icon='ui-components:not-trusted']")).to_be_visible()
