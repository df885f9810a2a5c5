"""`MaskableDQN`'s section of a config, and its built-in policy."""

from typing import Any, ClassVar, Self

from pydantic import Field, model_validator
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule, LinearSchedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from golf_envs.agents.networks.base import Network
from golf_envs.training.algorithm import MAX_ROLLOUT, Algorithm, Schedule, Scheduled
from golf_envs.training.maskable_dqn import MaskableDQN
from golf_envs.training.policies import NetworkModule, NetworkOwner, with_adam_defaults

_FEWEST_UPDATES, _MOST_STEPS = 64, 2**16
"""Schedules move on between updates, so a run has many."""


class QNetwork(NetworkModule, BasePolicy):
    """A duelling network: an action's value is the position's plus its logit."""

    def __init__(
        self, *args: Any, network: Network, precision: str, lr_schedule: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.network, self.precision = network, precision
        self.add_weights()

    def forward(self, obs: Tensor) -> Tensor:
        logits, values = self.network.forward(self.backend, self.codes(obs))
        return values[:, None] + logits

    def _predict(self, observation: Any, deterministic: bool = True) -> Tensor:
        return self(observation).argmax(1)


class NetworkQPolicy(NetworkOwner, DQNPolicy):
    def __init__(self, *args: Any, network: Network, precision: str, **kwargs: Any) -> None:
        self.network, self.precision = network, precision
        super().__init__(*args, **with_adam_defaults(kwargs))

    def make_q_net(self) -> Any:
        return QNetwork(**self._get_constructor_parameters())


class Dqn(Algorithm):
    key: ClassVar = "dqn"
    sb3_class: ClassVar = MaskableDQN
    policy_base: ClassVar = DQNPolicy
    network_policy: ClassVar = NetworkQPolicy
    gives_logits: ClassVar = False

    n_envs: int = Field(default=128, ge=1, le=2**20)
    learning_rate: Scheduled = Schedule(start=1e-3, end=0)
    buffer_size: int = Field(default=200_000, ge=1, le=MAX_ROLLOUT)
    learning_starts: int = Field(default=1000, ge=0)
    batch_size: int = Field(default=512, ge=1, le=MAX_ROLLOUT)
    train_freq: int = Field(default=2, ge=1)
    gradient_steps: int = Field(default=1, ge=-1)
    n_steps: int = Field(default=3, ge=1, le=1000)
    double_q: bool = True
    target_update_interval: int = Field(default=8192, ge=1)
    tau: float = Field(default=1.0, gt=0, le=1)
    exploration_fraction: float = Field(default=0.2, gt=0, le=1)
    exploration_initial_eps: float = Field(default=1.0, ge=0, le=1)
    exploration_final_eps: float = Field(default=0.02, ge=0, le=1)
    max_grad_norm: float = Field(default=10.0, gt=0)
    replay_buffer_class: str | None = None
    replay_buffer_kwargs: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _can_learn(self) -> Self:
        if self.buffer_size // self.n_envs * self.n_envs < max(self.learning_starts, 1):
            raise ValueError("buffer_size must hold learning_starts steps, and one of each env")
        if not self.gradient_steps:
            raise ValueError("gradient_steps must be 1 or more, or -1 for one a step")
        if self.n_envs * self.train_freq > MAX_ROLLOUT:
            raise ValueError(f"n_envs x train_freq is over the limit of {MAX_ROLLOUT:,}")
        return self

    @property
    def steps_an_update(self) -> int:
        rollout = self.n_envs * self.train_freq
        return rollout * max(
            min(self.total_timesteps // _FEWEST_UPDATES, _MOST_STEPS) // rollout, 1
        )

    def prepare(self, model: Any, done: float) -> None:
        rate = LinearSchedule(
            self.exploration_initial_eps, self.exploration_final_eps, self.exploration_fraction
        )(1 - done)
        model.exploration_rate, model.exploration_schedule = rate, ConstantSchedule(rate)
