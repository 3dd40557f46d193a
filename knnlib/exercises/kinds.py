"""The three kinds of exercise, and how each judges an answer."""

import inspect
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import pandas as pd

from knnlib.exercises.slips import slip
from knnlib.exercises.source import has_blank, same_code, standalone
from knnlib.exercises.trial import Trial, attempt
from knnlib.exercises.values import same, settled, shown, size
from knnlib.exercises.verdict import Verdict
from knnlib.tables.numbers import to_numbers
from knnlib.tables.spellings import NUMBER

Case = tuple[Any, ...]


@dataclass(frozen=True)
class Computed:
    """A value that a function works out when first needed; a solution shows that function.

    >>> Computed(lambda: 3 + 4).value
    7
    """

    function: Callable[[], Any]

    @cached_property
    def value(self) -> Any:
        return self.function()


def resolved(value: Any) -> Any:
    """Return a value, working it out first if it is :class:`Computed`."""
    return value.value if isinstance(value, Computed) else value


@dataclass(frozen=True)
class Mistake:
    """A known error: its name, an answer that makes it, and a nudge towards the cure.

    Any answer that behaves like ``example`` makes it, or else any for which ``when`` is true.

    >>> Mistake("Forgotten square root", 25, "That is the distance squared.").example
    25
    """

    name: str
    example: Any
    nudge: str
    when: Callable[[Any], bool] | None = None


@dataclass(frozen=True)
class Exercise(ABC):
    """What every exercise has. ``starter`` is the faulty code of a find-the-bug exercise."""

    name: str
    title: str
    _: KW_ONLY
    solution: Any
    reasoning: str
    hints: Sequence[str]
    mistakes: Sequence[Mistake] = ()
    starter: Any = None
    tolerance: float = 1e-6

    @property
    def solution_code(self) -> str:
        """The solution as code that runs on its own."""
        if isinstance(self.solution, Computed):
            function = self.solution.function
            return f"{standalone(function)}\n\n\n{function.__name__}()"
        is_code = inspect.isfunction(self.solution) or inspect.isclass(self.solution)
        return standalone(self.solution) if is_code else shown(self.solution)

    def check(self, answer: Any) -> Verdict:
        """Judge an answer, without showing or recording anything."""
        unfinished = Verdict("not attempted", "Replace each `...` and run the cell again.")
        answer = settled(answer)
        if has_blank(answer) and not callable(answer):
            return unfinished
        verdict = self._judge(answer)
        if verdict.status == "passed":
            return verdict
        if has_blank(answer):
            return unfinished
        if same_code(self.starter, answer):
            message = "This is the code as it was given, and here is how it goes wrong."
            return Verdict("not attempted", message, verdict.evidence or (("", verdict.message),))
        for mistake in self.mistakes:
            if self._makes(mistake, answer):
                return replace(verdict, mistake=mistake.name, nudge=mistake.nudge)
        return verdict

    def _makes(self, mistake: Mistake, answer: Any) -> bool:
        if mistake.when:
            return bool(attempt(lambda a: mistake.when and mistake.when(a), answer).result)
        return self._alike(resolved(mistake.example), answer)

    def _alike(self, model: Any, answer: Any) -> bool:
        return same(model, answer, self.tolerance)

    def _with_slip(self, verdict: Verdict, expected: Any, given: Any) -> Verdict:
        found = slip(expected, given, self.tolerance)
        return replace(verdict, mistake=found[0], nudge=found[1]) if found else verdict

    @abstractmethod
    def _judge(self, answer: Any) -> Verdict: ...


@dataclass(frozen=True)
class Value(Exercise):
    """Predict, then run: the answer is a number, a word or a few of them.

    >>> sum_ = Value("sum", "Add", solution=7, reasoning="Count on.", hints=["Start at 3."])
    >>> sum_.check(7.0).status, sum_.check(...).status
    ('passed', 'not attempted')
    """

    def _alike(self, model: Any, answer: Any) -> bool:
        return same(_as_typed(model), _as_typed(answer), self.tolerance)

    def _judge(self, answer: Any) -> Verdict:
        expected, given = _as_typed(resolved(self.solution)), _as_typed(answer)
        if same(expected, given, self.tolerance):
            return Verdict("passed", self.reasoning)
        wants_number = isinstance(expected, Real) and not isinstance(expected, bool)
        message = ""
        if wants_number and not isinstance(given, Real):
            message = "The answer is one number."
            if isinstance(answer, tuple):
                message += " To Python a comma separates two: write 1,250 as 1250, and 1,5 as 1.5."
        verdict = Verdict("wrong", message, (("You said", shown(answer)),))
        return self._with_slip(verdict, expected, given)


