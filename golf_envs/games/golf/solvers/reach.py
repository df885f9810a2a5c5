"""Which stocks matter with which tableaux. Leaving out the rest saves most of the work.

Both sweeps here handle sets of stocks, held as one 16-bit word a block and one bit a lane.
"""

from typing import NamedTuple

import numpy as np

from golf_envs.core.intrinsics import prefetch
from golf_envs.core.jit import compiled, kernel
from golf_envs.games.golf.rules.state import COLUMNS
from golf_envs.games.golf.solvers.lanes import LANE_BITS, LANES, ROW_BYTES
from golf_envs.games.golf.solvers.scratch import scratch_rows
from golf_envs.games.golf.solvers.stocks import Stocks
from golf_envs.games.golf.solvers.tableaux import RANK_ROWS, Tableau, Tableaux

WORD_BITS = 64

_BLOCKS_A_LINE = ROW_BYTES // 2
_SPARE_SETS = RANK_ROWS + 2
_EVERY_LANE = (1 << LANES) - 1
_LANES_WITH = np.array(
    [sum(1 << lane for lane in range(LANES) if lane >> bit & 1) for bit in range(LANE_BITS)],
    np.uint16,
)


class Reach(NamedTuple):
    live: np.ndarray  # By tableau and word, one bit a place: the blocks that play can meet there.
    playable: np.ndarray  # By tableau and column: whether the exposed card ever gets played.


