"""What a new process loads and compiles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import knnlib

LARGE_CALL = """
import numpy as np, knnlib
X = np.random.default_rng(0).normal(size=(20_000, 2))
rows = knnlib.NearestNeighbors(1, algorithm="brute").fit(X).kneighbors(X[:2000])[1]
assert (rows[:, 0] == np.arange(2000)).all()
from knnlib.search.compiled.shortlist import scan
hits = sum(sum(variant.stats.cache_hits.values()) for variant in scan.variants.values())
print(knnlib.search.compile_cache_folder(), hits)
"""


def run(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_work_of_a_lessons_size_loads_nothing_heavy():
    code = """
import sys, numpy as np, knnlib
X = np.random.default_rng(0).normal(size=(5000, 11))
knnlib.KNNClassifier().fit(X, X[:, 0] > 0).predict(X)
knnlib.choose_k(knnlib.KNNRegressor(), X, X[:, 0], ks=[1, 2], cv=2)
print([name for name in ("numba", "matplotlib", "IPython", "ipywidgets") if name in sys.modules])
"""
    assert run(code) == "[]"


def test_kernels_are_kept_elsewhere_when_the_installation_is_not_writable(tmp_path):
    package = tmp_path / "knnlib"
    shutil.copytree(
        Path(knnlib.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    # Unlike permissions, a file in the folder's place stops an administrator too.
    (package / "search" / "compiled" / "__pycache__").touch()
    home = tmp_path / "home"
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    first, second = (run(LARGE_CALL, cwd=tmp_path, env=env).rsplit(" ", 1) for _ in range(2))
    assert not first[0].startswith(str(package))
    assert (first[1], second[1]) == ("0", "1")


def test_two_metrics_share_no_cache_file(tmp_path):
    # Processes that write one file at once can leave one metric's code under the other's types.
    code = """
import numpy as np, knnlib
X = np.random.default_rng(0).normal(size=(20_000, 2))
for metric in ("manhattan", "chebyshev"):
    knnlib.NearestNeighbors(1, metric=metric, algorithm="brute").fit(X).kneighbors(X[:2000])
"""
    run(code, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert len(list(tmp_path.rglob("*.scan_*.nbi"))) == 2
    assert len(list(tmp_path.rglob("*.nbi"))) == len(list(tmp_path.rglob("*.nbc")))


def test_a_large_search_works_with_numba_switched_off():
    code = LARGE_CALL.partition("from knnlib")[0] + "import sys; print('numba' in sys.modules)"
    assert run(code, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}) == "False"
