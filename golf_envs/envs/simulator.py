"""Batches of games with every seat under the caller's control, for self-play and search."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from golf_envs.agents.loading import game_of
from golf_envs.core.checks import batched, flag, is_list, known_options, shown, whole_number
from golf_envs.core.game import Game, take, whole
from golf_envs.core.layout import Fields, split_mask
from golf_envs.core.streams import MAX_SEED, fresh_seed, move_keys
from golf_envs.envs.base import illegal_action, state_signature
from golf_envs.envs.vector import MAX_ENVS
from golf_envs.games.registry import make_game, plugin_of, with_options


class States:
    """A batch of positions, hidden cards included. Only a `Simulator` makes one."""

    def __init__(self, records: np.ndarray, signature: bytes, next_episode: int) -> None:
        self._records, self._signature, self._next_episode = records, signature, next_episode

    @property
    def to_move(self) -> np.ndarray:
        """The seat whose turn it is, in each row."""
        return self._records["to_move"].astype(np.int64)

    @property
    def over(self) -> np.ndarray:
        """Which rows have ended."""
        return self._records["over"].copy()

    @property
    def episodes(self) -> np.ndarray:
        """Each row's episode number, or -1 if it was imagined."""
        return self._records["episode"].copy()

    @property
    def move_keys(self) -> np.ndarray:
        """The `keys` that an env would give an agent for each row's next move."""
        return move_keys(self._records)

    def __len__(self) -> int:
        return len(self._records)

    @batched
    def __getitem__(self, rows: Any) -> "States":
        """A copy of a row, a slice, a boolean mask's rows, or a list of rows that may repeat."""
        return States(take(self._records, self._rows(rows)), self._signature, self._next_episode)

    def __setitem__(self, rows: Any, states: "States") -> None:
        records, rows = _records_of(states, self._signature), self._rows(rows)
        if len(records) not in (1, len(rows)):
            raise ValueError(f"cannot put {len(records)} states in {len(rows)} rows")
        whole(self._records)[rows] = whole(records).copy()
        self._next_episode = max(self._next_episode, states._next_episode)

    def __repr__(self) -> str:
        return f"<States: {len(self):,} rows, {self.over.sum():,} over>"

    def _rows(self, rows: Any) -> np.ndarray:
        if isinstance(rows, slice):
            return np.arange(*rows.indices(len(self)))
        given = np.atleast_1d(rows)
        if given.ndim > 1 or (given.dtype.kind not in "iub" and given.size):
            raise TypeError(f"rows must be whole numbers, a slice or a mask, not {shown(rows)}")
        return np.arange(len(self))[given] if given.dtype.kind == "b" else given.astype(np.int64)


