"""Find numbers in a lesson's prose that its code and outputs do not bear out."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal

from nbformat import NotebookNode

_NUMBER = re.compile(
    r"""(?<![\w.])
    (?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?|\.\d+)
    (?P<percent>\s?%|\ per\ ?cent\b)?""",
    re.VERBOSE,
)
# Numbers that name something: a lesson, a link's target, an item of a list.
_NOT_RESULTS = re.compile(
    r"""\]\([^)]*\) | https?://\S+ | <img[^>]*> | &\#\d+;
    | \b[Ll]essons?\s+\d\d(?:(?:,\s+|,?\s+(?:and|to|or)\s+|–)\d\d\b)*
    | \b\d\d\ ·\  | \b\d\d(?:-[a-z]+)+\.ipynb | \[\d\d\b(?=[^]]*\]\(\d\d-)
    | ^\s*\d+\.\  | \bExercise\ [\d.]+
    | \b(?:About|about|Allow|Time\W+)\s*\**\d+(?:\ to\ \d+)?\ minutes""",
    re.VERBOSE | re.MULTILINE,
)
_MARKUP = re.compile(r"<style.*?</style>|<[^>]*>", re.DOTALL)


def unsupported_numbers(notebook: NotebookNode) -> list[str]:
    """Quoted results that match no computed number, when that is rounded as quoted.

    A result has a decimal point or a per cent sign, or is 10 or more. A Markdown cell lists
    its other facts in its metadata: `"given": ["1967"]`.
    """
    computed = {_value(match) for text in _evidence(notebook) for match in _NUMBER.finditer(text)}
    unsupported = []
    for cell in notebook.cells:
        if cell.cell_type != "markdown":
            continue
        given = " ".join(map(str, cell.metadata.get("given", [])))
        facts = {_value(match) for match in _NUMBER.finditer(given)}
        prose = _NOT_RESULTS.sub(" ", cell.source).replace("{,}", ",").replace("\\%", "%")
        for quote in _NUMBER.finditer(prose):
            is_result = quote["percent"] or "." in quote["digits"] or _value(quote) >= 10
            if is_result and _value(quote) not in facts and not _borne_out(quote, computed):
                unsupported.append(quote[0])
    return unsupported


def _value(match: re.Match[str]) -> Decimal:
    return Decimal(match["digits"].replace(",", ""))


def _borne_out(quote: re.Match[str], computed: set[Decimal]) -> bool:
    value = _value(quote)
    half_a_digit = Decimal("0.5").scaleb(int(value.as_tuple().exponent))
    scales = (1, 100) if quote["percent"] else (1,)
    return any(
        abs(number * scale - value) <= half_a_digit for number in computed for scale in scales
    )


def _evidence(notebook: NotebookNode) -> Iterator[str]:
    """The code, and the text that a reader sees under it."""
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        yield cell.source
        for output in cell.outputs:
            data = output.get("data", {})
            yield output.get("text", "")
            yield data.get("text/markdown", "")
            yield html.unescape(_MARKUP.sub(" ", data.get("text/html", "")))
            if not any(kind.startswith("image/") for kind in data):
                yield data.get("text/plain", "")
