"""Golf's fast baselines."""

import numpy as np

from golf_envs.agents.base import COMPILED_COST, Agent
from golf_envs.agents.random import Random
from golf_envs.core.jit import compiled, kernel
from golf_envs.games.golf.rules import runs
from golf_envs.games.golf.rules.game import GolfGame
from golf_envs.games.golf.rules.observation import views_of
from golf_envs.games.golf.rules.rules import KING, PLAYABLE_RANKS, goes_on
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, DRAW, RANKS, STOCK, View


class Greedy(Random):
    """A playable card at random, or else a draw."""

    def candidates(self, masks: np.ndarray) -> np.ndarray:
        candidates = masks.copy()
        candidates[:, DRAW] &= ~masks[:, :DRAW].any(axis=1)
        return candidates


@compiled
def _last_resort(mask: np.ndarray) -> int:
    """A draw, or else whatever the mask allows: it has the last word over the agent's rules."""
    for action in range(DRAW, -1, -1):
        if mask[action]:
            return action
    return DRAW


@kernel
def _longest_run(
    views: np.ndarray, masks: np.ndarray, rules: int, walks: np.ndarray, actions: np.ndarray
) -> None:
    walk = walks[0]
    for row in range(len(views)):
        view, best = views[row], 0
        actions[row] = _last_resort(masks[row])
        runs.begin(walk, view)
        while runs.advance(walk, view, rules):
            column = walk["path"][0]
            merit = walk["length"] * (DEPTH + 1) + runs.height(view, column)
            if merit > best and masks[row, column]:
                best, actions[row] = merit, column


class LongestRun(Agent):
    """Starts the longest run, from the taller column on a tie. Draws only when stuck."""

    game: GolfGame
    cost = COMPILED_COST

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(masks), np.int64)
        _longest_run(
            views_of(observations), masks, self.game.rules, np.zeros(1, runs.WALK), actions
        )
        return actions


# What `king_aware` counts against a position, in cards; scripts/fit_king_aware.py fits them.
COSTS = np.array([0.705, 0.254, 0.537, 0.017, 2.981, 0.803, 0.238, 0.574])
STRANDED, SCARCE, BURIED, TALL, MISSES, KINGS, UNLINKED, NO_DRAW_FITS = range(len(COSTS))


@compiled
def _cost(walk: runs.Walk, view: View, rules: int, costs: np.ndarray, risks: np.ndarray) -> float:
    """How badly placed the cards are that the walk's run leaves, when a draw comes next."""
    remaining, stock = walk["remaining"], view["stock_left"]
    cost = 0.0
    for rank in range(1, RANKS + 1):
        # Each card needs a neighbouring rank under it, from the tableau or from the stock.
        in_tableau, in_stock = 0, 0
        for under in (rank % RANKS + 1, (rank - 2) % RANKS + 1):
            if goes_on(rules, under, rank):
                in_tableau += remaining[under]
                in_stock += view["unseen"][under - 1]
        cards = remaining[rank]
        stranded = max(0, cards - in_tableau - in_stock)
        risks[rank] = cards / (cards + 0.5 * in_tableau + in_stock + 1e-9)
        cost += costs[STRANDED] * stranded + costs[SCARCE] * cards * risks[rank]
        cost += costs[NO_DRAW_FITS] * cards * (in_stock == 0)
    exposed = 0
    for column in range(COLUMNS):
        ranks, first = view["columns"][column], walk["taken"][column]
        height = runs.height(view, column) - first
        exposed |= 1 << walk["exposed"][column]
        cost += costs[TALL] * height * height * (STOCK + 4) / (stock + 4)
        for depth in range(first, first + height - 1):
            cost += costs[BURIED] * risks[ranks[depth]] * (first + height - 1 - depth)
            cost += costs[UNLINKED] * (1 - goes_on(rules, ranks[depth], ranks[depth + 1]))
    misses = 0
    for rank in range(1, RANKS + 1):
        misses += view["unseen"][rank - 1] * (PLAYABLE_RANKS[rules, rank] & exposed == 0)
    ends_runs = PLAYABLE_RANKS[rules, KING] == 0
    return (
        cost + costs[MISSES] * misses / max(stock, 1) + costs[KINGS] * remaining[KING] * ends_runs
    )


@kernel(allocates=True)
def _king_aware(
    views: np.ndarray,
    masks: np.ndarray,
    rules: int,
    costs: np.ndarray,
    walks: np.ndarray,
    actions: np.ndarray,
) -> None:
    walk, risks = walks[0], np.zeros(RANKS + 1)
    for row in range(len(views)):
        view = views[row]
        runs.begin(walk, view)
        cards, can_draw = walk["remaining"].sum(), view["stock_left"] > 0
        actions[row] = _last_resort(masks[row])
        best = -_cost(walk, view, rules, costs, risks) if masks[row, DRAW] else -np.inf
        while runs.advance(walk, view, rules):
            merit = float(walk["length"])
            if can_draw and walk["length"] < cards:
                merit -= _cost(walk, view, rules, costs, risks)
            if merit > best and masks[row, walk["path"][0]]:
                best, actions[row] = merit, walk["path"][0]


class KingAware(Agent):
    """Plays the run that leaves the best position, and may stop short or draw instead.

    A King goes only on a Queen and ends the run, so Queens, and the Jacks that reach them, are
    kept back while Kings need them. The same count protects every other scarce rank.
    """

    game: GolfGame
    cost = COMPILED_COST
    costs = COSTS

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(masks), np.int64)
        walks = np.zeros(1, runs.WALK)
        _king_aware(views_of(observations), masks, self.game.rules, self.costs, walks, actions)
        return actions
