"""The picture of the search benchmark."""

from pathlib import Path

import matplotlib.pyplot as plt

from benchmarks.search import Race


def draw(races: list[Race], file: Path) -> None:
    """Save a bar for each shape: how many times faster knnlib is than the fastest peer."""
    figure, ax = plt.subplots(figsize=(8, 3.2), layout="constrained")
    bars = ax.barh(
        [str(race.shape) for race in races], [race.ratio for race in races], color="#0072B2"
    )
    ax.bar_label(bars, [f"{race.ratio:.1f}x {race.peer}" for race in races], padding=4)
    ax.axvline(1, color="#444444", linestyle="--", linewidth=1)
    ax.invert_yaxis()
    ax.margins(x=0.3)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(
        xlabel="Speed as a multiple of the fastest peer's (dashed: equal)", ylabel="Rows × columns"
    )
    least = min(race.ratio for race in races)
    figure.suptitle(f"Exact search, k=10, fit plus query: {least:.1f}x the fastest peer or better")
    figure.savefig(file, dpi=130, metadata={"Software": None})
