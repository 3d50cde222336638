"""Short vectors for Numba kernels, which LLVM maps to whatever SIMD registers the processor has.

Numba's own vectoriser handles long loops. A layer's inner loops are 1 to 64 wide, where it spends more on
set-up than on sums. Offsets count elements from the start of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class Lanes(types.Type):
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Lanes({element}, {count})")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.element).get_value_type(), lanes.count))  # type: ignore[no-untyped-call]


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A definition takes the arguments' types, and gives the signature and a function that emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(definition))


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(lanes).as_pointer())


@_intrinsic
def load(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """`count` elements from `offset` on. The count must be a constant."""
    lanes = Lanes(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, lanes), align=1)

    return lanes(array, types.intp, count), emit


@_intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, lanes), align=1)

    return types.none(array, types.intp, lanes), emit


@_intrinsic
def zeros(_: Any, array: Any, count: Any) -> Any:
    """Zeros of an array's type."""
    lanes = Lanes(array.dtype, count.literal_value)
    return lanes(array, count), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{lanes.count}f{lanes.element.bitwidth}"
        add = cgutils.get_or_insert_function(builder.module, ir.FunctionType(element, [element, args[0].type]), name)
        return builder.call(add, [element(-0.0), args[0]], fastmath=("reassoc",))

    return lanes.element(lanes), emit


@_intrinsic
def outer(_: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    """The lanes times each of `count` elements of an array, end to end."""
    size = count.literal_value * lanes.count

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def pick(vector: Any, indexes: list[int]) -> Any:
            return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, size)(indexes))

        factors = Lanes(array.dtype, count.literal_value)
        left = builder.load(_address(context, builder, signature, args, factors), align=1)
        left = pick(left, [n // lanes.count for n in range(size)])
        return builder.fmul(left, pick(args[3], [n % lanes.count for n in range(size)]), flags=("contract",))

    return Lanes(lanes.element, size)(array, types.intp, count, lanes), emit


def _define(symbol: Any, instruction: str) -> None:
    """`lanes op lanes`, and `number op lanes`."""

    @type_callable(symbol)
    def result_type(_: Any) -> Any:
        return lambda left, right: right if isinstance(right, Lanes) and left in (right, right.element) else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if left.type != right.type:
            left = builder.insert_element(right, left, cgutils.int32_t(0))
            left = builder.shuffle_vector(left, left, ir.VectorType(cgutils.int32_t, right.type.count)(None))
        return getattr(builder, instruction)(left, right, flags=("contract",))

    for left in (Lanes, types.Float):
        lower_builtin(symbol, left, Lanes)(emit)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
