"""Each episode's exact optimum, and best play's score on its very stock order.

They are shipped for the benchmark's suites, and worked out on the spot for another small Golf.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from golf_envs.core.game import Form
from golf_envs.core.protocols import BestPlay
from golf_envs.core.streams import derive_seed
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.size import FULL_SIZE, Size
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB, ExactTable
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.position import Position, value_runs

SOLVED = Path(__file__).with_name("solved")
"""A file a suite, with a row a deal: its number, its optimum, and a score for each stock order."""
SOLVED_SUITES = {
    FULL_SIZE: {"golf-solved-v1": 1004, "golf-solved-validation-v1": 1005},
    Size(7, 3, 6): {"golf-small-v1": 1006, "golf-small-validation-v1": 1007},
    Size(7, 4, 10): {"golf-medium-v1": 1008, "golf-medium-validation-v1": 1009},
}
"""Each with its seed."""
SOLVING_SECONDS = 15.0
"""About the most that is spent on a small Golf, by `Size.solving_seconds`."""


def best_play(game: Golf, seed: int, episodes: int) -> BestPlay | None:
    """None if it would take long."""
    if game.open_stock:
        return None
    known = _shipped(game, seed, episodes)
    if known is None and game.size != FULL_SIZE and episodes <= most_solved(game):
        known = _first_episodes(game, seed, episodes)
    return known and BestPlay(*known, game.shuffle_stock or "deals" not in game.options)


def most_solved(game: Golf) -> int:
    """The episodes of a small Golf that are solved on the spot."""
    return int(SOLVING_SECONDS / (game.holes * game.size.solving_seconds))


def shipped_suite(game: Golf) -> str | None:
    """The suite whose optima cover the game's list of deals."""
    usual = game.options["rules"] == "strict" and game.holes == 1 and not game.stock_bonus
    if usual and game.shuffle_stock and game.distinct_episodes:
        for suite in SOLVED_SUITES.get(game.size, ()):
            first, last = solved_deals(suite)[[0, -1], 0]
            if first <= min(game.options["deals"]) and max(game.options["deals"]) <= last:
                return suite
    return None


def usual_optimum(game: Golf) -> float | None:
    """For random deals of the usual game, the solved deals stand in."""
    usual = Golf().options
    differing = {name for name, value in game.options.items() if value != usual.get(name)}
    if differing <= {"shuffle_stock", *game.form._fields}:
        return float(solved_deals()[:, 1].mean())
    return None


def _shipped(game: Golf, seed: int, episodes: int) -> tuple[np.ndarray, np.ndarray] | None:
    if (suite := shipped_suite(game)) is None:
        return None
    table, deals = solved_deals(suite), list(dict.fromkeys(game.options["deals"]))
    scores = table[:, 2:].T.ravel()
    optima = np.resize(table[np.array(deals) - int(table[0, 0]), 1], min(episodes, len(scores)))
    own_seed = derive_seed("evaluation", SOLVED_SUITES[game.size][suite])
    same_stocks = seed == own_seed and deals == table[:, 0].tolist() and episodes <= len(scores)
    return optima, scores[:episodes] if same_stocks else optima  # No luck is then taken out.


@cache
def solved_deals(suite: str = "golf-solved-v1") -> np.ndarray:
    return np.loadtxt(SOLVED / f"{suite}.csv", delimiter=",", ndmin=2)


@lru_cache(maxsize=64)
def _solved_so_far(rules: str, seed: int) -> list[np.ndarray]:
    return [np.zeros((2, 0))]


def _first_episodes(game: Golf, seed: int, episodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each is solved once in a process, whatever the form in which it is shown."""
    rules = {name: value for name, value in game.options.items() if name not in Form._fields}
    kept = _solved_so_far(repr(rules), seed)
    if (have := (found := kept[0]).shape[1]) < episodes:
        found = kept[0] = np.hstack([found, play_best(game, seed, np.arange(have, episodes))])
    return found[0, :episodes], found[1, :episodes]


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
            values = value_runs(root, goal.rules, table.stopping)
            optima[row] += goal.in_units(np.nanmax(values[root]))
            while (legal := int(state["legal"][0])) and view["holes_left"] == holes_left:
                action = legal.bit_length() - 1
                if legal != 1 << action:
                    if (here := Position.of(view)) not in values:
                        table = table if table.keeps(here) else ExactTable(here, goal, memory_gb)
                        values = value_runs(here, goal.rules, table.stopping)
                    action = goal.best(goal.in_units(np.array(values[here])))
                game.step(state, np.array([action], np.int64))
    return optima, game.results(states)[0][:, 0].astype(float)
