"""`python -m knnlib` is the `knnlib` command."""

import sys

from knnlib.cli import main

if __name__ == "__main__":
    sys.exit(main())
