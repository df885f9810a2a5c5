"""Walking through every run that can be played from a position without drawing.

The walk is depth first, and changes a `WALK` record in place:

    begin(walk, view)
    while advance(walk, view, rules):
        ...  # walk["path"][: walk["length"]] are the columns played so far
"""

import numpy as np

from golf_envs.core.jit import Record, compiled
from golf_envs.solitaire.rules import goes_on
from golf_envs.solitaire.state import COLUMNS, DEPTH, RANKS, TABLEAU

WALK = np.dtype(
    [
        ("length", np.int64),
        ("path", np.int64, (TABLEAU,)),
        ("tops", np.int64, (TABLEAU + 1,)),  # The pile's rank after each number of cards.
        ("taken", np.int64, (COLUMNS,)),
        ("exposed", np.int64, (COLUMNS,)),
        ("remaining", np.int64, (RANKS + 2,)),  # Tableau cards by rank.
    ]
)


@compiled
def begin(walk: Record, view: Record) -> None:
    walk["length"] = 0
    walk["tops"][0] = view["top"]
    for rank in range(RANKS + 2):
        walk["remaining"][rank] = 0
    for column in range(COLUMNS):
        walk["taken"][column] = 0
        walk["exposed"][column] = view["columns"][column, 0]
        for depth in range(DEPTH):
            walk["remaining"][view["columns"][column, depth]] += 1
    walk["remaining"][0] = 0


@compiled
def advance(walk: Record, view: Record, rules: int) -> bool:
    """Move to the next run. False once all are seen, with the walk back at its start."""
    first = 0
    while True:
        length = walk["length"]
        for column in range(first, COLUMNS):
            rank = walk["exposed"][column]
            if goes_on(rules, walk["tops"][length], rank):
                walk["path"][length], walk["tops"][length + 1] = column, rank
                _take(walk, view, column, rank, 1)
                return True
        if length == 0:
            return False
        column = walk["path"][length - 1]
        _take(walk, view, column, walk["tops"][length], -1)
        first = column + 1


@compiled
def _take(walk: Record, view: Record, column: int, rank: int, cards: int) -> None:
    taken = walk["taken"][column] + cards
    walk["taken"][column] = taken
    walk["exposed"][column] = view["columns"][column, taken] if taken < DEPTH else 0
    walk["remaining"][rank] -= cards
    walk["length"] += cards


@compiled
def height(view: Record, column: int) -> int:
    cards = 0
    for depth in range(DEPTH):
        cards += view["columns"][column, depth] > 0
    return cards
