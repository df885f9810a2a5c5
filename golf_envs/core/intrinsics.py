"""Machine-level operations that Numba lacks or compiles slowly, each with a plain Python twin."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from golf_envs.core.jit import INTERPRETED


def _lowered_by(lowering: Callable) -> Callable[[Callable], Any]:
    return lambda plain: plain if INTERPRETED else intrinsic(lowering)


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, cgutils.voidptr_t)


def _bytes_of(value: Any) -> np.ndarray:
    return np.asarray(value).reshape(-1).view(np.uint8)


def _lower_copy(typing: Any, target: Any, source: Any) -> Any:
    size = min(kind.size for kind in (target, source) if isinstance(kind, types.Record))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        to, start = (
            _address(context, builder, *pair)
            for pair in zip(signature.args, arguments, strict=True)
        )
        cgutils.raw_memcpy(builder, to, start, context.get_constant(types.intp, size), 1)

    return types.void(target, source), generate


@_lowered_by(_lower_copy)
def copy_record(target: Any, source: Any) -> None:
    """Copy a record's bytes to or from another record, or the start of a contiguous array."""
    size = min(value.nbytes for value in (target, source) if isinstance(value, np.void))
    _bytes_of(target)[:size] = _bytes_of(source)[:size]


def _lower_clear(typing: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        size = context.get_constant(types.intp, record.size)
        cgutils.memset(builder, _address(context, builder, record, arguments[0]), size, 0)

    return types.void(record), generate


@_lowered_by(_lower_clear)
def clear_record(record: Any) -> None:
    """Set every field of a record to zero."""
    _bytes_of(record)[:] = 0


def _lower_lowest_bit(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@_lowered_by(_lower_lowest_bit)
def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit."""
    return (int(bits) & -int(bits)).bit_length() - 1


def _lower_count_bits(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@_lowered_by(_lower_count_bits)
def count_bits(bits: int) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


def _lower_record_at(typing: Any, array: Any, dtype: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = _address(context, builder, array, arguments[0])
        return builder.bitcast(start, context.get_value_type(signature.return_type))

    return dtype.dtype(array, dtype), generate


@_lowered_by(_lower_record_at)
def record_at(array: np.ndarray, dtype: np.dtype) -> Any:
    """The start of a contiguous array, seen as a record that shares its memory."""
    return _bytes_of(array)[: dtype.itemsize].view(dtype)[0]


def _lower_prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        strides = context.make_array(array)(context, builder, arguments[0]).strides
        offset = builder.mul(arguments[1], builder.extract_value(strides, 0))
        address = builder.gep(_address(context, builder, array, arguments[0]), [offset])
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [address, word(0), word(2), word(1)])  # To read, into L2, as data.

    return types.void(array, types.int64), generate


@_lowered_by(_lower_prefetch)
def prefetch(array: np.ndarray, index: int) -> None:
    """Start to bring `array[index]` into the cache. An index past the end does no harm."""
