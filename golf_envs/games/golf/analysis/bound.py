"""Golf's best scores with the stock known, by one solve a hole."""

import time

import numpy as np

from golf_envs.evaluation.matches.playing import RESULT, Played
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.known_stock import solve_board


def play_best_lines(game: Golf, seed: int, deals: range) -> Played:
    """The games of `clairvoyant`, which has only its observation and so solves at every move."""
    goal = Goal(game.rules, game.stock_bonus, "score")
    states = game.start(seed, np.arange(deals.start, deals.stop))
    seconds = 0.0
    for state in states[:, None]:
        for _ in range(game.holes):
            start = time.thread_time()
            line = solve_board(Board.of(state[0]["hole"]), goal).actions
            seconds += time.thread_time() - start
            for action in np.array(line, np.int64)[:, None]:
                game.step(state, action)
    results = np.zeros((len(deals), 1), RESULT)
    results["score"], results["won"] = game.results(states)
    results["value"] = results["score"]
    return Played(results[:, None], np.array([states["moves"].sum()]), np.array([seconds]), [])
