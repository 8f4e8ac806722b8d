"""Vector operations that Numba cannot be talked into. They are portable LLVM IR, split to suit any processor.

None checks its bounds: callers pad their float64 arrays.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_DOUBLE = ir.DoubleType()


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, lanes: int = 0) -> Any:
    pointer = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(pointer, ir.VectorType(_DOUBLE, lanes).as_pointer()) if lanes else pointer


def _repeated(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(_DOUBLE, LANES), ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


@intrinsic
def get(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, without the test for a negative index that would cost as much as the arithmetic."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *args))

    return array.dtype(array, types.int64), build


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`, likewise."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, array, *args[:2]))

    return types.none(array, types.int64, array.dtype), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an element's line of the cache ahead of time. An index past the end does no harm."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, array, *args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        # For reading, into every level of the cache, as data.
        hints = map(cgutils.int32_t, (0, 3, 1))
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, *hints])

    return types.none(array, types.int64), build


@intrinsic
def steps(_: Any, signal: Any, start: Any) -> Any:
    """Two masks over the 64 steps from `signal[start]` on: bit j is set where step j rises, and where it is level."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        indices = args[1], builder.add(args[1], args[1].type(1))
        earlier, later = (builder.load(_pointer(context, builder, signal, args[0], at, 64), align=8) for at in indices)
        masks = [builder.bitcast(builder.fcmp_ordered(test, later, earlier), ir.IntType(64)) for test in (">", "==")]
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.int64, 2)(signal, types.int64), build


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The number of trailing zeros of a mask: 64 for an empty one."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic
def subtract_cubic(_: Any, source: Any, target: Any, start: Any, origin: Any, cubic: Any) -> Any:
    """`target[start + j] = source[start + j] - cubic(origin + j)` for `LANES` samples. `cubic` starts with u³."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = ir.Constant(ir.VectorType(_DOUBLE, LANES), [float(j) for j in range(LANES)])
        u = builder.fadd(_repeated(builder, args[3]), lanes, flags=("nsz",))
        value, *lower = (_repeated(builder, each) for each in cgutils.unpack_tuple(builder, args[4]))
        for coefficient in lower:
            value = builder.fadd(builder.fmul(value, u, flags=("contract",)), coefficient, flags=("contract",))
        samples = builder.load(_pointer(context, builder, source, args[0], args[2], LANES), align=8)
        builder.store(
            builder.fsub(samples, value), _pointer(context, builder, target, args[1], args[2], LANES), align=8
        )

    return types.none(source, target, types.int64, types.float64, cubic), build
