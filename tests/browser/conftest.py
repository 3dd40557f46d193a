import os

import pytest

from tools.browser import chromium_page, find_chromium, jupyter_lab


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def lab(folder):
    if find_chromium() is None:
        give_up = pytest.fail if os.environ.get("KNNLIB_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("There is no Chromium or Chrome on the PATH.")
    with jupyter_lab(folder) as running:
        yield running


@pytest.fixture
def page(lab):
    with chromium_page(1280, 1000) as opened:
        yield opened
