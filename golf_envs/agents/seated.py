"""Asking an agent for its moves: benchmarks, opponents' seats and recordings all do it here."""

import copy
import time
from functools import lru_cache
from typing import Any

import numpy as np

from golf_envs.agents.answers import as_actions, as_memory, in_batches
from golf_envs.agents.base import Agent, has_memory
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
        keys, start = move_keys(states), time.thread_time()
        own = rows if self.memory is None else rows * self._view.players + states["to_move"]
        actions = in_batches(self.agent, self._ask, observations, masks, keys, own)
        self.seconds += time.thread_time() - start
        return actions, masks

    def _ask(
        self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray, own: np.ndarray
    ) -> np.ndarray:
        if self.memory is None:
            return as_actions(self.agent, self.agent.act(observations, masks, keys), len(own))
        answer, memory = self.agent.act(observations, masks, keys, self.memory[own])
        actions = as_actions(self.agent, answer, len(own))
        self.memory[own] = as_memory(self.agent, memory, self.memory, len(own))
        return actions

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
