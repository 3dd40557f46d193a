"""Build a folder that installs the course with no network: `python -m tools.kit FOLDER`."""

import argparse
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
UV = os.environ.get("UV", "uv")  # `uv run` says where it is


class System(NamedTuple):
    """How a kind of computer describes itself to a requirement, and the wheels that it takes."""

    sys_platform: str
    platform_system: str
    platform_machine: str
    wheel_tags: tuple[str, ...]


_MANYLINUX = ("manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(17, 29)))
SYSTEMS = {
    "linux": System("linux", "Linux", "x86_64", _MANYLINUX),
    "macos": System("darwin", "Darwin", "arm64", ("macosx_14_0_arm64",)),
    "windows": System("win32", "Windows", "AMD64", ("win_amd64",)),
}


def needed_on(locked: str, system: System, python: str) -> list[str]:
    """The lines of an exported lock that apply to one system and full version of Python.

    pip would judge them by the computer that it runs on, and so miss the others' packages.
    """
    target = {
        "os_name": "nt" if system.sys_platform == "win32" else "posix",
        "platform_machine": system.platform_machine,
        "platform_system": system.platform_system,
        "python_full_version": python,
        "python_version": python.rpartition(".")[0],
        "sys_platform": system.sys_platform,
    }
    needs = map(Requirement, locked.splitlines())
    return [f"{n.name}{n.specifier}" for n in needs if not n.marker or n.marker.evaluate(target)]


def build(kit: Path, systems: list[str], pythons: list[str]) -> None:
    """Put the installer, knnlib's wheel and every locked dependency's wheels in a folder."""
    wheels = kit.resolve() / "wheels"
    _uv("build", "--quiet", "--wheel", "--out-dir", str(wheels))
    bare = ["--no-hashes", "--no-header", "--no-annotate"]
    locked = _uv("export", "--frozen", "--no-default-groups", "--no-emit-project", *bare)
    for name, python in product(systems, pythons):
        print(f"Fetching for {name}, Python {python}", flush=True)
        # A lock can choose differently for the early and the late patches of one Python.
        for patch in f"{python}.0", f"{python}.99":
            _uv(
                *("tool", "run", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"),
                f"--dest={wheels}",
                f"--python-version={patch}",
                *(f"--platform={tag}" for tag in SYSTEMS[name].wheel_tags),
                *needed_on(locked, SYSTEMS[name], patch),
            )
    (kit / "requirements.txt").write_text(f"{locked}knnlib\n", encoding="utf-8")
    (kit / "pythons.txt").write_text(" ".join(pythons), encoding="utf-8")
    shutil.copyfile(Path(__file__).with_name("kit_install.py"), kit / "install.py")


def _uv(*arguments: str) -> str:
    command = [UV, *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.kit", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--pythons", nargs="+", default=["3.13"], metavar="3.N")
    args = parser.parse_args()
    if args.folder.exists() and any(args.folder.iterdir()):
        parser.error(f"{args.folder} is not empty.")
    try:
        build(args.folder, args.systems, args.pythons)
    except subprocess.CalledProcessError:
        print(f"The kit is not complete. Delete {args.folder} and try again.", file=sys.stderr)
        return 1
    megabytes = sum(file.stat().st_size for file in args.folder.rglob("*.whl")) / 1e6
    print(f"{args.folder} holds {megabytes:.0f} MB. On each computer, run: python install.py")
    return 0


if __name__ == "__main__":
    sys.exit(main())
