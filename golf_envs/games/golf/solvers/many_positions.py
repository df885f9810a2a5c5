"""Exact action values for any number of positions in one hole, from a single solve."""

from typing import NamedTuple

import numpy as np

from golf_envs.core.jit import kernel
from golf_envs.games.golf.rules import runs
from golf_envs.games.golf.rules.state import DEPTH, DRAW
from golf_envs.games.golf.solvers.exact import ExactTable
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.position import Position
from golf_envs.games.golf.solvers.stocks import locate_all, stocks_of
from golf_envs.games.golf.solvers.tableaux import strides_of


class RunValues(NamedTuple):
    """One entry for each run of each position, the empty run too, in order of position."""

    rows: np.ndarray
    actions: np.ndarray  # The first.
    tableaux: np.ndarray  # As `runs.tableau_of` numbers them.
    values: np.ndarray  # Of stopping where the run ends.


def action_values_of(views: np.ndarray, root: Position, goal: Goal, memory_gb: float) -> np.ndarray:
    """As `optimal_values` gives them, one row a view. `root` must be able to lead to each."""
    return by_action(views, run_values_of(views, root, goal, memory_gb), goal)


def run_values_of(views: np.ndarray, root: Position, goal: Goal, memory_gb: float) -> RunValues:
    views = np.ascontiguousarray(views)
    places, lanes = locate_all(views["unseen"], stocks_of(root, goal.rules))
    rows, actions, tableaux = _run_ends(views, goal.rules, np.zeros(1, runs.WALK)).T
    heights = np.count_nonzero(views["columns"], axis=2)[rows] - cards_taken(tableaux)
    wanted = heights @ strides_of(root), places[rows]
    stopping = ExactTable(root, goal, memory_gb, wanted).stopping_at(*wanted, lanes[rows])
    return RunValues(rows, actions, tableaux, stopping)


def by_action(views: np.ndarray, valued: RunValues, goal: Goal) -> np.ndarray:
    values = np.full((len(views), DRAW + 1), np.nan)
    np.fmax.at(values, (valued.rows, valued.actions), valued.values)
    values[(views["stock_left"] == 0) | ~views["columns"].any(axis=(1, 2)), DRAW] = np.nan
    return goal.in_units(values)


def cards_taken(tableaux: np.ndarray) -> np.ndarray:
    """From each column, on a new last axis."""
    return (tableaux[..., None] // runs.DIGITS % (DEPTH + 1)).astype(np.uint8)


@kernel(allocates=True)
def _run_ends(views: np.ndarray, rules: int, walks: np.ndarray) -> np.ndarray:
    walk, ends = walks[0], [0][:0]
    for row in range(len(views)):
        ends.extend((row, DRAW, 0))
        runs.begin(walk, views[row])
        while runs.advance(walk, views[row], rules):
            ends.extend((row, walk["path"][0], runs.tableau_of(walk)))
    return np.array(ends).reshape(-1, 3)
