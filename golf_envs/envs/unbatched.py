"""What the envs that hold a single game add: redealing, board text and rendering."""

from abc import abstractmethod
from typing import Any

import gymnasium
import numpy as np

from golf_envs.core.checks import require_extra, whole_number
from golf_envs.core.streams import MAX_SEED, fresh_seed
from golf_envs.envs.base import BaseEnv


class UnbatchedEnv(BaseEnv):
    _window: Any = None

    @abstractmethod
    def _viewer(self) -> int:
        """The seat whose view is drawn and kept."""

    def resample(self, seed: int | None = None) -> None:
        """Determinize in place: redeal what the player to move cannot see, later holes included.

        Args:
            seed: Fixes the new cards. None draws a fresh one.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        self._require_reset()
        seed = fresh_seed() if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        key = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        self.game.resample(self._states, self._viewer(), key)

    def render(self) -> Any:
        """Draw the position as the player sees it.

        Returns:
            Text under `"ansi"`, uint8 of shape `(height, width, 3)` under `"rgb_array"`, or else
            None.

        Raises:
            ResetNeeded: The env has not been reset.
            ImportError: A picture needs the `[render]` extra.
        """
        if self.render_mode is None:
            gymnasium.logger.warn("render() needs a render_mode, such as render_mode='ansi'")
            return None
        self._require_reset()
        frame = self._drawn(self._states[0], self._viewer())
        if self.render_mode != "human":
            return frame
        if self._window is None:
            require_extra("render")
            from golf_envs.render.window import Window

            self._window = Window(self.game.name.title())
        self._window.show(frame)
        return None

    def close(self) -> None:
        """Close the window, if there is one."""
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_window": None}
