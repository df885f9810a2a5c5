"""One learner's seat at each game of a batch: the engine of the Gymnasium and SB3 faces."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from golf_envs.core.game import Game

WAIT = -1
"""In place of an action: make no move of the learner's, and just report."""


class Step(NamedTuple):
    """What a step tells the learner, one row a game."""

    observations: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    scores: np.ndarray
    successes: np.ndarray
    illegal: np.ndarray


class SingleAgentEngine(ABC):
    def __init__(self, game: Game) -> None:
        self.game = game
        self.threads = 1

    def empty_step(self, count: int) -> Step:
        return Step(
            np.empty((count, self.game.layout.size), np.int16),
            np.empty((count, len(self.game.action_names)), np.int8),
            np.empty(count, np.float64),
            np.empty(count, np.bool_),
            np.empty(count, np.int64),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
        )

    def look(self, states: np.ndarray) -> Step:
        report = self.empty_step(len(states))
        self.step(states, np.full(len(states), WAIT, np.int64), report)
        return report

    def seat(self, state: np.void) -> int:
        return 0

    def sit_down(self, states: np.ndarray) -> None:  # noqa: B027
        """Take a seat at freshly dealt states."""

    @abstractmethod
    def step(self, states: np.ndarray, actions: np.ndarray, report: Step) -> int:
        """Play an action in each game, or start its next episode if it had ended.

        Fills in the report, and returns how many games stand forfeited.
        """
