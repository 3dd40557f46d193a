"""Read the alt text of a notebook's figures."""

import re
from html.parser import HTMLParser

from nbformat import NotebookNode


class _Images(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.descriptions: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.descriptions.append(dict(attrs).get("alt") or "")


def image_descriptions(page: str) -> list[str]:
    """The alt text of each image in some HTML; empty where it has none."""
    parser = _Images()
    parser.feed(page)
    return parser.descriptions


def figure_descriptions(notebook: NotebookNode) -> list[str]:
    """The alt text of each picture in a notebook's prose and outputs; empty where it has none."""
    found = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            found += re.findall(r"!\[([^]]*)\]\(", cell.source) + image_descriptions(cell.source)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            pictures = [kind for kind in data if kind.startswith("image/")]
            found += image_descriptions(data.get("text/html", "")) or [
                output.metadata.get(kind, {}).get("alt", "") for kind in pictures
            ]
    return found
