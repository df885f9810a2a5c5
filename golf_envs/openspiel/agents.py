"""OpenSpiel's policies and bots as our agents, and our agents as theirs."""

import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy
from scipy.special import rel_entr

from golf_envs.agents.answers import in_batches, probabilities_of
from golf_envs.agents.base import Agent, has_memory
from golf_envs.agents.loading import make_agent
from golf_envs.agents.random import sample_actions
from golf_envs.agents.seated import SeatedAgent, in_form
from golf_envs.core.checks import is_list, shown, whole_number
from golf_envs.core.streams import MAX_SEED
from golf_envs.evaluation.exploitability.policies import plays_by_probabilities
from golf_envs.openspiel.base import SpielGame, SpielState

if TYPE_CHECKING:
    from golf_envs.typing import AgentLike

_KEYS_TRIED = 16
_PLAYS_CHECKED, _CHECK_EVERY = 128, 32
_MOST_SURPRISE = 30.0
"""In nats: an agent that plays by its probabilities passes it once in some 10**13 checks."""
_ONE_GAME = np.zeros(1, np.int64)


def to_agent(
    source: Policy | pyspiel.Bot | Sequence[Policy | pyspiel.Bot],
    game: pyspiel.Game,
    seed: int | None = 0,
) -> Agent:
    """Make an agent of an OpenSpiel policy or bot.

    It is handed a determinization, so it cannot look at the true hidden cards. A bot must work from
    that state alone: it is told of no earlier moves.

    Args:
        source: A policy or a bot, or a list with one for each player.
        game: `python_kargo` or `python_golf_solitaire`, loaded with one hole.
        seed: Fixes a policy's random choices where `act` is given no keys.

    Returns:
        An agent, which can play an env of any length.

    Raises:
        TypeError: `source` or `game` is of another kind.
        ValueError: The game has several holes, or the list has not one for each player.

    Example:
        >>> import pyspiel
        >>> from open_spiel.python.policy import UniformRandomPolicy
        >>> from golf_envs.openspiel import to_agent
        >>> game = pyspiel.load_game("python_kargo", {"preset": "mini"})
        >>> to_agent(UniformRandomPolicy(game), game).name
        'UniformRandomPolicy'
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


def to_policy(agent: "AgentLike", game: pyspiel.Game) -> Policy:
    """Make an OpenSpiel policy of an agent.

    Args:
        agent: Anything that `make_agent` opens. It must have `probabilities` if it plays at random.
        game: `python_kargo` or `python_golf_solitaire`.

    Returns:
        A policy for all the players.

    Raises:
        TypeError: The game is not one of those.
        ValueError: The agent has memory, or reads the stock.

    Example:
        >>> import pyspiel
        >>> from golf_envs.openspiel import to_policy
        >>> game = pyspiel.load_game("python_kargo", {"preset": "mini"})
        >>> state = game.new_initial_state()
        >>> while state.is_chance_node():
        ...     state.apply_action(state.legal_actions()[0])
        >>> round(sum(to_policy("random", game).action_probabilities(state).values()), 6)
        1.0
    """
    spiel = _ours(game)
    return _AgentPolicy(spiel, _fair_agent(agent, spiel))


def to_bot(agent: "AgentLike", game: pyspiel.Game, seed: int = 0) -> pyspiel.Bot:
    """Make an OpenSpiel bot of an agent.

    Args:
        agent: Anything that `make_agent` opens.
        game: `python_kargo` or `python_golf_solitaire`.
        seed: Fixes its random choices.

    Returns:
        A bot for any player.

    Raises:
        TypeError: The game is not one of those.
        ValueError: The agent reads the stock.

    Example:
        >>> import pyspiel
        >>> from golf_envs.openspiel import to_bot
        >>> game = pyspiel.load_game("python_kargo", {"preset": "mini"})
        >>> state = game.new_initial_state()
        >>> while state.is_chance_node():
        ...     state.apply_action(state.legal_actions()[0])
        >>> to_bot("heuristic", game).step(state) in state.legal_actions()
        True
    """
    spiel = _ours(game)
    return _AgentBot(spiel, _fair_agent(agent, spiel), whole_number("seed", seed, 0, MAX_SEED))


def _fair_agent(source: Any, spiel: SpielGame) -> Agent:
    agent = make_agent(source, spiel)
    if agent.needs_open_stock:
        raise ValueError(
            f"agent {agent.name!r} reads the order of the stock, and an OpenSpiel state has none: "
            "chance picks each card as it is drawn"
        )
    return agent


def _ours(game: Any) -> SpielGame:
    if not isinstance(game, SpielGame):
        raise TypeError(
            f"game must be pyspiel.load_game's python_kargo or python_golf_solitaire, "
            f"not {shown(game)}"
        )
    return game


class _BotAgent(Agent):
    notes: tuple[str, ...] = (
        "An OpenSpiel bot has its own random numbers, which the seed does not fix.",
    )

    def __init__(self, spiel: SpielGame, sources: Sequence[Any], seed: int | None) -> None:
        super().__init__(spiel.game, seed)
        self.spiel, self.sources, self.name = spiel, sources, type(sources[0]).__name__

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = masks.argmax(axis=1)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            state = self.spiel.imagined(observations[row], np.random.default_rng(keys[row]))
            actions[row] = _step(self.sources[state.current_player()], state)
        return actions


def _step(bot: pyspiel.Bot, state: SpielState) -> int:
    """A C++ bot's own `step` releases the GIL, and so would crash in a game written in Python."""
    in_python = inspect.isfunction(getattr(bot.step, "__func__", bot.step))
    return bot.step(state) if in_python else pyspiel.Bot.step(bot, state)


