from typing import Annotated, TypedDict

import numpy as np

from golf_envs.core.records import Int8, Int16s, dtype_of
from golf_envs.games.golf.rules.state import LAYOUT, View


def test_a_record_is_stored_as_the_struct_that_it_declares():
    class Inner(TypedDict):
        flag: bool

    class Base(TypedDict):
        small: Int8

    class Outer(Base):
        key: np.uint64
        grid: Annotated[Int16s, 2, 3]
        one: Inner
        row: Annotated[list[Inner], 4]

    inner = [("flag", "?")]
    fields = [("small", "i1"), ("key", "u8"), ("grid", "i2", (2, 3)), ("one", inner)]
    assert dtype_of(Outer) == np.dtype([*fields, ("row", inner, (4,))], align=True)


def test_golfs_view_shows_mypy_the_fields_of_its_layout():
    assert tuple(View.__annotations__) == LAYOUT.record.names
