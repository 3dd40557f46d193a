"""What only a new process shows: start-up, compiling, peak memory and interrupts."""

import os
import tempfile

from benchmarks.timing import duration, heading, in_new_process, row

_IRIS = """
from sklearn.datasets import load_iris
{import_model} as Model
X, y = load_iris(return_X_y=True)
Model().fit(X, y).predict(X)
"""

_LARGE = """
import time, numpy as np
from knnlib import NearestNeighbors
X = np.random.default_rng(0).normal(size=(200_000, {columns}))
start = time.perf_counter()
NearestNeighbors().fit(X).kneighbors(X[:5_000])
print(time.perf_counter() - start)
"""

_MEMORY = """
import sys, numpy as np
from knnlib import KNNClassifier, KNNImputer, NearestNeighbors
def peak():
    status = dict(line.split(":") for line in open("/proc/self/status"))
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6
rng = np.random.default_rng(0)
{make}
before = peak()
outputs = {work}
sizes = [sum(array.nbytes for array in arrays) / 1e6 for arrays in (inputs, outputs)]
print(*sizes, peak() - before, peak())
"""

_INTERRUPT = """
import _thread, signal, threading, time, numpy as np
from knnlib import NearestNeighbors
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
X = np.random.default_rng(0).normal(size=(1_000_000, 32))
model = NearestNeighbors().fit(X)
model.kneighbors(X[:5_000])
threading.Timer(2, _thread.interrupt_main).start()
start = time.perf_counter()
try:
    model.kneighbors()
except KeyboardInterrupt:
    for thread in set(threading.enumerate()) - {threading.main_thread()}:
        thread.join()
    print(time.perf_counter() - start - 2)
"""


def start_up() -> None:
    """A new process on iris, the first large call ever, and stopping a long call."""
    heading("A new process", "Work", "Time")
    for name, line in (
        ("knnlib", "from knnlib import KNNClassifier"),
        ("scikit-learn", "from sklearn.neighbors import KNeighborsClassifier"),
    ):
        with tempfile.TemporaryDirectory() as cache:
            code, env = _IRIS.format(import_model=line), os.environ | {"NUMBA_CACHE_DIR": cache}
            seconds = min(in_new_process(code, env=env).seconds for _ in range(5))
            row(f"Import, fit and predict iris: {name}", duration(seconds))
    for columns in (3, 12):
        with tempfile.TemporaryDirectory() as cache:
            code, env = _LARGE.format(columns=columns), os.environ | {"NUMBA_CACHE_DIR": cache}
            for state in ("empty", "filled"):
                seconds = float(in_new_process(code, env=env).result)
                row(f"First call on 200,000 × {columns}, compile cache {state}", duration(seconds))
    row(
        "From an interrupt until every thread rests",
        duration(float(in_new_process(_INTERRUPT).result)),
    )


def memory() -> None:
    """Peak resident memory, on Linux. The call's share includes loading numba."""
    heading("Peak memory, MB", "Work", "Input", "Output", "Added by the call", "Whole process")
    jobs = {
        "kneighbors, k=10, 1,000,000 × 16, 100,000 queries": (
            "inputs = X, Q = rng.normal(size=(1_000_000, 16)), rng.normal(size=(100_000, 16))",
            "NearestNeighbors(10).fit(X).kneighbors(Q)",
        ),
        "predict, 200,000 × 4 yes/no, 50,000 queries": (
            "inputs = X, Q = rng.integers(2, size=(200_000, 4)), rng.integers(2, size=(50_000, 4))",
            "[KNNClassifier().fit(X, rng.integers(2, size=len(X))).predict(Q)]",
        ),
        "KNNImputer, 100,000 × 12, a tenth missing": (
            "inputs = X, = [rng.normal(size=(100_000, 12))]; X[rng.random(X.shape) < 0.1] = np.nan",
            "[KNNImputer().fit_transform(X)]",
        ),
    }
    for name, (make, work) in jobs.items():
        code = _MEMORY.format(make=make, work=work)
        in_new_process(code)  # Fills the compile cache.
        row(name, *(f"{float(size):.0f}" for size in in_new_process(code).result.split()))
