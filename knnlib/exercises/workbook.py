"""A lesson's exercises as the learner meets them, with their progress in this kernel."""

import pkgutil
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from IPython.display import display

from knnlib.exercises import cards, lessons
from knnlib.exercises.kinds import Exercise
from knnlib.exercises.quiz import Question
from knnlib.exercises.verdict import Verdict


class Lesson:
    """The ``exercises`` (by name, in order) and quiz ``questions`` of one lesson.

    >>> lesson("01").check("by_hand", ...)  # doctest: +ELLIPSIS
    ○ Not attempted: ...
    """

    def __init__(
        self, number: str, exercises: Sequence[Exercise], questions: Sequence[Question]
    ) -> None:
        self.number = number
        self.exercises = {exercise.name: exercise for exercise in exercises}
        self.questions = list(questions)
        self._latest = dict.fromkeys(self.exercises, Verdict("not attempted"))
        self._hints_asked: Counter[str] = Counter()

    def __repr__(self) -> str:
        return f"Lesson {self.number}, with exercises {', '.join(self.exercises)}"

    def check(self, name: str, answer: Any) -> None:
        """Say whether an answer is right and, if it is not, why."""
        exercise = self._exercise(name)
        self._latest[name] = exercise.check(answer)
        display(cards.verdict_card(exercise, self._latest[name]))

    def hint(self, name: str) -> None:
        """Show one more hint each time."""
        exercise = self._exercise(name)
        self._hints_asked[name] = min(self._hints_asked[name] + 1, len(exercise.hints))
        display(cards.hint_card(exercise, self._hints_asked[name]))

    def solution(self, name: str) -> None:
        """Show a worked solution and its reasoning."""
        display(cards.solution_card(self._exercise(name)))

    def quiz(self, *numbers: int) -> None:
        """Show the whole quiz, or only the questions with these numbers."""
        questions = dict(enumerate(self.questions, 1))
        if not set(numbers) <= set(questions):
            raise ValueError(f"The questions are numbered from 1 to {len(questions)}.")
        for number in numbers or questions:
            display(cards.question_card(number, questions[number]))

    def progress(self) -> None:
        """Show which exercises are passed so far."""
        results = [(self.exercises[name], verdict) for name, verdict in self._latest.items()]
        display(cards.progress_card(self.number, results))

    def verdicts(self) -> dict[str, dict[str, str | None]]:
        """Return the latest ``status`` and ``mistake`` of every exercise, as plain data."""
        return {
            name: {"status": verdict.status, "mistake": verdict.mistake}
            for name, verdict in self._latest.items()
        }

    def _exercise(self, name: str) -> Exercise:
        if not isinstance(name, str) or name not in self.exercises:
            raise ValueError(
                f"Lesson {self.number} has no exercise called {name!r}. "
                f"Choose from: {', '.join(map(repr, self.exercises))}."
            )
        return self.exercises[name]


def lesson_numbers() -> list[str]:
    """List the lessons that have exercises, without importing any.

    >>> lesson_numbers()[0]
    '01'
    """
    files = pkgutil.iter_modules(lessons.__path__)
    return sorted(file.name.removeprefix("lesson_") for file in files)


def lesson(number: str | int) -> Lesson:
    """Return a lesson's exercises. Asking again gives the same object, so progress is kept.

    >>> lesson("01") is lesson(1)
    True
    """
    padded = str(number).zfill(2)
    if padded not in lesson_numbers():
        raise ValueError(
            f"There are no exercises for lesson {number!r}. "
            f"Choose from: {', '.join(lesson_numbers())}."
        )
    return _load(padded)


@cache
def _load(number: str) -> Lesson:
    module = import_module(f"{lessons.__name__}.lesson_{number}")
    return Lesson(number, module.EXERCISES, module.QUIZ)


def checked_in(code: str) -> list[str]:
    """Name the exercises that a cell's code checks.

    >>> checked_in('guess = ...\\nlesson.check("by_hand", guess)')
    ['by_hand']
    """
    return re.findall(r"""^\s*lesson\.check\(\s*["']([^"']+)["']""", code, flags=re.MULTILINE)
