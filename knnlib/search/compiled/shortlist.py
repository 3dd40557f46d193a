"""Kernels that list the roughly nearest points of each query, by a scan or down a tree.

Points lie in tiles of ``LANES``, column by column. A query's shortlist is a sorted row of keys,
each a float32 total in the high half and a place among the tiles in the low half. Its ``limit``
is the total that a point must beat: a little over the k-th, so that ties and rounding fit in.
"""

from typing import Any, NamedTuple

import numpy as np

from knnlib.search.compiled import simd
from knnlib.search.compiled.jit import helper, kernel
from knnlib.search.compiled.simd import LANES, load, store, zeros_for
from knnlib.search.compiled.terms import add_box_gap, add_column, ball_gap, mean_over

NO_LIMIT = np.float32(3e38)
EMPTY_KEY = np.int64(np.float32(np.inf).view(np.int32)) << 32


class Shortlists(NamedTuple):
    """The state of a block of queries.

    A query's limit is ``stretch`` times its k-th total plus its ``slack``. Its ``offset`` is a
    part of every total that the kernels leave out.
    """

    keys: np.ndarray
    limits: np.ndarray
    slacks: np.ndarray
    offsets: np.ndarray
    stretch: np.float32
    k: int
    n_points: int
    scratch: np.ndarray


@helper
def total_in(key: Any) -> Any:
    return np.int32(key >> 32).view(np.float32)


@helper
def _with_room(lists: Any, query: Any, total: Any) -> Any:
    return np.float32(total) * lists.stretch + lists.slacks[query]


@helper
def _offer(lists: Any, query: Any, totals: Any, tile: Any) -> None:
    """Add to a query's shortlist the points of a tile that beat its limit."""
    keys, offset = lists.keys, lists.offsets[query]
    limit = lists.limits[query]
    if limit == NO_LIMIT and lists.k <= LANES // 2 and (tile + 1) * LANES <= lists.n_points:
        # The first tile sets a limit of its own, or every one of its points would be listed.
        limit = min(
            _with_room(lists, query, max(simd.kth_bound(totals, lists.k) + offset, 0)), limit
        )
    lanes = simd.lanes_below(totals, limit - offset)
    store(lists.scratch, 0, totals)
    while lanes:
        lane = simd.first_lane(lanes)
        lanes &= lanes - 1
        place = tile * LANES + lane
        if place < lists.n_points:
            total = np.float32(max(lists.scratch[0, lane] + offset, np.float32(0)))
            simd.insert_sorted(keys, query, np.int64(total.view(np.int32)) << 32 | place)
    roomy = _with_room(lists, query, total_in(keys[query, lists.k - 1]))
    lists.limits[query] = min(roomy, total_in(keys[query, keys.shape[1] - 1]), limit)


@helper
def _four_totals(term: Any, tiles: Any, tile: Any, queries: Any, first: Any, caps: Any) -> Any:
    """Measure a tile from four queries, which share the cost of reading it."""
    n_columns = tiles.shape[1]
    a = b = c = d = zeros_for(tiles)
    for j in range(n_columns):
        column, cap = load(tiles, tile * n_columns + j), caps[j]
        a = add_column(term, a, column, queries[first, j], cap)
        b = add_column(term, b, column, queries[first + 1, j], cap)
        c = add_column(term, c, column, queries[first + 2, j], cap)
        d = add_column(term, d, column, queries[first + 3, j], cap)
    return a, b, c, d


@kernel
def scan(
    term: Any,
    shared: Any,
    if_none: Any,
    caps: Any,
    tiles: Any,
    stride: Any,
    queries: Any,
    lists: Any,
) -> None:
    """Offer every tile to every query. The number of queries is a multiple of four.

    With a ``shared`` term, totals are means over the columns that it counts.
    """
    # A batch of queries stays in the cache. All are of a size, since each reads every tile.
    n_batches = max(1, round(len(queries) / max(4, min(256, 2**17 // tiles.shape[1]))))
    batch = -(-len(queries) // (4 * n_batches)) * 4
    limits, offsets = lists.limits, lists.offsets
    for start in range(0, len(queries), batch):
        for turn in range(len(tiles)):
            # In sorted data, each tile in order would beat the last, and all would be listed.
            tile = turn * stride % len(tiles)
            for first in range(start, min(start + batch, len(queries)), 4):
                a, b, c, d = _four_totals(term, tiles, tile, queries, first, caps)
                if shared is not None:
                    e, f, g, h = _four_totals(shared, tiles, tile, queries, first, caps)
                    a, b = mean_over(a, e, if_none), mean_over(b, f, if_none)
                    c, d = mean_over(c, g, if_none), mean_over(d, h, if_none)
                if simd.any_below(a, limits[first] - offsets[first]):
                    _offer(lists, first, a, tile)
                if simd.any_below(b, limits[first + 1] - offsets[first + 1]):
                    _offer(lists, first + 1, b, tile)
                if simd.any_below(c, limits[first + 2] - offsets[first + 2]):
                    _offer(lists, first + 2, c, tile)
                if simd.any_below(d, limits[first + 3] - offsets[first + 3]):
                    _offer(lists, first + 3, d, tile)


@helper
def _totals(term: Any, tiles: Any, tile: Any, queries: Any, query: Any) -> Any:
    totals = zeros_for(tiles)
    for j in range(queries.shape[1]):
        totals = add_column(
            term, totals, load(tiles, tile * tiles.shape[1] + j), queries[query, j], 0
        )
    return totals


@helper
def _child_bounds(term: Any, nodes: Any, node: Any, shrink: Any, queries: Any, query: Any) -> Any:
    """Return the least total that any point in each of a node's children can have."""
    n_columns, first = queries.shape[1], node * nodes.shape[1]
    if shrink is not None:
        to_centres = _totals(term, nodes, node, queries, query)
        bounds = ball_gap(term, to_centres, load(nodes, first + n_columns), shrink)
    else:
        bounds = zeros_for(nodes)
        for j in range(n_columns):
            low, high = load(nodes, first + j), load(nodes, first + n_columns + j)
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
                if simd.any_below(totals, limits[query]):
                    _offer(lists, query, totals, child)
            while depth and not simd.any_below(load(pending, depth), limits[query]):
                depth -= 1
            if not depth:
                break
            bounds = load(pending, depth)
            lane = simd.first_lane(simd.lowest_lanes(bounds))
            store(pending, depth, simd.struck_out(bounds, lane))
            child = path[depth - 1] * LANES + lane
    return visits
