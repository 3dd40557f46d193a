"""Kernels that list the roughly nearest points of each query, by a scan or down a tree.

Points lie in tiles, column by column.
"""

from typing import Any

import numpy as np

from knnlib.search.compiled import simd
from knnlib.search.compiled.jit import helper, kernel
from knnlib.search.compiled.lists import offer
from knnlib.search.compiled.simd import LANES, SCAN_LANES, any_below, load, store, zeros_for
from knnlib.search.compiled.terms import add_box_gap, add_column, ball_gap, finish, mean_over


@helper
def _four_totals(term: Any, tiles: Any, tile: Any, fours: Any, group: Any, caps: Any) -> Any:
    """Measure a tile from a group of four queries, which share the cost of reading it."""
    size = tiles.shape[1]
    start, values = tile * size, np.uint64(4 * group * size)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    a = b = c = d = zeros_for(tiles, SCAN_LANES)
    for j in range(len(caps)):
        column, cap, at = load(tiles, start + j, SCAN_LANES), caps[j], values + np.uint64(4 * j)
        a = add_column(term, a, column, fours[at], cap)
        b = add_column(term, b, column, fours[at + one], cap)
        c = add_column(term, c, column, fours[at + two], cap)
        d = add_column(term, d, column, fours[at + three], cap)
    # A packed row ends in a step and a length. Other terms ignore what they get here.
    rest = min(len(caps), size - 1)
    at, steps = values + np.uint64(4 * rest), load(tiles, start + rest, SCAN_LANES)
    lengths = load(tiles, start + size - 1, SCAN_LANES)
    return (
        finish(term, a, steps, lengths, fours[at]),
        finish(term, b, steps, lengths, fours[at + one]),
        finish(term, c, steps, lengths, fours[at + two]),
        finish(term, d, steps, lengths, fours[at + three]),
    )


@kernel
def scan(
    term: Any,
    shared: Any,
    if_none: Any,
    caps: Any,
    tiles: Any,
    stride: Any,
    fours: Any,
    lists: Any,
) -> None:
    """Offer every tile to every query. ``fours`` holds four queries at a time, column by column.

    With a ``shared`` term, totals are means over the columns that it counts.
    """
    # A batch of queries stays in the cache. All are of a size, since each reads every tile.
    n_groups, bars, held = len(lists.bars) // 4, lists.bars, lists.scratch
    n_batches = max(1, round(n_groups / max(1, min(64, 2**14 // tiles.shape[1]))))
    batch = -(-n_groups // n_batches)
    for start in range(0, n_groups, batch):
        for turn in range(len(tiles)):
            # In sorted data, each tile in order would beat the last, and all would be listed.
            tile = turn * stride % len(tiles)
            for group in range(np.uint32(start), np.uint32(min(start + batch, n_groups))):
                a, b, c, d = _four_totals(term, tiles, tile, fours, group, caps)
                if shared is not None:
                    e, f, g, h = _four_totals(shared, tiles, tile, fours, group, caps)
                    a, b = mean_over(a, e, if_none), mean_over(b, f, if_none)
                    c, d = mean_over(c, g, if_none), mean_over(d, h, if_none)
                first = 4 * np.int64(group)
                hit_a, hit_b = any_below(a, bars[first]), any_below(b, bars[first + 1])
                hit_c, hit_d = any_below(c, bars[first + 2]), any_below(d, bars[first + 3])
                if hit_a | hit_b | hit_c | hit_d:
                    store(held, 1, a)
                    store(held, 2, b)
                    store(held, 3, c)
                    store(held, 4, d)
                    hits = (hit_a > 0) + 2 * (hit_b > 0) + 4 * (hit_c > 0) + 8 * (hit_d > 0)
                    while hits:
                        which = simd.first_lane(hits)
                        hits &= hits - 1
                        offer(lists, first + which, load(held, 1 + which, SCAN_LANES), tile)


@helper
def _totals(term: Any, tiles: Any, tile: Any, queries: Any, query: Any) -> Any:
    totals = zeros_for(tiles, LANES)
    for j in range(queries.shape[1]):
        column = load(tiles, tile * tiles.shape[1] + j, LANES)
        totals = add_column(term, totals, column, queries[query, j], 0)
    return totals


@helper
def _child_bounds(term: Any, nodes: Any, node: Any, shrink: Any, queries: Any, query: Any) -> Any:
    """Return the least total that any point in each of a node's children can have."""
    n_columns, first = queries.shape[1], node * nodes.shape[1]
    if shrink is not None:
        to_centres = _totals(term, nodes, node, queries, query)
        bounds = ball_gap(term, to_centres, load(nodes, first + n_columns, LANES), shrink)
    else:
        bounds = zeros_for(nodes, LANES)
        for j in range(n_columns):
            low, high = load(nodes, first + j, LANES), load(nodes, first + n_columns + j, LANES)
            bounds = add_box_gap(term, bounds, low, high, queries[query, j])
    return bounds


@kernel
def descend(
    term: Any, nodes: Any, levels: Any, shrink: Any, tiles: Any, queries: Any, lists: Any, path: Any
) -> int:
    """Visit the children of each node nearest first, until the rest cannot beat the limit.

    A node holds the bounds of ``LANES`` children: boxes or, if ``shrink`` allows for rounding,
    balls. Level i's nodes start at ``levels[i]``. Returns how many nodes and tiles were read.
    """
    pending, limits, visits = lists.scratch, lists.limits, 0
    for query in range(len(queries)):
        depth, child = 0, 0
        while True:
            visits += 1
            if depth < len(levels):
                node = levels[depth] + child
                path[depth] = child
                depth += 1
                store(pending, depth, _child_bounds(term, nodes, node, shrink, queries, query))
            else:
                totals = _totals(term, tiles, child, queries, query)
                if any_below(totals, limits[query]):
                    offer(lists, query, totals, child)
            while depth and not any_below(load(pending, depth, LANES), limits[query]):
                depth -= 1
            if not depth:
                break
            bounds = load(pending, depth, LANES)
            lane = simd.first_lane(simd.lowest_lanes(bounds))
            store(pending, depth, simd.struck_out(bounds, lane))
            child = path[depth - 1] * LANES + lane
    return visits
