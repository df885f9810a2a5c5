"""Any table as a PettingZoo parallel env, for trainers that take no other kind."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from golf_envs.core.checks import shown, whole_number
from golf_envs.core.layout import Fields
from golf_envs.envs.aec import TurnBasedEnv


class ParallelTable(ParallelEnv):
    """A table as `pettingzoo.make("parallel", ...)` gives it, for trainers that take no other kind.

    A step is one turn. Every other seat has action 0 alone in its mask, and is ignored.

    Args:
        game: The game's name, which the env id sets.
        max_cycles: The turns after which an episode is truncated.
        options: The AEC env's.

    Raises:
        ValueError: An option is unknown, or has a bad value.

    Example:
        >>> import pettingzoo
        >>> env = pettingzoo.make("parallel", "golf_envs/kargo-v1", holes=1)
        >>> seen, infos = env.reset(seed=0)
        >>> actions = {agent: seen[agent]["action_mask"].argmax() for agent in env.agents}
        >>> seen, rewards, terminations, truncations, infos = env.step(actions)
        >>> sum(info["has_turn"] for info in infos.values())
        1
        >>> fields = env.decode(seen["player_0"]["observation"])
    """

    def __init__(self, game: str, max_cycles: int | None = None, **options: Any) -> None:
        if max_cycles is not None:
            max_cycles = whole_number("max_cycles", max_cycles, 1, 2**62)
        self.max_cycles, self._cycles = max_cycles, 0
        self.table = table = TurnBasedEnv(game=game, **options)  # type: ignore[call-arg]
        self.metadata = {**table.metadata, "name": game, "is_parallelizable": True}
        self.game, self.action_names = table.game, table.action_names
        self.render_mode, self.state_space = table.render_mode, table.state_space
        self.observation_spaces, self.action_spaces = table.observation_spaces, table.action_spaces
        self.possible_agents = table.possible_agents
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space:
        """A seat's observation space.

        Args:
            agent: Any of `possible_agents`.

        Returns:
            A `Dict` of `observation` and `action_mask`.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """A seat's action space.

        Args:
            agent: Any of `possible_agents`.

        Returns:
            A `Discrete` over `action_names`.
        """
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        """Start an episode.

        Args:
            seed, options: As for `GolfEnv.reset`.

        Returns:
            Observations and infos, by agent. An info is the AEC env's, with `has_turn`.
        """
        self.table.reset(seed, options)
        self._cycles = 0
        return self._report()

    def step(self, actions: dict) -> tuple[dict, dict, dict, dict, dict]:
        """Play one turn.

        Args:
            actions: By agent. Only that of the agent with the turn is read.

        Returns:
            Observations, rewards, terminations, truncations and infos, each by agent.

        Raises:
            ResetNeeded: No episode is in progress.
            TypeError: `actions` is not a dict.
            ValueError: It has no action for the agent to move.
        """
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

    def decode(self, observation: ArrayLike) -> Fields:
        """Name an observation's fields.

        Args:
            observation: Of shape `(size,)` or `(rows, size)`.

        Returns:
            A dict whose keys are attributes too.
        """
        return self.table.decode(observation)

    def state(self) -> np.ndarray:
        """Everything, hidden cards included, for centralised critics. No agent should act on it.

        Returns:
            int16 codes, within `state_space`.
        """
        return self.table.state()

    def render(self) -> Any:
        """Draw the position as the agent to move sees it.

        Returns:
            What the AEC env's `render` gives.
        """
        return self.table.render()

    def close(self) -> None:
        """Close the window, if there is one."""
        self.table.close()
