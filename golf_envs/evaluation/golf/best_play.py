"""Each episode's exact optimum, and best play's score on its very stock order.

They are shipped for the suite `golf-solved-v1`, and worked out on the spot for a small Golf.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from golf_envs.core.streams import derive_seed
from golf_envs.solitaire.game import Golf
from golf_envs.solitaire.size import FULL_SIZE
from golf_envs.solitaire.solvers.exact import MEMORY_LIMIT_GB, ExactTable
from golf_envs.solitaire.solvers.goal import Goal
from golf_envs.solitaire.solvers.position import Position, value_runs

SOLVED_DEALS = Path(__file__).with_name("solved_deals_v1.csv")
"""A row for each deal from 1: its number, its optimum, and a score for each of its stock orders."""
SUITE_SEED = derive_seed("evaluation", 1004)
SOLVING_SECONDS = 15.0
"""About the most that is spent on a small Golf, by `Size.solving_seconds`."""


class BestPlay(NamedTuple):
    """For an env seed's first episodes. They may stop short once every deal has come round."""

    optima: np.ndarray
    scores: np.ndarray
    fresh_luck: bool
    """The stocks are shuffled, so the scores average the optima, however the deals were chosen."""


def best_play(game: Golf, seed: int, episodes: int) -> BestPlay | None:
    """None if it would take long."""
    if game.open_stock:
        return None
    if game.size == FULL_SIZE:
        known = _shipped(game, seed, episodes)
    else:
        known = _first_episodes(game, seed, episodes) if episodes <= most_solved(game) else None
    return known and BestPlay(*known, game.shuffle_stock or "deals" not in game.options)


def most_solved(game: Golf) -> int:
    """The episodes of a small Golf that are solved on the spot."""
    return int(SOLVING_SECONDS / (game.holes * game.size.solving_seconds))


def is_shipped(game: Golf) -> bool:
    usual = game.options["rules"] == "strict" and game.holes == 1 and not game.stock_bonus
    listed = game.distinct_episodes and max(game.options["deals"]) <= len(solved_deals())
    return bool(usual and game.shuffle_stock and listed)


def mean_optimum(game: Golf, seed: int, episodes: int) -> float | None:
    """For random deals of the usual game, the solved deals stand in for those of the seed."""
    if known := best_play(game, seed, episodes):
        return float((known.optima if known.fresh_luck else known.scores).mean())
    usual = Golf().options
    differing = {name for name, value in game.options.items() if value != usual.get(name)}
    if differing <= {"shuffle_stock", *game.form._fields}:
        return float(solved_deals()[:, 1].mean())
    return None


def _shipped(game: Golf, seed: int, episodes: int) -> tuple[np.ndarray, np.ndarray] | None:
    if not is_shipped(game):
        return None
    table, deals = solved_deals(), list(dict.fromkeys(game.options["deals"]))
    scores = table[:, 2:].T.ravel()
    optima = np.resize(table[np.array(deals) - 1, 1], min(episodes, len(scores)))
    same_stocks = seed == SUITE_SEED and deals == table[:, 0].tolist() and episodes <= len(scores)
    return optima, scores[:episodes] if same_stocks else optima  # No luck is then taken out.


@cache
def solved_deals() -> np.ndarray:
    return np.loadtxt(SOLVED_DEALS, delimiter=",", ndmin=2)


@lru_cache(maxsize=4)
def _first_episodes(game: Golf, seed: int, episodes: int) -> tuple[np.ndarray, np.ndarray]:
    return play_best(game, seed, np.arange(episodes))


def play_best(
    game: Golf, seed: int, episodes: np.ndarray, memory_gb: float = MEMORY_LIMIT_GB
) -> tuple[np.ndarray, np.ndarray]:
    """Play as `optimal` does. Neighbouring episodes with one tableau share its solve."""
    goal = Goal(game.rules, game.stock_bonus, "score")
    solve_deal = lru_cache(maxsize=1)(lambda root: ExactTable(root, goal, memory_gb))
    states, optima = game.start(seed, episodes), np.zeros(len(episodes))
    for row, state in enumerate(states[:, None]):
        view = state[0]["hole"]["view"]
        for holes_left in reversed(range(game.holes)):
            root = Position.of(view)
            table = solve_deal(root)
            worths = value_runs(root, goal.rules, table.stopping)
            optima[row] += goal.in_units(np.nanmax(worths[root]))
            while (legal := int(state["legal"][0])) and view["holes_left"] == holes_left:
                action = legal.bit_length() - 1
                if legal != 1 << action:
                    if (here := Position.of(view)) not in worths:
                        table = table if table.keeps(here) else ExactTable(here, goal, memory_gb)
                        worths = value_runs(here, goal.rules, table.stopping)
                    action = goal.best(goal.in_units(np.array(worths[here])))
                game.step(state, np.array([action], np.int64))
    return optima, game.results(states)[0][:, 0].astype(float)
