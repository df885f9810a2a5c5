"""What the envs, evaluation and the terminal need from a game, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from golf_envs.core.layout import Layout
from golf_envs.core.records import Int8, Int32, Int64

MAX_HOLES = 18


class Header(TypedDict):
    """The fields that every game's state starts with."""

    seed: np.uint64
    episode: Int64
    key: np.uint64  # Every random event of the episode branches from this.
    moves: Int32
    to_move: Int8
    over: bool
    illegal: bool  # The seat `to_move` forfeited.


def whole(states: np.ndarray) -> np.ndarray:
    """The records as opaque items, which NumPy indexes and copies far faster than by field."""
    return states.view(f"V{states.itemsize}")


def take(states: np.ndarray, rows: ArrayLike) -> np.ndarray:
    """A copy of some rows, given as indices or as a boolean mask."""
    return whole(states)[np.asarray(rows)].view(states.dtype)


def leaders(states: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Which side, if any, has won each match outright with the lowest score. A forfeit has none."""
    lowest = scores == scores.min(axis=1, keepdims=True)
    decided = states["over"] & ~states["illegal"] & (lowest.sum(axis=1) == 1)
    return lowest & decided[:, None]


class Game(ABC):
    """A game with its options chosen. It holds no position: those are rows of a record array.

    The methods act on a whole contiguous batch of states and trust their arguments, so check
    actions and seats before they get here.
    """

    name: ClassVar[str]
    """Its family. Games of one name share observations, actions and agents."""
    record: ClassVar[np.dtype]
    set_up_options: ClassVar[tuple[str, ...]] = ()
    holes = 1

    options: dict[str, Any]
    """Plain values that build the same game again."""
    sides: tuple[int, ...]
    """Each seat's side."""
    layout: Layout
    action_names: tuple[str, ...]

    @property
    def players(self) -> int:
        return len(self.sides)

    def start(self, seeds: ArrayLike, episodes: ArrayLike) -> np.ndarray:
        """A fresh state for each pair of seed and episode number; the two are broadcast."""
        pairs = np.broadcast_arrays(np.array(seeds, np.uint64, ndmin=1), np.asarray(episodes))
        states = np.zeros(len(pairs[0]), self.record)
        states["seed"], states["episode"] = pairs
        self._deal(states)
        return states

    def observe(
        self, states: np.ndarray, seats: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Observations (int16) and masks (int8) for the given seats, or for those to move."""
        viewers = np.empty(len(states), np.int64)
        viewers[:] = states["to_move"] if seats is None else seats
        observations = np.empty((len(states), self.layout.size), np.int16)
        masks = np.empty((len(states), len(self.action_names)), np.int8)
        self.observe_into(states, viewers, observations, masks)
        return observations, masks

    def step(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Play one int64 action in each game that is not over; a masked-out one forfeits.

        Returns the rewards, one column a seat.
        """
        rewards = np.zeros((len(states), self.players))
        self.step_into(states, actions, rewards)
        return rewards

    @abstractmethod
    def _deal(self, states: np.ndarray) -> None: ...

    @abstractmethod
    def observe_into(
        self, states: np.ndarray, seats: np.ndarray, observations: np.ndarray, masks: np.ndarray
    ) -> None: ...

    @abstractmethod
    def step_into(self, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray) -> object:
        """`step`, leaving rewards untouched where none is due."""

    @abstractmethod
    def results(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each seat's score so far and whether it has won, one column a seat."""

    def set_up(self, states: np.ndarray, options: Mapping[str, Any]) -> None:  # noqa: B027
        """Replace the first hole of fresh states, as `reset(options=...)` asks."""

    @abstractmethod
    def resample(self, states: np.ndarray, seat: int, key: int) -> None:
        """Redeal all that the seat cannot see, in the one state given."""

    @abstractmethod
    def text(self, state: np.void, seat: int, reveal: bool = False) -> str:
        """The table as the seat sees it. `reveal` adds the hidden cards."""

    def holes_left(self, states: np.ndarray) -> np.ndarray:
        """A view of where the states count the holes to come."""
        return np.zeros(len(states), int)

    def finished_hole(self, before: np.ndarray, action: int) -> np.ndarray:
        """How a hole's last move left it, for showing: a real step would also deal the next."""
        states = before.copy()
        self.holes_left(states)[:] = 0
        self.step(states, np.array([action], np.int64))
        self.holes_left(states)[:] = self.holes_left(before)
        return states


class Match(Game):
    """A game for several seats, as PettingZoo needs it."""

    state_layout: Layout

    @abstractmethod
    def step_into(
        self, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray
    ) -> tuple[int, bool]:
        """Also returns the last game's seat to move, and whether its hole ended and so paid."""

    @abstractmethod
    def all_seeing(self, states: np.ndarray) -> np.ndarray:
        """The one state given, hidden cards included, as `state_layout` has it."""
