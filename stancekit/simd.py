"""Short vectors of float32 for numba kernels.

Left alone, the compiler keeps no tile of a matrix product in registers. These few operations let a kernel say
so itself. They are plain LLVM vectors, and compile for any processor.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from stancekit.store.cache import cache_folder

_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES else 8  # Floats to a register.
WIDE = 32 if LANES == 16 else 8  # The most floats of which eight vectors fit in the registers.
ALIGN = 32  # Rows are padded to a multiple of this many floats on every processor.

_LINE_BYTES, _FLOAT_BYTES = 64, 4
_I32 = ir.IntType(32)


def _compiled(function: Callable[..., Any], fastmath: bool) -> Any:
    """numba caches machine code beside the source or else at home. Failing both, it goes to stancekit's cache."""
    compiler = njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)
    with suppress(RuntimeError):
        return compiler(function)
    config.CACHE_DIR = str(cache_folder() / "kernels")
    with suppress(RuntimeError):
        return compiler(function)
    return njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)


kernel = partial(_compiled, fastmath=False)
fast_kernel = partial(_compiled, fastmath=True)


def aligned_zeros(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    buffer = np.zeros(size + _LINE_BYTES // _FLOAT_BYTES, np.float32)
    bytes_to_line = -buffer.ctypes.data % _LINE_BYTES
    start = bytes_to_line // _FLOAT_BYTES
    return buffer[start : start + size].reshape(shape)


def padded(size: int, multiple: int = ALIGN) -> int:
    """`size`, rounded up to a multiple."""
    return -(-size // multiple) * multiple


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [offset])


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes)))


def _splat(builder: Any, value: Any, width: int) -> Any:
    vector = ir.VectorType(ir.FloatType(), width)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(vector, value, _I32(0)), vector, [0] * width)


def _store(builder: Any, vector: Any, address: Any, align: int) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=align)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """`width` floats of a contiguous array, from a flat offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, array, args[0], args[1])
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=_FLOAT_BYTES)

    return Vector(width.literal_value)(array, types.intp, width), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _store(builder, args[2], _address(context, builder, array, args[0], args[1]), _FLOAT_BYTES)

    return types.void(array, types.intp, vector), emit


@intrinsic
def store_bytes(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Store floats from 0 to 255 in an array of bytes, rounded down."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        whole = builder.fptosi(args[2], ir.VectorType(_I32, vector.width))
        narrow = builder.trunc(whole, ir.VectorType(ir.IntType(8), vector.width))
        _store(builder, narrow, _address(context, builder, array, args[0], args[1]), 1)

    return types.void(array, types.intp, vector), emit


@intrinsic(prefer_literal=True)
def splat(_: Any, value: Any, width: Any) -> Any:
    """A vector with one value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _splat(builder, args[0], width.literal_value)

    return Vector(width.literal_value)(types.float32, width), emit


@intrinsic
def sums(_: Any, vectors: Any) -> Any:
    """The sum of each of 2^k vectors, as one vector."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(a: Any, b: Any, lanes: range) -> Any:
            return builder.fadd(_shuffle(builder, a, b, lanes[::2]), _shuffle(builder, a, b, lanes[1::2]))

        parts = cgutils.unpack_tuple(builder, args[0])
        while len(parts) > 1:
            parts = [fold(a, b, range(2 * a.type.count)) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        [total] = parts
        while total.type.count > vectors.count:
            total = fold(total, total, range(total.type.count))
        return total

    return Vector(vectors.count)(vectors), emit


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The greatest lane of a vector of 2^k."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        [rest] = args
        while half := rest.type.count // 2:
            rest = _greater(builder, *(_shuffle(builder, rest, rest, range(n, n + half)) for n in (0, half)))
        return builder.extract_element(rest, _I32(0))

    return types.float32(vector), emit


@intrinsic
def hadamard(_: Any, vector: Any) -> Any:
    """The fast Walsh-Hadamard transform of a vector of 2^k. It equals scipy.linalg.hadamard(2^k) @ vector."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        [values], lanes = args, range(vector.width)
        for bit in (1 << k for k in range(vector.width.bit_length() - 1)):
            signed = builder.fmul(values, values.type([-1.0 if n & bit else 1.0 for n in lanes]), flags=["contract"])
            values = builder.fadd(
                signed, _shuffle(builder, values, values, [n ^ bit for n in lanes]), flags=["contract"]
            )
        return values

    return vector(vector), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching the cache line at a flat offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, args[0], args[1]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, highest_locality, data_cache = _I32(0), _I32(3), _I32(1)
        builder.call(function, [address, for_reading, highest_locality, data_cache])

    return types.void(array, types.intp), emit


def _elementwise(operation: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Define an operation on two vectors, or on a vector and a number."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        vector = a if isinstance(a, Vector) else b

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            def widened(kind: Any, value: Any) -> Any:
                if kind == vector:
                    return value
                return _splat(builder, context.cast(builder, value, kind, types.float32), vector.width)

            return instruction(builder, *map(widened, signature.args, args, strict=True))

        return vector(a, b), emit

    @overload(operation)
    def _(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if isinstance(a, Vector) or isinstance(b, Vector) else None


def maximum(a: Any, b: Any) -> Any:
    """The greater of each pair of lanes."""
    return np.maximum(a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_elementwise(operator.add, partial(ir.IRBuilder.fadd, flags=["contract"]))
_elementwise(operator.sub, partial(ir.IRBuilder.fsub, flags=["contract"]))
_elementwise(operator.mul, partial(ir.IRBuilder.fmul, flags=["contract"]))
_elementwise(operator.truediv, ir.IRBuilder.fdiv)
_elementwise(maximum, _greater)


@kernel
def mix(counter: np.uint64) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood 2014): 64 random bits for each value of a counter."""
    z = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
