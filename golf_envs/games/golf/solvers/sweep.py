"""The exact solver's inner loop: one tableau at a time, from the empty one up, with every stock.

A strip is a zero row, then one row of lanes for each live block of a tableau. Solving a tableau
reads a strip for each play that can be made there, which holds that play's value, and writes one
for each play that leads there. A strip is read once, so its rows are soon used again.
"""

from operator import itemgetter
from typing import Any, NamedTuple, TypedDict

import numpy as np

from golf_envs.core.intrinsics import count_bits, lowest_bit, prefetch
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import Int16, Int32, dtype_of
from golf_envs.games.golf.rules.state import COLUMNS, STOCK
from golf_envs.games.golf.solvers.averaging import average
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.lanes import (
    LANE_BITS,
    LANES,
    Lanes,
    add,
    filled,
    load,
    maximum,
    multiply,
    reciprocal,
    store,
)
from golf_envs.games.golf.solvers.reach import WORD_BITS, Reach
from golf_envs.games.golf.solvers.stocks import Stocks
from golf_envs.games.golf.solvers.tableaux import RANK_ROWS, Tableaux

_LANE_CARDS = np.bitwise_count(np.arange(LANES)).astype(np.int64)
_GRAIN = 8  # A strip's rows are a multiple of this.
_FAR_COLUMN = 3  # From here on, a column's strips wait so long that they leave the cache.
_TABLEAUX_A_CALL = 20_000  # So that Ctrl-C is heard.

# The first strips never move: one of zeros, the value of stopping, and one for each top card.
_ZEROS, _STOPPING, _BY_TOP = range(3)


class Strips(NamedTuple):
    numbers: np.ndarray  # The tableaux with a live block, in the order of solving.
    sizes: np.ndarray  # By tableau: its live blocks.
    starts: np.ndarray  # By tableau and column: the first row of that play's strip, or 0.
    rows: int


class Kept(NamedTuple):
    """The values of stopping that outlast the sweep, in order of tableau and place."""

    marks: np.ndarray  # By tableau and word, one bit a place.
    starts: np.ndarray  # By tableau: its first row.
    rows: np.ndarray


def lay_out_strips(tableaux: Tableaux, stocks: Stocks, reach: Reach) -> Strips:
    sizes = count_marks(reach.live)
    starts = np.zeros((len(sizes), COLUMNS), np.uint32)
    fixed = (_BY_TOP + RANK_ROWS) * (len(stocks.order) + 1)
    numbers = np.flatnonzero(sizes)
    if len(numbers) > _TABLEAUX_A_CALL:
        numbers = _thriftiest_order(tableaux, numbers, sizes, reach.playable)
    rows = _lay_out(tableaux, numbers, reach.playable, sizes, starts, fixed)
    return Strips(numbers, sizes, starts, rows)


