"""Numbering the sets of cards that can still be in the stock.

Four unseen cards are told apart as the bits of a lane's number, so sixteen stocks are solved at
once. The rest count only by rank, as the digits of a block's number. Blocks are solved in order
of size, and a block's place is its index in that order.
"""

from collections import Counter
from math import prod
from typing import NamedTuple

import numpy as np

from golf_envs.games.golf.rules.rules import can_play
from golf_envs.games.golf.solvers.lanes import LANE_BITS
from golf_envs.games.golf.solvers.position import Position


class Stocks(NamedTuple):
    lane_ranks: np.ndarray  # By bit of a lane's number; 0 if the stock has too few cards.
    ranks: np.ndarray  # By digit of a block's number.
    strides: np.ndarray
    counts: np.ndarray  # By digit and block. The last block is the whole stock.
    order: np.ndarray  # By place: the block.
    places: np.ndarray  # By block.


def count_stocks(position: Position) -> int:
    return prod(count + 1 for count in Counter(position.unseen).values())


def stocks_of(position: Position, rules: int) -> Stocks:
    copies = Counter(position.unseen)
    tableau = Counter(rank for column in position.columns for rank in column)
    uses = {
        top: sum(count for rank, count in tableau.items() if can_play(rules, top, rank))
        for top in copies
    }
    # Lanes are wasted on a rank's second copy, and on tableaux that only some lanes can reach.
    cards = sorted(position.unseen, key=lambda rank: (copies[rank], uses[rank], rank))
    lane_ranks = [*cards, *[0] * LANE_BITS][:LANE_BITS]
    rest = Counter(cards[LANE_BITS:])
    sizes = np.array([count + 1 for count in rest.values()], np.int64)
    strides = np.cumprod(sizes) // sizes
    counts = np.arange(sizes.prod()) // strides[:, None] % sizes[:, None]
    # Neighbours with as many ranks as each other keep the solver's branches predictable.
    order = np.lexsort((np.count_nonzero(counts, axis=0), counts.sum(axis=0)))
    ranks = np.array(list(rest), np.int64)
    return Stocks(np.array(lane_ranks), ranks, strides, counts, order, np.argsort(order))


def locate(unseen: tuple[int, ...], stocks: Stocks) -> tuple[int, int]:
    """The place and lane of a part of the stock."""
    cards, lane = list(unseen), 0
    for bit, rank in enumerate(stocks.lane_ranks.tolist()):
        if rank in cards:
            cards.remove(rank)
            lane |= 1 << bit
    strides = dict(zip(stocks.ranks.tolist(), stocks.strides.tolist(), strict=True))
    return int(stocks.places[sum(strides[rank] for rank in cards)]), lane


def locate_all(unseen: np.ndarray, stocks: Stocks) -> tuple[np.ndarray, np.ndarray]:
    """`locate` for many stocks, each given as its count of every rank from the Ace."""
    counts, lanes = np.pad(unseen, [(0, 0), (1, 0)]), np.zeros(len(unseen), np.int64)
    for bit, rank in enumerate(stocks.lane_ranks):
        present = counts[:, rank] > 0
        counts[:, rank] -= present
        lanes[present] |= 1 << bit
    return stocks.places[counts[:, stocks.ranks] @ stocks.strides], lanes
