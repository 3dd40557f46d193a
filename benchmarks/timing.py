"""Timing rivals side by side, and printing the results as Markdown tables."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Timed(NamedTuple):
    seconds: float
    result: Any


def best_time(work: Callable[[], Any], repeats: int = 5, budget: float = 3.0) -> Timed:
    """Return the best of several runs. Work that uses up the budget, in seconds, runs once."""
    time.sleep(0.2)  # The last rival's idle threads spin for a moment before they sleep.
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return Timed(min(times), result)


def in_new_process(code: str, **options: Any) -> Timed:
    """Time a script from start to exit, and return what it printed."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    )
    return Timed(time.perf_counter() - start, done.stdout.strip())


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= 0.9995 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def geometric_mean(ratios: Iterable[float]) -> float:
    logs = [math.log(ratio) for ratio in ratios]
    return math.exp(sum(logs) / len(logs))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def versus(name: str, ours: Timed, theirs: Timed) -> None:
    row(
        name,
        duration(ours.seconds),
        duration(theirs.seconds),
        f"{theirs.seconds / ours.seconds:.1f}x",
    )


def require(agreed: object, what: str) -> None:
    """Stop the run if two sides disagree: the time of a wrong answer means nothing."""
    if not agreed:
        raise SystemExit(f"The answers differ: {what}")
