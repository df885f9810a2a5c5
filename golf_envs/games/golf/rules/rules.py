"""The rules of one hole of Golf. A `view` is what a player sees; a `hole` also has the stock."""

import numpy as np

from golf_envs.core.jit import compiled, kernel
from golf_envs.core.streams import shuffle
from golf_envs.games.golf.rules.state import (
    COLUMNS,
    DEPTH,
    DRAW,
    FIRST_PILE_CARD,
    PACK,
    RANKS,
    STOCK,
    TABLEAU,
    Hole,
    View,
)

RULE_SETS = ("strict", "queens_on_kings", "wrap")
"""Compiled code names a rule set by its index here."""

ACE, QUEEN, KING = 1, 12, 13


def can_play(rules: int, top: int, rank: int) -> bool:
    """Whether a card of `rank` goes on a pile that shows `top`. Rank 0 is no card."""
    if rank == 0 or top == 0:
        return False
    if {top, rank} == {ACE, KING}:
        return RULE_SETS[rules] == "wrap"
    if top == KING:
        return rank == QUEEN and RULE_SETS[rules] != "strict"
    return abs(top - rank) == 1


_RANKS = range(RANKS + 1)
PLAYABLE_RANKS = np.array(
    [
        [sum(can_play(rules, top, rank) << rank for rank in _RANKS) for top in _RANKS]
        for rules in range(len(RULE_SETS))
    ]
)
"""`can_play` for compiled code: by rule set and top rank, one bit a rank."""


@compiled
def goes_on(rules: int, top: int, rank: int) -> int:
    return PLAYABLE_RANKS[np.uint64(rules), np.uint64(top)] >> rank & 1


@compiled
def legal_actions(view: View, rules: int) -> int:
    """One bit an action. With none set, the hole is over."""
    playable = PLAYABLE_RANKS[np.uint64(rules), np.uint64(view["top"])]
    actions, occupied = 0, 0
    for column in range(COLUMNS):
        rank = view["columns"][column, 0]
        actions |= (playable >> rank & 1) << column
        occupied |= rank
    return actions | int((view["stock_left"] > 0) & (occupied > 0)) << DRAW


@kernel
def legal_in(holes: np.ndarray, rules: int) -> int:
    """`legal_actions` for Python callers, of the first hole in an array."""
    return legal_actions(holes[0]["view"], rules)


@compiled
def rank_of(card: int) -> int:
    return (card >> 2) + 1


@compiled
def shuffle_pack(hole: Hole, key: np.uint64) -> None:
    for card in range(PACK):
        hole["cards"][card] = card
    shuffle(hole["cards"], PACK, key)


@compiled
def lay_out(hole: Hole) -> None:
    """Start a hole from the whole pack, in the order of `hole["cards"]`."""
    view, cards = hole["view"], hole["cards"]
    for column in range(COLUMNS):
        hole["taken"][column] = 0
        for depth in range(DEPTH):
            view["columns"][column, depth] = rank_of(cards[column * DEPTH + depth])
    for rank in range(RANKS):
        view["unseen"][rank] = 0
    for place in range(PACK - STOCK, PACK):
        view["unseen"][np.uint64(rank_of(cards[place]) - 1)] += 1
    view["stock_left"] = STOCK
    hole["cards_left"] = TABLEAU
    _put_on_pile(hole, cards[FIRST_PILE_CARD])


@compiled(inline=False)
def cut_down(hole: Hole, columns: int, depth: int, stock_size: int) -> None:
    """Make a hole that has just been laid out smaller, as `Size.cut` does a board."""
    view, cards = hole["view"], hole["cards"]
    for column in range(COLUMNS):
        for _ in range(DEPTH - depth if column < columns else DEPTH):
            _take(hole, column)
    for place in range(PACK - STOCK + stock_size, PACK):
        view["unseen"][rank_of(cards[place]) - 1] -= 1
    for back in range(1, stock_size + 1):
        cards[PACK - back] = cards[PACK - STOCK + stock_size - back]
    view["stock_left"] = stock_size


@compiled(inline=False)
def shuffle_stock(hole: Hole, key: np.uint64) -> None:
    left = hole["view"]["stock_left"]
    shuffle(hole["cards"][PACK - left :], left, key)


@compiled
def play(hole: Hole, action: int) -> None:
    """Make a legal move."""
    view = hole["view"]
    if action == DRAW:
        _put_on_pile(hole, hole["cards"][np.uint64(PACK - view["stock_left"])])
        view["stock_left"] -= 1
        view["unseen"][np.uint64(view["top"] - 1)] -= 1
    else:
        column = np.uint64(action)
        _put_on_pile(hole, hole["cards"][np.uint64(action * DEPTH + hole["taken"][column])])
        _take(hole, action)


@compiled
def _take(hole: Hole, column: int) -> None:
    ranks, place = hole["view"]["columns"], np.uint64(column)
    hole["taken"][place] += 1
    hole["cards_left"] -= 1
    for depth in range(DEPTH - 1):
        ranks[place, depth] = ranks[place, depth + 1]
    ranks[place, DEPTH - 1] = 0


@compiled
def _put_on_pile(hole: Hole, card: int) -> None:
    hole["top_card"] = card
    hole["view"]["top"] = rank_of(card)


@compiled
def score(hole: Hole, stock_bonus: bool) -> int:
    """The cards left; with the bonus, a cleared tableau scores minus the cards in the stock."""
    if stock_bonus and hole["cards_left"] == 0:
        return -int(hole["view"]["stock_left"])
    return int(hole["cards_left"])
