"""The PettingZoo envs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from golf_envs.core.checks import shown
from golf_envs.core.game import Match
from golf_envs.core.layout import Fields
from golf_envs.envs.base import RENDER_MODES, illegal_action
from golf_envs.envs.engine import env_game
from golf_envs.envs.unbatched import UnbatchedEnv
from golf_envs.render.frames import RENDER_FPS

if TYPE_CHECKING:
    from golf_envs.typing import TableOptions

# What PettingZoo keeps for each seat, which a saved state must hold beside the game.
_ACCOUNT = np.dtype(
    [("reward", "f8"), ("owed", "f8"), ("truncated", "?"), ("present", "?"), ("selected", "?")]
)
_METADATA = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS, "is_parallelizable": False}


class TurnBasedEnv(UnbatchedEnv, AECEnv):
    game: Match
    metadata = _METADATA

    def __init__(
        self,
        players: int = 2,
        *,
        on_illegal: Literal["forfeit", "raise"] = "forfeit",
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: "Unpack[TableOptions]",
    ) -> None:
        given: dict[str, Any] = {"players": players, **options}
        game = env_game(self.game_name or given.pop("game"), given)
        super().__init__(game, on_illegal, render_mode, render_hidden)
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        actions = len(game.action_names)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=game.observation_space(),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self._seats
        }
        # A box, because PettingZoo's checker warns of any other kind of array.
        highest = self.game.state_layout.counts.astype(np.int16) - 1
        self.state_space = spaces.Box(0, highest, dtype=np.int16)
        self.agents: list[str] = []
        # Scratch arrays: building them at each step would double its cost.
        self._argument = np.zeros(1, np.int64)
        self._rewards = np.zeros((1, game.players))

    def observation_space(self, agent: str) -> spaces.Space:
        """A seat's observation space.

        Args:
            agent: `"player_0"`, `"player_1"` and so on.

        Returns:
            A `Dict` of `observation` and `action_mask`.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        """A seat's action space.

        Args:
            agent: `"player_0"`, `"player_1"` and so on.

        Returns:
            A `Discrete` over `action_names`.
        """
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start an episode.

        Args:
            seed, options: As for `GolfEnv.reset`.

        Raises:
            ValueError: The seed is out of range, or the options give no position to play.
        """
        self._states = self._fresh_states([seed], self._states, options)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._skip_agent_selection = None
        self.agent_selection = self.agents[self._states["to_move"][0]]
        self._report()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """What a seat can see.

        Args:
            agent: Any of `possible_agents`.

        Returns:
            `observation`, of shape `(size,)`, and `action_mask`, int8 of shape `(actions,)`, which
            is all zero off turn.

        Raises:
            ResetNeeded: The env has not been reset.
            ValueError: There is no such agent.
        """
        self._require_reset()
        if agent not in self._seats:
            raise ValueError(f"no agent is called {shown(agent)}; they are {self.possible_agents}")
        observations = np.empty((1, self.game.layout.size), np.int16)
        masks = np.empty((1, len(self.game.action_names)), np.int8)
        self._argument[0] = self._seats[agent]
        self.game.observe_into(self._states, self._argument, observations, masks)
        if not self._default_form:
            observations = self.game.in_form(self._states, self._argument, observations)
        return {"observation": observations[0], "action_mask": masks[0]}

    def agent_iter(self, max_iter: int = 2**63) -> Iterable[str]:
        """Go through the turns of an episode.

        Args:
            max_iter: The most turns.

        Returns:
            The name of each agent to move, in turn.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        self._require_reset()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """How things stand for the agent to move.

        Args:
            observe: False gives None for the observation.

        Returns:
            `observation, reward, terminated, truncated, info`. The reward is all that it has had
            since its last move. The info has `score`, `is_success` and `illegal_action`.

        Raises:
            ResetNeeded: No episode is in progress.
        """
        if not self.agents:
            raise ResetNeeded("no episode is in progress: call reset()")
        return super().last(observe)

    def step(self, action: SupportsIndex | None) -> None:
        """Play the selected agent's move. Rewards come when a hole ends.

        Args:
            action: An index into `action_names`, or None once the agent has finished.

        Raises:
            ResetNeeded: No episode is in progress.
            ValueError: The action is out of range, or illegal under `on_illegal="raise"`.
        """
        if not self.agents:
            raise ResetNeeded("no episode is in progress: call reset()")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if not self._states["over"][0]:  # A wrapper stopped this seat, so none can play on.
                self.truncations = dict.fromkeys(self.agents, True)
            self._was_dead_step(action)
            return
        if type(action) is not int or not 0 <= action < len(self.game.action_names):
            action = self._checked_action(action)
        if self._raises and not (mask := self.action_masks())[action]:
            raise ValueError(f"{agent}: {illegal_action(self.game, action, mask)}")
        self._argument[0] = action
        self._cumulative_rewards[agent] = 0.0
        seat, hole_ended = self.game.step_into(self._states, self._argument, self._rewards)
        self.agent_selection = self.agents[seat]
        if hole_ended:
            self.rewards = dict(zip(self.agents, self._rewards[0].tolist(), strict=True))
            self._accumulate_rewards()
            self._report()
            if self._states["illegal"][0]:
                self._warn_of_forfeit()
        else:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        if self.render_mode == "human":
            self.render()

    def _report(self) -> None:
        """Bring the flags and infos up to date. They change only when a hole ends."""
        state = self._states[0]
        scores, wins = (values[0].tolist() for values in self.game.results(self._states))
        offender = int(state["to_move"]) if state["illegal"] else None
        self.terminations = dict.fromkeys(self.agents, bool(state["over"]))
        self.infos = {
            agent: {
                "score": scores[seat],
                "is_success": wins[seat],
                "illegal_action": seat == offender,
            }
            for agent, seat in self._seats.items()
            if agent in self.agents
        }

    def action_masks(self) -> np.ndarray:
        """The selected agent's legal actions.

        Returns:
            int8 of shape `(actions,)`, with 1 for each legal action.
        """
        self._require_reset()
        return self.observe(self.agent_selection)["action_mask"]

    def state(self) -> np.ndarray:
        """Everything, hidden cards included, for centralised critics. No agent should act on it.

        Returns:
            int16 codes, within `state_space`.
        """
        self._require_reset()
        return self.game.all_seeing(self._states)

    def decode_state(self, state: np.ndarray) -> Fields:
        """Name the fields of a global state.

        Args:
            state: What `state()` gave.

        Returns:
            A dict whose keys are attributes too.
        """
        return self.game.state_layout.decode(state)

    def get_state(self) -> bytes:
        """Save the whole position, with the rewards not yet collected.

        Returns:
            Bytes for `set_state`. They suit only this release and these options.
        """
        self._require_reset()
        accounts = [
            (
                self.rewards.get(agent, 0.0),
                self._cumulative_rewards.get(agent, 0.0),
                self.truncations.get(agent, False),
                agent in self.agents,
                agent == self.agent_selection,
            )
            for agent in self.possible_agents
        ]
        return self._seal(self._states.tobytes() + np.array(accounts, _ACCOUNT).tobytes())

    def set_state(self, saved: bytes) -> None:
        """Go back to a saved position.

        Args:
            saved: What `get_state` gave.

        Raises:
            ValueError: It is damaged, or from another kind of env, other options or another
                release.
        """
        size = self.game.record.itemsize
        content = self._unseal(saved, size + self.game.players * _ACCOUNT.itemsize)
        self._states = np.frombuffer(content[:size], self.game.record)
        accounts = np.frombuffer(content[size:], _ACCOUNT).tolist()
        self.agents, self.rewards, self._cumulative_rewards, self.truncations = [], {}, {}, {}
        for agent, account in zip(self._seats, accounts, strict=True):
            reward, owed, truncated, present, selected = account
            if present:
                self.agents.append(agent)
                self.rewards[agent], self._cumulative_rewards[agent] = reward, owed
                self.truncations[agent] = truncated
            if selected:
                self.agent_selection = agent
        self._report()

    def _viewer(self) -> int:
        return self._seats[self.agent_selection]


