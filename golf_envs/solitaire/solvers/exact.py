"""Best play with the stock hidden: every tableau with every set of unseen cards.

The one figure kept for each pair is the worth of stopping there: of drawing, or with no stock
left of ending the hole. A position's worth is the best such figure among its runs of plays.
Blocks of stocks are solved smallest first. Each adds its results to the sums of the blocks with
one more card, and is then spent, so the table is a ring that later blocks overwrite.
"""

from typing import Any, NamedTuple, TypedDict

import numpy as np

from golf_envs.core.intrinsics import count_bits
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import Int32, Int64, dtype_of
from golf_envs.solitaire.solvers.goal import Goal
from golf_envs.solitaire.solvers.lanes import (
    LANE_BITS,
    LANES,
    ROW_BYTES,
    Lanes,
    divided,
    larger,
    load,
    plus,
    reciprocal,
    store,
    sum_below,
    times,
    zero_rows,
)
from golf_envs.solitaire.solvers.position import Position
from golf_envs.solitaire.solvers.reach import WORD_BITS, live_tableaux
from golf_envs.solitaire.solvers.stocks import Stocks, locate, stocks_of
from golf_envs.solitaire.solvers.tableaux import (
    RANK_ROWS,
    Neighbours,
    Tableaux,
    best_play,
    hand_on,
    number_of,
    offer,
    tableaux_of,
)
from golf_envs.solitaire.state import COLUMNS, STOCK

MEMORY_LIMIT_GB = 4.0

_KEPT_ROWS = 2**26 // ROW_BYTES  # A table up to this size is kept whole.
_OVERHEAD_BYTES = 300e6  # Python, Numba and the small arrays.

_LANE_CARDS = np.bitwise_count(np.arange(LANES)).astype(np.int64)


class TooLarge(ValueError):
    """Solving the position would pass the memory limit."""


class _Rows(NamedTuple):
    """Where a block keeps each live tableau: in order, from the block's start."""

    live: np.ndarray  # By block and word, one bit a tableau.
    before: np.ndarray  # By block and word: live tableaux in earlier words.
    starts: np.ndarray
    sizes: np.ndarray
    furthest: np.ndarray


class ExactTable:
    """The solution of a position, good for every position that play can lead to from it."""

    def __init__(self, root: Position, goal: Goal, memory_gb: float = MEMORY_LIMIT_GB) -> None:
        self._goal = goal
        self._tableaux = tableaux = tableaux_of(root, goal.rules)
        self._stocks = stocks = stocks_of(root, goal.rules)
        live = live_tableaux(tableaux, stocks, root.top, winnable=goal.objective == "win").T.copy()
        counted = np.bitwise_count(live).cumsum(axis=1, dtype=np.int32)
        sizes = counted[:, -1].astype(np.int64)

        cards = stocks.counts.sum(axis=0)
        order = np.argsort(cards, kind="stable")
        ends = np.empty_like(sizes)
        ends[order] = sizes[order].cumsum()
        total, firsts = int(ends[-1]), ends - sizes
        furthest = _furthest_fed(stocks, order)
        most_in_use = int((ends[order[furthest]] - firsts).max())
        capacity = max(most_in_use, min(total, _KEPT_ROWS), 1)
        # A block that starts near the ring's end runs on past it, rather than wrapping round.
        length = min(total, capacity + int(sizes.max()))
        needed_gb = (length * ROW_BYTES + 2 * live.nbytes + _OVERHEAD_BYTES) / 1e9
        if needed_gb > memory_gb:
            raise TooLarge(
                f"solving this position exactly needs {needed_gb:.2f} GB, and the limit is "
                f"{memory_gb:g} GB; raise memory_gb (--memory-gb), or use the planner"
            )

        self._kept = firsts >= total - capacity
        self._rows = _Rows(
            live, counted - np.bitwise_count(live), firsts % capacity, sizes, furthest
        )
        self._table = zero_rows(length + 1)
        work = _work_space(tableaux, stocks, goal)
        zeroed = 0
        for layer in np.split(order, np.flatnonzero(np.diff(cards[order])) + 1):
            # One call a layer, so that Ctrl-C is heard.
            zeroed = _solve_blocks(
                tableaux, stocks, self._rows, self._table, work, layer, order, zeroed
            )

    @property
    def gigabytes(self) -> float:
        return (self._table.nbytes + self._rows.live.nbytes + self._rows.before.nbytes) / 1e9

    def keeps(self, position: Position) -> bool:
        """Whether the position's part of the ring has escaped being overwritten."""
        return bool(self._kept[locate(position.unseen, self._stocks)[0]])

    def stopping(self, position: Position) -> int:
        """The worth of drawing, or of ending the hole, in a position that the root leads to."""
        block, lane = locate(position.unseen, self._stocks)
        word, bit = divmod(number_of(position, self._tableaux.strides), WORD_BITS)
        live = int(self._rows.live[block, word])
        if not live >> bit & 1:
            return 0
        first = self._rows.starts[block] + self._rows.before[block, word]
        return int(self._table[first + (live % (1 << bit)).bit_count(), lane])


