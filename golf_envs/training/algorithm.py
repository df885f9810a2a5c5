"""What the trainer needs of an algorithm, and the schedules that its settings may follow."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field
from stable_baselines3.common.base_class import BaseAlgorithm

from golf_envs.core.checks import shown
from golf_envs.core.schemas import Schema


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
    """A config section that builds an SB3 model. Subclass it, and add it to `Config`."""

    key: ClassVar[str]
    """The section's heading."""

    total_timesteps: int = Field(default=1_000_000, ge=1, le=10**13)
    n_envs: int = Field(default=512, ge=1, le=2**20)

    @abstractmethod
    def build(self, **arguments: Any) -> BaseAlgorithm:
        """The model, given SB3's `policy`, `env`, `policy_kwargs` and `device`."""

    @abstractmethod
    def update(self, model: Any, done: float) -> None:
        """Collect some steps and learn from them, when this share of training is done."""
