"""One hole of Kargo as NumPy records: a public `TABLE`, inside a `HOLE` with the hidden cards."""

import numpy as np

from golf_envs.kargo.cards import MAX_CARDS, MAX_KINDS

MAX_PLAYERS = 4

PARTNERS = (None, "own_ball", "alternate")
SINGLES, OWN_BALL, ALTERNATE = range(len(PARTNERS))

SCORINGS = ("holes", "strokes", "turns")
BY_HOLES, BY_STROKES, BY_TURNS = range(len(SCORINGS))
MOST_STROKES = 12
MOST_TURNS = 30

PLAYING, REPLYING, FINISHED = range(3)

# What the last turn left open to the next player.
NOTHING, CLUB_STROKE, MISSABLE_PUTT = range(3)

# All that a cancelled stroke puts back.
SPOT = np.dtype(
    [
        ("tens", np.int8),  # Tens of yards to the hole.
        ("lie", np.int8),
        ("putts_left", np.int8),  # Not counting the one that a stymie costs.
        ("putted", np.int8),
        ("stymied", np.int8),
    ]
)
BALL = np.dtype(
    [
        ("spot", SPOT),
        ("exposed", np.int8),  # The top of its stack is a stroke.
        ("turns_to_miss", np.int8),
        ("strokes", np.int8),
        ("turns", np.int8),
    ]
)
TABLE = np.dtype(
    [
        ("players", np.int8),
        ("partners", np.int8),
        ("scoring", np.int8),
        ("length", np.int8),  # Tens of yards.
        ("dealer", np.int8),
        ("to_move", np.int8),
        ("phase", np.int8),
        ("passes", np.int8),
        ("pack_size", np.int8),
        ("last_stroke", np.int8),
        ("last_spot", SPOT),  # Where that stroke was played from.
        ("balls", BALL, (MAX_PLAYERS,)),
        ("hand_sizes", np.int8, (MAX_PLAYERS,)),
        ("holed_order", np.int8, (MAX_PLAYERS,)),  # By seat, from 1; 0 without a holing stroke.
        ("played", np.int8, (MAX_KINDS,)),
    ]
)
HAND = np.dtype([("held", np.int64), ("counts", np.int8, (MAX_KINDS,))], align=True)
HOLE = np.dtype(
    [
        ("hands", HAND, (MAX_PLAYERS,)),  # `held` has a bit for each card with a count above 0.
        ("table", TABLE),
        ("pile", np.uint8, (MAX_CARDS,)),  # Its top card is at `pack_size - 1`.
    ],
    align=True,
)
