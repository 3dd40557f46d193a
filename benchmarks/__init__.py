"""Timings of knnlib beside its peers. Run ``python -m benchmarks --help``."""

import os

# These hold BLAS to an older processor's code, which would slow the peers and flatter knnlib.
for _name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(_name, None)
