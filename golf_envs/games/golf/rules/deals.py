"""PySolFC's numbered deals."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as PySolGame
from pysol_cards.random_base import RandomBase

from golf_envs.core.checks import whole_number
from golf_envs.core.deal_lists import MAX_DEAL
from golf_envs.games.golf.rules.board import Board, parse_board
from golf_envs.games.golf.rules.size import FULL_SIZE, Size


def numbered_deal(number: int) -> Board:
    number = whole_number("deal", number, 1, MAX_DEAL)
    game = PySolGame("golf", number, RandomBase.DEALS_PYSOLFC, 13)
    return parse_board(game.calc_layout_string(CardRenderer(True)))


def position(deal_or_board: int | str, size: Size = FULL_SIZE) -> Board:
    """The board of a deal number, or of board text."""
    if isinstance(deal_or_board, str):
        return size.fitting(parse_board(deal_or_board))
    return size.cut(numbered_deal(deal_or_board))


@lru_cache(maxsize=4)
def packs_of(numbers: Iterable[int]) -> np.ndarray:
    """One row a deal, in the order of a hole's `cards`."""
    rows = [
        [card for column in board.columns for card in column[::-1]] + [board.top, *board.stock]
        for board in map(numbered_deal, numbers)
    ]
    return np.array(rows, np.uint8, ndmin=2)
