"""What an agent is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

from golf_envs.core.checks import whole_number
from golf_envs.core.game import Game
from golf_envs.core.layout import split_mask
from golf_envs.core.streams import MAX_SEED

COMPILED_COST = 1e-5


class Agent(ABC):
    """Chooses actions from observations and masks alone. Subclasses write `choose`."""

    batch_limit: int | None = None
    """The most games that evaluation should interleave, for agents that cache much a game."""
    needs_open_stock = False
    """Whether it reads the hidden cards, which makes it a bound and not a player."""
    cost = 1e-3
    """Rough CPU seconds a hole. It sizes a benchmark's parts, and weights the progress bar."""
    files: tuple[Path, ...] = ()
    """What it was made from. If one changes, an interrupted benchmark plays its games again."""

    def __init__(self, game: Game, seed: int | None = 0) -> None:
        self.game = game
        self.name = type(self).__name__
        if seed is not None:
            whole_number("seed", seed, 0, MAX_SEED)
        self._key_source = np.random.PCG64(seed)

    def act(self, observation: Any, mask: Any = None, keys: Any = None) -> Any:
        """An int for one observation, or an int64 array for a batch.

        `keys`, one integer a row, fix the random choices; without them the seed does.
        The observation may also be a dict with `observation` and `action_mask`.
        """
        observation, own_mask = split_mask(observation)
        mask = own_mask if mask is None else mask
        observations = self.game.layout.checked(observation)
        count = len(observations)
        actions = self.choose(observations, self._masks(mask, count), self._keys(keys, count))
        return int(actions[0]) if np.ndim(observation) == 1 else actions

    @abstractmethod
    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """One int64 action a row, from int16 observations, int8 masks and uint64 keys."""

    def _masks(self, mask: Any, count: int) -> np.ndarray:
        given, actions = np.asarray(mask), len(self.game.action_names)
        if given.dtype.kind not in "biuf":
            raise TypeError("act needs the action mask: pass info['action_mask']")
        if np.atleast_2d(given).shape != (count, actions):
            raise ValueError(
                f"expected a mask of {actions} actions for each of {count} observations, "
                f"not shape {given.shape}"
            )
        return np.ascontiguousarray(given != 0).view(np.int8).reshape(count, actions)

    def _keys(self, keys: Any, count: int) -> np.ndarray:
        if keys is None:
            return self._key_source.random_raw(count)
        given = np.atleast_1d(keys)
        if given.dtype.kind not in "iu":
            raise TypeError(f"keys must be 64-bit integers, not {given.dtype}")
        if given.shape != (count,):
            raise ValueError(f"expected {count} keys, one a row, not shape {given.shape}")
        return given.astype(np.uint64)
