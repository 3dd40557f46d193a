"""Each query's shortlist of the roughly nearest points, while a kernel is looking for them.

A shortlist is a row of keys, each a float32 total in the high half and a place among the tiles in
the low half. Its head is sorted, to show the k-th total. Its tail holds, in any order, the keys
that fall off the head but still beat the query's limit, so a long list of ties costs little.
"""

from typing import Any, NamedTuple

import numpy as np

from knnlib.search.compiled import simd
from knnlib.search.compiled.jit import helper, kernel
from knnlib.search.compiled.layout import ROW_BITS

NO_LIMIT = np.float32(3e38)
# Added to a key's bits, so that it is never one of the tiny floats that a library may flush to 0.
_LIFT = 1 << 52
EMPTY_KEY = np.int64((int(np.float32(np.inf).view(np.int32)) << 32) + _LIFT).view(np.float64)


class Shortlists(NamedTuple):
    """The state of a block of queries. Every point that is under a query's limit is in its list.

    A limit is a little over the k-th total T, so that ties and rounding fit in:
    ``stretch * T + margin * sqrt(T) + slack``. It is lower if the list has run out of room.
    A query's ``offset`` is a part of every total that the kernels leave out, and its ``bar`` is
    its limit less that.
    """

    keys: np.ndarray
    lengths: np.ndarray
    limits: np.ndarray
    bars: np.ndarray
    stretch: np.float32
    margins: np.ndarray | None
    slacks: np.ndarray
    offsets: np.ndarray
    k: int
    head: int
    n_points: int
    scratch: np.ndarray
    dropped: np.ndarray


@helper
def _key(total: Any, place: Any) -> Any:
    return np.int64((np.int64(np.float32(total).view(np.int32)) << 32 | place) + _LIFT).view(
        np.float64
    )


@helper
def total_in(key: Any) -> Any:
    return np.int32(np.float64(key).view(np.int64) - _LIFT >> 32).view(np.float32)


@helper
def place_in(key: Any) -> Any:
    return np.uint64(np.float64(key).view(np.int64) & ROW_BITS)


@helper
def _with_room(lists: Any, margins: Any, query: Any, total: Any) -> Any:
    limit = np.float32(total) * lists.stretch + lists.slacks[query]
    if margins is not None:
        limit += margins[query] * np.sqrt(np.float32(total))
    return limit


@helper
def _keep_under(lists: Any, query: Any, limit: Any) -> int:
    """Drop the keys in a tail that no longer beat the limit, and return the list's length."""
    keys, length = lists.keys, lists.head
    for i in range(lists.head, lists.lengths[query]):
        key = keys[query, length] = keys[query, i]
        length += total_in(key) < limit
    return length


@helper
def _extend_tail(lists: Any, query: Any, n_dropped: Any, limit: Any) -> Any:
    """Keep the keys that have just dropped off a head. Returns a limit for which there is room."""
    keys, length = lists.keys, lists.lengths[query]
    if length + n_dropped > keys.shape[1]:
        length = _keep_under(lists, query, limit)
    for i in range(n_dropped):
        if total_in(lists.dropped[i]) < limit:
            if length == keys.shape[1]:
                lists.lengths[query] = lists.head
                return total_in(keys[query, lists.head - 1])
            keys[query, length] = lists.dropped[i]
            length += 1
    lists.lengths[query] = length
    return limit


@helper
def offer(lists: Any, query: Any, totals: Any, tile: Any) -> None:
    """Add to a query's shortlist the points of a tile that beat its limit."""
    keys, offset, limit = lists.keys, lists.offsets[query], lists.limits[query]
    width = lists.scratch.shape[1]
    if limit == NO_LIMIT and 2 * lists.k <= width and (tile + 1) * width <= lists.n_points:
        # The first tile sets a limit of its own, or every one of its points would be listed.
        kth = max(simd.kth_bound(totals, lists.k) + offset, np.float32(0))
        limit = min(_with_room(lists, lists.margins, query, kth), limit)
    lanes, n_dropped = simd.lanes_below(totals, limit - offset), 0
    simd.store(lists.scratch, 0, totals)
    while lanes:
        lane = simd.first_lane(lanes)
        lanes &= lanes - 1
        place = tile * width + lane
        if place < lists.n_points:
            key = _key(max(lists.scratch[0, lane] + offset, np.float32(0)), place)
            lists.dropped[n_dropped] = simd.insert_sorted(keys, query, lists.head, key)
            n_dropped += 1
    limit = min(_with_room(lists, lists.margins, query, total_in(keys[query, lists.k - 1])), limit)
    if total_in(keys[query, lists.head - 1]) < limit:
        limit = _extend_tail(lists, query, n_dropped, limit)
    lists.limits[query], lists.bars[query] = limit, limit - offset


@kernel
def close(lists: Any, n_queries: int) -> int:
    """Cut each list to the keys that are within its limit, and return the greatest length."""
    longest = 0
    for query in range(n_queries):
        limit = lists.limits[query]
        length = _keep_under(lists, query, limit)
        while 0 < length <= lists.head and total_in(lists.keys[query, length - 1]) > limit:
            length -= 1
        lists.lengths[query] = length
        longest = max(longest, length)
    return longest
