"""The checker, met as a learner meets it: through code typed into IPython."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from knnlib import exercises
from knnlib.exercises import Challenge, Function, Lesson, Mistake, Value, workbook
from knnlib.exercises.values import same, shown

HELP = {"reasoning": "Sort, then slice.", "hints": ["First hint.", "Second hint."]}


def smallest(values, k):
    return sorted(values)[:k]


def smallest_as_given(values, k):
    return sorted(values)[1:k]


class Total:
    def of(self, values):
        return sum(values)


SMALLEST = Function(
    "smallest",
    "The k smallest",
    solution=smallest,
    starter=smallest_as_given,
    cases=[([7, 3, 9, 1], 3), ([4, 1], 1), ([5, 2, 8], 2)],
    mistakes=[Mistake("Farthest", lambda values, k: sorted(values)[::-1][:k], "Turn round.")],
    **HELP,
)
TOTAL = Function(
    "total",
    "A class",
    solution=Total,
    cases=[([1, 2],), ([3],)],
    run=lambda answer, values: answer().of(values),
    **HELP,
)
WORD = Value("word", "A word", solution=("C1", 0.5), **HELP)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Run a cell, and return what it calls `answer`."""
    main = sys.modules["__main__"]
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(config=config, ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    sys.modules["__main__"] = main

    def run(cell):
        shell.run_cell(f"import numpy as np, pandas as pd\n{cell}").raise_error()
        return shell.user_ns["answer"]

    return run


@pytest.fixture
def screen(monkeypatch):
    cards = []
    monkeypatch.setattr(workbook, "display", cards.append)
    return cards


@pytest.fixture
def lesson():
    return Lesson("99", [SMALLEST, WORD], exercises.lesson("01").questions)


@pytest.mark.parametrize(
    "body",
    [
        "return np.sort(values)[:k]",
        "return pd.Series(values).nsmallest(k)",
        "return (value for value in sorted(values)[:k])",
        "return np.sort([values])[..., :k][0] * (0.1 + 0.2) / 0.3",
        "return [values.pop(values.index(min(values))) for _ in range(k)]",
    ],
)
def test_any_correct_approach_passes_and_passes_again(typed, body):
    answer = typed(f"def answer(values, k):\n    {body}")
    assert [SMALLEST.check(answer).status for _ in range(2)] == ["passed", "passed"]


def test_a_known_mistake_is_named_beside_the_smallest_failing_input(typed):
    verdict = SMALLEST.check(typed("answer = lambda v, k: -np.sort(-np.array(v))[:k]"))
    assert (verdict.status, verdict.mistake, verdict.nudge) == ("wrong", "Farthest", "Turn round.")
    assert [text for _, text in verdict.evidence] == ["[4, 1]", "1", "[1]", "array([4])"]


@pytest.mark.parametrize(
    ("answer", "status", "mistake"),
    [
        (np.array([0.625]), "passed", None),
        ("62.5%", "passed", None),
        ("62,5 %", "passed", None),
        ("0,625", "passed", None),
        (62.5, "wrong", "A percentage"),
        (0.6, "wrong", "Rounded too far"),
        (1, "wrong", None),
        ([0.625, 0.625], "wrong", None),
    ],
)
def test_a_number_in_another_form_passes_or_is_told_why_not(answer, status, mistake):
    verdict = Value("share", "A share", solution=0.625, **HELP).check(answer)
    assert (verdict.status, verdict.mistake) == (status, mistake)


@pytest.mark.parametrize("answer", ["5,000", " 5 000 ", "$5,000.00", "5.000,0", "5e3", ["5,000"]])
def test_thousands_may_be_grouped(answer):
    assert Value("count", "A count", solution=5000, **HELP).check(answer).status == "passed"


def test_a_comma_that_python_took_for_a_separator_is_explained():
    verdict = Value("count", "A count", solution=5000, **HELP).check((5, 000))
    assert verdict.status == "wrong"
    assert "a comma separates two" in verdict.message


def test_a_word_for_a_number_is_told_so():
    assert "one number" in Value("count", "A count", solution=1, **HELP).check("setosa").message


def test_a_slip_is_named_only_if_it_explains_every_input():
    share = Function("share", "Share", solution=lambda a, b: a / b, cases=[(1, 3), (2, 3)], **HELP)
    assert share.check(lambda a, b: 100 * a / b).mistake == "A percentage"
    assert share.check(lambda a, b: round(a / b, 2)).mistake == "Rounded too far"
    assert share.check(lambda a, b: 100 / b).mistake is None


def test_an_unknown_mistake_gets_no_name_though_it_sometimes_agrees_with_one():
    assert SMALLEST.check(lambda values, k: values[:k]).mistake is None


@pytest.mark.parametrize(
    ("cell", "advice"),
    [
        ("answer = [1]", "needs the function itself"),
        ("def answer(values, k):\n    return [1]", "the same result whatever the input"),
        ("def answer(values, k):\n    print(sorted(values)[:k])", "needs it to `return`"),
        ("def answer(values, k):\n    sorted(values)[:k]", "`return` missing"),
    ],
)
def test_common_slips_get_advice(typed, cell, advice):
    verdict = SMALLEST.check(typed(cell))
    assert verdict.status == "wrong"
    assert advice in verdict.message


def test_printing_is_kept_for_the_failing_input_only(capsys):
    verdict = SMALLEST.check(lambda values, k: print("k is", k))
    assert dict(verdict.evidence)["Printed"] == "k is 1"
    assert capsys.readouterr().out == ""


def test_an_error_inside_a_library_is_traced_to_the_learners_line(typed):
    cell = "def helper(v):\n    return pd.Series(v).loc['x']\nanswer = lambda v, k: helper(v)"
    verdict = SMALLEST.check(typed(cell))
    assert verdict.status == "error"
    assert verdict.evidence[-2:] == (
        ("Your line", "return pd.Series(v).loc['x']    # line 3, in helper"),
        ("Raised", "KeyError: 'x'"),
    )


@pytest.mark.parametrize(
    ("exercise", "cell"),
    [
        (SMALLEST, "def answer(values, k):\n    ..."),
        (SMALLEST, "def answer(values, k):\n    ranked = ...\n    return ranked[:k]"),
        (SMALLEST, "def answer(values, k):\n    return sorted(values)[...]"),
        (SMALLEST, "def answer(values, k):\n    # hmm\n    return sorted( values )[1:k]"),
        (TOTAL, "class answer:\n    def of(self, values):\n        return ..."),
        (WORD, "answer = ('C1', ...)"),
    ],
)
def test_blanks_and_unchanged_code_are_not_attempted(typed, exercise, cell):
    assert exercise.check(typed(cell)).status == "not attempted"


def test_numpys_own_dots_are_not_a_blank(typed):
    answer = typed("def answer(values, k):\n    return np.sort([values])[0, ...]")
    assert SMALLEST.check(answer).status == "wrong"


def test_a_class_is_tried_as_the_exercise_says(typed):
    verdict = TOTAL.check(typed("class answer:\n    def of(self, v):\n        return max(v)"))
    assert verdict.evidence == (("`values`", "[1, 2]"), ("Expected", "3"), ("Got", "2"))


@pytest.mark.parametrize("answer", [[" c1", 1 / 2], ("C1", "0.5"), pd.Series(["C1", 0.5])])
def test_a_value_may_be_typed_loosely(answer):
    assert WORD.check(answer).status == "passed"


def test_a_wrong_guess_does_not_give_the_answer_away(lesson, screen):
    lesson.check("word", "C2")
    assert "C2" in screen[0].text
    assert "C1" not in screen[0].text + screen[0].html


def test_a_challenge_survives_an_answer_of_the_wrong_kind():
    big = Challenge("big", "Big", solution=9, judge=lambda n: (n > 5, f"{n} it is."), **HELP)
    assert [big.check(n).status for n in (6, 5, "six")] == ["passed", "wrong", "error"]


@pytest.mark.parametrize(
    ("expected", "actual", "equal"),
    [
        ([[1, 2]], pd.DataFrame({"a": [1], "b": [2]}), True),
        ({"a": 1, "b": 2}, pd.Series({"b": 2, "a": 1}), True),
        ({(1, 2), (3, 4)}, np.array([[3, 4], [1, 2]]), True),
        ([np.nan], [float("nan")], True),
        ({"a"}, ["a", "a"], False),
        ({"a"}, "a", False),
        ([1, 2], {1, 2}, False),
        ([1, 2], [[1], [2]], False),
        (["a"], {"a": 1}, False),
        (1, np.ones(2), False),
        (1, pd.NA, False),
        (1, 1.001, False),
    ],
)
def test_values_are_compared_by_what_they_hold(expected, actual, equal):
    assert same(expected, actual, 1e-6) is equal


def test_a_long_value_is_cut_short():
    assert len(shown(np.arange(5000))) < 400


def test_a_learners_text_stays_text(lesson, screen):
    def failing(values, k):
        raise ValueError("<b>bold</b>")

    lesson.check("word", "<b>bold</b>")
    lesson.check("smallest", failing)
    assert ["&lt;b&gt;bold" in card.html and "<b>" not in card.html for card in screen] == [
        True
    ] * 2


def test_hints_come_one_at_a_time(lesson, screen):
    for _ in range(3):
        lesson.hint("word")
    assert ["Second hint." in card.text for card in screen] == [False, True, True]


def test_a_solution_shows_its_code_and_its_reasoning(lesson, screen):
    lesson.solution("smallest")
    assert screen[0].text.endswith("return sorted(values)[:k]\nWhy it works. Sort, then slice.")


def uses_helpers(shown):
    same = np.array(shown)
    return smallest(same, 1)


def test_a_solution_comes_with_what_it_uses_and_nothing_else():
    code = Value("any", "Any", solution=uses_helpers, **HELP).solution_code
    headings = [line for line in code.splitlines() if line and not line.startswith(" ")]
    assert headings == [
        "import numpy as np",
        "def smallest(values, k):",
        "def uses_helpers(shown):",
    ]


def test_progress_follows_the_latest_answer(lesson, screen):
    lesson.check("smallest", smallest)
    lesson.progress()
    assert "1 of 2 exercises passed" in screen[-1].text
    lesson.check("smallest", SMALLEST.mistakes[0].example)
    assert json.loads(json.dumps(lesson.verdicts())) == {
        "smallest": {"status": "wrong", "mistake": "Farthest"},
        "word": {"status": "not attempted", "mistake": None},
    }


def test_the_quiz_hides_each_explanation_until_its_option_is_opened(lesson, screen):
    lesson.quiz(2)
    (card,) = screen
    assert card.html.count("<details") == len(lesson.questions[1].options)
    assert "Right." in card.html
    assert "Right." not in card.text


def test_a_wrong_name_or_number_lists_the_right_ones(lesson):
    with pytest.raises(ValueError, match="Choose from: 'smallest', 'word'"):
        lesson.hint("smalest")
    with pytest.raises(ValueError, match="from 1 to 4"):
        lesson.quiz(0)
    with pytest.raises(ValueError, match="Choose from: 01, 02"):
        exercises.lesson("00")


def test_only_the_lesson_asked_for_is_imported():
    code = (
        "import sys; from knnlib import exercises; exercises.lesson('01');"
        "print(*(name[-9:] for name in sys.modules if '.lesson_' in name))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["lesson_01"]
