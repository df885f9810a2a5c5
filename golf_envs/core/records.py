"""Records, declared once as a `TypedDict`: mypy checks their fields, and NumPy stores them.

A field is a number (`Int8`), an array with its shape (`Annotated[Int8s, 4]`), another record, or
a row of records (`Annotated[list[Ball], 4]`). At run time a record is an element of a NumPy array.
"""

from functools import cache
from typing import Annotated, Any, get_args, get_origin, is_typeddict

import numpy as np

Int8 = Annotated[int, np.int8]
UInt8 = Annotated[int, np.uint8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]

Int8s = Annotated[np.ndarray, np.int8]
UInt8s = Annotated[np.ndarray, np.uint8]
Int16s = Annotated[np.ndarray, np.int16]
UInt16s = Annotated[np.ndarray, np.uint16]
Int64s = Annotated[np.ndarray, np.int64]
Float32s = Annotated[np.ndarray, np.float32]
Float64s = Annotated[np.ndarray, np.float64]


@cache
def dtype_of(kind: Any) -> np.dtype:
    """The NumPy type of a record or of a field, laid out as a C struct would be."""
    if is_typeddict(kind):
        fields = [(name, dtype_of(field)) for name, field in kind.__annotations__.items()]
        return np.dtype(fields, align=True)
    if get_origin(kind) is not Annotated:
        return np.dtype(kind)
    shown_to_mypy, *notes = get_args(kind)
    element, *shape = (*get_args(shown_to_mypy), *notes)
    return np.dtype((dtype_of(element), tuple(shape)))
