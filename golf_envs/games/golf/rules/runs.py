"""Walking through every run that can be played from a position without drawing.

The walk is depth first, and changes a `Walk` record in place:

    begin(walk, view)
    while advance(walk, view, rules):
        ...  # walk["path"][: walk["length"]] are the columns played so far
"""

from typing import Annotated, TypedDict

import numpy as np

from golf_envs.core.intrinsics import lowest_bit
from golf_envs.core.jit import compiled
from golf_envs.core.records import Int64, Int64s, dtype_of
from golf_envs.games.golf.rules.rules import goes_on
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, RANKS, TABLEAU, View


class Walk(TypedDict):
    length: Int64
    path: Annotated[Int64s, TABLEAU]
    tops: Annotated[Int64s, TABLEAU + 1]  # The pile's rank after each number of cards.
    taken: Annotated[Int64s, COLUMNS]
    exposed: Annotated[Int64s, COLUMNS]
    remaining: Annotated[Int64s, RANKS + 2]  # Tableau cards by rank.


WALK = dtype_of(Walk)
DIGITS = (DEPTH + 1) ** np.arange(COLUMNS)[::-1]
"""What a card taken from each column adds to `tableau_of`."""


@compiled
def begin(walk: Walk, view: View) -> None:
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
def advance(walk: Walk, view: View, rules: int) -> bool:
    """Move to the next run. False once all are seen, with the walk back at its start."""
    first = 0
    while True:
        length = walk["length"]
        top = walk["tops"][np.uint64(length)]
        untried = _playable_columns(walk, rules, top) >> first << first
        if untried:
            column = lowest_bit(untried)
            rank = walk["exposed"][np.uint64(column)]
            walk["path"][np.uint64(length)], walk["tops"][np.uint64(length + 1)] = column, rank
            _take(walk, view, column, rank, 1)
            return True
        if length == 0:
            return False
        column = walk["path"][np.uint64(length - 1)]
        _take(walk, view, column, top, -1)
        first = column + 1


@compiled
def tableau_of(walk: Walk) -> int:
    """One number for what the run leaves: the cards taken from each column, as digits."""
    tableau = 0
    for column in range(COLUMNS):
        tableau = tableau * (DEPTH + 1) + walk["taken"][column]
    return tableau


@compiled
def begin_at(walk: Walk, view: View, tableau: int) -> None:
    """Stand where a run has left `tableau`. The path is not known, so the walk cannot advance."""
    begin(walk, view)
    for column in range(COLUMNS - 1, -1, -1):
        tableau, cards = divmod(tableau, DEPTH + 1)
        for _ in range(cards):
            _take(walk, view, column, walk["exposed"][column], 1)


@compiled
def _playable_columns(walk: Walk, rules: int, top: int) -> int:
    columns = 0
    for column in range(COLUMNS):
        columns |= goes_on(rules, top, walk["exposed"][column]) << column
    return columns


@compiled
def _take(walk: Walk, view: View, column: int, rank: int, cards: int) -> None:
    place = np.uint64(column)
    taken = walk["taken"][place] + cards
    walk["taken"][place] = taken
    walk["exposed"][place] = view["columns"][place, np.uint64(taken)] if taken < DEPTH else 0
    walk["remaining"][np.uint64(rank)] -= cards
    walk["length"] += cards


@compiled
def longest_from(column: int, walk: Walk, view: View, rules: int, spare: Walk) -> int:
    """The longest run that a column's exposed card would start, where the walk now stands."""
    for other in range(COLUMNS):
        spare["taken"][other], spare["exposed"][other] = (
            walk["taken"][other],
            walk["exposed"][other],
        )
    spare["length"], spare["tops"][0], longest = -1, walk["exposed"][column], 0
    _take(spare, view, column, spare["tops"][0], 1)
    while advance(spare, view, rules):
        longest = max(longest, spare["length"])
    return longest + 1


@compiled
def height(view: View, column: int) -> int:
    cards = 0
    for depth in range(DEPTH):
        cards += view["columns"][column, depth] > 0
    return cards
