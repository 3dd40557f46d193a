import tomllib
from pathlib import Path

import yaml
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
CONDA_NAMES = {
    "jupyter-client": "jupyter_client",
    "jupyter-server": "jupyter_server",
    "jupyterlab-rise": "jupyterlab_rise",
    "matplotlib": "matplotlib-base",
}
LEFT_TO_PIP = ("chardet", "python-calamine")


def test_the_conda_environment_is_in_step_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    python, *packages, pip, from_pip = environment["dependencies"]

    needs = (
        need.partition(">=") for need in project["dependencies"] if not need.startswith(LEFT_TO_PIP)
    )
    assert packages == [CONDA_NAMES.get(name, name) + sign + bound for name, sign, bound in needs]
    assert python.removeprefix("python=") in SpecifierSet(project["requires-python"])
    assert (pip, from_pip) == ("pip", {"pip": ["."]})
    assert environment["channels"] == ["conda-forge", "nodefaults"]
