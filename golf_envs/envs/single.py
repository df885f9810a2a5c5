"""The Gymnasium envs."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from golf_envs.envs.base import RENDER_FPS, RENDER_MODES
from golf_envs.envs.engine import WAIT, SingleAgentEngine
from golf_envs.envs.learners import golf_learner, kargo_learner
from golf_envs.envs.one_game import OneGameEnv
from golf_envs.solitaire.board import Board


class SingleEnv(OneGameEnv, gymnasium.Env):
    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}

    def __init__(
        self,
        learner: SingleAgentEngine,
        on_illegal: str,
        render_mode: str | None,
        render_hidden: bool,
    ) -> None:
        super().__init__(learner.game, on_illegal, render_mode, render_hidden)
        self._action_count = len(self.action_names)
        self.observation_space = self.game.layout.space()
        self.action_space = gymnasium.spaces.Discrete(self._action_count)
        self._learner = learner
        self._report = learner.empty_step(1)
        self._action = np.zeros(1, np.int64)
        self._live = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        states = self._fresh_states([seed], self._states, options)
        self._learner.sit_down(states)
        self._adopt(states)
        super().reset(seed=None if seed is None else int(seed))
        if self.render_mode == "human":
            self.render()
        return self._report.observations[0].copy(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._live:
            raise ResetNeeded("no episode is in progress: call reset()")
        if type(action) is not int or not 0 <= action < self._action_count:
            action = self._checked_action(action)
        report = self._report
        if self._raises and not report.masks[0, action]:
            raise ValueError(self._illegal(action, report.masks[0]))
        self._action[0] = action
        if self._learner.step(self._states, self._action, report):
            self._warn_of_forfeit()
        terminated = report.terminated.item()
        self._live = not terminated
        if self.render_mode == "human":
            self.render()
        return report.observations[0].copy(), report.rewards.item(), terminated, False, self._info()

    def _info(self) -> dict[str, Any]:
        report = self._report
        return {
            "action_mask": report.masks[0].copy(),
            "score": report.scores.item(),
            "is_success": report.successes.item(),
            "illegal_action": report.illegal.item(),
        }

    def action_masks(self) -> np.ndarray:
        """1 for each legal action, as int8."""
        self._require_reset()
        return self._report.masks[0].copy()

    def get_state(self) -> bytes:
        """The whole position, hidden cards and future deals included, for `set_state`."""
        self._require_reset()
        return self._seal(self._states.tobytes())

    def set_state(self, saved: bytes) -> None:
        record = self.game.record
        self._adopt(np.frombuffer(self._unseal(saved, record.itemsize), record))

    def _adopt(self, states: np.ndarray) -> None:
        self._action[0] = WAIT
        self._learner.step(states, self._action, self._report)
        self._states = states
        self._live = not self._report.terminated.item()

    def _viewer(self) -> int:
        return self._learner.seat(self._states[0])


class GolfEnv(SingleEnv):
    """`GolfSolitaire-v0`. docs/golf.md lists the options."""

    def __init__(
        self,
        *,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(golf_learner(**options), on_illegal, render_mode, render_hidden)

    def board_text(self) -> str:
        """The position as `reset(options={"board": ...})` reads it. It shows the stock."""
        self._require_reset()
        return Board.of(self._states[0]["hole"]).text()


class KargoEnv(SingleEnv):
    """`Kargo-v0`: one seat against agents. docs/kargo.md lists the options."""

    def __init__(
        self,
        *,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        render_hidden: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(kargo_learner(**options), on_illegal, render_mode, render_hidden)

    @property
    def seat(self) -> int:
        """The learner's seat in this episode."""
        self._require_reset()
        return self._viewer()
