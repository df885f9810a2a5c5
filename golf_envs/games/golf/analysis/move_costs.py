"""What each move of a Golf agent costs: best play's expected score after it, less that before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from golf_envs.core.game import take, whole
from golf_envs.evaluation.matches.playing import Moves
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.state import DRAW
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.known_stock import solve_board
from golf_envs.games.golf.solvers.many_positions import action_values_of
from golf_envs.games.golf.solvers.position import Position

_PRECISION = 2e-5  # Values closer than this may differ only by rounding.


class MoveCosts(NamedTuple):
    costs: np.ndarray
    best_actions: np.ndarray
    legal: np.ndarray


def move_costs(game: Golf, seed: int, plays: Sequence[Moves]) -> list[MoveCosts]:
    """For several agents' plays of episodes with the same tableaux, which are solved once."""
    episodes = np.unique(plays[0].states["episode"])
    groups = [_hole_starts(game, seed, episodes), *(whole(play.states) for play in plays)]
    states = np.concatenate(groups).view(game.record)
    openings, *values = np.split(_values(game, states), np.cumsum([*map(len, groups)])[:-1])
    # By episode and holes left: what a forfeit gives away in the holes that are never played.
    wasted = game.size.tableau - np.nanmin(openings, axis=1).reshape(game.holes, -1)[::-1].T
    unplayed = wasted.cumsum(axis=1) - wasted

    found = []
    for (met, actions), own in zip(plays, values, strict=True):
        chosen = np.c_[own, np.full(len(own), np.nan)][np.arange(len(own)), actions]
        later = unplayed[episodes.searchsorted(met["episode"]), game.holes_left(met)]
        legal = ~np.isnan(chosen)
        costs = np.where(legal, chosen, met["hole"]["cards_left"] + later) - np.nanmin(own, axis=1)
        found.append(MoveCosts(costs * (costs > _PRECISION), np.nanargmin(own, axis=1), legal))
    return found


def _hole_starts(game: Golf, seed: int, episodes: np.ndarray) -> np.ndarray:
    """Each episode's first hole, then each one's second, and so on. Play changes no later deal."""
    states = game.start(seed, episodes)
    starts = [whole(states).copy()]
    for holes_left in range(game.holes - 1, 0, -1):
        while len(rows := np.flatnonzero(game.holes_left(states) == holes_left)):
            moving = take(states, rows)
            game.step(moving, game.observe(moving)[1].argmax(axis=1))
            whole(states)[rows] = whole(moving)
        starts.append(whole(states).copy())
    return np.concatenate(starts)


def _values(game: Golf, states: np.ndarray) -> np.ndarray:
    """Each action's value within its hole. Each hole's first state must be its opening."""
    goal = Goal(game.rules, game.stock_bonus, "score")
    values = np.full((len(states), DRAW + 1), np.nan)
    if game.open_stock:
        for row, action in np.argwhere(game.observe(states)[1]):
            after = game.finished_hole(states[row : row + 1], action)
            values[row, action] = solve_board(Board.of(after[0]["hole"]), goal).score
        return values
    for holes_left in range(game.holes):
        rows = game.holes_left(states) == holes_left
        views = states["hole"]["view"][rows]
        values[rows] = action_values_of(views, Position.of(views[0]), goal, MEMORY_LIMIT_GB)
    return values
