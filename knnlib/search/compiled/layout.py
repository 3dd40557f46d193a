"""Kernels that put points in a kd-tree's order, and copy them into tiles."""

from typing import Any

import numpy as np

from knnlib.search.compiled.jit import helper, in_any_order, kernel
from knnlib.search.compiled.simd import LANES
from knnlib.search.rounding import CLIP, FINEST_STEP, STEPS

ROW_BITS = 0xFFFFFFFF


@helper
def _placed(value: Any, centre: Any, scale: Any) -> Any:
    """Move one number as ``Frame.place`` would."""
    value = (value - centre) * scale
    return CLIP if value > CLIP else -CLIP if value < -CLIP else value


@kernel
def fill_tiles(
    points: Any, order: Any, centre: Any, scale: Any, tiles: Any, first: int, last: int
) -> None:
    """Copy placed points into tiles. Spare lanes repeat the last point."""
    last_place, lanes = np.uint64(len(order) - 1), tiles.shape[2]
    for tile in range(first, last):
        for start in range(0, lanes, 8):  # The processor can read ahead in only a few rows.
            for j in range(np.uint64(points.shape[1])):
                middle, factor = centre[j], scale[j]
                for step in range(8):
                    lane = np.uint64(start + step)
                    row = np.uint64(order[min(np.uint64(tile * lanes) + lane, last_place)])
                    tiles[tile, j, lane] = _placed(points[row, j], middle, factor)


@in_any_order
def _squared_length(values: Any) -> float:
    total = 0.0
    for j in range(np.uint64(len(values))):
        total += values[j] * values[j]
    return total


@kernel
def pack_rows(points: Any, frame: Any, keep_whole: bool, wholes: Any, rows: Any, near: Any) -> None:
    """Round placed points to whole numbers of steps, as ``PackedError`` describes.

    ``wholes`` is ``rows`` seen as int16. Each row ends in two floats: its step and squared length.
    """
    centre, scale = frame
    for row in range(np.uint64(len(points))):
        for j in range(np.uint64(len(near))):
            near[j] = _placed(points[row, j], centre[j], scale[j])
        step = np.float32(max(np.sqrt(_squared_length(near)) / STEPS, FINEST_STEP))
        if keep_whole:  # Up to a power of two, which divides exactly.
            step = np.int32(step.view(np.int32) + 0x7FFFFF & 0x7F800000).view(np.float32)
        per_step = 1 / np.float64(step)
        for j in range(np.uint64(len(near))):
            near[j] = np.rint(near[j] * per_step)
            wholes[row, j] = np.int32(near[j])
        rows[row, -2], rows[row, -1] = step, _squared_length(near) * step * step


@helper
def _widest_column(points: Any, keys: Any, start: int, end: int, work: Any) -> int:
    """Return the column in which a sample of these points varies most."""
    n_columns, origin = points.shape[1], np.uint64(keys[start] & ROW_BITS)
    for j in range(n_columns):
        work[0, j] = work[1, j] = 0
    count = 0
    for i in range(start, end, (end - start) // (32 if end - start < 4096 else 256) + 1):
        row = np.uint64(keys[i] & ROW_BITS)
        count += 1
        for j in range(n_columns):
            gap = points[row, j] - points[origin, j]
            work[0, j] += gap
            work[1, j] += gap * gap
    widest, most = 0, -1.0
    for j in range(n_columns):
        spread = work[1, j] - work[0, j] * work[0, j] / count
        if spread > most:
            widest, most = j, spread
    return widest


@helper
def _select(keys: Any, start: Any, end: Any, middle: int) -> int:
    """Move the smaller keys, all distinct, before ``middle``, and return the largest of them."""
    luck, pivot = start, keys[start]
    while start < middle < end:
        luck = (luck * 1103515245 + 12345) & 0x7FFFFFFF
        size = end - start
        a = keys[start + (luck * size >> 31)]
        b = keys[start + ((luck + 0x2AAAAAAA & 0x7FFFFFFF) * size >> 31)]
        c = keys[start + ((luck + 0x55555555 & 0x7FFFFFFF) * size >> 31)]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = np.uint64(start)  # Swapping every key is quicker than guessing which to swap.
        for i in range(np.uint64(start), np.uint64(end)):
            key = keys[i]
            keys[i] = keys[cut]
            keys[cut] = key
            cut += np.uint64(key <= pivot)
        if np.int64(cut) <= middle:
            start = np.int64(cut)
        else:
            end = np.int64(cut)
    return pivot


@kernel
def plan_runs(runs: Any) -> None:
    """Fill in the run of tiles (first, middle, last) that each split halves, depth first.

    A subtree of t tiles has t - 1 splits. So the split after split i is on its left, and split
    ``i + middle - first`` is on its right.
    """
    runs[0, 0], runs[0, 2] = 0, len(runs) + 1
    for i in range(len(runs)):
        first, last, unit = runs[i, 0], runs[i, 2], 1
        while unit * LANES < last - first:  # Every node of the tree must hold a whole subtree.
            unit *= LANES
        runs[i, 1] = middle = first + ((last - first + unit - 1) // unit + 1) // 2 * unit
        if middle - first > 1:
            runs[i + 1, 0], runs[i + 1, 2] = first, middle
        if last - middle > 1:
            runs[i + middle - first, 0], runs[i + middle - first, 2] = middle, last


@kernel
def split_runs(points: Any, scale: float, keys: Any, runs: Any, splits: Any, work: Any) -> None:
    """Split each run of tiles in its widest column, and note the column and value in ``splits``.

    The low half of each key is a point.
    """
    for run in range(len(runs)):
        start, end = runs[run, 0] * LANES, min(runs[run, 2] * LANES, len(keys))
        column = _widest_column(points, keys, start, end, work)
        origin = points[keys[start] & ROW_BITS, column]
        for i in range(np.uint64(start), np.uint64(end)):
            row = keys[i] & ROW_BITS
            value = np.float32((points[np.uint64(row), column] - origin) * scale)
            bits = np.int64(value.view(np.int32))
            keys[i] = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | row  # Sorts as the floats do.
        pivot = _select(keys, start, end, runs[run, 1] * LANES)
        splits[run, 0], splits[run, 1] = column, points[pivot & ROW_BITS, column]


@kernel
def find_homes(queries: Any, runs: Any, splits: Any, depth: int, homes: Any) -> None:
    """Move each query down the splits from the top, ``depth`` times."""
    for start in range(0, len(queries), 64):
        for _ in range(depth):
            for query in range(start, min(start + 64, len(queries))):
                home = homes[query]
                right = queries[query, np.int64(splits[home, 0])] > splits[home, 1]
                left_size, right_size = runs[home, 1] - runs[home, 0], runs[home, 2] - runs[home, 1]
                homes[query] += right * left_size * (right_size > 1) + (1 - right) * (left_size > 1)
