"""What the envs, evaluation and the terminal need from a game, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypedDict

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike

from golf_envs.core.checks import one_of
from golf_envs.core.layout import Field, Fields, Layout, split_mask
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


class Form(NamedTuple):
    """How a game shows its states. The states themselves are the same in every form."""

    observation: str = "codes"
    recall: str = "counts"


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
    counted_field: ClassVar[str | None] = None
    """The field that counts cards for the player, which `recall="none"` zeroes."""
    distinct_episodes: int | None = None
    """If deals are taken in order from a list: how many episodes pass before they come again."""
    holes = 1
    form = Form()

    options: dict[str, Any]
    """Plain values that build the same game again."""
    sides: tuple[int, ...]
    """Each seat's side."""
    layout: Layout
    """The codes of this game's recall. They begin with those of `default_layout`."""
    action_names: tuple[str, ...]

    def choose_form(self, observation: str, recall: str, history: Sequence[Field] = ()) -> None:
        """The last step of building a game. `history` is what `recall="history"` appends."""
        recalls = ["none"] * bool(self.counted_field) + ["counts"] + ["history"] * bool(history)
        self.form = Form(
            one_of("observation", observation, ("codes", "floats")),
            one_of("recall", recall, recalls),
        )
        # Defaults stay out, so that what is saved or titled from the options does not mention them.
        self.options |= dict(sorted(self.form._asdict().items() - Form()._asdict().items()))
        if self.form.recall == "history":
            self._default_layout = self.layout
            self.layout = Layout([*self.layout.fields, *history])

    @property
    def default_layout(self) -> Layout:
        return self._default_layout if self.form.recall == "history" else self.layout

    def observation_space(self) -> Space:
        floats = self.form.observation == "floats"
        return self.layout.float_space() if floats else self.layout.space()

    def codes_of(self, observations: Any) -> np.ndarray:
        """One observation in this game's form, or a batch, as a checked batch of `layout`."""
        if self.form.observation == "floats":
            return self.layout.from_floats(observations)
        return self.layout.checked(observations)

    def checked(self, observations: Any) -> np.ndarray:
        """One observation in this game's form, or a batch, as a checked batch in that form."""
        codes = self.codes_of(observations)
        return self.layout.floats(codes) if self.form.observation == "floats" else codes

    def as_default(self, observations: Any) -> np.ndarray:
        """One observation in this game's form, or a batch, as a checked batch of the default."""
        if self.form.recall == "none":
            raise ValueError(
                f"recall='none' leaves out {self.counted_field!r}, which is needed here"
            )
        return np.ascontiguousarray(self.codes_of(observations)[:, : self.default_layout.size])

    def decode(self, observations: Any) -> Fields:
        """One observation in this game's form, or a batch, as named fields."""
        observations, _ = split_mask(observations)
        codes = self.codes_of(observations)
        return self.layout.decode(codes[0] if np.ndim(observations) == 1 else codes)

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
        """Observations in this form, and int8 masks, for the given seats or for those to move."""
        viewers = np.empty(len(states), np.int64)
        viewers[:] = states["to_move"] if seats is None else seats
        observations = np.empty((len(states), self.layout.size), np.int16)
        masks = np.empty((len(states), len(self.action_names)), np.int8)
        self.observe_into(states, viewers, observations, masks)
        return self.in_form(states, viewers, observations), masks

    def in_form(self, states: np.ndarray, seats: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The observations, from rows of `layout` that `observe_into` filled. It alters those."""
        observation, recall = self.form
        if recall == "none":
            codes[:, self.layout.slices[str(self.counted_field)]] = 0
        elif recall == "history":
            codes[:, self.default_layout.size :] = 0
            self._write_history(states, np.ascontiguousarray(seats, np.int64), codes)
        return self.layout.floats(codes) if observation == "floats" else codes

    def _write_history(self, states: np.ndarray, seats: np.ndarray, codes: np.ndarray) -> None:
        raise NotImplementedError("a game that has history fields must fill them in")

    def first_illegal(self, states: np.ndarray, actions: np.ndarray) -> int:
        """The first row, not over, whose int64 action is not in its mask; or else -1."""
        masks = np.empty((len(states), len(self.action_names)), np.int8)
        codes = np.empty((len(states), self.layout.size), np.int16)
        self.observe_into(states, states["to_move"].astype(np.int64), codes, masks)
        inside = actions.clip(0, masks.shape[1] - 1)
        legal = (actions == inside) & (masks[np.arange(len(states)), inside] != 0)
        rows = np.flatnonzero(~legal & ~states["over"])
        return int(rows[0]) if len(rows) else -1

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
    ) -> None:
        """Write the default form at the start of each row, whatever this game's form is."""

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