def _thriftiest_order(
    tableaux: Tableaux, numbers: np.ndarray, sizes: np.ndarray, playable: np.ndarray
) -> np.ndarray:
    """Most waiting strips belong to the column that changes slowest. Give that role to the best."""
    radices = np.append(tableaux.strides[1:], len(sizes)) // tableaux.strides
    options = []
    for column in _FAR_COLUMN + np.flatnonzero(radices[_FAR_COLUMN:] > 1):
        heights = (numbers // tableaux.strides[column] % radices[column]).astype(np.uint8)
        waiting = np.bincount(heights, sizes[numbers] * playable[numbers, column])
        options.append((waiting.max(), heights))
    return numbers[min(options, key=itemgetter(0))[1].argsort(kind="stable")]


@kernel(allocates=True)
def count_marks(marks: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(marks), np.int64)
    for number in range(len(marks)):
        for word in range(marks.shape[1]):
            counts[number] += count_bits(np.int64(marks[number, word]))
    return counts


@kernel(allocates=True)
def _lay_out(
    tableaux: Tableaux,
    numbers: np.ndarray,
    playable: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    rows: int,
) -> int:
    """Give each strip the last one freed that just fits it, which is likely to be in the cache."""
    free = np.full(sizes.max() // _GRAIN + 2, -1)  # By length in grains: a list, linked by `links`.
    links, flat = np.empty(starts.size, np.int32), starts.reshape(-1)  # In use, it holds a length.
    for number in numbers:
        for column in range(COLUMNS):
            before = number + tableaux.strides[column]
            has_parent = tableaux.records[number]["last_taken"][column] != 0
            if not (has_parent and sizes[before] and playable[before, column]):
                continue
            length = needed = sizes[before] // _GRAIN + 1
            while free[length] < 0 and length < min(needed + needed // 2, len(free) - 1):
                length += 1
            if free[length] < 0:
                starts[before, column], length = rows, needed
                rows += needed * _GRAIN
            else:
                starts[before, column] = flat[free[length]]
                free[length] = links[free[length]]
            links[before * COLUMNS + column] = length
        for strip in range(number * COLUMNS, (number + 1) * COLUMNS):
            if flat[strip]:
                length = links[strip]
                links[strip], free[length] = free[length], strip
    return rows


class _Draw(TypedDict):
    rank: Int16
    after: Int16  # The place of the block that is left.
    copies: Int32


class _Work(NamedTuple):
    draws: np.ndarray  # By place: one for each rank in the block, then one with no copies.
    cards: np.ndarray  # By place.
    lane_ranks: np.ndarray
    drawable: int  # One bit a rank.
    reciprocals: np.ndarray  # By a block's cards: of each lane's stock size.
    cleared: np.ndarray  # By a block's cards: the value of an empty tableau.
    stuck: np.ndarray  # By cards left: the value of ending with no stock, in lane 0.
    places: np.ndarray  # The tableau's live places, in order.
    row_of: np.ndarray  # By place: its row in the tableau's strips, or 0 if it is not live.
    plays: (
        np.ndarray
    )  # By top card: the start of a strip with the best play's value, if there is one.


def sweep(
    tableaux: Tableaux,
    stocks: Stocks,
    goal: Goal,
    live: np.ndarray,
    strips: Strips,
    rows: np.ndarray,
    kept: Kept,
) -> None:
    """Fill `kept.rows`, working in `rows`, which may hold anything."""
    work, length = _work_space(stocks, goal), len(stocks.order) + 1
    rows[: _BY_TOP * length] = 0
    numbers = strips.numbers
    for first in range(0, len(numbers), _TABLEAUX_A_CALL):
        _solve(tableaux, live, strips, rows, kept, work, numbers[first:][:_TABLEAUX_A_CALL])


def _work_space(stocks: Stocks, goal: Goal) -> _Work:
    counts = stocks.counts.T[stocks.order]
    digits = np.argsort(counts == 0, axis=1, kind="stable")
    padded = np.zeros((len(counts), counts.shape[1] + 1), dtype_of(_Draw))
    draws = padded[:, :-1]
    draws["rank"], draws["copies"] = stocks.ranks[digits], np.take_along_axis(counts, digits, 1)
    draws["after"] = stocks.places[stocks.order[:, None] - stocks.strides[digits]]
    stock_left = np.arange(STOCK - LANE_BITS + 1)[:, None] + _LANE_CARDS
    return _Work(
        padded,
        counts.sum(axis=1),
        stocks.lane_ranks,
        sum(1 << rank for rank in {*stocks.ranks.tolist(), *stocks.lane_ranks.tolist()}),
        reciprocal(np.maximum(stock_left, 1)).astype(np.int32),
        goal.final_values[0, stock_left].astype(np.int32),
        (goal.final_values[:, :1] * (_LANE_CARDS == 0)).astype(np.int32),
        np.zeros(len(counts), np.uint16),
        np.zeros(len(counts), np.uint16),
        np.zeros(RANK_ROWS, np.int64),
    )


@kernel
def _solve(
    tableaux: Tableaux,
    live: np.ndarray,
    strips: Strips,
    rows: np.ndarray,
    kept: Kept,
    work: _Work,
    numbers: np.ndarray,
) -> None:
    stopping = _STOPPING * (len(work.cards) + 1)
    for index in range(len(numbers)):
        number, coming = numbers[index], numbers[min(index + 1, len(numbers) - 1)]
        tableau, size = tableaux.records[number], strips.sizes[number]
        _list_places(live[number], work)
        _find_best_plays(tableaux, number, strips, rows, work)
        if number == 0:
            for row in range(size):
                store(rows, stopping + row + 1, load(work.cleared, work.cards[work.places[row]]))
        else:
            _value_stopping(rows, work, size, tableau["cards_left"], strips.starts[coming])
        for column in range(COLUMNS):
            top, before = tableau["last_taken"][column], number + tableaux.strides[column]
            start: Any = np.int64(strips.starts[before, column] if top else 0)
            if start:
                store(rows, start, filled(0))
                _copy_out(rows, work, work.plays[top], live[before], rows, start + 1)
        _copy_out(rows, work, stopping, kept.marks[number], kept.rows, kept.starts[number])
        for row in range(size):
            work.row_of[work.places[row]] = 0


@compiled
def _list_places(words: np.ndarray, work: _Work) -> None:
    row = 0
    for word in range(len(words)):
        bits = words[word]
        while bits:
            place = np.uint64(word * WORD_BITS + lowest_bit(np.int64(bits)))
            bits &= bits - np.uint64(1)
            work.places[np.uint64(row)] = place
            row += 1
            work.row_of[place] = row


@compiled
def _find_best_plays(
    tableaux: Tableaux, number: int, strips: Strips, rows: np.ndarray, work: _Work
) -> None:
    """Fill `work.plays`. A top card with one play uses that play's strip as it stands."""
    tableau, tops = tableaux.records[number], np.int64(work.drawable)
    for column in range(COLUMNS):
        tops |= np.int64(1) << np.int64(tableau["last_taken"][column])
    work.plays[:] = 0
    for column in range(COLUMNS):
        start: Any = np.int64(strips.starts[number, column])
        for side in range(2):
            top = np.int64(tableaux.neighbours[tableau["exposed"][column]]["goes_on"][side])
            if not (start and tops >> top & 1):
                continue
            other, best = work.plays[top], (_BY_TOP + top) * (len(work.cards) + 1)
            work.plays[top] = best if other else start
            if other:
                for row in range(strips.sizes[number] + 1):
                    better = maximum(load(rows, other + row), load(rows, start + row))
                    store(rows, best + row, better)


@compiled
def _value_stopping(
    rows: np.ndarray, work: _Work, size: int, cards_left: int, coming: np.ndarray
) -> None:
    """Fill the strip of stopping. Blocks of one size go two at a time, and an odd one twice."""
    stopping, plays, lanes = _STOPPING * (len(work.cards) + 1), work.plays, work.lane_ranks
    first, second = plays[lanes[0]], plays[lanes[1]]
    third, fourth = plays[lanes[2]], plays[lanes[3]]
    for top in range(RANK_ROWS):
        plays[top] = plays[top] or stopping
    row = 1
    while row <= size:
        place = work.places[np.uint64(row - 1)]
        cards, twin = work.cards[place], min(row + 1, size)
        twin = twin if work.cards[work.places[np.uint64(twin - 1)]] == cards else row
        for column in range(_FAR_COLUMN, COLUMNS):
            prefetch(rows, coming[column] + row)
            prefetch(rows, coming[column] + twin)
        if place:
            sums = _sum_draws(rows, work, place)
            twin_sums = _sum_draws(rows, work, work.places[np.uint64(twin - 1)])
        else:
            sums = twin_sums = load(work.stuck, cards_left)
        pairs = (
            (load(rows, first + row), load(rows, first + twin)),
            (load(rows, second + row), load(rows, second + twin)),
            (load(rows, third + row), load(rows, third + twin)),
            (load(rows, fourth + row), load(rows, fourth + twin)),
        )
        value, twin_value = average((sums, twin_sums), pairs, load(work.reciprocals, cards))
        store(rows, stopping + row, value)
        store(rows, stopping + twin, twin_value)
        row = twin + 1


@compiled
def _sum_draws(rows: np.ndarray, work: _Work, place: int) -> Lanes:
    """The sum, over the block's own cards, of the value once that card is drawn."""
    stopping, sums, kind = _STOPPING * (len(work.cards) + 1), filled(0), np.uint64(0)
    while work.draws[place, kind]["copies"]:
        draw = work.draws[place, kind]
        after = work.row_of[np.uint16(draw["after"])]
        play = load(rows, work.plays[np.uint16(draw["rank"])] + after)
        sums = add(sums, multiply(maximum(load(rows, stopping + after), play), draw["copies"]))
        kind += np.uint64(1)
    return sums


@compiled
def _copy_out(
    rows: np.ndarray, work: _Work, plays: int, words: np.ndarray, target: np.ndarray, row: int
) -> None:
    """Write the better of stopping and the strip at `plays`, for each place marked in `words`."""
    stopping = _STOPPING * (len(work.cards) + 1)
    for word in range(len(words)):
        bits = words[word]
        while bits:
            here = work.row_of[np.uint64(word * WORD_BITS + lowest_bit(np.int64(bits)))]
            bits &= bits - np.uint64(1)
            store(target, row, maximum(load(rows, stopping + here), load(rows, plays + here)))
            row += 1
