"""What checking an answer found."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "wrong", "error", "not attempted"]


@dataclass(frozen=True)
class Verdict:
    """A status, what to tell the learner, the labelled evidence, and any known mistake.

    >>> Verdict("not attempted").mistake is None
    True
    """

    status: Status
    message: str = ""
    evidence: tuple[tuple[str, str], ...] = ()
    mistake: str | None = None
    nudge: str = ""
