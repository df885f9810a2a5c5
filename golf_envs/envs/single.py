"""The Gymnasium envs."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from golf_envs.envs.base import RENDER_MODES, GymnasiumSeeding, illegal_action
from golf_envs.envs.engine import WAIT, make_engine
from golf_envs.envs.unbatched import UnbatchedEnv
from golf_envs.render.frames import RENDER_FPS


class SingleEnv(UnbatchedEnv, GymnasiumSeeding, gymnasium.Env):
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}

    def __init__(
        self,
        *,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        engine = make_engine(self.game_name or options.pop("game"), **options)
        super().__init__(engine.game, on_illegal, render_mode, render_hidden)
        self._action_count = len(self.action_names)
        self.observation_space = self.game.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._action_count)
        self._engine = engine
        self._step = engine.empty_step(1)
        self._action = np.zeros(1, np.int64)
        self._live = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is None and not len(self._states):
            seed = self._first_seed()
        dealing = self._drawn_seed() if seed is None else seed
        if dealing is None and options is None and len(self._states) and not self._live:
            # The engine restarts an ended game by itself, in a tenth of the time.
            self._action[0] = 0
            self._engine.step(self._states, self._action, self._step)
            self._live = True
        else:
            states = self._fresh_states([dealing], self._states, options)
            self._engine.sit_down(states)
            self._adopt(states)
        super().reset(seed=None if seed is None else int(seed))
        if self.render_mode == "human":
            self.render()
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._live:
            raise ResetNeeded("no episode is in progress: call reset()")
        if type(action) is not int or not 0 <= action < self._action_count:
            action = self._checked_action(action)
        step = self._step
        if self._raises and not step.masks[0, action]:
            raise ValueError(illegal_action(self.game, action, step.masks[0]))
        self._action[0] = action
        if self._engine.step(self._states, self._action, step):
            self._warn_of_forfeit()
        terminated = step.terminated.item()
        self._live = not terminated
        if self.render_mode == "human":
            self.render()
        return self._observation(), step.rewards.item(), terminated, False, self._info()

    def _observation(self) -> np.ndarray:
        if self._default_form:
            return self._step.observations[0].copy()
        return self._engine.in_form(self._states, self._step).observations[0].copy()

    def _info(self) -> dict[str, Any]:
        step = self._step
        return {
            "action_mask": step.masks[0].copy(),
            "score": step.scores.item(),
            "is_success": step.successes.item(),
            "illegal_action": step.illegal.item(),
        }

    def action_masks(self) -> np.ndarray:
        """1 for each legal action, as int8."""
        self._require_reset()
        return self._step.masks[0].copy()

    def get_state(self) -> bytes:
        """The whole position, hidden cards and future deals included, for `set_state`."""
        self._require_reset()
        self._engine.require_all_in_states()
        return self._seal(self._states.tobytes())

    def set_state(self, saved: bytes) -> None:
        self._engine.require_all_in_states()
        record = self.game.record
        self._adopt(np.frombuffer(self._unseal(saved, record.itemsize), record))

    def _adopt(self, states: np.ndarray) -> None:
        self._action[0] = WAIT
        self._engine.step(states, self._action, self._step)
        self._states = states
        self._live = not self._step.terminated.item()

    def _viewer(self) -> int:
        return int(self._engine.seats(self._states)[0])


# Minari datasets store the paths of these two classes, so they must not move.
class GolfEnv(SingleEnv):
    """`GolfSolitaire-v0`. docs/golf.md lists the options."""

    game: Any
    game_name = "golf"

    def board_text(self) -> str:
        """The position as `reset(options={"board": ...})` reads it. It shows the stock."""
        self._require_reset()
        return self.game.board_text(self._states[0])


class KargoEnv(SingleEnv):
    """`Kargo-v0`: one seat against agents. docs/kargo.md lists the options."""

    game_name = "kargo"

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        self._require_reset()
        return self._viewer()
