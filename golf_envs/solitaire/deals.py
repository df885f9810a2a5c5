"""PySolFC's numbered deals, and lists of them."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as PySolGame
from pysol_cards.random_base import RandomBase

from golf_envs.core.checks import is_list, shown, whole_number
from golf_envs.core.files import read_text
from golf_envs.solitaire.board import Board, parse_board
from golf_envs.solitaire.size import FULL_SIZE, Size

MAX_DEAL = 10**20 - 1
MAX_DEALS = 1_000_000

_RANGE = re.compile(r"([0-9]{1,30})(?:[-–]([0-9]{1,30}))?")


def numbered_deal(number: int) -> Board:
    number = whole_number("deal", number, 1, MAX_DEAL)
    game = PySolGame("golf", number, RandomBase.DEALS_PYSOLFC, 13)
    return parse_board(game.calc_layout_string(CardRenderer(True)))


def position(deal_or_board: int | str, size: Size = FULL_SIZE) -> Board:
    """The board of a deal number, or of board text."""
    if isinstance(deal_or_board, str):
        return size.fitting(parse_board(deal_or_board))
    return size.cut(numbered_deal(deal_or_board))


def parse_deal_numbers(text: str, source: object) -> list[int]:
    """Numbers and ranges like `1-100`, split by lines, spaces or commas. `#` starts a comment."""
    numbers: list[int] = []
    for line_number, line in enumerate(text.splitlines(), 1):
        place = f"{source}, line {line_number}"
        words = " ".join(line.partition("#")[0].split())
        if ambiguous := re.search(r"(?<![0-9,])[0-9]{1,3}(,[0-9]{3})+(?![0-9]|,[0-9])", words):
            raise ValueError(
                f"{place}: {shown(ambiguous[0])} could be one deal or several; "
                "remove the comma, or put a space after it"
            )
        for word in re.sub(r" ?([-–]) ?", r"\1", words).replace(",", " ").split():
            found = _RANGE.fullmatch(word)
            first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 1 <= first <= last <= MAX_DEAL:
                raise ValueError(
                    f"{place}: {shown(word)} is not a deal number, like 906, "
                    "or a rising range, like 1-100"
                )
            if len(numbers) + last - first >= MAX_DEALS:
                raise ValueError(f"{place}: the list passes the limit of {MAX_DEALS:,} deals")
            numbers += range(first, last + 1)
    return numbers


def deal_numbers(deals: Any) -> tuple[int, ...]:
    """The `deals` option: a sequence of deal numbers, or the path of a file of them."""
    if isinstance(deals, str | os.PathLike):
        deals = parse_deal_numbers(read_text(deals, limit=25 * MAX_DEALS), deals)
    if not is_list(deals):
        raise TypeError(f"deals must be a list of deal numbers or a path, not {shown(deals)}")
    if not 1 <= len(deals[: MAX_DEALS + 1]) <= MAX_DEALS:
        raise ValueError(f"deals must list from 1 to {MAX_DEALS:,} deals")
    return tuple(whole_number("each deal", number, 1, MAX_DEAL) for number in deals)


@lru_cache(maxsize=4)
def packs_of(numbers: Iterable[int]) -> np.ndarray:
    """One row a deal, in the order of a hole's `cards`."""
    rows = [
        [card for column in board.columns for card in column[::-1]] + [board.top, *board.stock]
        for board in map(numbered_deal, numbers)
    ]
    return np.array(rows, np.uint8, ndmin=2)
