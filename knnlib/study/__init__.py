"""A file in; a report and a reusable model out."""

from knnlib.study.folder import load_study
from knnlib.study.model import Model, Settings
from knnlib.study.result import Study
from knnlib.study.run import run_study
from knnlib.study.tuning import Tuning, tune

__all__ = ["Model", "Settings", "Study", "Tuning", "load_study", "run_study", "tune"]
