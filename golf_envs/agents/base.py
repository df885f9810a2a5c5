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
    """Chooses actions from observations and masks alone. Subclasses write `choose`.

    A stochastic agent adds `probabilities(observations, masks)`. One with memory adds
    `initial_memory(rows)`, and its `choose` also takes the memory and returns it updated.
    """

    batch_limit: int | None = None
    """The most rows in one call, and the most games that evaluation plays in step."""
    needs_open_stock = False
    """Whether it reads the hidden cards, which makes it a bound and not a player."""
    reads_observations = True
    """One that reads only the mask plays in every form."""
    takes_likeliest = False
    """Whether it gives `probabilities`, but always takes the likeliest action."""
    cost = 1e-3
    """Rough CPU seconds a hole. It sizes a benchmark's parts, and weights the progress bar."""
    files: tuple[Path, ...] = ()
    """What it was made from. If one changes, an interrupted benchmark plays its games again."""
    given = ""
    """What a trained agent had to learn from, such as the plain observation or a teacher."""
    notes: tuple[str, ...] = ()
    """What a figure for this agent rests on that could not be checked. Results repeat them."""
    env_game: Game | None = None
    """The env's game, if that shows another form than `game`, which is the agent's own."""

    def __init__(self, game: Game, seed: int | None = 0) -> None:
        self.game = game
        self.name = type(self).__name__
        if seed is not None:
            whole_number("seed", seed, 0, MAX_SEED)
        self._key_source = np.random.PCG64(seed)

    def act(self, observation: Any, mask: Any = None, keys: Any = None, memory: Any = None) -> Any:
        """An int for one observation, or an int64 array for a batch.

        `keys`, one integer a row, fix the random choices; without them the seed does.
        The observation may also be a dict with `observation` and `action_mask`.
        An agent with memory takes one row of it for each observation, and returns a pair: the
        action or actions, and the memory to pass next time.
        """
        observations, masks, single = self._batch(observation, mask)
        question = (observations, masks, self._keys(keys, len(masks)))
        if not self._uses(memory, len(masks)):
            actions = self.choose(*question)
            return int(actions[0]) if single else actions
        actions, memory = self.choose(*question, memory)  # type: ignore[call-arg]
        return int(actions[0]) if single else actions, memory

    @abstractmethod
    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> Any:
        """One int64 action a row, from checked observations, int8 masks and uint64 keys."""

    def _batch(self, observation: Any, mask: Any) -> tuple[np.ndarray, np.ndarray, bool]:
        """Checked observations in the agent's own form, masks, and whether there was just one."""
        observation, own_mask = split_mask(observation)
        observations = self._observations(observation)
        masks = self._masks(own_mask if mask is None else mask, len(observations))
        return observations, masks, np.ndim(observation) == 1

    def _observations(self, given: Any) -> np.ndarray:
        own, shown = self.game, self.env_game
        if shown is None or np.shape(given)[-1:] != shown.observation_space().shape:
            return own.checked(given)
        if own.form.recall not in ("none", shown.form.recall) and shown.form.recall != "history":
            raise ValueError(
                f"agent {self.name!r} needs recall={own.form.recall!r}, and this env has "
                f"recall={shown.form.recall!r}; make the env with the agent's recall, or use "
                "evaluate, which shows each agent its own form"
            )
        codes = shown.codes_of(given)[:, : own.layout.size].copy()
        if own.form.recall == "none":
            codes[:, own.layout.slices[str(own.counted_field)]] = 0
        return own.layout.floats(codes) if own.form.observation == "floats" else codes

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

    def _uses(self, memory: Any, count: int) -> bool:
        """Whether this agent has memory, having checked that the caller thought the same."""
        if has_memory(self) != (memory is not None):
            raise TypeError(
                f"agent {self.name!r} has memory: pass memory=agent.initial_memory({count}) at an "
                "episode's first move, and after that the memory that act returned"
                if memory is None
                else f"agent {self.name!r} has no initial_memory, so it takes no memory"
            )
        if memory is not None and len(memory) != count:
            raise ValueError(f"expected {count} rows of memory, one a row, not {len(memory)}")
        return memory is not None


def has_memory(agent: Any) -> bool:
    return hasattr(agent, "initial_memory")
