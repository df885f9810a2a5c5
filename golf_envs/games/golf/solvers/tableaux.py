"""Numbering the tableaux that play can lead to, and passing values between them.

A tableau's number has one digit a column: its height. A deal has 6**7 of them, the empty one is
0, and a play lowers the number by its column's stride. So one sweep in order can solve them all.

A sweep needs no table of plays. Between a tableau and its neighbour by one card of column c lie
exactly `stride[c]` numbers, so that many slots hold everything in transit along that column, and
a tableau's slot is given by the digits below c. A sweep reads a slot, then refills it.
"""

from functools import cache
from math import prod
from operator import mul
from typing import Annotated, NamedTuple, TypedDict

import numpy as np

from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import UInt8, UInt8s, UInt16s, dtype_of
from golf_envs.games.golf.rules.rules import can_play
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, RANKS
from golf_envs.games.golf.solvers.lanes import Lanes, filled, load, maximum, store
from golf_envs.games.golf.solvers.position import Position

NO_RANK = RANKS + 1  # Pads the lists of neighbours. Rank 0 is no card.
RANK_ROWS = NO_RANK + 1

_WORDS = 4


class Tableau(TypedDict):
    """Every field is a sum over the columns, so records can be added as four 64-bit words."""

    slots: Annotated[UInt16s, COLUMNS]
    exposed: Annotated[UInt8s, COLUMNS]
    last_taken: Annotated[UInt8s, COLUMNS]
    cards_left: UInt8
    padding: Annotated[UInt8s, 3]


class Neighbours(TypedDict):
    takes: Annotated[UInt8s, 2]
    goes_on: Annotated[UInt8s, 2]


TABLEAU, NEIGHBOURS = dtype_of(Tableau), dtype_of(Neighbours)


class Tableaux(NamedTuple):
    records: np.ndarray
    strides: np.ndarray
    slots: int
    neighbours: np.ndarray  # By rank: the ranks that it takes, and those that it goes on.


def count_tableaux(position: Position) -> int:
    return prod(len(column) + 1 for column in position.columns)


def strides_of(position: Position) -> np.ndarray:
    return np.cumprod([1, *(len(column) + 1 for column in position.columns[:-1])])


def number_of(position: Position, strides: list[int]) -> int:
    return sum(map(mul, map(len, position.columns), strides))


def ranks_of(position: Position) -> np.ndarray:
    """By column and height: the exposed rank, or 0."""
    rows = [[0, *cards[::-1], *[0] * (DEPTH + 1 - len(cards))] for cards in position.columns]
    return np.array(rows, np.uint8)


def tableaux_of(position: Position, rules: int) -> Tableaux:
    strides, ranks = strides_of(position), ranks_of(position)
    columns, heights = np.arange(COLUMNS), np.arange(DEPTH + 1)
    parts = np.zeros((COLUMNS, DEPTH + 1), TABLEAU)  # What each column adds at each height.
    parts["cards_left"] = heights
    parts["exposed"][columns, :, columns] = ranks[:, :-1]
    parts["last_taken"][columns, :, columns] = ranks[:, 1:]
    later = columns > columns[:, None, None]
    parts["slots"] = later * np.outer(strides, heights)[..., None]
    parts["slots"][0] += (strides.cumsum() - strides).astype(np.uint16)
    records = np.empty(count_tableaux(position), TABLEAU)
    tallest = np.array([len(cards) for cards in position.columns])
    _add_up(parts.view(np.uint64), tallest, records.view(np.uint64))
    return Tableaux(records, strides, int(strides.sum()), neighbours_of(rules))


@kernel
def _add_up(parts: np.ndarray, heights: np.ndarray, words: np.ndarray) -> None:
    """Write every sum of one part a column."""
    words[:_WORDS] = 0
    done = _WORDS
    for column in range(COLUMNS):
        for height in range(heights[column], -1, -1):
            part, sums = parts[column, height * _WORDS :], words[height * done :]
            first, second, third, fourth = part[0], part[1], part[2], part[3]
            for word in range(0, done, _WORDS):
                sums[word] = words[word] + first
                sums[word + 1] = words[word + 1] + second
                sums[word + 2] = words[word + 2] + third
                sums[word + 3] = words[word + 3] + fourth
        done *= heights[column] + 1


@cache
def neighbours_of(rules: int) -> np.ndarray:
    ranks = range(RANKS + 1)
    playable = np.array([[can_play(rules, top, rank) for rank in ranks] for top in ranks])
    neighbours = np.full(RANK_ROWS, NO_RANK, NEIGHBOURS)
    for field, matrix in (("takes", playable), ("goes_on", playable.T)):
        for rank in ranks:
            found = np.flatnonzero(matrix[rank])
            neighbours[field][rank, : len(found)] = found
    return neighbours


@compiled
def offer(offers: np.ndarray, rank: int, value: Lanes) -> None:
    """Note what playing an exposed card is worth. `offers` keeps the best for each rank."""
    store(offers, rank, maximum(load(offers, rank), value))


@compiled
def best_play(offers: np.ndarray, top: Neighbours) -> Lanes:
    """What the best play is worth, or 0 if there is none, given the top card's neighbours."""
    return maximum(load(offers, top["takes"][0]), load(offers, top["takes"][1]))


@compiled
def hand_on(
    tableau: Tableau,
    neighbours: np.ndarray,
    stopping: Lanes,
    offers: np.ndarray,
    transit: np.ndarray,
) -> None:
    """Tell each tableau with one more card what playing that card is worth, and clear `offers`."""
    for column in range(COLUMNS):
        going_on = best_play(offers, neighbours[tableau["last_taken"][column]])
        store(transit, tableau["slots"][column], maximum(stopping, going_on))
    for column in range(COLUMNS):
        store(offers, tableau["exposed"][column], filled(0))
