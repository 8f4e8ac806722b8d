"""Vector operations that Numba cannot be talked into. They are portable LLVM IR, split to suit any processor.

`load` gives a `Vector`, which kernels add, subtract, multiply and divide as they would a number. Nothing here checks
its bounds: callers pad their arrays.
"""

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4
# So many float32 take the room of `LANES` float64.
WIDE = 8
_INSTRUCTIONS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
# A product and a sum may become one instruction.
_FUSED = ("contract",)


class Vector(types.Type):
    """Numbers side by side in a register. A complex one takes two places, as it does in an array."""

    def __init__(self, dtype: Any, lanes: int = LANES) -> None:
        super().__init__(f"Vector({dtype}, {lanes})")
        self.dtype, self.is_complex = dtype, isinstance(dtype, types.Complex)
        self.part = dtype.underlying_float if self.is_complex else dtype
        self.places = lanes * (2 if self.is_complex else 1)


@register_model(Vector)
class _Register(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.part).get_value_type(), vector.places))


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, lanes: int = 0) -> Any:
    pointer = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    if not lanes:
        return pointer
    return builder.bitcast(pointer, context.get_value_type(Vector(array_type.dtype, lanes)).as_pointer())


def _picked(builder: Any, vector: Any, places: Any, following: Any = None) -> Any:
    """The values at these places of a vector, and of one that follows it."""
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(places)), list(places))
    return builder.shuffle_vector(vector, vector if following is None else following, mask)


def _swapped(builder: Any, vector: Any) -> Any:
    """Real and imaginary parts change places."""
    return _picked(builder, vector, [place ^ 1 for place in range(vector.type.count)])


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    """A real number in every place of a vector. A vector stays as it is."""
    if isinstance(kind, Vector):
        return value
    number, blank = context.cast(builder, value, kind, vector.part), context.get_value_type(vector)(ir.Undefined)
    return _picked(builder, builder.insert_element(blank, number, cgutils.int32_t(0)), [0] * vector.places)


def _result(left: Any, right: Any) -> Any:
    return next((each for each in (left, right) if isinstance(each, Vector)), None)


