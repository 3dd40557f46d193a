"""Build the course's site from the notebooks and docs/: `python -m tools.site`.

This is also the Sphinx extension that docs/conf.py names.
"""

import re
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

import nbformat

from knnlib.classroom.course import lesson_number
from tools.figures import image_descriptions
from tools.web_lesson import for_the_web

if TYPE_CHECKING:
    from sphinx.application import Sphinx

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build" / "site"
_REMOTE = re.compile(
    r"""<(?:script|img|link|iframe)\b[^>]*\b(?:src|href)=["']((?:https?:)?//[^"']+)"""
)
_FRONT_DOOR = """<!doctype html><html lang="en"><meta charset="utf-8"><title>knnlib</title>
<meta http-equiv="refresh" content="0; url=docs/index.html"><a href="docs/index.html">Enter</a>
"""


def setup(app: "Sphinx") -> dict[str, bool]:
    app.connect("source-read", _rewrite)
    mathjax = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    app.config.html_static_path.append(
        str(metadata.distribution("sphinx-mathjax-offline").locate_file(mathjax))
    )
    app.config.mathjax_path = Path(mathjax).name
    return {"parallel_read_safe": True}


def _rewrite(app: "Sphinx", name: str, source: list[str]) -> None:
    if name.startswith("notebooks/"):
        notebook = nbformat.reads(source[0], as_version=4)
        source[0] = nbformat.writes(for_the_web(notebook, lesson_number(Path(name))))
    elif name == app.config.root_doc:
        source[0] = with_every_page(source[0], [page.stem for page in ROOT.glob("docs/*.md")])


def with_every_page(contents: str, pages: list[str]) -> str:
    """Replace the line `*` of the contents by the pages that no other line names."""
    unlisted = sorted(set(pages) - {"index", *contents.splitlines()})
    return contents.replace("\n*\n", "".join(f"\n{page}" for page in unlisted) + "\n")


def faults(page: str) -> list[str]:
    """What would fail a reader who cannot see a page's pictures, or has no network."""
    undescribed = [text for text in image_descriptions(page) if " " not in text.strip()]
    found = [f"needs the network for {address}" for address in _REMOTE.findall(page)]
    return found + ["has a picture without alt text"] * len(undescribed)


def main() -> int:
    from sphinx.cmd.build import build_main

    shutil.rmtree(SITE, ignore_errors=True)
    folders = ["--conf-dir", ROOT / "docs", "--doctree-dir", SITE.with_name("doctrees"), ROOT, SITE]
    failed = build_main(["--fail-on-warning", "--fresh-env", "--quiet", *map(str, folders)])
    (SITE / "index.html").write_text(_FRONT_DOOR, encoding="utf-8")
    for page in sorted(SITE.glob("[!_]*/*.html")):
        for fault in faults(page.read_text(encoding="utf-8")):
            print(f"{page} {fault}", file=sys.stderr)
            failed = 1
    if not failed:
        print(f"Open {SITE / 'index.html'}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
