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

# Numba's own annotation counts the typing context among an intrinsic's arguments.
intrinsic: Any = extending.intrinsic

INT32, INT64 = ir.IntType(32), ir.IntType(64)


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


def shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, places: Any) -> ir.Value:
    order = ir.Constant(ir.VectorType(INT32, len(places)), list(places))
    return builder.shuffle_vector(first, second, order)


def spread(builder: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(number.type, count), ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, number, INT32(0)), empty, [0] * count)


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
        return spread(self.builder, other, self.count)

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
                    ir.VectorType(INT32, count),
                )
                for side in (first, second)
            )
        )
        sums = builder.add(
            *(shuffle(builder, products, products, range(odd, count, 2)) for odd in (0, 1))
        )
        totals = builder.add(builder.bitcast(self.value, sums.type), sums)
        return Lanes(builder, builder.bitcast(totals, self.value.type))

    def from_int32(self) -> "Lanes":
        """Turn the totals of ``plus_pair_products`` into floats."""
        whole = self.builder.bitcast(self.value, ir.VectorType(INT32, self.count))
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
            Lanes(self.builder, shuffle(self.builder, self.value, self.value, places))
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
