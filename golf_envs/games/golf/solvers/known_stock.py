"""The best score when the order of the stock is known, and a line of play that reaches it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from golf_envs.games.golf.options import Rules
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.deals import position as board_of
from golf_envs.games.golf.rules.rules import can_play
from golf_envs.games.golf.rules.size import Size
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, DRAW, STOCK, TABLEAU
from golf_envs.games.golf.solvers.fewest_draws import fewest_draws
from golf_envs.games.golf.solvers.goal import Goal, final_scores
from golf_envs.games.golf.solvers.position import Position
from golf_envs.games.golf.solvers.tableaux import ranks_of, strides_of

_NARROW_LAG = 8


@dataclass(frozen=True)
class Solution:
    """What `solve` returns."""

    score: int
    """The best score that the deal allows. Lower is better."""
    actions: list[int]
    """Those of a whole hole that ends with it."""


def solve(
    deal: int | str,
    rules: Rules = "strict",
    stock_bonus: bool = False,
    *,
    columns: int = COLUMNS,
    depth: int = DEPTH,
    stock_size: int = STOCK,
) -> Solution:
    """Solve Golf with perfect information: for a player who knows the order of the stock.

    The score is a bound, which a player who cannot see the stock may not reach.

    Args:
        deal: A PySolFC deal number, or board text.
        rules, stock_bonus, columns, depth, stock_size: As in `GolfOptions`.

    Returns:
        The best score, and a line of play that reaches it.

    Raises:
        ValueError: The deal is no deal or board, or an option has a bad value.

    Example:
        >>> solution = golf_envs.solve(906)
        >>> env = gym.make("golf_envs:GolfSolitaire-v0")
        >>> observation, info = env.reset(options={"deal": 906})
        >>> [env.step(action)[4]["score"] for action in solution.actions][-1] == solution.score
        True
    """
    goal = Goal.checked(rules, stock_bonus)
    return solve_board(board_of(deal, Size.checked(columns, depth, stock_size)), goal)


def solve_board(board: Board, goal: Goal) -> Solution:
    return best_line(Position.of_board(board), [card // 4 + 1 for card in board.stock], goal)


def best_line(position: Position, stock: list[int], goal: Goal) -> Solution:
    """`stock` has the ranks in drawing order."""
    tops = [(rank,) for rank in (position.top, *stock)]
    # Without the bonus any win is a best line, and a narrow search finds most of them.
    for lag in (TABLEAU,) if goal.stock_bonus else (_NARROW_LAG, TABLEAU):
        draws, best = fewest_draws(position, goal.rules, tops, until_clear=True, lag=lag)
        if best == 0:
            break
    actions = _line_to(best, position, stock, goal.rules, draws)
    drawn = actions.count(DRAW)
    cards_left = position.cards_left - (len(actions) - drawn)
    if cards_left:
        actions += [DRAW] * (len(stock) - drawn)
    stock_left = len(stock) - actions.count(DRAW)
    return Solution(int(final_scores(goal.stock_bonus)[cards_left, stock_left]), actions)


def _line_to(
    target: int, position: Position, stock: list[int], rules: int, draws: np.ndarray
) -> list[int]:
    """The actions that reach a tableau as the search did, found by walking back from it."""
    strides, ranks = strides_of(position).tolist(), ranks_of(position).tolist()
    radices = [len(cards) + 1 for cards in position.columns]
    tops, full = [position.top, *stock], len(draws) - 1

    @cache
    def run_to(number: int, drawn: int, next_rank: int | None) -> tuple[int, list[int]] | None:
        """A run on the latest card drawn that gets here: its first tableau, and its plays."""
        starts_here = number == full or draws[number] < drawn
        if starts_here and next_rank and can_play(rules, tops[drawn], next_rank):
            return number, []
        for column, stride in enumerate(strides):
            rank = ranks[column][number // stride % radices[column] + 1]
            fits = rank and (next_rank is None or can_play(rules, rank, next_rank))
            parent = number + stride
            if fits and draws[parent] <= drawn and (run := run_to(parent, drawn, rank)):
                return run[0], [*run[1], column]
        return None

    actions: list[int] = []
    while target != full:
        drawn = int(draws[target])
        run = run_to(target, drawn, None)
        assert run is not None
        target, plays = run
        actions = [DRAW] * (drawn - int(draws[target])) + plays + actions
    return actions
