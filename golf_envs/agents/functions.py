"""Users' functions and objects, dressed as agents."""

import inspect
from contextlib import suppress
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.checks import shown
from golf_envs.core.game import Game


class FunctionAgent(Agent):
    """A function of one observation and mask, or an object with such an `act` method.

    One that also takes `keys` follows the whole protocol, and so is given batches.
    """

    def __init__(self, game: Game, seed: int | None, player: Any) -> None:
        super().__init__(game, seed)
        self.function = getattr(player, "act", player)
        if not callable(self.function):
            raise TypeError(
                "an agent is a name, a path, a function of observation and mask, or an object "
                f"with an act method; {shown(player)} is none of these"
            )
        self.name = str(getattr(player, "name", getattr(player, "__name__", type(player).__name__)))
        self.takes_batches = False
        with suppress(ValueError):  # Functions written in C may have no signature.
            self.takes_batches = "keys" in inspect.signature(self.function).parameters

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        # Copies, so that a function that scribbles on its arguments harms nothing.
        observations, masks = observations.copy(), masks.copy()
        if self.takes_batches:
            return self._actions(self.function(observations, masks, keys=keys), len(masks))
        rows = zip(observations, masks, strict=True)
        return np.array([self._actions(self.function(*row), 1)[0] for row in rows], np.int64)

    def _actions(self, answer: Any, count: int) -> np.ndarray:
        try:
            actions = np.asarray(answer)
        except ValueError:  # Ragged, like the pair that Stable-Baselines3's `predict` returns.
            actions = np.asarray(None)
        if actions.dtype.kind not in "iu" or actions.size != count:
            raise TypeError(
                f"agent {self.name!r} must return one whole number for each observation, "
                f"not {shown(answer)}"
            )
        return actions.astype(np.int64).reshape(-1)
