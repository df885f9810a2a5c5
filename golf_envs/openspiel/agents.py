"""OpenSpiel's policies and bots as our agents, and our agents as theirs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from golf_envs.agents.base import Agent, has_memory
from golf_envs.agents.loading import make_agent
from golf_envs.agents.random import sample_actions
from golf_envs.agents.seated import SeatedAgent, in_form
from golf_envs.core.checks import is_list, shown, whole_number
from golf_envs.core.streams import MAX_SEED
from golf_envs.evaluation.exploitability.policies import plays_by_probabilities
from golf_envs.openspiel.base import SpielGame, SpielState

_KEYS_TRIED = 16
_ONE_GAME = np.zeros(1, np.int64)


def to_agent(source: Any, game: Any, seed: int | None = 0) -> Agent:
    """An OpenSpiel policy or bot, or a list of them with one for each player, as an agent.

    It is handed a state with the hidden cards dealt at random, so it cannot look at the true ones.
    A bot must work from that state alone: it is told of no earlier moves.
    """
    spiel = _ours(game)
    if spiel.game.holes > 1:
        raise ValueError(
            "an agent sees one hole's moves, so load the game with holes=1; "
            "the agent can then play an env of any length"
        )
    sources = list(source) if is_list(source) else [source] * spiel.game.players
    if len(sources) != spiel.game.players:
        raise ValueError(f"give one for each of {spiel.game.players} players, not {len(sources)}")
    if all(hasattr(each, "action_probabilities") for each in sources):
        return _PolicyAgent(spiel, sources, seed)
    if all(isinstance(each, pyspiel.Bot) for each in sources):
        return _BotAgent(spiel, sources, seed)
    raise TypeError(f"expected OpenSpiel policies or bots, not {shown(source)}")


def to_policy(agent: Any, game: Any) -> Policy:
    """Anything that `make_agent` opens as an OpenSpiel policy, for all the players."""
    spiel = _ours(game)
    return _AgentPolicy(spiel, make_agent(agent, spiel))


def to_bot(agent: Any, game: Any, seed: int = 0) -> pyspiel.Bot:
    """Anything that `make_agent` opens as an OpenSpiel bot, for any player."""
    spiel = _ours(game)
    return _AgentBot(spiel, make_agent(agent, spiel), whole_number("seed", seed, 0, MAX_SEED))


def _ours(game: Any) -> SpielGame:
    if not isinstance(game, SpielGame):
        raise TypeError(
            f"game must be pyspiel.load_game's python_kargo or python_golf_solitaire, "
            f"not {shown(game)}"
        )
    return game


class _BotAgent(Agent):
    def __init__(self, spiel: SpielGame, sources: Sequence[Any], seed: int | None) -> None:
        super().__init__(spiel.game, seed)
        self.spiel, self.sources, self.name = spiel, sources, type(sources[0]).__name__

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = masks.argmax(axis=1)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            state = self.spiel.imagined(observations[row], np.random.default_rng(keys[row]))
            actions[row] = self.sources[state.current_player()].step(state)
        return actions


class _PolicyAgent(_BotAgent):
    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return sample_actions(self.probabilities(observations, masks), keys)

    def probabilities(self, observations: Any, masks: Any = None) -> np.ndarray:
        observations, masks, single = self._batch(observations, masks)
        table = masks.astype(float)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            state = self.spiel.imagined(observations[row], np.random.default_rng(0))
            chances = self.sources[state.current_player()].action_probabilities(state)
            table[row] *= [chances.get(action, 0.0) for action in range(masks.shape[1])]
            if not table[row].sum() > 0:
                raise ValueError(
                    f"{self.name} gives no legal action a chance at "
                    f"{state.information_state_string()!r}; was it made for another game?"
                )
            table[row] /= table[row].sum()
        return table[0] if single else table


def _engine_state(spiel: SpielGame, state: SpielState, player: int | None = None) -> np.ndarray:
    if state.node.player < 0 or player not in (None, state.node.player):
        raise ValueError("an agent can be asked only about the player who is to move")
    return spiel.states(state.node.record)


class _AgentPolicy(Policy):
    def __init__(self, spiel: SpielGame, agent: Agent) -> None:
        super().__init__(spiel, list(range(spiel.game.players)))
        if has_memory(agent):
            raise ValueError(f"agent {agent.name!r} has memory, and a policy has none; use to_bot")
        self.agent = SeatedAgent(agent, spiel.game, 1).agent  # It expects its own form.
        self._view = in_form(spiel.game, agent.game.form)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        agent: Any = self.agent
        observations, masks = self._view.observe(_engine_state(self.game, state, player_id))
        legal = state.node.actions
        if len(legal) == 1:
            return {legal[0]: 1.0}
        if plays_by_probabilities(agent):
            chances = agent.probabilities(observations, masks)[0]
            return {action: float(chances[action]) for action in legal}
        tries = 1 if agent.takes_likeliest else _KEYS_TRIED
        choices = set(agent.act(observations.repeat(tries, 0), masks.repeat(tries, 0)).tolist())
        if len(choices) > 1:
            raise ValueError(
                f"agent {agent.name!r} plays at random and has no probabilities; "
                "give it that method, or use to_bot"
            )
        if not choices <= set(legal):
            raise ValueError(f"agent {agent.name!r} chose {choices}, and only {legal} are legal")
        return {action: float(action in choices) for action in legal}


class _AgentBot(pyspiel.Bot):
    def __init__(self, spiel: SpielGame, agent: Agent, seed: int) -> None:
        pyspiel.Bot.__init__(self)
        self._spiel, self._seated = spiel, SeatedAgent(agent, spiel.game, 1)
        self._keys = np.random.PCG64(seed)

    def restart(self) -> None:
        self._seated.forget(_ONE_GAME)

    def restart_at(self, state: Any) -> None:
        self.restart()

    def step(self, state: Any) -> int:
        states = _engine_state(self._spiel, state)
        states["key"] = self._keys.random_raw()
        return int(self._seated.act(states, _ONE_GAME)[0][0])