def _furthest_fed(stocks: Stocks, order: np.ndarray) -> np.ndarray:
    """By block: the furthest place in `order` that has been added to once it is solved."""
    places = np.argsort(order)
    can_grow = stocks.counts < stocks.counts[:, -1:]
    fed = np.arange(len(order)) + can_grow * stocks.strides[:, None]
    furthest = np.vstack([places, places[fed]]).max(axis=0)
    return np.maximum.accumulate(furthest[order])[places]


class _Fed(TypedDict):
    """A block with one more card, to whose sums the block being solved adds."""

    neighbours: Neighbours  # Those of the added rank.
    copies: Int32  # How many cards it has of the added rank.
    live: np.uint64  # Its current word,
    row: Int64  # and the row of that word's first live tableau.
    block: np.uint64


_FED = dtype_of(_Fed)


class _Work(NamedTuple):
    transit: np.ndarray  # One row a slot, and a last one that stays zero.
    offers: np.ndarray
    fed: np.ndarray
    lane_cards: np.ndarray  # Their neighbours.
    reciprocals: np.ndarray  # By a block's cards: of each lane's stock size.
    cleared: np.ndarray  # By a block's cards: the worth of an empty tableau.
    stuck: np.ndarray  # By cards left: the worth of ending with no stock, in lane 0.
    has_gaps: bool  # Whether a live tableau can lead to one that was left out as hopeless.


def _work_space(tableaux: Tableaux, stocks: Stocks, goal: Goal) -> _Work:
    stock_left = np.arange(STOCK - LANE_BITS + 1)[:, None] + _LANE_CARDS
    return _Work(
        zero_rows(tableaux.slots + 1),
        zero_rows(RANK_ROWS),
        np.zeros(len(stocks.ranks), _FED),
        tableaux.neighbours[stocks.lane_ranks],
        reciprocal(np.maximum(stock_left, 1)).astype(np.int32),
        goal.worth[0, stock_left].astype(np.int32),
        (goal.worth[:, :1] * (_LANE_CARDS == 0)).astype(np.int32),
        goal.objective == "win",
    )


