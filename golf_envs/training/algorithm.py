"""What the trainer needs of an algorithm, and the schedules that its settings may follow."""

import copy
import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, model_validator
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule

from golf_envs.core.checks import shown
from golf_envs.core.importing import load_object
from golf_envs.core.schemas import Schema, at_key, lower_keys
from golf_envs.training.callbacks import Callbacks

MAX_ROLLOUT = 2**24

_DIVERGED_ERROR = 1e5
"""An error in a value that is far beyond any game's returns."""

REFUSED_ARGUMENTS = {
    "policy": "name it in policy.network",
    "policy_kwargs": "give them in policy.options",
    "env": "give game and env at the top of the config",
    "seed": "give it at the top of the config",
    "device": "give it at the top of the config",
    "tensorboard_log": "TensorBoard's files always go in the run's folder",
    "use_sde": "it is for continuous actions",
    "sde_sample_freq": "it is for continuous actions",
    "optimize_memory_usage": "the masked replay buffer keeps each step's next observation",
}
"""The arguments of the SB3 classes that a section cannot set, with the reason."""


class Schedule(Schema):
    """A value that changes as training goes on. A plain number is a constant."""

    start: float = Field(ge=0)
    end: float = Field(ge=0)
    shape: Literal["linear", "cosine"] = "linear"

    def at(self, done: float) -> float:
        """The value once this share of training is done."""
        if self.shape == "cosine":
            done = (1 - math.cos(math.pi * done)) / 2
        return self.start + (self.end - self.start) * done


def _as_schedule(value: Any) -> Any:
    if isinstance(value, Mapping | Schedule):
        return value
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"needs a number from 0 up, or a start and an end, not {shown(value)}")
    return {"start": value, "end": value}


Scheduled = Annotated[Schedule, BeforeValidator(_as_schedule)]


class Algorithm(Schema):
    """A config section that builds an SB3 model. Subclass it, and add it to `Config`.

    Its keys, but for the first two, are the arguments of `sb3_class`.
    """

    key: ClassVar[str]
    """The section's heading."""
    sb3_class: ClassVar[type[BaseAlgorithm]]
    policy_base: ClassVar[type[BasePolicy]]
    """What a user's own policy must subclass."""
    network_policy: ClassVar[type[BasePolicy]]
    """Runs a built-in network, given `network` and `precision`."""
    remembers: ClassVar[bool] = False
    """Whether its networks have memory."""
    gives_logits: ClassVar[bool] = True
    """False if they give action values."""

    total_timesteps: int = Field(default=1_000_000, ge=1, le=10**13)
    n_envs: int = Field(default=512, ge=1, le=2**20)
    learning_rate: Scheduled = Schedule(start=2e-3, end=0)
    gamma: float = Field(default=1.0, ge=0, le=1)
    stats_window_size: int | None = Field(default=None, ge=1, le=MAX_ROLLOUT)
    verbose: int | None = Field(default=None, ge=0, le=2)

    @model_validator(mode="before")
    @classmethod
    def _refuse_with_reason(cls, given: Any) -> Any:
        for key in lower_keys(given) if isinstance(given, Mapping) else ():
            if key in REFUSED_ARGUMENTS:
                with at_key(key):
                    raise ValueError(f"cannot be set here: {REFUSED_ARGUMENTS[key]}")
        return given

    @property
    @abstractmethod
    def steps_an_update(self) -> int:
        """Of all envs together. Each update is a row of the log."""

    @abstractmethod
    def prepare(self, model: Any, done: float) -> None:
        """Set what changes as training goes on, for when this share of it is done."""

    @property
    def classes(self) -> dict[str, str]:
        """The keys that name code."""
        return {key: value for key, value in self if key.endswith("_class") and value}

    def build(self, **arguments: Any) -> Any:
        """The model, given SB3's `policy`, `env`, `policy_kwargs` and `device`."""
        own: dict[str, Any] = {
            key: value.start if isinstance(value, Schedule) else copy.deepcopy(value)
            for key, value in self
            if value is not None and key not in ("total_timesteps", "n_envs")
        }
        own.setdefault("stats_window_size", self.steps_an_update)
        own |= {key: load_object(name) for key, name in self.classes.items()}
        return self.sb3_class(**own, **arguments)

    def update(self, model: Any, callbacks: Callbacks) -> None:
        """Collect some steps and learn from them."""
        done = model.num_timesteps / self.total_timesteps
        model.learning_rate = self.learning_rate.at(done)
        model.lr_schedule = ConstantSchedule(model.learning_rate)
        self.prepare(model, done)
        callbacks.learn(model, self.steps_an_update, self.total_timesteps)
        logged = model.logger.name_to_value
        # PPO's loss is a squared error. DQN's, which is its only one, is not squared when large.
        squared = logged.get("train/value_loss")
        error = logged.get("train/loss", 0) if squared is None else math.sqrt(squared)
        if not error < _DIVERGED_ERROR:
            raise ValueError(
                f"training diverged: by step {model.num_timesteps:,} its values were wrong by "
                f"{error:.0e}. The last checkpoint is kept; start again with a lower learning_rate"
            )
