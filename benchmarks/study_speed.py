"""Time `knnlib study`, report included, and measure its peak memory (Linux and macOS).

    python benchmarks/study_speed.py               # every case
    python benchmarks/study_speed.py loan 100k

Each case is a new process. The large tables are CSV files of normal columns that all bear on the
class, so that the study cannot shorten its search by leaving some out.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv

# The rows and features of the table, and the seconds that it may take.
CASES = {"loan": (None, 15), "100k": ((100_000, 20), 120), "1m": ((1_000_000, 10), 600)}


def write_table(path: Path, rows: int, features: int, task: str) -> None:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(features, rows)).round(4)
    amount = X.sum(axis=0) + X[0] * X[1] + rng.normal(size=rows)
    y = amount.round(4) if task == "regression" else np.where(amount > 0, "high", "low")
    pyarrow.csv.write_csv(pa.table({f"x{n}": x for n, x in enumerate(X)} | {"y": y}), path)


def measure(arguments: list[str]) -> tuple[float, float, float]:
    """Return the wall seconds, the CPU seconds and the peak gigabytes of one study."""
    command = [sys.executable, "-m", "knnlib", "study", *arguments]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"knnlib study {' '.join(arguments)} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--task", choices=["classification", "regression"])
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    print("| Table | Seconds | CPU seconds | Peak GB | Goal, seconds |")
    print("|---|---|---|---|---|")
    for name in args.cases or CASES:
        shape, goal = CASES[name]
        with TemporaryDirectory() as folder:
            arguments = ["--out", str(Path(folder, "study"))]
            if shape:
                table, name = Path(folder, "table.csv"), f"{shape[0]:,} x {shape[1]}"
                write_table(table, *shape, args.task)
                arguments += [str(table), "--target", "y"]
            wall, cpu, peak = measure(arguments)
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {peak:.2f} | {goal} |", flush=True)


if __name__ == "__main__":
    main()
