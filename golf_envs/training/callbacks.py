"""The SB3 callbacks that a config names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList

from golf_envs.agents.specs import AgentSpec
from golf_envs.core.importing import load_object


def open_callback(name: str) -> BaseCallback:
    """`my_file.py:Class`, with its arguments written as an agent's options are: `@every=5`."""
    spec = AgentSpec.parse(name)
    named = load_object(spec.reference)
    callback = named(**spec.options) if isinstance(named, type) or spec.options else named
    if not isinstance(callback, BaseCallback):
        raise ValueError(f"{spec.reference} must be a subclass of Stable-Baselines3's BaseCallback")
    return callback


class Callbacks(CallbackList):
    """Each update is a call of `learn`, and the callbacks see them all as one."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__([open_callback(name) for name in names])
        self.started = self.stopped = False

    def learn(self, model: Any, steps: int, total_timesteps: int) -> None:
        """Some more steps of a run that has `total_timesteps` in all."""
        self._total = total_timesteps
        model.learn(steps, self, reset_num_timesteps=False, log_interval=None)

    def _init_callback(self) -> None:
        if not self.started:
            super()._init_callback()

    def _on_training_start(self) -> None:
        self._show_whole_run()
        if not self.started:
            self.locals = self.locals | {"total_timesteps": self._total}
            super()._on_training_start()
        self.started = True

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        if any(infos[env]["illegal_action"] for env in np.flatnonzero(self.locals["dones"])):
            raise ValueError(
                f"the policy made an illegal move at step {self.num_timesteps:,}, so training "
                "diverged or the policy ignores its mask; the last checkpoint is kept. Start again "
                "with a lower learning_rate, or have your own policy class apply action_masks"
            )
        self.stopped = not super()._on_step()
        return not self.stopped

    def _on_training_end(self) -> None:
        self._show_whole_run()

    def _show_whole_run(self) -> None:
        self.model._total_timesteps = self._total
        self.model._update_current_progress_remaining(self.model.num_timesteps, self._total)

    def finish(self) -> None:
        if self.started:
            super()._on_training_end()
