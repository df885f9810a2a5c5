"""The exact value of each action with the stock hidden."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from golf_envs.core.checks import shown
from golf_envs.games.golf.options import Objective, Rules
from golf_envs.games.golf.rules.deals import position as board_of
from golf_envs.games.golf.rules.size import Size
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, STOCK
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB, ExactTable, TooLarge
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.position import Position, value_runs

_HOLES_KEPT = 4  # So that one solver can serve every seat of a match.


@dataclass(frozen=True, eq=False)
class OptimalValues:
    """What `optimal_values` returns: V* and Q* of one position."""

    value: float
    """Best play's expected score, where lower is better, or its chance to win."""
    action_values: np.ndarray
    """The same after each action: floats of shape `(8,)`, NaN where it is illegal."""


def optimal_values(
    deal: int | str,
    rules: Rules = "strict",
    stock_bonus: bool = False,
    objective: Objective = "score",
    memory_gb: float = MEMORY_LIMIT_GB,
    *,
    columns: int = COLUMNS,
    depth: int = DEPTH,
    stock_size: int = STOCK,
) -> OptimalValues:
    """Solve Golf by expectimax, for a player who cannot see the order of the stock.

    The player knows which ranks it holds, as an observation does, and every order is as likely.

    Args:
        deal: A PySolFC deal number, or board text.
        objective: `"score"` for the expected score, or `"win"` for the chance to clear the tableau.
        memory_gb: The most memory that it may take.
        rules, stock_bonus, columns, depth, stock_size: As in `GolfOptions`.

    Returns:
        The exact value of the position, and of each action.

    Raises:
        ValueError: The deal or an option is bad, or the position needs more than `memory_gb`, which
            is found before the solving starts.

    Example:
        >>> best = golf_envs.optimal_values(906, depth=3, stock_size=6)
        >>> best.value == float(np.nanmin(best.action_values))
        True
    """
    goal = Goal.checked(rules, stock_bonus, objective)
    board = board_of(deal, Size.checked(columns, depth, stock_size))
    return HiddenStockSolver(goal, memory_gb).solve(Position.of_board(board))


def checked_memory(memory_gb: float) -> float:
    if isinstance(memory_gb, bool) or not isinstance(memory_gb, int | float | np.number):
        raise TypeError(f"memory_gb must be a number, not {shown(memory_gb)}")
    if not memory_gb > 0:
        raise ValueError(f"memory_gb must be above 0, not {memory_gb}")
    return float(memory_gb)


@dataclass(eq=False)
class _Hole:
    """A solved table, and the positions so far that its root is known to lead to."""

    table: ExactTable
    values: dict[Position, list[float]] = field(default_factory=dict)
    stocks: dict[tuple, Counter] = field(default_factory=dict)  # The first met, by tableau.

    def leads_to(self, position: Position) -> bool:
        """Whether the position has been met, or follows from one that has by draws alone."""
        stock = self.stocks.get(position.columns, Counter())
        return position in self.values or Counter((position.top, *position.unseen)) <= stock


class HiddenStockSolver:
    """Values positions exactly, and keeps its work for those that follow in the same hole.

    What it has kept changes only the time taken: the values are the same to the last bit.
    """

    def __init__(self, goal: Goal, memory_gb: float = MEMORY_LIMIT_GB) -> None:
        self.goal, self.memory_gb = goal, checked_memory(memory_gb)
        self._holes: list[_Hole] = []

    def solve(self, position: Position) -> OptimalValues:
        goal, values = self.goal, self.action_values(position)
        if np.isnan(values).all():
            ending = goal.final_values[position.cards_left, len(position.unseen)]
            return OptimalValues(float(goal.in_units(ending)), values)
        return OptimalValues(float(values[goal.best(values)]), values)

    def action_values(self, position: Position) -> np.ndarray:
        """In the objective's units, and NaN where illegal."""
        hole = self._kept_hole(position) or _Hole(self._solve(position))
        self._holes.append(hole)
        if position not in hole.values:
            runs = value_runs(position, self.goal.rules, hole.table.stopping)
            hole.values |= runs
            stock = Counter(position.unseen)
            hole.stocks = {stop.columns: stock for stop in runs} | hole.stocks
        return self.goal.in_units(np.array(hole.values[position]))

    def _kept_hole(self, position: Position) -> _Hole | None:
        """Take out the hole that the position belongs to. It is no use for a stock not kept."""
        for hole in reversed(self._holes):
            if hole.leads_to(position):
                self._holes.remove(hole)
                return hole if hole.table.keeps(position) else None
        return None

    def _solve(self, position: Position) -> ExactTable:
        del self._holes[: 1 - _HOLES_KEPT]
        if held_gb := sum(hole.table.gigabytes for hole in self._holes):
            with suppress(TooLarge):
                return ExactTable(position, self.goal, self.memory_gb - held_gb)
        self._holes.clear()
        return ExactTable(position, self.goal, self.memory_gb)
