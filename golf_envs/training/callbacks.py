"""The SB3 callbacks that a config names."""

from collections.abc import Sequence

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

    def _init_callback(self) -> None:
        if not self.started:
            super()._init_callback()

    def _on_training_start(self) -> None:
        if not self.started:
            super()._on_training_start()
        self.started = True

    def _on_step(self) -> bool:
        self.stopped = not super()._on_step()
        return not self.stopped

    def _on_training_end(self) -> None:
        pass

    def finish(self) -> None:
        if self.started:
            super()._on_training_end()