class KargoAEC(TurnBasedEnv):
    """Kargo as a PettingZoo AEC env, with every seat under the caller's control.

    Args:
        players: From 1 to 4.
        on_illegal, render_mode, render_hidden: As for `GolfEnv`.
        options: The rest of `KargoOptions`.

    Raises:
        ValueError: An option is unknown, or has a bad value.

    Example:
        >>> env = golf_envs.KargoAEC(players=3, holes=1, draw="no_stalling")
        >>> env.reset(seed=0)
        >>> saved, everything = env.get_state(), env.decode_state(env.state())
        >>> for agent in env.agent_iter():
        ...     seen, reward, terminated, truncated, info = env.last()
        ...     env.step(None if terminated else env.action_masks().argmax())
        >>> env.set_state(saved)
        >>> env.observe("player_2")["observation"].shape
        (139,)
    """

    game_name = "kargo"
    metadata = {"name": "kargo_v0", **_METADATA}


class GolfMatchAEC(TurnBasedEnv):
    """A Golf match, in which each player has a pack. It has `KargoAEC`'s methods.

    Args:
        players: From 2 to 8.
        on_illegal, render_mode, render_hidden: As for `GolfEnv`.
        options: The rest of `GolfMatchOptions`.

    Raises:
        ValueError: An option is unknown, or has a bad value.

    Example:
        >>> env = golf_envs.GolfMatchAEC(players=3, holes=1, same_deal=True)
        >>> env.possible_agents, int(env.action_space("player_0").n)
        (['player_0', 'player_1', 'player_2'], 8)
    """

    game_name = "golf_match"
    metadata = {"name": "golf_match_v0", **_METADATA}
