"""Install the course from the folder that holds this file, with no network."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="~/knn-env", help="default: %(default)s")
    home = Path(parser.parse_args().folder).expanduser().resolve()
    pythons = (KIT / "pythons.txt").read_text(encoding="utf-8").split()
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    if running not in pythons:
        parser.error(f"This is Python {running}. The kit is for Python {' or '.join(pythons)}.")
    if home.exists() and any(home.iterdir()) and not (home / "pyvenv.cfg").exists():
        parser.error(f"{home} already holds other files. Name a new folder.")

    print(f"Installing into {home}. This takes a few minutes.", flush=True)
    venv.create(home, with_pip=True)
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    install = [programs / "python", "-m", "pip", "install", "--quiet", "--no-index"]
    install += ["--find-links=wheels", "--requirement=requirements.txt"]
    status = subprocess.call(install, cwd=KIT) or subprocess.call([programs / "knnlib", "doctor"])
    if status == 0:
        command = subprocess.list2cmdline([programs / "knnlib", "lab"])
        print(f"\nTo open the course, now or later:\n\n    {command}")
    return status


if __name__ == "__main__":
    sys.exit(main())