def _arithmetic(instruction: str, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Place by place: right for real vectors, and for sums and real multiples of complex ones."""
    operands = zip(args, signature.args, strict=True)
    left, right = (_spread(context, builder, value, kind, signature.return_type) for value, kind in operands)
    return getattr(builder, instruction)(left, right, flags=_FUSED)


for _operator, _instruction in _INSTRUCTIONS.items():
    type_callable(_operator)(lambda _: _result)
    for _kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(_operator, *_kinds)(partial(_arithmetic, _instruction))


@lower_builtin(operator.mul, Vector, types.Complex)
def _complex_product(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector, kind = signature.args
    parts = cgutils.unpack_tuple(builder, args[1], 2)
    real, imaginary = (_spread(context, builder, part, kind.underlying_float, vector) for part in parts)
    terms = builder.fmul(args[0], real, flags=_FUSED), builder.fmul(_swapped(builder, args[0]), imaginary, flags=_FUSED)
    # Differences and sums by turns, which most processors have one instruction for.
    places = [place + place % 2 * vector.places for place in range(vector.places)]
    return _picked(builder, builder.fsub(*terms, flags=_FUSED), places, builder.fadd(*terms, flags=_FUSED))


@intrinsic
def turned(_: Any, vector: Any, factor: Any) -> Any:
    """A complex vector times i and a real factor."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        signs = args[0].type([-1.0, 1.0] * (vector.places // 2))
        factors = builder.fmul(signs, _spread(context, builder, args[1], factor, vector))
        return builder.fmul(_swapped(builder, args[0]), factors, flags=_FUSED)

    return vector(vector, factor), build


@intrinsic
def shifted(_: Any, vector: Any, following: Any) -> Any:
    """The real vector that begins one place later."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _picked(builder, args[0], range(1, vector.places + 1), args[1])

    return vector(vector, vector), build


@intrinsic
def magnitudes(_: Any, vector: Any) -> Any:
    """Those of a complex vector, as a real one."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        squares = builder.fmul(args[0], args[0])
        sums = _picked(builder, builder.fadd(squares, _swapped(builder, squares)), range(0, vector.places, 2))
        name, kind = f"llvm.sqrt.v{sums.type.count}f{vector.part.bitwidth}", ir.FunctionType(sums.type, [sums.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [sums])

    return Vector(vector.part)(vector), build


def _access(lanes: int) -> tuple[Any, Any]:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        """`array[index : index + lanes]`, where the index counts through all of a contiguous array's dimensions."""

        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_pointer(context, builder, array, args[0], args[1], lanes), align=1)

        return Vector(array.dtype, lanes)(array, types.int64), build

    @intrinsic
    def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
        """The reverse of `load`."""

        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            builder.store(args[2], _pointer(context, builder, array, args[0], args[1], lanes), align=1)

        return types.none(array, types.int64, Vector(array.dtype, lanes)), build

    return load, store


load, store = _access(LANES)
load_wide, store_wide = _access(WIDE)


@intrinsic
def where_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left > right, then, otherwise)`, of real vectors and numbers."""
    vector = _result(left, right)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        each = [_spread(context, builder, *pair, vector) for pair in zip(args, signature.args, strict=True)]
        return builder.select(builder.fcmp_ordered(">", each[0], each[1]), each[2], each[3])

    return vector(left, right, then, otherwise), build


def _pairs(context: Any, builder: Any, array_type: Any, array: Any, index: Any, stride: Any) -> list[Any]:
    indices = [builder.add(index, builder.mul(stride, stride.type(pair))) for pair in range(LANES)]
    return [_pointer(context, builder, array_type, array, each, 2) for each in indices]


@intrinsic
def load_pairs(_: Any, array: Any, index: Any, stride: Any) -> Any:
    """One vector of `LANES` pairs of neighbours in a real array, which lie `stride` apart."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = [builder.load(pointer, align=1) for pointer in _pairs(context, builder, array, *args)]
        while len(parts) > 1:
            places = range(2 * parts[0].type.count)
            parts = [_picked(builder, low, places, high) for low, high in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return Vector(array.dtype, 2 * LANES)(array, types.int64, types.int64), build


@intrinsic
def store_pairs(_: Any, array: Any, index: Any, stride: Any, vector: Any) -> Any:
    """The reverse of `load_pairs`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for pair, pointer in enumerate(_pairs(context, builder, array, *args[:3])):
            builder.store(_picked(builder, args[3], [2 * pair, 2 * pair + 1]), pointer, align=1)

    return types.none(array, types.int64, types.int64, Vector(array.dtype, 2 * LANES)), build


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
    """Of the 64 steps from `signal[start]` on: a mask with bit j set where step j rises, and whether any is level."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, bits = ir.IntType(64), ir.IntType(LANES)
        rising, level = whole(0), ir.VectorType(whole, LANES)(None)
        # A register at a time: LLVM gathers the bits of one long comparison slowly.
        for bit in range(0, 64, LANES):
            pointers = (
                _pointer(context, builder, signal, args[0], builder.add(args[1], whole(at)), LANES)
                for at in (bit, bit + 1)
            )
            earlier, later = (builder.load(pointer, align=1) for pointer in pointers)
            rises = builder.zext(builder.bitcast(builder.fcmp_ordered(">", later, earlier), bits), whole)
            rising = builder.or_(rising, builder.shl(rises, whole(bit)))
            level = builder.or_(level, builder.sext(builder.fcmp_ordered("==", later, earlier), level.type))
        levels = builder.bitcast(builder.icmp_signed("<", level, level.type(None)), bits)
        return context.make_tuple(builder, signature.return_type, [rising, cgutils.is_true(builder, levels)])

    return types.Tuple([types.int64, types.boolean])(signal, types.int64), build


@intrinsic
def bit_count(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def add_eight(_: Any, target: Any, index: Any, table: Any, row: Any, number: Any) -> Any:
    """`target[index : index + 8] = table[row] + number`, for whole numbers and a table of eight columns."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        source = _pointer(context, builder, table, args[2], builder.mul(args[3], args[3].type(8)), 8)
        addend = _spread(context, builder, args[4], types.int64, Vector(target.dtype, 8))
        total = builder.add(builder.load(source, align=1), addend)
        builder.store(total, _pointer(context, builder, target, args[0], args[1], 8), align=1)

    return types.none(target, types.int64, table, types.int64, types.int64), build
