"""One hole of Golf as a NumPy record, and the part of it that a player sees."""

from typing import Annotated, TypedDict

import numpy as np

from golf_envs.core.game import MAX_HOLES
from golf_envs.core.layout import Field, Layout
from golf_envs.core.records import Int16, UInt8, UInt8s, dtype_of

COLUMNS = 7
DEPTH = 5
RANKS = 13
TABLEAU = COLUMNS * DEPTH
STOCK = 16
PACK = 52

DRAW = COLUMNS
ACTION_NAMES = (*(f"column {column}" for column in range(COLUMNS)), "draw")

LAYOUT = Layout(
    [
        Field(
            "columns",
            (COLUMNS, DEPTH),
            RANKS,
            "each column's ranks from its exposed card inward: 1 is an Ace, 13 a King, 0 no card",
            is_name=True,
        ),
        Field("top", (), RANKS, "the rank on top of the pile", is_name=True),
        Field("unseen", (RANKS,), 4, "how many cards of each rank are in the stock, Ace first"),
        Field("stock_left", (), STOCK, "cards in the stock"),
        Field("holes_left", (), MAX_HOLES - 1, "holes to play after this one"),
    ]
)
OPEN_LAYOUT = Layout(
    [
        *LAYOUT.fields,
        Field(
            "stock",
            (STOCK,),
            RANKS,
            "with `open_stock` only: its ranks, next card first",
            is_name=True,
        ),
    ]
)


class View(TypedDict):
    """The fields of `LAYOUT`, as mypy sees them."""

    columns: np.ndarray
    top: int
    unseen: np.ndarray
    stock_left: int
    holes_left: int


# A card is 4 * (rank - 1) + suit. `cards` holds the columns one after another, each from its
# exposed card inward, then the first card of the pile, then the stock in drawing order.
FIRST_PILE_CARD = TABLEAU


class Hole(TypedDict):
    view: Annotated[View, LAYOUT.record]
    cards: Annotated[UInt8s, PACK]
    taken: Annotated[UInt8s, COLUMNS]  # Places at the front of each column that are empty.
    top_card: UInt8
    cards_left: Int16


HOLE = dtype_of(Hole)
