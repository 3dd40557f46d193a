import gc
import weakref
from types import SimpleNamespace

import comm
import pytest
from IPython.core.events import EventManager, available_events

from knnlib import plots


@pytest.fixture
def start_cell(monkeypatch):
    """Tell the explorers what a kernel would when the cell with this id starts to run."""
    request = {}
    events = EventManager(None, available_events)
    shell = SimpleNamespace(events=events, kernel=SimpleNamespace(get_parent=lambda: request))
    monkeypatch.setattr(plots.explorer, "get_ipython", lambda: shell)

    def start(cell_id):
        request["metadata"] = {"cellId": cell_id}
        events.trigger("pre_run_cell", SimpleNamespace(cell_id=cell_id))

    return start


def test_running_its_cell_again_frees_an_explorer_and_no_other_cell_does(fifteen, start_cell):
    open_channels = comm.get_comm_manager().comms
    before = set(open_channels)
    start_cell("own")
    explorer = plots.explore_neighbours(fifteen, "x", "y", "class")
    figure = weakref.ref(explorer.figure)

    start_cell("another")
    explorer.controls["k"].value = 5
    assert "k = 5" in explorer.finding
    assert set(open_channels) > before

    start_cell("own")
    gc.collect()
    assert figure() is None
    assert set(open_channels) == before
