"""Asking an agent for its moves: benchmarks, opponents' seats and recordings all do it here."""

import copy
import time
from functools import lru_cache
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent, has_memory
from golf_envs.agents.functions import as_actions
from golf_envs.core.checks import shown
from golf_envs.core.game import Form, Game
from golf_envs.core.streams import move_keys
from golf_envs.games.registry import with_options


@lru_cache(maxsize=64)
def in_form(game: Game, form: Form) -> Game:
    return with_options(game, form._asdict())


class SeatedAgent:
    """An agent at a batch of games. It sees its own form, and has a memory for each seat."""

    def __init__(self, agent: Agent, game: Game, games: int) -> None:
        self.agent, self.games, self._view = agent, games, in_form(game, agent.game.form)
        if agent.env_game is not None:
            self.agent = copy.copy(agent)
            self.agent.env_game = None
        self.seconds = 0.0
        """CPU time that the agent has spent choosing."""
        self.memory = self._initial_memory(games * game.players) if has_memory(agent) else None

    def act(self, states: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its actions, perhaps illegal, and the masks. `rows` says which games these are."""
        observations, masks = self._view.observe(states)
        question, start = (observations, masks, move_keys(states)), time.thread_time()
        if self.memory is None:
            actions = as_actions(self.agent, self.agent.act(*question), len(rows))
        else:
            own = rows * self._view.players + states["to_move"]
            answer, memory = self.agent.act(*question, self.memory[own])
            actions = as_actions(self.agent, answer, len(rows))
            self.memory[own] = self._like_the_first(memory, len(rows))
        self.seconds += time.thread_time() - start
        return actions, masks

    def forget(self, rows: np.ndarray) -> None:
        """Give every seat of these games a fresh memory."""
        if self.memory is not None and len(rows):
            own = (rows[:, None] * self._view.players + np.arange(self._view.players)).ravel()
            self.memory[own] = self._initial_memory(len(own))

    def saved_memory(self) -> Any:
        return None if self.memory is None else self.memory[np.arange(len(self.memory))]

    def _initial_memory(self, rows: int) -> Any:
        """A NumPy array or a tensor, which index alike."""
        agent: Any = self.agent
        memory = agent.initial_memory(rows)
        if tuple(getattr(memory, "shape", ()))[:1] != (rows,):
            raise TypeError(
                f"agent {agent.name!r}: initial_memory({rows}) must give one array with {rows} "
                f"rows, not {shown(memory)}; stack the parts of an LSTM's state along axis 1"
            )
        return memory[np.arange(rows)]  # A copy, since the agent may keep its own.

    def _like_the_first(self, memory: Any, rows: int) -> Any:
        """Assigning would broadcast a wrong shape, or cut floats down to whole numbers."""
        first: Any = self.memory
        shape, kept = (rows, *first.shape[1:]), str(first.dtype)
        given = getattr(memory, "shape", None), str(getattr(memory, "dtype", type(memory)))
        if given[0] != shape or ("float" in given[1] and "float" not in kept):
            raise TypeError(
                f"agent {self.agent.name!r} must return memory like that of initial_memory, {kept} "
                f"of shape {shape}, not {given[1]} of shape {given[0]}"
            )
        return memory
