"""The fewest draws that reach each tableau.

Drawing is always allowed, so reaching a tableau and top card with fewer draws is never worse.
The search takes the draws in order, and goes on from each pair of tableau and top card once.
"""

import threading
from collections.abc import Sequence

import numpy as np

from golf_envs.core.intrinsics import count_bits
from golf_envs.core.jit import compiled, kernel
from golf_envs.games.golf.rules.rules import PLAYABLE_RANKS
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, STOCK, TABLEAU
from golf_envs.games.golf.solvers.position import Position
from golf_envs.games.golf.solvers.tableaux import count_tableaux, ranks_of, strides_of

NEVER = STOCK + 1

# The search holds a tableau as one word: a bit for each column's height, then its number.
_HEIGHTS = DEPTH + 1
_CARD_BITS = COLUMNS * _HEIGHTS
_BITS = 1 << np.arange(_CARD_BITS)
_CARD = np.dtype([("step", np.int64), ("takes", np.int64), ("rank_bit", np.int64)])
# By bit of a height in binary: the places whose height has it.
_HEIGHT_BITS = np.array([_BITS @ (np.arange(_CARD_BITS) % _HEIGHTS >> bit & 1) for bit in range(3)])


class _Scratch(threading.local):
    """Kept between searches, because fresh pages would cost a quarter of the time."""

    def __init__(self) -> None:
        most = _HEIGHTS**COLUMNS
        self.reached = np.empty(most + 1, np.int64)
        # Tableaux with the cards to try there. One draw adds each at most once for each way in.
        self.queue = np.empty((most * (COLUMNS + 1) + 1, 2), np.int64)


_SCRATCH = _Scratch()


def fewest_draws(
    position: Position,
    rules: int,
    tops: Sequence[tuple[int, ...]],
    until_clear: bool,
    lag: int = TABLEAU,
) -> tuple[np.ndarray, int]:
    """The draws by tableau, or `NEVER`, and the first tableau reached with the fewest cards.

    `tops` has the ranks that may be on the pile at first, then those that each draw may turn up.
    `until_clear` stops at the empty tableau.
    Tableaux more than `lag` cards behind the best so far are dropped, which is quick but inexact.
    """
    ranks = ranks_of(position)[:, :_HEIGHTS].ravel()
    takes = (PLAYABLE_RANKS[rules, :, None] >> ranks & 1) @ _BITS  # By rank: the cards it takes.
    cards = np.empty(_CARD_BITS, _CARD)
    cards["step"] = _BITS // 2 + (strides_of(position).repeat(_HEIGHTS) << _CARD_BITS)
    cards["takes"], cards["rank_bit"] = takes[ranks], _BITS[ranks]
    openings = [np.bitwise_or.reduce(takes[list(each)]) for each in tops]

    draws = np.full(count_tableaux(position), NEVER, np.uint8)
    exposed = (column * _HEIGHTS + len(each) for column, each in enumerate(position.columns))
    full = (len(draws) - 1 << _CARD_BITS) + sum(1 << place for place in exposed)
    scratch = _SCRATCH.reached, _SCRATCH.queue
    return draws, _search(full, cards, np.array(openings), until_clear, lag, draws, *scratch)


@kernel(allocates=True)
def _search(
    full: int,
    cards: np.ndarray,
    openings: np.ndarray,
    until_clear: bool,
    lag: int,
    draws: np.ndarray,
    reached: np.ndarray,
    queue: np.ndarray,
) -> int:
    """`openings` has the cards that go on the pile after each number of draws."""
    tops_seen = np.zeros(len(draws), np.uint16)
    scanned = np.zeros(len(openings), np.int64)
    reached[0], count, draws[-1] = full, 1, 0
    best, fewest_cards = full, _cards_left(full)
    for drawn, opening in enumerate(openings):
        first = 0
        for earlier in range(drawn):
            if openings[earlier] == opening:
                first = scanned[earlier]
        scanned[drawn] = before = count

        # Writing always and counting only sometimes saves branches that no machine could predict.
        head, tail = 0, 0
        for word in reached[first:count]:
            queue[np.uint64(tail), 0], queue[np.uint64(tail), 1] = word, word & opening
            tail += (word & opening != 0) & (_cards_left(word) <= fewest_cards + lag)
        while head < tail:
            word, playable = queue[np.uint64(head), 0], queue[np.uint64(head), 1]
            card = cards[np.uint64(count_bits(np.uint64(~playable & playable - 1)))]
            playable &= playable - 1
            queue[np.uint64(head), 1] = playable
            head += playable == 0
            after = word - card["step"]
            number = np.uint64(after >> _CARD_BITS)
            tops = tops_seen[number]
            tops_seen[number] = tops | card["rank_bit"]
            reached[np.uint64(count)] = after
            count += tops == 0
            following = after & card["takes"]
            queue[np.uint64(tail), 0], queue[np.uint64(tail), 1] = after, following
            tail += (following != 0) & (tops & card["rank_bit"] == 0)

        for word in reached[before:count]:
            draws[np.uint64(word >> _CARD_BITS)] = drawn
            if _cards_left(word) < fewest_cards:
                best, fewest_cards = word, _cards_left(word)
        if until_clear and fewest_cards == 0:
            break
    return best >> _CARD_BITS


@compiled
def _cards_left(word: int) -> int:
    cards = 0
    for bit in range(len(_HEIGHT_BITS)):
        cards += count_bits(np.uint64(word & _HEIGHT_BITS[bit])) << bit
    return cards
