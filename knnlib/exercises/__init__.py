"""Exercises that check an answer, name the mistake, and give hints and a worked solution."""

from knnlib.exercises.kinds import Challenge, Computed, Exercise, Function, Mistake, Value
from knnlib.exercises.quiz import Option, Question, right, wrong
from knnlib.exercises.verdict import Verdict
from knnlib.exercises.workbook import Lesson, checked_in, lesson, lesson_numbers

__all__ = [
    "Challenge",
    "Computed",
    "Exercise",
    "Function",
    "Lesson",
    "Mistake",
    "Option",
    "Question",
    "Value",
    "Verdict",
    "checked_in",
    "lesson",
    "lesson_numbers",
    "right",
    "wrong",
]