@compiled
def _is_live(live: np.ndarray, number: int) -> bool:
    word, bit = np.uint64(number // WORD_BITS), np.uint64(number % WORD_BITS)
    return live[word] >> bit & np.uint64(1) != 0


@kernel
def _solve_blocks(
    tableaux: Tableaux,
    stocks: Stocks,
    rows: _Rows,
    table: np.ndarray,
    work: _Work,
    blocks: np.ndarray,
    order: np.ndarray,
    zeroed: int,
) -> int:
    """Solve the blocks. Return how far along `order` the sums have been set to zero."""
    for block in blocks:
        while zeroed < rows.furthest[block]:
            zeroed += 1
            start = rows.starts[order[zeroed]]
            table[start : start + rows.sizes[order[zeroed]]] = 0
        cards, count = 0, 0
        for digit in range(len(stocks.ranks)):
            copies = stocks.counts[digit, block]
            cards += copies
            if copies < stocks.counts[digit, -1]:
                fed, takes = work.fed[count], tableaux.neighbours[stocks.ranks[digit]]["takes"]
                fed["block"], fed["copies"] = block + stocks.strides[digit], copies + 1
                fed["neighbours"]["takes"][0], fed["neighbours"]["takes"][1] = takes[0], takes[1]
                count += 1
        _solve_block(tableaux, rows, table, work, work.fed[:count], block, cards)
    return zeroed


@compiled
def _solve_block(
    tableaux: Tableaux,
    rows: _Rows,
    table: np.ndarray,
    work: _Work,
    feds: np.ndarray,
    block: int,
    cards: int,
) -> None:
    live, row, offers = rows.live[block], rows.starts[block], work.offers
    reciprocals, spare_row = load(work.reciprocals, cards), len(table) - 1
    for word in range(len(live)):
        waiting = live[word]
        if not waiting:
            continue
        for fed in feds:
            fed["live"] = rows.live[fed["block"], word]
            fed["row"] = rows.starts[fed["block"]] + rows.before[fed["block"], word]
        while waiting:
            earlier = ~waiting & waiting - np.uint64(1)
            bit = earlier + np.uint64(1)
            waiting ^= bit
            number = word * WORD_BITS + count_bits(earlier)
            tableau = tableaux.records[np.uint64(number)]

            _gather_offers(tableaux, number, live, work)
            if number == 0:
                stopping = load(work.cleared, cards)
            else:
                sums = load(table, row) if cards else load(work.stuck, tableau["cards_left"])
                stopping = _average(work.lane_cards, offers, sums, reciprocals)
            store(table, row, stopping)
            row += 1

            for fed in feds:
                worth = times(larger(stopping, best_play(offers, fed["neighbours"])), fed["copies"])
                target = fed["row"] + count_bits(fed["live"] & earlier)
                target = target if fed["live"] & bit else spare_row  # Quicker than a branch.
                store(table, target, plus(load(table, target), worth))
            hand_on(tableau, tableaux.neighbours, stopping, offers, work.transit)


@compiled
def _gather_offers(tableaux: Tableaux, number: int, live: np.ndarray, work: _Work) -> None:
    tableau, nothing = tableaux.records[np.uint64(number)], len(work.transit) - 1
    if work.has_gaps:
        for column in range(COLUMNS):
            after = max(number - tableaux.strides[column], 0)
            slot: Any = np.int64(tableau["slots"][column]) if _is_live(live, after) else nothing
            offer(work.offers, tableau["exposed"][column], load(work.transit, slot))
    else:
        # A slot can be stale, but only if no stock of the block lets that card be played here.
        for column in range(COLUMNS):
            slot = tableau["slots"][column]
            offer(work.offers, tableau["exposed"][column], load(work.transit, slot))


@compiled
def _average(lane_cards: np.ndarray, offers: np.ndarray, sums: Lanes, reciprocals: Lanes) -> Lanes:
    """The worth of drawing, given the sums over draws of the block's own cards.

    Drawing a lane card leads to another lane. Each pass settles the lanes with one more of them.
    """
    first, second = best_play(offers, lane_cards[0]), best_play(offers, lane_cards[1])
    third, fourth = best_play(offers, lane_cards[2]), best_play(offers, lane_cards[3])
    worth = divided(sums, reciprocals)
    for _ in range(LANE_BITS):
        lane_sums = sum_below(
            larger(worth, first), larger(worth, second), larger(worth, third), larger(worth, fourth)
        )
        worth = divided(plus(sums, lane_sums), reciprocals)
    return worth
