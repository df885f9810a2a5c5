"""Any table as a PettingZoo parallel env, for trainers that take no other kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv

from golf_envs.core.checks import shown, whole_number
from golf_envs.core.layout import Fields
from golf_envs.envs.aec import TurnBasedEnv


class ParallelTable(ParallelEnv):
    """A step is one turn. Every other seat has action 0 alone in its mask, and is ignored."""

    def __init__(self, game: str, max_cycles: int | None = None, **options: Any) -> None:
        if max_cycles is not None:
            max_cycles = whole_number("max_cycles", max_cycles, 1, 2**62)
        self.max_cycles, self._cycles = max_cycles, 0
        self.table = table = TurnBasedEnv(game=game, **options)
        self.metadata = {**table.metadata, "name": game, "is_parallelizable": True}
        self.game, self.action_names = table.game, table.action_names
        self.render_mode, self.state_space = table.render_mode, table.state_space
        self.observation_spaces, self.action_spaces = table.observation_spaces, table.action_spaces
        self.possible_agents = table.possible_agents
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        self.table.reset(seed, options)
        self._cycles = 0
        return self._report()

    def step(self, actions: dict) -> tuple[dict, dict, dict, dict, dict]:
        if not self.agents:
            raise ResetNeeded("no episode is in progress: call reset()")
        if not isinstance(actions, Mapping):
            raise TypeError(f"actions must be a dict by agent, not {shown(actions)}")
        table, mover = self.table, self.table.agent_selection
        if mover not in actions:
            raise ValueError(f"it is {mover}'s turn, and the actions are for {shown([*actions])}")
        table.step(actions[mover])
        self._cycles += 1
        if self.max_cycles is not None and self._cycles >= self.max_cycles:
            table.truncations = dict.fromkeys(self.agents, True)
        observations, infos = self._report()
        return observations, {**table.rewards}, {**table.terminations}, {**table.truncations}, infos

    def _report(self) -> tuple[dict, dict]:
        table, observations, infos = self.table, {}, {}
        for agent in self.possible_agents:
            observations[agent] = seen = table.observe(agent)
            has_turn = bool(seen["action_mask"].any())
            seen["action_mask"][0] |= not has_turn
            infos[agent] = table.infos[agent] | {"has_turn": has_turn}
        ended = any(table.terminations.values()) or any(table.truncations.values())
        self.agents = [] if ended else self.possible_agents.copy()
        return observations, infos

    def decode(self, observation: Any) -> Fields:
        """An observation, or a batch of them, as named fields."""
        return self.table.decode(observation)

    def state(self) -> np.ndarray:
        """Everything, hidden cards included, for centralised critics. No agent should act on it."""
        return self.table.state()

    def render(self) -> Any:
        return self.table.render()

    def close(self) -> None:
        self.table.close()
