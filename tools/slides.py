"""Run lessons in RISE and report slides that do not fit: `python -m tools.slides [NN ...]`."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page

from knnlib.classroom.course import lesson_files, lesson_number, presented_lessons
from tools.browser import Lab, chromium_page, jupyter_lab

SLIDES = ".slides > section > section"
_ALL_RUN = """() => {
    const prompts = [...document.querySelectorAll('.jp-CodeCell .jp-InputPrompt')];
    const text = prompts.map(prompt => prompt.textContent).join();
    return /[0-9]/.test(text) && !text.includes('*');
}"""
# RISE writes the address too, a moment after each turn, so keep asking until the slide is up.
_TURN_TO = """slide => {
    const isUp = [slide, slide.parentElement].every(part => part.classList.contains('present'));
    if (!isUp) location.hash = '#/' + slide.id;
    return isUp;
}"""
_MEASURE = """async slide => {
    await document.fonts.ready;
    await new Promise(done => setTimeout(done, 150));
    const shown = query => [...slide.querySelectorAll(query)].filter(e => e.offsetParent);
    const parts = shown('.cm-scroller, .jp-OutputArea-output, .jp-RenderedMarkdown, pre');
    return {
        text: shown('.jp-Cell').map(cell => cell.innerText).join(' ').trim(),
        pictures: shown('img').length,
        too_tall: Math.round(slide.getBoundingClientRect().bottom - innerHeight),
        too_wide: Math.max(0, ...parts.map(part => part.scrollWidth - part.clientWidth)),
        errors: slide.querySelectorAll('[data-mime-type$="jupyter.stderr"]').length,
    };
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
    page.goto(lab.url(f"rise/{name}"))
    page.wait_for_selector(".reveal.ready")
    page.wait_for_function("document.querySelector('#rise-custom-css').sheet")
    _wait_for_kernel(page, lab, name)
    page.locator(".jp-Cell").first.click(position={"x": 1, "y": 1})
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+Enter")
    page.wait_for_function(_ALL_RUN)
    page.keyboard.press("ArrowUp")
    page.add_style_tag(
        content=".fragment { opacity: 1 !important; visibility: inherit !important }"
    )
    for slide in page.locator(SLIDES).all():
        page.wait_for_function(_TURN_TO, arg=slide.element_handle(), polling=100)
        yield Slide(**slide.evaluate(_MEASURE))


def _wait_for_kernel(page: Page, lab: Lab, name: str) -> None:
    def is_connected() -> bool:
        sessions = page.request.get(lab.url("api/sessions")).json()
        return any(each["path"] == name and each["kernel"]["connections"] for each in sessions)

    for _ in range(600):
        page.wait_for_timeout(300)
        if is_connected():
            return
    raise OSError(f"No kernel started for {name}.")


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
