"""One learner's seat at each game of a batch: the engine of the Gymnasium and SB3 envs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from golf_envs.agents.base import Agent, has_memory
from golf_envs.agents.functions import other_rules
from golf_envs.agents.loading import make_agent
from golf_envs.agents.seated import SeatedAgent
from golf_envs.core.checks import UnknownOption, shown, whole_number
from golf_envs.core.game import Form, Game, take, whole
from golf_envs.games.registry import build_game, find_game, plugin_of

WAIT = -1
"""In place of an action: make no move of the learner's, and just report."""
ENV_OPTIONS = ("on_illegal", "render_mode", "render_hidden")


class Step(NamedTuple):
    """What a step tells the learner, one row a game."""

    observations: np.ndarray
    masks: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    scores: np.ndarray
    successes: np.ndarray
    illegal: np.ndarray


class SingleAgentEngine:
    """Plays any game in which every seat gets a turn. Subclasses fuse `step` into one kernel."""

    def __init__(self, game: Game, opponents: Any = None, seat: int | None = None) -> None:
        self.game, self.threads = game, 1
        self.seating = {"opponents": opponents, "seat": seat}
        """As it was asked for."""
        self._seat = None if seat is None else whole_number("seat", seat, 0, game.players - 1)
        self._places: dict[Agent, list[int]] = {}
        self._seated: dict[Agent, SeatedAgent] = {}
        if default := plugin_of(game).default_opponent:
            self.seat_opponents(default if opponents is None else opponents)

    def seat_opponents(self, opponents: Any) -> None:
        """One agent for all other seats, or one for each, from the learner's left round."""
        others = self.game.players - 1
        if not isinstance(opponents, list | tuple):
            agents = [make_agent(opponents, self.game)] * others
        elif len(opponents) == others:
            agents = [make_agent(opponent, self.game) for opponent in opponents]
        else:
            raise ValueError(
                f"opponents must be one agent, or a list of {others}: one for each other seat, "
                f"starting on the learner's left; it has {len(opponents)}"
            )
        self._places = {}
        for place, agent in enumerate(agents, 1):
            self._places.setdefault(agent, []).append(place)
        self._seated = {agent: seated for agent, seated in self._seated.items() if agent in agents}

    @property
    def asks_python(self) -> bool:
        """Whether a step calls an opponent that is not compiled, and so may raise."""
        return bool(self._places)

    @property
    def opponents_remember(self) -> bool:
        return any(map(has_memory, self._places))

    def empty_step(self, count: int) -> Step:
        return Step(
            np.empty((count, self.game.layout.size), np.int16),
            np.empty((count, len(self.game.action_names)), np.int8),
            np.empty(count, np.float64),
            np.empty(count, np.bool_),
            np.empty(count, np.int64),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
        )

    def look(self, states: np.ndarray) -> Step:
        step = self.empty_step(len(states))
        self.step(states, np.full(len(states), WAIT, np.int64), step)
        return step

    def in_form(self, states: np.ndarray, step: Step) -> Step:
        """The step with observations in the game's own form: `step` writes the default form."""
        if self.game.form == Form():
            return step
        return step._replace(
            observations=self.game.in_form(states, self.seats(states), step.observations)
        )

    def seats(self, states: np.ndarray) -> np.ndarray:
        """The learner's: the one chosen, or else each in turn."""
        in_turn = (states["seed"].view(np.int64) + states["episode"]) % self.game.players
        return in_turn if self._seat is None else np.full(len(states), self._seat)

    def sit_down(self, states: np.ndarray) -> None:
        """Take a seat at freshly dealt states."""

    def abandon(self, states: np.ndarray, rows: np.ndarray) -> None:
        """End these games where they stand, so that the next step starts their next episodes."""
        states["over"] |= rows

    def step(self, states: np.ndarray, actions: np.ndarray, step: Step) -> int:
        """Play an action in each game, or start its next episode if it had ended.

        Fills in `step`, and returns how many games stand forfeited.
        """
        game, ended = self.game, (actions != WAIT) & states["over"]
        rewards = np.zeros((len(states), game.players))
        with self.undone_on_error(states):
            self._forget_ended(states, actions)
            fresh = game.start(states["seed"][ended], states["episode"][ended] + 1)
            whole(states)[ended] = whole(fresh)
            seats, actions = self.seats(states), np.where(ended, WAIT, actions)
            while True:
                moving = take(states, actions != WAIT)
                rewards[actions != WAIT] += game.step(moving, actions[actions != WAIT])
                whole(states)[actions != WAIT] = whole(moving)
                due = (states["to_move"] - seats) % game.players * ~states["over"]
                if not due.any():
                    break
                actions = self._ask_opponents(states, due)
        game.observe_into(states, seats, step.observations, step.masks)
        own, (scores, wins) = (np.arange(len(states)), seats), game.results(states)
        step.rewards[:], step.scores[:], step.successes[:] = rewards[own], scores[own], wins[own]
        step.terminated[:], step.illegal[:] = states["over"], states["illegal"]
        return int(states["illegal"].sum())

    def require_all_in_states(self) -> None:
        if self.opponents_remember:
            raise ValueError(
                "an opponent has memory, which get_state and set_state cannot keep; "
                "use copy.deepcopy(env) instead"
            )

    def _ask_opponents(self, states: np.ndarray, due: np.ndarray) -> np.ndarray:
        """Their moves, with one call to each. `due` has each game's waiting place, or 0."""
        actions = np.full(len(states), WAIT, np.int64)
        for agent, places in self._places.items():
            rows = np.flatnonzero(np.logical_or.reduce([due == place for place in places]))
            if len(rows):
                if agent not in self._seated or self._seated[agent].games != len(states):
                    self._seated[agent] = SeatedAgent(agent, self.game, len(states))
                    for note in other_rules(agent, self.game):
                        warnings.warn(f"{agent.name}: {note}", stacklevel=2)
                actions[rows] = self._seated[agent].act(take(states, rows), rows)
        return actions

    def _forget_ended(self, states: np.ndarray, actions: np.ndarray) -> None:
        """Opponents start each episode with a fresh memory, after a reset or a restart."""
        if self.opponents_remember:
            fresh = (states["moves"] == 0) | (states["over"] & (actions != WAIT))
            for seated in self._seated.values():
                seated.forget(np.flatnonzero(fresh))

    @contextmanager
    def undone_on_error(self, states: np.ndarray) -> Iterator[None]:
        """If an opponent fails, every game is left as it was, and so is what opponents remember."""
        before, seated = whole(states).copy(), dict(self._seated)
        memories = [each.saved_memory() for each in seated.values()]
        try:
            yield
        except BaseException:
            whole(states)[:], self._seated = before, seated
            for each, memory in zip(seated.values(), memories, strict=True):
                each.memory = memory
            raise


def make_engine(name: str, /, **options: Any) -> SingleAgentEngine:
    """From a game's name or env id, and the options of its Gymnasium env."""
    plugin, _ = find_game(name)
    own = ("opponents", "seat") if plugin.default_opponent else ()
    seating = {option: options.pop(option) for option in own if option in options}
    return (plugin.engine() or SingleAgentEngine)(env_game(name, options, *own), **seating)


def env_game(name: str, options: dict[str, Any], *own_options: str) -> Game:
    try:
        return build_game(name, options, (*own_options, *ENV_OPTIONS))
    except UnknownOption as error:
        # Libraries such as TorchRL offer a keyword, and look for Python's own words of refusal.
        raise UnknownOption(
            f"__init__() got an unexpected keyword argument {shown(error.option)}: {error}"
        ) from None
