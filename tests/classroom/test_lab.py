import json
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from knnlib.classroom import lab
from knnlib.classroom.course import lesson_files, read_notebook
from knnlib.cli import main
from tools.browser import jupyter_lab


@pytest.fixture
def launches(monkeypatch):
    calls = []
    monkeypatch.setattr(lab, "launch", lambda notebook, flags: calls.append((notebook, flags)))
    return calls


def test_the_default_folder_gets_every_lesson_unrun(tmp_path, monkeypatch, launches):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert main(["lab", "--port", "9000"]) == 0
    folder = tmp_path / "knn-course"
    assert launches == [(folder / "00-start-here.ipynb", ["--port", "9000"])]
    for lesson in lesson_files():
        cells = read_notebook(folder / lesson.name).cells
        assert [cell.source for cell in cells] == [c.source for c in read_notebook(lesson).cells]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


def test_work_is_never_overwritten(tmp_path, launches):
    mine = [tmp_path / "01-fifteen-points.ipynb", tmp_path / "01-fifteen-points-2.ipynb"]
    for file in mine:
        file.write_text("my work")
    assert main(["lab", "--fresh", "1", str(tmp_path)]) == 0
    assert [file.read_text() for file in mine] == ["my work", "my work"]
    ((opened, _),) = launches
    assert opened == tmp_path / "01-fifteen-points-3.ipynb"
    assert read_notebook(opened).cells[0].source.startswith("# 01")


def test_copy_only_starts_no_server(tmp_path, launches):
    assert main(["lab", "--copy-only", str(tmp_path)]) == 0
    assert (tmp_path / "00-start-here.ipynb").is_file()
    assert launches == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new", "--fresh", "99"], "no lesson '99'"),
        (["my", "course"], "Put quotes"),
        (["file"], "is a file"),
    ],
)
def test_a_bad_request_makes_no_folder(tmp_path, monkeypatch, capsys, launches, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert main(["lab", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert [entry.name for entry in tmp_path.iterdir()] == ["file"]
    assert launches == []


def test_the_real_server_wants_a_token_and_offers_only_this_python(tmp_path, monkeypatch):
    rival = tmp_path / "kernels" / "python3"
    rival.mkdir(parents=True)
    spec = {"argv": ["another-python"], "display_name": "Another", "language": "python"}
    (rival / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))

    def get(url):
        parts = urlsplit(url)
        connection = HTTPConnection(parts.netloc)
        connection.request("GET", f"{parts.path}?{parts.query}")
        response = connection.getresponse()
        return response, response.read()

    with jupyter_lab(tmp_path / "my course") as server:
        assert get(f"{server.address}api/contents")[0].status == 403
        assert "/lab/tree/00-start-here.ipynb" in get(server.url())[0].getheader("Location")
        assert get(server.url("api/contents/00-start-here.ipynb"))[0].status == 200
        kernels = json.loads(get(server.url("api/kernelspecs"))[1])["kernelspecs"]
    assert [kernel["spec"]["argv"][0] for kernel in kernels.values()] == [sys.executable]
