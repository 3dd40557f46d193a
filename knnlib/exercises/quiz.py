"""Multiple-choice questions in which every option is explained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """One choice, made by :func:`right` or :func:`wrong`."""

    text: str
    explanation: str
    correct: bool


@dataclass(frozen=True)
class Question:
    """A prompt and its options, in the order shown.

    >>> Question("1 + 1?", [wrong("11", "That joins them."), right("2", "That adds them.")]).prompt
    '1 + 1?'
    """

    prompt: str
    options: list[Option]


def right(text: str, explanation: str) -> Option:
    """Make the correct option.

    >>> right("2", "One and one more.").correct
    True
    """
    return Option(text, explanation, correct=True)


def wrong(text: str, explanation: str) -> Option:
    """Make a tempting option, with the reason that it fails.

    >>> wrong("11", "That joins the digits.").correct
    False
    """
    return Option(text, explanation, correct=False)