def _as_typed(value: Any) -> Any:
    """Overlook capitals, stray spaces, and quotes or brackets round a number.

    A number is spelt as in a table: "60%" and "0,6" are 0.6, and "5,000" is five thousand.
    """
    if isinstance(value, dict):
        return {_as_typed(key): _as_typed(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return set(map(_as_typed, value))
    if isinstance(value, list | tuple):
        items = tuple(map(_as_typed, value))
        return items[0] if len(items) == 1 and isinstance(items[0], Real) else items
    if not isinstance(value, str):
        return _as_typed(value.tolist()) if hasattr(value, "tolist") else value
    text = value.strip()
    for decimal_mark, spelling in NUMBER.items():
        if re.fullmatch(spelling, text):
            return to_numbers(pd.Series([text]), decimal_mark).item()
    return text.casefold()


@dataclass(frozen=True, kw_only=True)
class Function(Exercise):
    """Write or mend a function or a class, which must agree with the solution on every case.

    Each case is a tuple of arguments. ``run(answer, *case)`` says how to use a class, or which
    part of a result to compare.

    >>> big = Function("big", "Max", solution=max, cases=[(1, 2), (4, 3)], reasoning="", hints=[])
    >>> big.check(lambda a, b: sorted([a, b])[1]).status, big.check(2).status
    ('passed', 'wrong')
    """

    cases: Sequence[Case] | Computed
    run: Callable[..., Any] = operator.call

    def _trials(self, answer: Any) -> list[Trial]:
        return [attempt(self.run, answer, *case) for case in resolved(self.cases)]

    def _agree(self, model: Trial, trial: Trial) -> bool:
        return model.error == trial.error and same(model.result, trial.result, self.tolerance)

    def _alike(self, model: Any, answer: Any) -> bool:
        return all(map(self._agree, self._trials(model), self._trials(answer)))

    @cached_property
    def expected(self) -> list[Trial]:
        """What the solution does on each case."""
        return self._trials(self.solution)

    def _judge(self, answer: Any) -> Verdict:
        if not callable(answer):
            kind = "class" if inspect.isclass(self.solution) else "function"
            message = (
                f"This exercise tries your {kind} on several inputs, so it needs the {kind} "
                "itself, not one result. Pass its name, with no brackets after it."
            )
            return Verdict("wrong", message, (("You gave", shown(answer)),))
        trials = self._trials(answer)
        runs = zip(resolved(self.cases), self.expected, trials, strict=True)
        failures = [run for run in runs if not self._agree(*run[1:])]
        if not failures:
            return Verdict("passed", f"Right on all {len(trials)} inputs.")
        case, expected, trial = min(failures, key=lambda run: size(run[0]))
        evidence = [*self._labelled(case), ("Expected", shown(expected.result))]
        message = f"It fails on {len(failures)} of {len(trials)} inputs. This is the smallest."
        if trial.error:
            return Verdict("error", message, (*evidence, *trial.evidence()))
        if trial.result is None and trial.printed:
            message += " Your code prints its answer. The check needs it to `return` the answer."
        elif trial.result is None:
            message += " Your code gave back nothing: is a `return` missing?"
        elif all(self._agree(trial, other) for other in trials):
            message += " Your code gives the same result whatever the input."
        evidence += [("Got", shown(trial.result)), *trial.evidence()]
        wanted, got = ([run.result for run in each] for each in (self.expected, trials))
        return self._with_slip(Verdict("wrong", message, tuple(evidence)), wanted, got)

    def _labelled(self, case: Case) -> list[tuple[str, str]]:
        if self.run is operator.call:
            arguments = inspect.signature(self.solution).bind(*case).arguments
        else:
            _, *named = inspect.signature(self.run).bind(None, *case).arguments.items()
            arguments = dict(named)
        return [(f"`{name}`", shown(value)) for name, value in arguments.items()]


@dataclass(frozen=True, kw_only=True)
class Challenge(Exercise):
    """An open task. ``judge(answer)`` returns whether it succeeds, and what it found.

    >>> even = Challenge("even", "Find an even number", solution=2, reasoning="", hints=[],
    ...                  judge=lambda n: (n % 2 == 0, f"The remainder is {n % 2}."))
    >>> even.check(7).message
    'The remainder is 1.'
    """

    judge: Callable[[Any], tuple[bool, str]]

    def _judge(self, answer: Any) -> Verdict:
        trial = attempt(self.judge, answer)
        if trial.error:
            message = "Your answer could not be tried. Is it in the form that the task asks for?"
            return Verdict("error", message, trial.evidence())
        succeeded, finding = trial.result
        return Verdict("passed" if succeeded else "wrong", finding)
