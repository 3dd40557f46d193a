"""A fitted model among threads, forks, worker processes and interrupts."""

import _thread
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_info

from knnlib import KNNClassifier
from knnlib.search import Index, make_metric
from knnlib.search.threads import run_all, thread_count

rng = np.random.default_rng(0)
X, QUERIES = rng.normal(size=(20_000, 3)), rng.normal(size=(4_000, 3))
Y = (X.sum(axis=1) + rng.normal(size=len(X)) > 0) * 1


@pytest.fixture(scope="module")
def expected():
    return KNNClassifier(n_jobs=1).fit(X, Y).predict(QUERIES)


def test_threads_share_a_model_from_its_first_query(expected):
    model = KNNClassifier(n_jobs=2).fit(X, Y)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(model.predict, [QUERIES] * 8):
            assert_array_equal(found, expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_model_works_after_a_fork(expected):
    model = KNNClassifier(n_jobs=2).fit(X, Y)
    model.predict(QUERIES)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model.predict(QUERIES), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_grid_search_workers_keep_to_their_share_of_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert thread_count(None) == joblib.cpu_count()

    def threads_used(model, X, y):
        model.predict(X)
        return thread_count(model.n_jobs)

    grid = GridSearchCV(KNNClassifier(), {"n_neighbors": [3]}, scoring=threads_used, n_jobs=-1)
    assert grid.fit(X[:500], Y[:500]).best_score_ == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_drops_the_rest_of_the_work(n_jobs, request):
    # A shell starts background jobs with the interrupt ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    index, seen, interrupted = Index(X, make_metric("euclidean")), [], threading.Event()
    first = threading.Lock()

    def answer(near):
        seen.append(len(near.points))
        if first.acquire(blocking=False):
            _thread.interrupt_main()
        for _ in range(12_000):  # A simulated interrupt does not wake a thread that is waiting.
            if interrupted.wait(0.01):
                break
        return (near.points[:, 0],)

    with pytest.raises(KeyboardInterrupt):
        index.search(np.tile(QUERIES, (50, 1)), 5, answer, n_jobs=n_jobs)
    interrupted.set()
    assert len(seen) <= n_jobs
    assert sum(seen) < 50 * len(QUERIES) / 4


def test_predicting_over_the_partitions_of_a_dask_dataframe(expected):
    dd = pytest.importorskip("dask.dataframe")
    distributed = pytest.importorskip("distributed")
    model = KNNClassifier().fit(pd.DataFrame(X, columns=list("abc")), Y)
    queries = dd.from_pandas(pd.DataFrame(QUERIES, columns=list("abc")), npartitions=4)

    def predict(part, model):
        return pd.Series(model.predict(part), index=part.index)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(**options, dashboard_address=None) as cluster,
        distributed.Client(cluster),
    ):
        found = queries.map_partitions(predict, model, meta=(None, "int64")).compute()
    assert_array_equal(found, expected)


def test_searches_on_several_threads_give_blas_its_threads_back():
    before = threadpool_info()
    rows = rng.normal(size=(2000, 9))
    model = KNNClassifier(n_jobs=2).fit(rows, Y[:2000])
    with ThreadPoolExecutor(3) as pool:
        others = pool.map(model.predict, [rows] * 9)
        here = model.predict(rows)
        assert all((there == here).all() for there in others)
    assert threadpool_info() == before


@pytest.mark.parametrize("on_main_thread", [True, False])
def test_an_error_on_any_thread_is_raised(on_main_thread):
    both_busy = threading.Barrier(2)

    def work(task):
        both_busy.wait(120)
        if (threading.current_thread() is threading.main_thread()) == on_main_thread:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_all(work, [0, 1], 2)
