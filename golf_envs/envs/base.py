"""What every env offers beyond its framework's API: names, decoding, saving and restoring."""

import hashlib
import logging
import warnings
import zlib
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from numpy.typing import ArrayLike

from golf_envs.core.checks import flag, one_of, shown, suggest, whole_number
from golf_envs.core.game import Form, Game
from golf_envs.core.layout import Fields
from golf_envs.core.streams import FREE_SEED_BITS, MAX_SEED, fresh_seed
from golf_envs.render.frames import picture

RENDER_MODES = ["ansi", "rgb_array", "human"]

_OWN_GENERATOR = -1
"""What Gymnasium makes `np_random_seed` when `np_random` is assigned."""

_log = logging.getLogger("golf_envs")


def state_signature(game: Game) -> bytes:
    """The same for just those games that can share states, which the form does not affect."""
    rules = sorted(item for item in game.options.items() if item[0] not in Form._fields)
    return hashlib.sha256(repr((game.record.descr, rules)).encode()).digest()[:8]


class GymnasiumSeeding:
    """Keeps `np_random_seed` a seed that deals the first episode again, even if none was given."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    @property
    def np_random_seed(self) -> int:
        """A seed that deals the first episode again, or -1 once `np_random` has been assigned."""
        if self._np_random_seed is None or self._np_random_seed > MAX_SEED:
            self._np_random, self._np_random_seed = seeding.np_random(fresh_seed())
        return self._np_random_seed

    def _drawn_seed(self) -> int | None:
        """A seed from the generator that the caller has put in `np_random`, if there is one."""
        if self._np_random_seed != _OWN_GENERATOR or self._np_random is None:
            return None
        return int(self._np_random.integers(2**FREE_SEED_BITS))

    def _first_seed(self) -> int | None:
        """None if the caller has put in a generator of their own, whose seed is unknown."""
        return None if self.np_random_seed == _OWN_GENERATOR else self.np_random_seed


def illegal_action(game: Game, action: int, mask: np.ndarray) -> str:
    names = game.action_names
    legal = ", ".join(f"{index} ({names[index]})" for index in np.flatnonzero(mask))
    name = f" ({names[action]})" if 0 <= action < len(names) else ""
    return f"action {action}{name} is illegal here; the legal ones are {legal}"


class BaseEnv:
    """A game and the states of it that an env holds."""

    game_name: ClassVar[str | None] = None
    """Without one, the option `game` names it."""

    def __init__(
        self, game: Game, on_illegal: str, render_mode: str | None, render_hidden: bool
    ) -> None:
        self.game = game
        if render_mode is not None:
            render_mode = one_of("render_mode", render_mode, RENDER_MODES)
        self.render_mode = render_mode
        self._render_hidden = flag("render_hidden", render_hidden)
        self._raises = one_of("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"
        self._states = np.zeros(0, game.record)
        self._warned = False
        self._default_form = game.form == Form()
        # States of another game, other options or another release must never reach a kernel.
        self._signature = state_signature(game)

    @property
    def action_names(self) -> tuple[str, ...]:
        """Each action's name, by its number."""
        return self.game.action_names

    def decode(self, observation: ArrayLike) -> Fields:
        """Name an observation's fields.

        Args:
            observation: Of shape `(size,)` or `(rows, size)`, in this env's form.

        Returns:
            A dict whose keys are attributes too, as in `fields.top`. A batch's have a first axis of
            rows.

        Raises:
            ValueError: It is not an observation of this env.
        """
        return self.game.decode(observation)

    def _require_reset(self) -> None:
        if not len(self._states):
            raise ResetNeeded("call reset() first")

    def _seal(self, content: bytes) -> bytes:
        return self._signature + zlib.crc32(content).to_bytes(4) + content

    def _unseal(self, saved: Any, size: int) -> bytearray:
        if not isinstance(saved, bytes):
            raise TypeError(f"set_state takes the bytes that get_state gave, not {shown(saved)}")
        content = saved[12:]
        if not saved.startswith(self._signature) or len(content) != size:
            raise ValueError(
                "this state was not saved by an env of the same kind, options and release, "
                "or is cut short"
            )
        if saved != self._seal(content):
            raise ValueError("this state is damaged: its checksum does not match")
        return bytearray(content)

    def _fresh_states(
        self, seeds: list[int | None], previous: np.ndarray, options: Any
    ) -> np.ndarray:
        """The states that a reset asks for. An env given no seed goes on to its next episode."""
        options = self._checked_options(options)
        if len(previous):
            kept, following = previous["seed"].tolist(), (previous["episode"] + 1).tolist()
        else:
            kept = [fresh_seed() if seed is None else 0 for seed in seeds]
            following = [0] * len(seeds)
        for row, seed in enumerate(seeds):
            if seed is not None:
                kept[row], following[row] = whole_number("seed", seed, 0, MAX_SEED), 0
        if "episode" in options:
            following = [whole_number("episode", options.pop("episode"), 0, 2**62)] * len(seeds)
        states = self.game.start(kept, following)
        if options:
            self.game.set_up(states, options)
        return states

    def _checked_options(self, options: Any) -> dict[str, Any]:
        if options is None:
            return {}
        if not isinstance(options, Mapping):
            raise TypeError(f"reset's options must be a dict, not {shown(options)}")
        valid = (*self.game.set_up_options, "episode")
        for name in options:
            if name not in valid:  # PettingZoo's own test sends one, so this cannot raise.
                message = f"ignoring the unknown option {shown(name)}; {suggest(str(name), valid)}"
                warnings.warn(message, stacklevel=4)
        return {name: value for name, value in options.items() if name in valid}

    def _checked_action(self, action: Any) -> int:
        if isinstance(action, np.ndarray) and action.shape == ():
            action = action[()]
        return whole_number("action", action, 0, len(self.game.action_names) - 1)

    def _warn_of_forfeit(self) -> None:
        if not self._warned:
            self._warned = True
            _log.warning(
                "An illegal action forfeited the episode. Pass the mask to your agent: it is in "
                "info['action_mask'] and env.unwrapped.action_masks(), and MaskablePPO finds it "
                "by itself. This env will not warn again."
            )

    def _drawn(self, state: np.void, seat: int) -> Any:
        if self.render_mode == "ansi":
            return self.game.text(state, seat, self._render_hidden)
        return picture(self.game, state, seat, self._render_hidden)
