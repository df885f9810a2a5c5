"""Sixteen 32-bit integers worked on at once.

Numba vectorises long loops but not short fixed ones, and the solvers live on those. So each
operation here is written twice: in NumPy, which defines it and runs under `NUMBA_DISABLE_JIT=1`,
and as generic LLVM vector code, which becomes whatever instructions the machine has.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from golf_envs.core.jit import INTERPRETED

Lanes: TypeAlias = Any

LANE_BITS = 4
LANES = 1 << LANE_BITS
ROW_BYTES = 4 * LANES

_WORD = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)
_PAIRS = ir.VectorType(ir.IntType(64), LANES // 2)
_ZERO = _VECTOR([0] * LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes, _rows, _int = _LanesType(), types.int32[:, ::1], types.int64


def _compiles(function: Callable, signature: Any) -> Callable:
    """Have compiled code run the decorated LLVM in place of `function`."""

    def register(build: Callable) -> Callable:
        type_callable(function)(lambda context: wraps(function)(lambda *kinds: signature))

        @lower_builtin(function, *signature.args)
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data if kind == _rows else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return build(builder, *arguments)

        return build

    return register


def _row(builder: Any, data: Any, row: Any) -> Any:
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_ZERO, builder.trunc(number, _WORD), _WORD(0))
    return builder.shuffle_vector(first, _ZERO, _ZERO)


def zero_rows(count: int) -> np.ndarray:
    """Rows of lanes, each on its own cache line."""
    words = np.zeros((count + 1) * LANES, np.int32)
    start = -words.ctypes.data % ROW_BYTES // words.itemsize
    return words[start : start + count * LANES].reshape(count, LANES)


def load(rows: np.ndarray, row: int) -> Lanes:
    return rows[row].astype(np.int64)


@_compiles(load, _lanes(_rows, _int))
def _load(builder: Any, data: Any, row: Any) -> Any:
    return builder.load(_row(builder, data, row), align=4)


def store(rows: np.ndarray, row: int | np.int64, lanes: Lanes) -> None:
    rows[row] = lanes


@_compiles(store, types.none(_rows, _int, _lanes))
def _store(builder: Any, data: Any, row: Any, lanes: Any) -> None:
    builder.store(lanes, _row(builder, data, row), align=4)


def filled(number: int) -> Lanes:
    return np.full(LANES, number, np.int64)


_compiles(filled, _lanes(_int))(_spread)


def maximum(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


@_compiles(maximum, _lanes(_lanes, _lanes))
def _maximum(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


def add(first: Lanes, second: Lanes) -> Lanes:
    return first + second


@_compiles(add, _lanes(_lanes, _lanes))
def _add(builder: Any, first: Any, second: Any) -> Any:
    return builder.add(first, second)


def multiply(lanes: Lanes, number: int) -> Lanes:
    return lanes * number


@_compiles(multiply, _lanes(_lanes, _int))
def _multiply(builder: Any, lanes: Any, number: Any) -> Any:
    return builder.mul(lanes, _spread(builder, number))


def reciprocal(divisor: Any) -> Any:
    """What `divide` takes for a divisor: 2**31 / divisor, rounded up."""
    return -(-(2**31) // divisor)


def divide(lanes: Lanes, reciprocals: Lanes) -> Lanes:
    """Quotients of numbers from 0 to 2**31: exact if they are whole, else off by less than 1."""
    return lanes * (reciprocals & 0xFFFFFFFF) >> 31


@_compiles(divide, _lanes(_lanes, _lanes))
def _divide(builder: Any, lanes: Any, reciprocals: Any) -> Any:
    # Even and odd lanes go separately, since machines multiply 32 bits by 32 into 64.
    low, thirty_two = _PAIRS([0xFFFFFFFF] * _PAIRS.count), _PAIRS([32] * _PAIRS.count)
    pairs = [builder.bitcast(vector, _PAIRS) for vector in (lanes, reciprocals)]
    even = builder.mul(*(builder.and_(pair, low) for pair in pairs))
    odd = builder.mul(*(builder.lshr(pair, thirty_two) for pair in pairs))
    even = builder.lshr(even, _PAIRS([31] * _PAIRS.count))
    odd = builder.and_(builder.add(odd, odd), builder.not_(low))
    return builder.bitcast(builder.or_(even, odd), _VECTOR)


def picker(sources: list[int]) -> Any:
    """A function that picks these lanes of its two arguments, counting on from first to second."""
    if INTERPRETED:
        return lambda first, second: np.concatenate([first, second])[sources]

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(*values, _VECTOR(sources))

    return intrinsic(lambda typing, first, second: (_lanes(_lanes, _lanes), build))
