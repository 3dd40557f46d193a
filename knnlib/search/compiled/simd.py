"""What kernels do with vectors: load, store, compare and sort them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from knnlib.search.compiled.jit import PROCESSOR
from knnlib.search.compiled.lanes import (
    INT32,
    INT64,
    Lanes,
    Vector,
    intrinsic,
    shuffle,
    spread,
    traced,
)

# The points in a tree's tile.
LANES = 64
# The points in a scan's tile, whose totals for four queries must fit in the registers together.
SCAN_LANES = 64 if "+avx512f" in PROCESSOR[2] else 16
_REGISTER = 16 if "+avx512f" in PROCESSOR[2] else 8
HAS_PAIR_PRODUCTS = "+avx2" in PROCESSOR[2]
# A sorted list of candidates grows in steps of this many.
KEYS = 8


def _address(context: Any, builder: Any, kind: Any, array: Any, place: Any, count: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
    return builder.bitcast(
        first, ir.VectorType(context.get_value_type(kind.dtype), count).as_pointer()
    )


@intrinsic(prefer_literal=True)
def load(typer: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Read a row from a contiguous array whose last axis is ``lanes`` long, counting all rows."""
    count = lanes.literal_value

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = builder.mul(values[1], INT64(count))
        return builder.load(_address(context, builder, array, values[0], place, count), align=4)

    return Vector(array.dtype, count)(array, types.int64, lanes), generate


@intrinsic
def store(typer: Any, array: Any, row: Any, vector: Any) -> Any:
    """Write where ``load`` reads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = builder.mul(values[1], INT64(vector.count))
        address = _address(context, builder, array, values[0], place, vector.count)
        builder.store(values[2], address, align=4)

    return types.void(array, types.int64, vector), generate


@intrinsic(prefer_literal=True)
def zeros_for(typer: Any, array: Any, lanes: Any) -> Any:
    """Return a vector of zeros of an array's type."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return Vector(array.dtype, lanes.literal_value)(array, lanes), generate


@intrinsic
def insert_sorted(typer: Any, lists: Any, row: Any, length: Any, key: Any) -> Any:
    """Insert a key into the sorted start of a row, and return the largest, which drops out.

    Each place takes ``min(itself, max(its predecessor, key))``, with no branch to mispredict.
    The keys are float64, because few processors have a minimum of 64-bit integers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(lists)(context, builder, values[0])
        start = builder.mul(values[1], builder.extract_value(array.shape, 1))
        keys = Lanes(builder, spread(builder, values[3], KEYS))
        previous = cgutils.alloca_once_value(builder, keys.value)
        places = start, builder.add(start, values[2]), INT64(KEYS)
        with cgutils.for_range_slice(builder, *places) as (place, _):
            address = _address(context, builder, lists, values[0], place, KEYS)
            old = builder.load(address, align=8)
            before = shuffle(builder, builder.load(previous), old, range(KEYS - 1, 2 * KEYS - 1))
            # With ``at_most``, LLVM would make a masked store, which is slow on AMD processors.
            new = (
                Lanes(builder, before)
                .at_least(keys)
                .call("minnum", Lanes(builder, old), flags=("nnan",))
            )
            builder.store(new.value, address, align=8)
            builder.store(old, previous)
        largest = Lanes(builder, builder.load(previous)).at_least(keys).value
        return builder.extract_element(largest, INT32(KEYS - 1))

    return types.float64(lists, types.int64, types.int64, types.float64), generate


@intrinsic
def first_lane(typer: Any, lanes: Any) -> Any:
    """Return the place of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), generate


def _bits(builder: ir.IRBuilder, marks: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(marks, ir.IntType(marks.type.count)), INT64)


@traced(types.int64)
def lanes_below(vector: Lanes, limit: Any) -> Any:
    """Return a bit for each lane that is under the limit."""
    return _bits(vector.builder, vector.test("<", limit))


@traced(types.int64)
def any_below(vector: Lanes, limit: Any) -> Any:
    """Return whether ``lanes_below`` would be other than 0, in fewer instructions."""
    return _bits(vector.builder, vector.folded(_REGISTER).test("<", limit))


@traced(types.int64)
def lowest_lanes(vector: Lanes) -> Any:
    """Return a bit for each lane that holds the smallest number."""
    lowest = vector.builder.extract_element(vector.folded(1).value, INT32(0))
    return _bits(vector.builder, vector.test("==", lowest))


@traced()
def struck_out(vector: Lanes, lane: Any) -> Lanes:
    """Return the vector with infinity in one lane."""
    places = ir.Constant(vector.value.type, list(map(float, range(vector.count))))
    number = vector.builder.sitofp(lane, places.type.element)
    return vector.where(Lanes(vector.builder, places).test("!=", number), float("inf"))


@traced(types.float32)
def kth_bound(vector: Lanes, k: Any) -> Any:
    """Return a number that at least k lanes do not exceed, for k up to half of the lanes."""
    builder, pairs = vector.builder, vector.folded(vector.count // 2)
    ranks = Lanes(builder, ir.Constant(pairs.value.type, None))
    for lane in range(pairs.count):
        ranks = (ranks + 1).where(
            pairs.test(">=", builder.extract_element(pairs.value, INT32(lane))), ranks
        )
    enough = ranks.test(">=", builder.sitofp(k, ir.FloatType()))
    bound = builder.extract_element(pairs.where(enough, float("inf")).folded(1).value, INT32(0))
    return builder.fptrunc(bound, ir.FloatType())
