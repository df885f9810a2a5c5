"""One hole of Golf as a NumPy record, and the part of it that a player sees."""

import numpy as np

from golf_envs.core.game import MAX_HOLES
from golf_envs.core.layout import Field, Layout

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
        ),
        Field("top", (), RANKS, "the rank on top of the pile"),
        Field("unseen", (RANKS,), 4, "how many cards of each rank are in the stock, Ace first"),
        Field("stock_left", (), STOCK, "cards in the stock"),
        Field("holes_left", (), MAX_HOLES - 1, "holes to play after this one"),
    ]
)
OPEN_LAYOUT = Layout(
    [
        *LAYOUT.fields,
        Field("stock", (STOCK,), RANKS, "with `open_stock` only: its ranks, next card first"),
    ]
)
VIEW = LAYOUT.record

# A card is 4 * (rank - 1) + suit. `cards` holds the columns one after another, each from its
# exposed card inward, then the first card of the pile, then the stock in drawing order.
FIRST_PILE_CARD = TABLEAU
HOLE = np.dtype(
    [
        ("view", VIEW),
        ("cards", np.uint8, (PACK,)),
        ("taken", np.uint8, (COLUMNS,)),  # Places at the front of each column that are empty.
        ("top_card", np.uint8),
        ("cards_left", np.int16),
    ],
    align=True,
)
