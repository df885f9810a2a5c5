"""A position as the solvers hold it."""

from collections.abc import Callable, Iterator
from math import nan
from typing import NamedTuple

import numpy as np

from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.rules import can_play
from golf_envs.games.golf.rules.state import COLUMNS, RANKS


class Position(NamedTuple):
    """What a player sees, in a form that can be a dictionary key."""

    columns: tuple[tuple[int, ...], ...]  # Ranks, exposed card first.
    top: int
    unseen: tuple[int, ...]  # The stock's ranks, sorted.

    @classmethod
    def of(cls, view: np.void) -> "Position":
        columns = tuple(tuple(filter(None, ranks)) for ranks in view["columns"].tolist())
        unseen = np.repeat(np.arange(1, RANKS + 1), view["unseen"])
        return cls(columns, int(view["top"]), tuple(unseen.tolist()))

    @classmethod
    def of_board(cls, board: Board) -> "Position":
        columns = tuple(tuple(card // 4 + 1 for card in cards[::-1]) for cards in board.columns)
        return cls(
            columns, board.top // 4 + 1, tuple(sorted(card // 4 + 1 for card in board.stock))
        )

    @property
    def cards_left(self) -> int:
        return sum(map(len, self.columns))

    def plays(self, rules: int) -> Iterator[tuple[int, "Position"]]:
        """Each column that can be played, with the position that follows."""
        for column, ranks in enumerate(self.columns):
            if ranks and can_play(rules, self.top, ranks[0]):
                columns = (*self.columns[:column], ranks[1:], *self.columns[column + 1 :])
                yield column, Position(columns, ranks[0], self.unseen)

    @property
    def can_draw(self) -> bool:
        return bool(self.unseen) and any(self.columns)


def value_runs(
    start: Position, rules: int, stopping: Callable[[Position], int]
) -> dict[Position, list[float]]:
    """Each action's value, NaN where illegal, in every position that plays alone can lead to.

    `stopping` gives the value of drawing, or of the hole's end where there is nothing to draw.
    """
    values: dict[Position, list[float]] = {}
    _visit(start, rules, stopping, values, {})
    return values


# A closure that called itself would be a cycle, and keep `stopping`'s table from being freed.
def _visit(
    position: Position,
    rules: int,
    stopping: Callable[[Position], int],
    values: dict[Position, list[float]],
    best: dict[Position, int],
) -> int:
    if position not in best:
        stop = stopping(position)
        plays = {
            column: _visit(after, rules, stopping, values, best)
            for column, after in position.plays(rules)
        }
        values[position] = [plays.get(column, nan) for column in range(COLUMNS)]
        values[position].append(stop if position.can_draw else nan)
        best[position] = max([stop, *plays.values()])
    return best[position]
