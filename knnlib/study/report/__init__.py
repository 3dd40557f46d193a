"""The two reports of a study: a page to pass on, and a notebook to change."""

import pandas as pd

from knnlib.study.report.notebook import write_notebook
from knnlib.study.report.page import write_page
from knnlib.study.result import Study


def report_files(study: Study, predicted: pd.DataFrame, source_name: str) -> dict[str, bytes]:
    """Return both files by name, given the predictions of the held-out rows."""
    texts = {
        "report.html": write_page(study, predicted, source_name),
        "report.ipynb": write_notebook(study),
    }
    return {name: text.encode("utf-8", "replace") for name, text in texts.items()}
