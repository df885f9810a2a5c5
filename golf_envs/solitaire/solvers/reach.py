"""Which tableaux matter with which stocks. Leaving out the rest saves most of the work.

Both sweeps here handle sets of stocks, held as one 16-bit word a block and one bit a lane.
"""

import numpy as np

from golf_envs.core.jit import compiled, kernel
from golf_envs.solitaire.solvers.lanes import LANE_BITS, LANES
from golf_envs.solitaire.solvers.stocks import Stocks
from golf_envs.solitaire.solvers.tableaux import RANK_ROWS, Tableau, Tableaux
from golf_envs.solitaire.state import COLUMNS

WORD_BITS = 64

_EVERY_LANE = (1 << LANES) - 1
_LANES_WITH = np.array(
    [sum(1 << lane for lane in range(LANES) if lane >> bit & 1) for bit in range(LANE_BITS)],
    np.uint16,
)


def live_tableaux(tableaux: Tableaux, stocks: Stocks, top: int, winnable: bool) -> np.ndarray:
    """By word and block, one bit a tableau: those that play can reach with a stock of the block.

    With `winnable`, only those that some order of such a stock could also clear.
    """
    blocks = stocks.counts.shape[1]
    shape = (-(-len(tableaux.records) // WORD_BITS), blocks)
    can_grow = np.where(stocks.counts < stocks.counts[:, -1:], _EVERY_LANE, 0).astype(np.uint16)
    transit = np.empty((tableaux.slots, blocks), np.uint16)
    reached, seen = np.zeros(shape, np.uint64), np.zeros(len(tableaux.records), np.bool_)
    _mark_reached(tableaux, stocks, can_grow, top, transit, reached, seen)
    if winnable:
        clearable = np.zeros(shape, np.uint64)
        _mark_clearable(tableaux, stocks, can_grow, transit, seen, clearable)
        reached &= clearable
    return reached


@kernel(allocates=True)
def _mark_reached(
    tableaux: Tableaux,
    stocks: Stocks,
    can_grow: np.ndarray,
    first_top: int,
    transit: np.ndarray,
    marks: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Sweep from the full tableau down. A slot holds the stocks with which a card gets played."""
    blocks, full = transit.shape[1], len(tableaux.records) - 1
    waiting = np.zeros(len(transit), np.bool_)
    here = np.empty(blocks, np.uint16)
    by_top = np.zeros((RANK_ROWS, blocks), np.uint16)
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
        _mark(marks, number, here)
        for bit in range(LANE_BITS):
            drawn = by_top[stocks.lane_ranks[bit]]
            _merge_shifted(drawn, here, _LANES_WITH[bit], 1 << bit, 0)
        for digit in range(len(stocks.ranks)):
            stride = stocks.strides[digit]
            _merge_masked(by_top[stocks.ranks[digit]][:-stride], here[stride:], can_grow[digit])
        for column in range(COLUMNS):
            tops = tableaux.neighbours[tableau["exposed"][column]]["goes_on"]
            slot = tableau["slots"][column]
            waiting[slot] = _union(transit[slot], by_top[tops[0]], by_top[tops[1]])


@kernel(allocates=True)
def _mark_clearable(
    tableaux: Tableaux,
    stocks: Stocks,
    can_grow: np.ndarray,
    transit: np.ndarray,
    seen: np.ndarray,
    marks: np.ndarray,
) -> None:
    """Sweep from the empty tableau up. A slot holds the stocks with which a play can win."""
    blocks = transit.shape[1]
    waiting = np.zeros(len(transit), np.bool_)
    by_drawing, by_playing = np.empty(blocks, np.uint16), np.empty(blocks, np.uint16)
    by_rank = np.zeros((RANK_ROWS, blocks), np.uint16)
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
        _mark(marks, number, by_playing)  # Drawing needs a larger stock, so it adds no block.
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
            waiting[slot] = top != 0 and _union(transit[slot], by_drawing, by_playing)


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
def _mark(marks: np.ndarray, tableau: int, members: np.ndarray) -> None:
    words, bit = marks[tableau // WORD_BITS], np.uint64(tableau % WORD_BITS)
    for block in range(len(words)):
        words[block] |= np.uint64(members[block] != 0) << bit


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
def _union(target: np.ndarray, first: np.ndarray, second: np.ndarray) -> bool:
    """Store the union, and say whether it has any member."""
    for block in range(len(target)):
        target[block] = first[block] | second[block]
    # A card too many never hurts, or a card too few in the other sweep, so the ends tell.
    return target[0] | target[-1] != 0
