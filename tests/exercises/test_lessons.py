"""What must hold for every exercise of every lesson."""

import ast
import inspect

import nbformat
import pytest

from knnlib import exercises
from knnlib._bundle import NOTEBOOKS
from knnlib.exercises import Function, cards
from knnlib.exercises.kinds import resolved

NUMBERS = exercises.lesson_numbers()
each_lesson = pytest.mark.parametrize("number", NUMBERS, ids="lesson_{}".format)
each_exercise = pytest.mark.parametrize(
    "exercise",
    [
        pytest.param(exercise, id=f"lesson_{number}-{name}")
        for number in NUMBERS
        for name, exercise in exercises.lesson(number).exercises.items()
    ],
)


def code_cells(number):
    (path,) = NOTEBOOKS.glob(f"{number}-*.ipynb")
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def shown_by(cell):
    return "\n".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs)


@each_exercise
def test_the_solution_passes_as_it_is_shown(exercise):
    *steps, last = ast.parse(exercise.solution_code).body
    names = {}
    if isinstance(last, ast.Expr):
        exec(ast.unparse(ast.Module(steps, [])), names)
        answer = eval(ast.unparse(last), names)
    else:
        exec(exercise.solution_code, names)
        answer = names[exercise.solution.__name__]
    verdict = exercise.check(answer)
    assert verdict.status == "passed", verdict


@each_exercise
def test_a_blank_or_the_given_code_is_not_attempted(exercise):
    assert exercise.check(...).status == "not attempted"
    if exercise.starter:
        assert exercise.check(exercise.starter).status == "not attempted"


@each_exercise
def test_each_known_mistake_gets_its_own_message(exercise):
    is_coding = isinstance(exercise, Function) or inspect.isroutine(exercise.solution)
    assert len(exercise.mistakes) >= (2 if is_coding else 1)
    assert len({mistake.nudge for mistake in exercise.mistakes}) == len(exercise.mistakes)
    for mistake in exercise.mistakes:
        verdict = exercise.check(resolved(mistake.example))
        assert verdict.mistake == mistake.name, verdict
        assert mistake.nudge in cards.verdict_card(exercise, verdict).text


@each_exercise
def test_nonsense_never_passes_or_breaks_the_check(exercise):
    for nonsense in (None, "no idea", object(), [[], {}], lambda *_: None):
        assert exercise.check(nonsense).status in {"wrong", "error"}


@each_exercise
def test_help_is_complete(exercise):
    assert len(exercise.hints) >= 2
    assert exercise.reasoning


@each_lesson
def test_functions_are_tried_on_inputs_that_a_pasted_result_fails(number):
    for exercise in exercises.lesson(number).exercises.values():
        if isinstance(exercise, Function):
            assert len(exercise.expected) >= 3, exercise.name
            assert not any(trial.error for trial in exercise.expected), exercise.name
            pasted = exercise.expected[0].result
            assert exercise.check(pasted).status == "wrong"
            assert exercise.check(lambda *_, pasted=pasted: pasted).status != "passed"


@each_lesson
def test_the_quiz_has_one_right_option_a_question_and_explains_them_all(number):
    questions = exercises.lesson(number).questions
    assert len(questions) >= 3
    marks = [[option.correct for option in question.options] for question in questions]
    assert all(len(row) >= 3 and sum(row) == 1 for row in marks)
    assert len({row.index(True) for row in marks}) > 1, "the right option is always in one place"
    assert all(option.explanation for question in questions for option in question.options)


@each_lesson
def test_the_notebook_asks_each_exercise_once_and_leaves_it_unanswered(number):
    lesson = exercises.lesson(number)
    asked = [
        (name, cell) for cell in code_cells(number) for name in exercises.checked_in(cell.source)
    ]
    assert 3 <= len(asked) <= 5
    assert [name for name, _ in asked] == list(lesson.exercises)
    for name, cell in asked:
        assert f"Not attempted: {lesson.exercises[name].title}" in shown_by(cell)


@each_lesson
def test_the_notebook_shows_the_whole_quiz_and_the_progress(number):
    shown = "\n".join(map(shown_by, code_cells(number)))
    assert all(question.prompt in shown for question in exercises.lesson(number).questions)
    assert f"Lesson {number}: 0 of" in shown


def test_every_notebook_after_the_first_has_exercises():
    assert sorted(path.name[:2] for path in NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))[1:] == NUMBERS
