"""Run lessons in RISE and report slides that do not fit: `python -m tools.slides [NN ...]`."""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, Route

from knnlib.classroom.course import lesson_files, lesson_number, presented_lessons
from tools.browser import Lab, chromium_page, jupyter_lab

SLIDES = ".slides > section > section"
# RISE has no menus, and its timers can undo a selection made by keys, so use a command link.
# The command does nothing until the notebook has taken up its kernel, so keep asking.
_RUN_ALL = """() => {
    const text = query => [...document.querySelectorAll(query)].map(e => e.textContent).join();
    const prompts = text('.jp-CodeCell .jp-InputPrompt');
    if (/[0-9*]/.test(prompts)) {
        return !prompts.includes('*') && !text('.jp-OutputArea').includes('Loading widget...');
    }
    const link = document.body.appendChild(document.createElement('button'));
    link.dataset.commandlinkerCommand = 'notebook:run-all-cells';
    link.click();
    link.remove();
}"""
# RISE writes the address too, a moment after each turn, so keep asking until the slide is up.
_TURN_TO = """slide => {
    const isUp = [slide, slide.parentElement].every(part => part.classList.contains('present'));
    if (!isUp) location.hash = '#/' + slide.id;
    return isUp;
}"""
_MEASURE = """async slide => {
    const shown = query => [...slide.querySelectorAll(query)].filter(e => e.offsetParent);
    const parts = '.cm-scroller, .jp-OutputArea-output, .jp-RenderedMarkdown, pre';
    const measure = () => JSON.stringify({
        text: shown('.jp-Cell').map(cell => cell.innerText).join(' ').trim(),
        pictures: shown('img').length,
        too_tall: Math.round(slide.getBoundingClientRect().bottom - innerHeight),
        too_wide: Math.max(0, ...shown(parts).map(part => part.scrollWidth - part.clientWidth)),
        errors: slide.querySelectorAll('[data-mime-type$="jupyter.stderr"]').length,
    });
    await Promise.allSettled([document.fonts.ready, ...shown('img').map(image => image.decode())]);
    // Editors lay themselves out over the frames after they come into view.
    const frames = [];
    while (frames.length < 4 || new Set(frames.slice(-4)).size > 1) {
        await new Promise(requestAnimationFrame);
        frames.push(measure());
    }
    return JSON.parse(frames.pop());
}"""


@dataclass(frozen=True)
class Slide:
    """What the browser found on one slide. Excesses are in pixels."""

    text: str
    pictures: int
    too_tall: int
    too_wide: int
    errors: int

    def faults(self) -> list[str]:
        found = {
            f"{self.too_tall} px too tall": self.too_tall > 0,
            f"{self.too_wide} px too wide": self.too_wide > 1,
            "blank": not self.text and not self.pictures,
            "shows an error": self.errors > 0,
        }
        return [fault for fault, is_there in found.items() if is_there]


def present(page: Page, lab: Lab, name: str) -> Iterator[Slide]:
    """Run every cell of a notebook in RISE, then turn to each slide in order."""
    _open(page, lab, name)
    page.wait_for_function(_RUN_ALL, polling=200)
    page.add_style_tag(
        content=".fragment { opacity: 1 !important; visibility: inherit !important }"
    )
    for slide in page.locator(SLIDES).all():
        page.wait_for_function(_TURN_TO, arg=slide.element_handle(), polling=100)
        yield Slide(**slide.evaluate(_MEASURE))


def _open(page: Page, lab: Lab, name: str) -> None:
    """Show a notebook as styled slides, joined to a kernel."""

    def slides_first(route: Route) -> None:
        # A kernel's arrival changes the metadata, and RISE makes no slides of a changed notebook.
        if route.request.method == "POST":
            page.wait_for_selector(".reveal.ready")
        route.fallback()

    sessions = re.compile("/api/sessions")
    page.route(sessions, slides_first)
    with page.expect_websocket(lambda socket: "/api/kernels/" in socket.url):
        page.goto(lab.url(f"rise/{name}"))
    page.unroute(sessions)
    page.wait_for_function("document.querySelector('#rise-custom-css').sheet")


def check(page: Page, lab: Lab, lesson: Path, screenshots: Path | None) -> bool:
    """Print a lesson's faulty slides, and say whether there were none."""
    faulty = number = 0
    for number, slide in enumerate(present(page, lab, lesson.name), start=1):
        if screenshots:
            page.screenshot(path=screenshots / f"{lesson_number(lesson)}-{number:02}.png")
        if faults := slide.faults():
            faulty += 1
            print(f"  slide {number}, {', '.join(faults)}: {' '.join(slide.text.split())[:60]}")
    print(f"{lesson.name}: {number - faulty} of {number} slides are sound", flush=True)
    return not faulty


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.slides", description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="NN", help="default: 01 to 08")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="save each slide here")
    args = parser.parse_args()
    try:
        lessons = lesson_files(args.lessons) if args.lessons else presented_lessons()
    except ValueError as error:
        parser.error(str(error))
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        jupyter_lab(Path(folder)) as lab,
        chromium_page() as page,
    ):
        sound = [check(page, lab, lesson, args.screenshots) for lesson in lessons]
    return int(not all(sound))


if __name__ == "__main__":
    sys.exit(main())
