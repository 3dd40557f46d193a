"""Draw verdicts, hints, solutions, quizzes and progress, as HTML and as plain text.

Styles are inline and backgrounds translucent, so a card suits any theme and any export.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from string import ascii_lowercase

from knnlib.exercises.kinds import Exercise
from knnlib.exercises.quiz import Option, Question
from knnlib.exercises.verdict import Status, Verdict

_GREEN, _ORANGE, _BLUE, _GREY = "0,158,115", "213,94,0", "0,114,178", "128,128,128"
_LOOKS: dict[Status, tuple[str, str]] = {
    "passed": ("✓ Passed", _GREEN),
    "wrong": ("✗ Not yet", _ORANGE),
    "error": ("✗ Error", _ORANGE),
    "not attempted": ("○ Not attempted", _GREY),
}
_MONO = "font-family:var(--jp-code-font-family,monospace);font-size:0.93em"
_BARE = "background:none;border:none;color:inherit"


@dataclass(frozen=True, repr=False)
class Piece:
    """Something to show, in both forms."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def verdict_card(exercise: Exercise, verdict: Verdict) -> Piece:
    """Show how an answer fared and what to do next."""
    label, colour = _LOOKS[verdict.status]
    helps = f'`lesson.hint("{exercise.name}")`, then `lesson.solution("{exercise.name}")`'
    parts = [_prose(f"**{verdict.mistake}.** {verdict.nudge}")] if verdict.mistake else []
    if verdict.status == "not attempted" and not verdict.evidence:
        parts.append(_prose(f'{verdict.message} Stuck? `lesson.hint("{exercise.name}")`'))
    else:
        parts += [_prose(verdict.message), _rows(verdict.evidence)]
        if verdict.status != "passed":
            parts.append(_prose(f"Stuck? {helps}"))
    return _card(f"{label}: {exercise.title}", colour, parts)


def hint_card(exercise: Exercise, count: int) -> Piece:
    """Show the first ``count`` hints."""
    parts = [_prose(f"**{n}.** {hint}") for n, hint in enumerate(exercise.hints[:count], 1)]
    more = count < len(exercise.hints)
    last = f'That was the last. `lesson.solution("{exercise.name}")` has the answer.'
    parts.append(_prose("Run this again for another." if more else last))
    return _card(f"Hint {count} of {len(exercise.hints)}: {exercise.title}", _BLUE, parts)


def solution_card(exercise: Exercise) -> Piece:
    """Show the solution and why it works."""
    parts = [_code(exercise.solution_code), _prose(f"**Why it works.** {exercise.reasoning}")]
    return _card(f"Solution: {exercise.title}", _BLUE, parts)


def question_card(number: int, question: Question) -> Piece:
    """Show a question whose options open, on a click, to say whether they are right and why."""
    options = map(_option, ascii_lowercase, question.options)
    heading = f"Question {number}: click your answer"
    return _card(heading, _BLUE, [_prose(question.prompt), *options])


def progress_card(number: str, results: Sequence[tuple[Exercise, Verdict]]) -> Piece:
    """Show which of a lesson's exercises are passed."""
    passed = sum(verdict.status == "passed" for _, verdict in results)
    lines = [
        _prose(
            f"{_LOOKS[verdict.status][0]}: {exercise.title}"
            + (f" ({verdict.mistake})" if verdict.mistake else "")
        )
        for exercise, verdict in results
    ]
    colour = _GREEN if passed == len(results) else _GREY
    return _card(f"Lesson {number}: {passed} of {len(results)} exercises passed", colour, lines)


def _card(heading: str, colour: str, parts: Sequence[Piece]) -> Piece:
    body = "".join(part.html for part in parts)
    return Piece(
        "\n".join([heading, *(part.text for part in parts if part.text)]),
        f'<div class="knnlib-card mathjax_ignore tex2jax_ignore" style="{_tinted(colour)};'
        f'padding:0.5em 0.9em;margin:0.3em 0;max-width:54em;line-height:1.5;text-align:left">'
        f"<strong>{_inline(heading)}</strong>{body}</div>",
    )


def _tinted(colour: str) -> str:
    return f"border-left:4px solid rgb({colour});background-color:rgba({colour},0.09)"


def _option(letter: str, option: Option) -> Piece:
    label, colour = ("✓ Right.", _GREEN) if option.correct else ("✗ No.", _ORANGE)
    why = _prose(f"**{label}** {option.explanation}").html
    return Piece(
        f"  {letter}) {option.text}",
        f'<details style="margin:0.3em 0"><summary style="cursor:pointer">'
        f"{letter}) {_inline(option.text)}</summary>"
        f'<div style="{_tinted(colour)};padding:0.1em 0.8em;margin:0.3em 0 0.3em 1em">{why}</div>'
        "</details>",
    )


def _prose(text: str) -> Piece:
    paragraphs = (f'<div style="margin:0.3em 0">{_inline(p)}</div>' for p in text.split("\n\n"))
    return Piece(re.sub(r"^\*\*(.+?)\*\*", r"\1", text), "".join(paragraphs))


def _inline(text: str) -> str:
    code = f'<code style="{_MONO};color:inherit;background-color:rgba({_GREY},0.16)">'
    return re.sub(
        r"`([^`]+)`|\*\*(\S[^*]*)\*\*",
        lambda found: f"{code}{found[1]}</code>" if found[1] else f"<strong>{found[2]}</strong>",
        escape(text, quote=False),
    )


def _code(text: str) -> Piece:
    style = f"{_MONO};{_BARE};margin:0.2em 0;padding:0;white-space:pre-wrap"
    return Piece(text, f'<pre style="{style}">{escape(text, quote=False)}</pre>')


def _rows(rows: Sequence[tuple[str, str]]) -> Piece:
    text = (f"  {label}: " + value.replace("\n", "\n    ") for label, value in rows)
    html = (
        f'<div style="display:flex;border-top:1px solid rgba({_GREY},0.25)">'
        f'<div style="width:8em;flex-shrink:0">{_inline(label)}</div>{_code(value).html}</div>'
        for label, value in rows
    )
    return Piece("\n".join(text), "".join(html))