class _PolicyAgent(_BotAgent):
    notes = ()

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return sample_actions(self.probabilities(observations, masks), keys)

    def probabilities(self, observations: Any, masks: Any = None) -> np.ndarray:
        observations, masks, single = self._batch(observations, masks)
        table = masks.astype(float)
        for row in np.flatnonzero(masks.sum(axis=1) > 1):
            state = self.spiel.imagined(observations[row], np.random.default_rng(0))
            chances = self.sources[state.current_player()].action_probabilities(state)
            table[row] *= [chances.get(action, 0.0) for action in range(masks.shape[1])]
            if not (np.isfinite(table[row]) & (table[row] >= 0)).all():
                raise ValueError(f"{self.name} gave {shown(chances)}, which are not probabilities")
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
        self._view, self._asked = in_form(spiel.game, agent.game.form), 0

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        agent: Any = self.agent
        observations, masks = self._view.observe(_engine_state(self.game, state, player_id))
        legal = state.node.actions
        if len(legal) == 1:
            return {legal[0]: 1.0}
        if plays_by_probabilities(agent):
            chances = probabilities_of(agent, observations, masks)[0]
            if self._asked < _CHECK_EVERY or self._asked % _CHECK_EVERY == 0:
                self._check_play(observations, masks, chances)
            self._asked += 1
            return {action: float(chances[action]) for action in legal}
        tries = 1 if agent.takes_likeliest else _KEYS_TRIED
        choices = set(self._plays(observations, masks, tries).tolist())
        if len(choices) > 1:
            raise ValueError(
                f"agent {agent.name!r} plays at random and has no probabilities; "
                "give it that method, or use to_bot"
            )
        if not choices <= set(legal):
            raise ValueError(f"agent {agent.name!r} chose {choices}, and only {legal} are legal")
        return {action: float(action in choices) for action in legal}

    def _plays(self, observations: np.ndarray, masks: np.ndarray, count: int) -> np.ndarray:
        copies = observations.repeat(count, 0), masks.repeat(count, 0)
        return in_batches(self.agent, self.agent.act, *copies)

    def _check_play(self, observations: np.ndarray, masks: np.ndarray, chances: np.ndarray) -> None:
        """A likelihood-ratio test, with the method of types' bound."""
        plays = self._plays(observations, masks, _PLAYS_CHECKED)
        shares = (plays[:, None] == np.arange(len(chances))).mean(axis=0)
        allowance = (np.count_nonzero(chances) - 1) * np.log(len(plays) + 1) + _MOST_SURPRISE
        if len(plays) * rel_entr(shares, chances).sum() > allowance:
            stated, played = (each[masks[0] > 0].round(2).tolist() for each in (chances, shares))
            raise ValueError(
                f"agent {self.agent.name!r} does not play by its probabilities: it gave "
                f"{stated}, and played {played}; make them agree, or use to_bot"
            )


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
        return int(self._seated.act(states, _ONE_GAME)[0])
