"""Golf agents that play from the solvers."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.checks import one_of
from golf_envs.games.golf.rules.game import GolfGame
from golf_envs.games.golf.rules.observation import views_of
from golf_envs.games.golf.rules.state import DRAW, OPEN_LAYOUT
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB, TooLarge
from golf_envs.games.golf.solvers.goal import OBJECTIVES, Goal
from golf_envs.games.golf.solvers.hidden_stock import HiddenStockSolver
from golf_envs.games.golf.solvers.known_stock import best_line
from golf_envs.games.golf.solvers.planning import EXACT_BELOW, Plans
from golf_envs.games.golf.solvers.position import Position


class _Searcher(Agent):
    """Searches only where there is a choice to make."""

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        views, actions = views_of(observations), masks.argmax(axis=1)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            actions[row] = self._decide(Position.of(views[row]), observations[row], masks[row])
        return actions

    @abstractmethod
    def _decide(self, position: Position, observation: np.ndarray, mask: np.ndarray) -> int: ...


class _Valuer(_Searcher):
    """Takes the action of best value. Once no win is possible, it plays for the score."""

    solver: Plans | HiddenStockSolver

    def __init__(self, game: GolfGame, seed: int | None, objective: str) -> None:
        super().__init__(game, seed)
        self.objective = one_of("objective", objective, OBJECTIVES)
        self._goal = Goal(game.rules, game.stock_bonus, self.objective)
        self._for_score = Plans(self._goal._replace(objective="score"))

    def action_values(self, observations: Any, masks: Any) -> np.ndarray:
        """Each action's expected score (lower is better) or chance to win, NaN where illegal.

        The shape is (n, 8) for a batch, and (8,) for one observation.
        """
        views = views_of(self._observations(observations))
        legal = self._masks(masks, len(views))
        values = np.empty((len(views), DRAW + 1))
        for row, position in enumerate(self._studied(map(Position.of, views))):
            values[row] = _masked(self.solver.action_values(position), legal[row])
        return values[0] if np.ndim(observations) == 1 else values

    def _studied(self, positions: Iterator[Position]) -> Iterator[Position]:
        return positions

    def _decide(self, position: Position, observation: np.ndarray, mask: np.ndarray) -> int:
        solver, values = self.solver, _masked(self.solver.action_values(position), mask)
        if np.isnan(values).all():
            raise ValueError("the mask allows no action that is legal in the observation")
        if self.objective == "win" and np.nanmax(values) == 0:
            solver, values = self._for_score, _masked(self._for_score.action_values(position), mask)
        return int(solver.goal.best(values))


def _masked(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.where(mask, values, np.nan)


class Planner(_Valuer):
    """Near-optimal and quick: plans as if draws were independent, and is exact late in a hole.

    Its early values are pessimistic, since a plan cannot count on a needed card turning up.
    """

    solver: Plans
    cost = 0.05

    def __init__(
        self,
        game: GolfGame,
        seed: int | None = 0,
        objective: str = "score",
        exact_below: int = EXACT_BELOW,
    ) -> None:
        super().__init__(game, seed, objective)
        self.solver = Plans(self._goal, exact_below)

    def _studied(self, positions: Iterator[Position]) -> Iterator[Position]:
        for _, group in groupby(positions, lambda each: (each.columns, each.unseen)):
            alike = list(group)
            self.solver.study(alike)
            yield from alike


class Optimal(_Valuer):
    """Best play with the stock hidden. The first choice of each hole takes seconds."""

    batch_limit = 1
    cost = 5.0
    solver: HiddenStockSolver

    def __init__(
        self,
        game: GolfGame,
        seed: int | None = 0,
        objective: str = "score",
        memory_gb: float = MEMORY_LIMIT_GB,
    ) -> None:
        super().__init__(game, seed, objective)
        self.solver = HiddenStockSolver(self._goal, memory_gb)
        self._stand_in = Planner(game, seed, objective)

    def _decide(self, position: Position, observation: np.ndarray, mask: np.ndarray) -> int:
        try:
            return super()._decide(position, observation, mask)
        except TooLarge:
            self.notes = (
                "It played the planner's moves in positions too large for its memory_gb, so this "
                "is not best play.",
            )
            warnings.warn(
                "the optimal agent met a position too large for its memory_gb, and plays the "
                "planner's moves until the position fits",
                stacklevel=1,
            )
            return self._stand_in._decide(position, observation, mask)


class Clairvoyant(_Searcher):
    """Best play with the stock known: a fair player with `open_stock`, and otherwise a bound."""

    needs_open_stock = True
    cost = 0.003

    def __init__(self, game: GolfGame, seed: int | None = 0) -> None:
        super().__init__(game, seed)
        self._goal = Goal(game.rules, game.stock_bonus, "score")

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        if observations.shape[1] != OPEN_LAYOUT.size:
            raise ValueError("clairvoyant reads the stock: make the env with open_stock=True")
        return super().choose(observations, masks, keys)

    def _decide(self, position: Position, observation: np.ndarray, mask: np.ndarray) -> int:
        stock = observation[OPEN_LAYOUT.slices["stock"]][: len(position.unseen)].tolist()
        if tuple(sorted(stock)) != position.unseen:
            raise ValueError("the observation's stock does not match its unseen cards")
        line = best_line(position, stock, self._goal).actions
        if line and mask[line[0]]:
            return line[0]
        moves = {column: (after, stock) for column, after in position.plays(self._goal.rules)}
        if position.can_draw:
            moves[DRAW] = Position(position.columns, stock[0], tuple(sorted(stock[1:]))), stock[1:]
        if not (allowed := [action for action in moves if mask[action]]):
            raise ValueError("the mask allows no action that is legal in the observation")
        return min(allowed, key=lambda action: best_line(*moves[action], self._goal).score)