def reach_of(tableaux: Tableaux, stocks: Stocks, top: int, winnable: bool) -> Reach:
    """With `winnable`, a block is live only if some order of a stock in it could clear the rest."""
    count, blocks = len(tableaux.records), len(stocks.order)
    shape = (count, -(-blocks // WORD_BITS))
    lines = -(-blocks // _BLOCKS_A_LINE)  # Sets fill whole cache lines.
    can_grow = np.zeros((len(stocks.ranks), lines * _BLOCKS_A_LINE), np.uint16)
    can_grow[:, :blocks] = np.where(stocks.counts < stocks.counts[:, -1:], _EVERY_LANE, 0)
    reached, seen = np.zeros(shape, np.uint64), np.zeros(count, np.bool_)
    playable = np.zeros((count, COLUMNS), np.bool_)
    with scratch_rows((tableaux.slots + _SPARE_SETS) * lines) as scratch:
        sets = scratch.view(np.uint16).reshape(-1, lines * _BLOCKS_A_LINE)
        _mark_reached(tableaux, stocks, can_grow, top, sets, reached, seen, playable)
        if winnable:
            clearable = np.zeros(shape, np.uint64)
            _mark_clearable(tableaux, stocks, can_grow, sets, seen, clearable)
            reached &= clearable
    return Reach(reached, playable)


@kernel(allocates=True)
def _mark_reached(
    tableaux: Tableaux,
    stocks: Stocks,
    can_grow: np.ndarray,
    first_top: int,
    sets: np.ndarray,
    marks: np.ndarray,
    seen: np.ndarray,
    playable: np.ndarray,
) -> None:
    """Sweep from the full tableau down. A slot holds the stocks with which a card gets played."""
    by_top, here, transit = sets[:RANK_ROWS], sets[RANK_ROWS], sets[_SPARE_SETS:]
    from_here = sets[RANK_ROWS:].reshape(-1)  # So that a shifted set keeps its length.
    waiting, full = np.zeros(len(transit), np.bool_), len(tableaux.records) - 1
    for number in range(full, -1, -1):
        tableau = tableaux.records[number]
        if number < full and not _any_waiting(waiting, tableau):
            continue
        seen[number] = True
        _start(here, by_top, number == full)
        if number == full:
            _merge(by_top[first_top], here)
        for column in range(COLUMNS):
            slot = tableau["slots"][column]
            if waiting[slot]:
                _merge(here, transit[slot])
                _merge(by_top[tableau["last_taken"][column]], transit[slot])
        coming = tableaux.records[max(number - 1, 0)]
        for column in range(COLUMNS - 3, COLUMNS):
            for block in range(0, len(here), _BLOCKS_A_LINE):
                prefetch(transit[coming["slots"][column]], block)
        _mark(marks[number], stocks.order, here)
        for bit in range(LANE_BITS):
            drawn = by_top[stocks.lane_ranks[bit]]
            _merge_shifted(drawn, here, _LANES_WITH[bit], 1 << bit, 0)
        for digit in range(len(stocks.ranks)):
            larger_stocks = from_here[stocks.strides[digit] :]
            _merge_masked(by_top[stocks.ranks[digit]], larger_stocks, can_grow[digit])
        for column in range(COLUMNS):
            tops = tableaux.neighbours[tableau["exposed"][column]]["goes_on"]
            slot = tableau["slots"][column]
            # Every set holds the smaller stocks of each member, so its first block tells.
            waiting[slot] = by_top[tops[0], 0] | by_top[tops[1], 0] != 0
            if waiting[slot]:
                _union(transit[slot], by_top[tops[0]], by_top[tops[1]])
            playable[number, column] = waiting[slot]


@kernel(allocates=True)
def _mark_clearable(
    tableaux: Tableaux,
    stocks: Stocks,
    can_grow: np.ndarray,
    sets: np.ndarray,
    seen: np.ndarray,
    marks: np.ndarray,
) -> None:
    """Sweep from the empty tableau up. A slot holds the stocks with which a play can win."""
    by_rank, transit = sets[:RANK_ROWS], sets[_SPARE_SETS:]
    by_drawing, by_playing = sets[RANK_ROWS], sets[RANK_ROWS + 1]
    waiting, whole = np.zeros(len(transit), np.bool_), len(stocks.order) - 1
    for number in range(len(tableaux.records)):
        tableau = tableaux.records[number]
        if not seen[number] or (number > 0 and not _any_waiting(waiting, tableau)):
            for column in range(COLUMNS):
                waiting[tableau["slots"][column]] = False
            continue
        _start(by_playing, by_rank, number == 0)
        _union(by_drawing, by_playing, by_playing)
        for column in range(COLUMNS):
            slot = tableau["slots"][column]
            if waiting[slot]:
                _merge(by_playing, transit[slot])
                _merge(by_rank[tableau["exposed"][column]], transit[slot])
        # Drawing needs a larger stock, so it adds no block.
        _mark(marks[number], stocks.order, by_playing)
        for bit in range(LANE_BITS):
            ranks = tableaux.neighbours[stocks.lane_ranks[bit]]["takes"]
            _union(by_playing, by_rank[ranks[0]], by_rank[ranks[1]])
            _merge_shifted(by_drawing, by_playing, ~_LANES_WITH[bit], 0, 1 << bit)
        for digit in range(len(stocks.ranks)):
            ranks = tableaux.neighbours[stocks.ranks[digit]]["takes"]
            _union(by_playing, by_rank[ranks[0]], by_rank[ranks[1]])
            _merge_masked(by_drawing[stocks.strides[digit] :], by_playing, can_grow[digit])
        for column in range(COLUMNS):
            top, slot = tableau["last_taken"][column], tableau["slots"][column]
            ranks = tableaux.neighbours[top]["takes"]
            _union(by_playing, by_rank[ranks[0]], by_rank[ranks[1]])
            # A card too many never hurts, so the whole stock tells.
            waiting[slot] = top != 0 and by_drawing[whole] | by_playing[whole] != 0
            if waiting[slot]:
                _union(transit[slot], by_drawing, by_playing)


@compiled
def _any_waiting(waiting: np.ndarray, tableau: Tableau) -> bool:
    found = False
    for column in range(COLUMNS):
        found |= waiting[tableau["slots"][column]]
    return found


@compiled
def _start(members: np.ndarray, by_rank: np.ndarray, every_stock: bool) -> None:
    members[:] = _EVERY_LANE * every_stock
    by_rank[:] = 0


@compiled
def _mark(words: np.ndarray, order: np.ndarray, members: np.ndarray) -> None:
    for word in range(len(words)):
        blocks, bits = order[word * WORD_BITS :][:WORD_BITS], np.uint64(0)
        for bit in range(len(blocks)):
            bits |= np.uint64(members[np.uint64(blocks[bit])] != 0) << np.uint64(bit)
        words[word] = bits


@compiled
def _merge(target: np.ndarray, source: np.ndarray) -> None:
    for block in range(len(target)):
        target[block] |= source[block]


@compiled
def _merge_masked(target: np.ndarray, source: np.ndarray, mask: np.ndarray) -> None:
    for block in range(len(target)):
        target[block] |= source[block] & mask[block]


@compiled
def _merge_shifted(target: np.ndarray, source: np.ndarray, lanes: int, down: int, up: int) -> None:
    for block in range(len(target)):
        target[block] |= (source[block] & lanes) >> down << up


@compiled
def _union(target: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for block in range(len(target)):
        target[block] = first[block] | second[block]
