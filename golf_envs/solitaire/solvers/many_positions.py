"""Exact action values for any number of positions in one hole, from a single solve."""

import numpy as np

from golf_envs.core.jit import kernel
from golf_envs.solitaire import runs
from golf_envs.solitaire.solvers.exact import ExactTable
from golf_envs.solitaire.solvers.goal import Goal
from golf_envs.solitaire.solvers.position import Position
from golf_envs.solitaire.solvers.stocks import locate_all, stocks_of
from golf_envs.solitaire.solvers.tableaux import strides_of
from golf_envs.solitaire.state import COLUMNS, DRAW


def action_values_of(views: np.ndarray, root: Position, goal: Goal, memory_gb: float) -> np.ndarray:
    """As `optimal_values` gives them, one row a view. `root` must be able to lead to each."""
    views, strides = np.ascontiguousarray(views), strides_of(root)
    numbers = np.count_nonzero(views["columns"], axis=2) @ strides
    places, lanes = locate_all(views["unseen"], stocks_of(root, goal.rules))
    rows, actions, taken = _run_ends(views, goal.rules, strides, np.zeros(1, runs.WALK)).T
    wanted = numbers[rows] - taken, places[rows]
    stopping = ExactTable(root, goal, memory_gb, wanted).stopping_at(*wanted, lanes[rows])
    worths = np.full((len(views), DRAW + 1), np.nan)
    np.fmax.at(worths, (rows, actions), stopping)
    worths[(views["stock_left"] == 0) | (numbers == 0), DRAW] = np.nan
    return goal.in_units(worths)


@kernel(allocates=True)
def _run_ends(views: np.ndarray, rules: int, strides: np.ndarray, walks: np.ndarray) -> np.ndarray:
    """For every run, the empty one too: its view, its first action, and the strides it takes."""
    walk, ends = walks[0], [0][:0]
    for row in range(len(views)):
        ends.extend((row, DRAW, 0))
        runs.begin(walk, views[row])
        while runs.advance(walk, views[row], rules):
            taken = 0
            for column in range(COLUMNS):
                taken += walk["taken"][column] * strides[column]
            ends.extend((row, walk["path"][0], taken))
    return np.array(ends).reshape(-1, 3)
