"""What a player wants, as whole numbers for the solvers to maximise."""

from functools import cache
from math import factorial
from typing import Any, NamedTuple

import numpy as np

from golf_envs.core.checks import flag, one_of
from golf_envs.core.jit import kernel
from golf_envs.games.golf.rules.rules import RULE_SETS, score
from golf_envs.games.golf.rules.state import HOLE, STOCK, TABLEAU

OBJECTIVES = ("score", "win")

# Values are fixed-point, because sums of integers do not depend on their order: a position gets
# the same value from any earlier one. Sixteen of the largest values fit in 31 bits, and the
# factorials make every average exact for stocks of up to 9 cards (score) or 11 (win).
CARD = 7 * factorial(9)
WIN = 3 * factorial(11)


class Goal(NamedTuple):
    rules: int
    stock_bonus: bool
    objective: str

    @classmethod
    def checked(cls, rules: str, stock_bonus: bool, objective: str = "score") -> "Goal":
        return cls(
            RULE_SETS.index(one_of("rules", rules, RULE_SETS)),
            flag("stock_bonus", stock_bonus),
            one_of("objective", objective, OBJECTIVES),
        )

    @property
    def final_values(self) -> np.ndarray:
        """What a finished hole is worth, by cards left and stock left. It is never negative."""
        return _final_values(self.stock_bonus, self.objective)

    def in_units(self, value: Any) -> Any:
        """A fixed-point value as an expected score, or as a chance to win."""
        return TABLEAU - value / CARD if self.objective == "score" else value / WIN

    def best(self, action_values: np.ndarray) -> Any:
        """The best action of each row of values in units. A tie goes to the first column."""
        return np.nanargmin(action_values if self.objective == "score" else -action_values, axis=-1)


@cache
def final_scores(stock_bonus: bool) -> np.ndarray:
    """The score of a finished hole, by cards left and stock left."""
    scores = np.empty((TABLEAU + 1, STOCK + 1), np.int64)
    _score_each_ending(np.zeros(1, HOLE), stock_bonus, scores)
    return scores


@kernel
def _score_each_ending(holes: np.ndarray, stock_bonus: bool, scores: np.ndarray) -> None:
    hole = holes[0]
    for cards_left in range(TABLEAU + 1):
        for stock_left in range(STOCK + 1):
            hole["cards_left"] = cards_left
            hole["view"]["stock_left"] = stock_left
            scores[cards_left, stock_left] = score(hole, stock_bonus)


@cache
def _final_values(stock_bonus: bool, objective: str) -> np.ndarray:
    scores = final_scores(stock_bonus)
    return (TABLEAU - scores) * CARD if objective == "score" else (scores <= 0) * WIN
