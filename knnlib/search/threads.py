"""Running blocks of work on several cores."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")

_cores = cache(joblib.cpu_count)


def thread_count(n_jobs: int | None) -> int:
    """Return how many threads ``n_jobs`` means: by default, every core that this process may use.

    The workers of joblib and Dask state their part of the machine in ``OMP_NUM_THREADS``.
    """
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(_cores(), int(allowed)) if allowed.isdecimal() else _cores()
    return max(1, cores + 1 + (n_jobs or -1))


def run_all(work: Callable[[Task], object], tasks: Sequence[Task], n_threads: int) -> None:
    """Call ``work`` on every task. An error or an interrupt drops the tasks not yet begun."""
    if n_threads == 1 or len(tasks) == 1:
        for task in tasks:
            work(task)
        return
    places, failed = itertools.count(), threading.Event()

    def keep_working() -> None:
        try:
            while not failed.is_set() and (place := next(places)) < len(tasks):
                work(tasks[place])
        except BaseException:
            failed.set()
            raise

    # A pool for each call costs little, and leaves no thread behind to be lost in a fork. This
    # thread works too, since a new one takes a while to wake.
    pool = ThreadPoolExecutor(n_threads - 1)
    try:
        pending = {pool.submit(keep_working) for _ in range(min(n_threads, len(tasks)) - 1)}
        keep_working()
        while pending:
            # Without a time limit, waiting cannot be interrupted on Windows.
            done, pending = wait(pending, timeout=0.2, return_when="FIRST_EXCEPTION")
            for future in done:
                future.result()
    except BaseException:
        failed.set()
        pool.shutdown(wait=False)
        raise
    pool.shutdown()


@cache
def thread_pools() -> ThreadpoolController:
    """Return the BLAS and OpenMP libraries in this process, which take milliseconds to find."""
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread while a search runs its products on threads of its own.

    The limit is the whole process's. If any thread could set it, overlapping calls would restore
    each other's limits and leave it on.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    return thread_pools().limit(limits=1, user_api="blas") if on_main_thread else nullcontext()


def blocks(count: int, size: int) -> list[slice]:
    """Cut ``range(count)`` into slices of at most ``size``."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