class Simulator:
    """The rules behind an env, on batches of `States`. See docs/simulator.md.

    `game` is an env id or a game's name, with that env's options; or an env.
    A call that raises has changed nothing.
    """

    def __init__(self, game: Any, **options: Any) -> None:
        self.game = _open_game(game, options)
        self.players, self.action_names = self.game.players, self.game.action_names
        self.observation_space = self.game.observation_space()
        self.action_space: Discrete = Discrete(len(self.action_names))
        self._chance = plugin_of(self.game).chance(self.game)
        self.card_names = self._chance.card_names
        self._signature = state_signature(self.game)
        self._steps = 0

    @property
    def steps(self) -> int:
        """How many moves `step` has played: one for each row that had not ended."""
        return self._steps

    @batched
    def start(
        self, count: int, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> States:
        """Row i is episode i of the seed. `options` set up the first hole, as in `reset`."""
        count = whole_number("count", count, 1, MAX_ENVS)
        seed = fresh_seed() if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        if not isinstance(options, Mapping | None):
            raise TypeError(f"options must be a dict, not {shown(options)}")
        options = dict(options or {})
        known_options("start", options, (*self.game.set_up_options, "episode"))
        first = whole_number("episode", options.pop("episode", 0), 0, 2**62)
        records = self.game.start(seed, first + np.arange(count))
        if options:
            self.game.set_up(records, options)
        return States(records, self._signature, first + count)

    @batched
    def observe(self, states: States, seats: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Observations and masks, for the seats to move or for one seat, or one a row.

        A mask is all zero off turn, and in a row that has ended.
        """
        records = _records_of(states, self._signature)
        seats = None if seats is None else self._seats(seats, len(records))
        return self.game.observe(records, seats)

    @batched
    def step(self, states: States, actions: Any, drawn: Any = None) -> np.ndarray:
        """Play an action in each row that has not ended, in place. Returns rewards by row and seat.

        `drawn` has the card that each row gets if its move draws one, or -1 to leave it to chance.
        """
        records = _records_of(states, self._signature)
        actions = _one_a_row("actions", actions, len(records))
        if (row := self.game.first_illegal(records, actions)) >= 0:
            mask = self.game.observe(records[row : row + 1])[1][0]
            raise ValueError(f"row {row}: {illegal_action(self.game, actions[row], mask)}")
        if drawn is not None:
            drawn, drawing = _one_a_row("drawn", drawn, len(records)), self._chance.draw_action
            self._chance.force_draws(records, np.where(actions == drawing, drawn, -1))
        live = len(records) - int(np.count_nonzero(records["over"]))
        rewards = self.game.step(records, actions)
        self._steps += live
        return rewards

    @batched
    def restart(self, states: States) -> np.ndarray:
        """Give each ended row an episode that this batch has not had. Returns which rows did."""
        records, ended = _records_of(states, self._signature), states.over
        if len(rows := np.flatnonzero(ended)):
            episodes = states._next_episode + np.arange(len(rows))
            whole(records)[rows] = whole(self.game.start(records["seed"][rows], episodes))
            states._next_episode += len(rows)
        return ended

    @batched
    def imagine(self, observations: Any, keys: Any, seats: Any = 0) -> States:
        """States that fit the observations, with the hidden cards dealt at random.

        There is a row for each of `keys`, which fix the deals. One observation serves them all.
        An observation does not name its viewer, who is put in `seats`.
        """
        codes, keys = self.game.codes_of(split_mask(observations)[0]), _whole("keys", keys)
        count = keys.size if len(codes) == 1 else len(codes)
        keys = _one_a_row("keys", np.atleast_1d(keys), count, np.uint64)
        codes = codes.repeat(count, axis=0) if len(codes) == 1 else codes
        records = self._chance.imagine(keys, codes, self._seats(seats, count))
        return States(records, self._signature, 0)

    @batched
    def draw_chances(self, states: States) -> np.ndarray:
        """The chance that a draw gives each of `card_names`. All zero if it would give no card."""
        return self._chance.draw_chances(_records_of(states, self._signature))

    def scores(self, states: States) -> np.ndarray:
        """What `info["score"]` would be, by row and seat."""
        return self.game.results(_records_of(states, self._signature))[0]

    @batched
    def decode(self, observations: Any) -> Fields:
        """An observation, or a batch of them, as named fields."""
        return self.game.decode(observations)

    def text(self, states: States, row: int = 0, reveal: bool = False) -> str:
        """One row as the seat to move sees it. `reveal` adds the hidden cards."""
        records = _records_of(states, self._signature)
        state = records[whole_number("row", row, 0, len(records) - 1)]
        return self.game.text(state, int(state["to_move"]), flag("reveal", reveal))

    def _seats(self, seats: Any, count: int) -> np.ndarray:
        seats = _one_a_row("seats", seats, count)
        for seat in seats[(seats < 0) | (seats >= self.players)][:1]:
            raise ValueError(f"seats must be from 0 to {self.players - 1}, not {seat}")
        return seats


def _open_game(source: Any, options: Mapping[str, Any]) -> Game:
    if isinstance(source, str):
        return make_game(source, **options)
    return with_options(game_of(source), options)


def _records_of(states: Any, signature: bytes) -> np.ndarray:
    if not isinstance(states, States):
        raise TypeError(f"expected the states that start or imagine gave, not {shown(states)}")
    if states._signature != signature:
        raise ValueError("these states are of another game, other options or another release")
    return states._records


def _whole(name: str, values: Any) -> np.ndarray:
    given = np.asarray(values)
    if given.dtype.kind in "iu" or not given.size:
        return given
    if isinstance(values, np.ndarray) and given.dtype != object:
        raise TypeError(f"{name} must be whole numbers, not {given.dtype}")
    # NumPy makes floats or objects of whole numbers that no one type holds, such as 2**63 and 1.
    listed = values if is_list(values) else [values]
    numbers = [whole_number(f"each of {name}", each, -(2**63), MAX_SEED) for each in listed]
    return np.array([each % 2**64 for each in numbers], np.uint64).reshape(given.shape)


def _one_a_row(name: str, values: Any, count: int, kind: type = np.int64) -> np.ndarray:
    """Whole numbers, of which a single one stands for every row."""
    given = _whole(name, values)
    if given.shape not in ((), (count,)):
        raise ValueError(f"{name} must have shape ({count},), one a row, not {given.shape}")
    return np.full(count, given).astype(kind) if given.ndim == 0 else given.astype(kind)
