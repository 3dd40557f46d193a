"""Explicit vectors for numba: one value holds a number for each point of a tile.

Left to itself, the compiler keeps a tile's running totals in memory. These stay in registers.
LLVM splits a vector to fit whichever processor it compiles for.
"""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

from knnlib.search.compiled.jit import PROCESSOR

# Numba's own annotation counts the typing context among an intrinsic's arguments.
intrinsic: Any = extending.intrinsic

# The points in a tree's tile.
LANES = 64
# The points in a scan's tile, whose totals for four queries must fit in the registers together.
SCAN_LANES = 64 if "+avx512f" in PROCESSOR[2] else 16
_REGISTER = 16 if "+avx512f" in PROCESSOR[2] else 8
HAS_PAIR_PRODUCTS = "+avx2" in PROCESSOR[2]
# A sorted list of candidates grows in steps of this many.
KEYS = 8

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    """The numba type of so many floats."""

    def __init__(self, dtype: types.Float, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, places: Any) -> ir.Value:
    order = ir.Constant(ir.VectorType(_INT32, len(places)), list(places))
    return builder.shuffle_vector(first, second, order)


def _spread(builder: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(number.type, count), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, number, _INT32(0)), empty, [0] * count)


class Lanes:
    """A vector while code is being generated: each operation on it emits an instruction."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value, self.count = builder, value, value.type.count

    def _like(self, other: Any) -> ir.Value:
        """Return a vector, a compiled number or a Python number as a vector of this type."""
        if isinstance(other, Lanes):
            return other.value
        element = self.value.type.element
        if not isinstance(other, ir.Value):
            other = element(float(other))
        elif other.type != element:
            narrow = isinstance(element, ir.FloatType)
            other = (self.builder.fptrunc if narrow else self.builder.fpext)(other, element)
        return _spread(self.builder, other, self.count)

    def _emit(self, instruction: str, other: Any) -> "Lanes":
        emit = getattr(self.builder, instruction)
        return Lanes(self.builder, emit(self.value, self._like(other), flags=["contract"]))

    def call(self, name: str, *others: Any, flags: tuple[str, ...] = ()) -> "Lanes":
        """Apply one of LLVM's own functions."""
        kind = self.value.type
        values = [self.value, *map(self._like, others)]
        function = cgutils.get_or_insert_function(
            self.builder.module,
            ir.FunctionType(kind, [kind] * len(values)),
            f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}",
        )
        return Lanes(self.builder, self.builder.call(function, values, fastmath=flags))

    def __add__(self, other: Any) -> "Lanes":
        return self._emit("fadd", other)

    def __sub__(self, other: Any) -> "Lanes":
        return self._emit("fsub", other)

    def __mul__(self, other: Any) -> "Lanes":
        return self._emit("fmul", other)

    def __truediv__(self, other: Any) -> "Lanes":
        return self._emit("fdiv", other)

    def __abs__(self) -> "Lanes":
        return self.call("fabs")

    def __pow__(self, power: ir.Value) -> "Lanes":
        if not isinstance(power.type, ir.IntType):
            return self.call("pow", power)
        product = cgutils.alloca_once_value(self.builder, self.value)
        with cgutils.for_range(self.builder, power, start=power.type(1)):
            self.builder.store(self.builder.fmul(self.builder.load(product), self.value), product)
        return Lanes(self.builder, self.builder.load(product))

    def sqrt(self) -> "Lanes":
        return self.call("sqrt")

    def plus_pair_products(self, first: "Lanes", second: Any) -> "Lanes":
        """Read this as int32 and the others as pairs of int16, and add each pair's dot product.

        LLVM makes one or two x86 instructions of all this.
        """
        builder, count = self.builder, 2 * self.count
        products = builder.mul(
            *(
                builder.sext(
                    builder.bitcast(self._like(side), ir.VectorType(ir.IntType(16), count)),
                    ir.VectorType(_INT32, count),
                )
                for side in (first, second)
            )
        )
        sums = builder.add(
            *(_shuffle(builder, products, products, range(odd, count, 2)) for odd in (0, 1))
        )
        totals = builder.add(builder.bitcast(self.value, sums.type), sums)
        return Lanes(builder, builder.bitcast(totals, self.value.type))

    def from_int32(self) -> "Lanes":
        """Turn the totals of ``plus_pair_products`` into floats."""
        whole = self.builder.bitcast(self.value, ir.VectorType(_INT32, self.count))
        return Lanes(self.builder, self.builder.sitofp(whole, self.value.type))

    def test(self, comparison: str, other: Any) -> ir.Value:
        """Compare lane by lane. Every comparison with NaN is false."""
        return self.builder.fcmp_ordered(comparison, self.value, self._like(other))

    def where(self, condition: ir.Value, otherwise: Any) -> "Lanes":
        return Lanes(
            self.builder, self.builder.select(condition, self.value, self._like(otherwise))
        )

    def at_least(self, other: Any) -> "Lanes":
        """The larger of the two; ``other`` where this is NaN."""
        return self.where(self.test(">", other), other)

    def at_most(self, other: Any) -> "Lanes":
        """The smaller of the two; ``other`` where this is NaN."""
        return self.where(self.test("<", other), other)

    def folded(self, count: int) -> "Lanes":
        """Fold the vector in half, keeping the smaller numbers, until ``count`` are left."""
        size = self.count
        if size <= count:
            return self
        low, high = (
            Lanes(self.builder, _shuffle(self.builder, self.value, self.value, places))
            for places in (range(size // 2), range(size // 2, size))
        )
        return low.at_most(high).folded(count)


def traced(returns: types.Type | None = None) -> Callable[[Callable[..., Any]], Any]:
    """Make a function of ``Lanes`` callable in kernels. By default it returns a vector.

    A named tuple keeps its class, so its methods are chosen while compiling and cost nothing.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            def wrap(kind: Any, value: ir.Value) -> Any:
                if isinstance(kind, types.NamedTuple | types.NamedUniTuple):
                    return kind.instance_class(*cgutils.unpack_tuple(builder, value))
                return Lanes(builder, value) if isinstance(kind, Vector) else value

            result = function(*map(wrap, signature.args, values))
            return result.value if isinstance(result, Lanes) else result

        def infer(context: Any, *kinds: types.Type) -> Any:
            vector = next(kind for kind in kinds if isinstance(kind, Vector))
            return (returns or vector)(*kinds), generate

        names = ["context", *inspect.signature(function).parameters]
        infer.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        )
        return intrinsic(infer)

    return decorate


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
        place = builder.mul(values[1], _INT64(count))
        return builder.load(_address(context, builder, array, values[0], place, count), align=4)

    return Vector(array.dtype, count)(array, types.int64, lanes), generate


@intrinsic
def store(typer: Any, array: Any, row: Any, vector: Any) -> Any:
    """Write where ``load`` reads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = builder.mul(values[1], _INT64(vector.count))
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
        keys = Lanes(builder, _spread(builder, values[3], KEYS))
        previous = cgutils.alloca_once_value(builder, keys.value)
        places = start, builder.add(start, values[2]), _INT64(KEYS)
        with cgutils.for_range_slice(builder, *places) as (place, _):
            address = _address(context, builder, lists, values[0], place, KEYS)
            old = builder.load(address, align=8)
            before = _shuffle(builder, builder.load(previous), old, range(KEYS - 1, 2 * KEYS - 1))
            # With ``at_most``, LLVM would make a masked store, which is slow on AMD processors.
            new = (
                Lanes(builder, before)
                .at_least(keys)
                .call("minnum", Lanes(builder, old), flags=("nnan",))
            )
            builder.store(new.value, address, align=8)
            builder.store(old, previous)
        largest = Lanes(builder, builder.load(previous)).at_least(keys).value
        return builder.extract_element(largest, _INT32(KEYS - 1))

    return types.float64(lists, types.int64, types.int64, types.float64), generate


@intrinsic
def first_lane(typer: Any, lanes: Any) -> Any:
    """Return the place of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), generate


def _bits(builder: ir.IRBuilder, marks: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(marks, ir.IntType(marks.type.count)), _INT64)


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
    lowest = vector.builder.extract_element(vector.folded(1).value, _INT32(0))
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
            pairs.test(">=", builder.extract_element(pairs.value, _INT32(lane))), ranks
        )
    enough = ranks.test(">=", builder.sitofp(k, ir.FloatType()))
    bound = builder.extract_element(pairs.where(enough, float("inf")).folded(1).value, _INT32(0))
    return builder.fptrunc(bound, ir.FloatType())
