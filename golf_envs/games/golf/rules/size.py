"""How much of a deal is laid out. The cards that a smaller Golf leaves over take no part."""

from typing import NamedTuple

from golf_envs.core.checks import whole_number
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, STOCK


class Size(NamedTuple):
    columns: int = COLUMNS
    depth: int = DEPTH
    stock_size: int = STOCK

    @classmethod
    def checked(cls, columns: int, depth: int, stock_size: int) -> "Size":
        return cls(
            whole_number("columns", columns, 1, COLUMNS),
            whole_number("depth", depth, 1, DEPTH),
            whole_number("stock_size", stock_size, 1, STOCK),  # With none, a hole might not start.
        )

    @property
    def tableau(self) -> int:
        return self.columns * self.depth

    @property
    def solving_seconds(self) -> float:
        """Roughly what an exact solve takes: it grows with the tableaux and the possible stocks."""
        return 0.0015 + 1e-9 * (self.depth + 1) ** self.columns * 1.78**self.stock_size

    @property
    def options(self) -> dict[str, int]:
        """The parts that differ from full-size Golf."""
        return {name: n for name, n in self._asdict().items() if n != self._field_defaults[name]}

    @property
    def suffix(self) -> str:
        """The options, to end a title."""
        return "".join(f", {name}={value}" for name, value in self.options.items())

    def cut(self, deal: Board) -> Board:
        """A whole deal's first columns, the first cards dealt to each, and its first draws."""
        columns = [cards[: self.depth] for cards in deal.columns[: self.columns]]
        empty = [()] * (COLUMNS - self.columns)
        return Board((*columns, *empty), deal.top, deal.stock[: self.stock_size])

    def fitting(self, board: Board) -> Board:
        if self.cut(board) != board:
            raise ValueError(
                f"board: has more cards than fit this Golf{self.suffix}; remove some, or enlarge it"
            )
        return board


FULL_SIZE = Size()
