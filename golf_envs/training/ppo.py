"""sb3-contrib's MaskablePPO, and its section of a config."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer

from golf_envs.agents.networks.moves import Moves, MoveScorer, MoveStore
from golf_envs.training.algorithm import Algorithm, Schedule, Scheduled

MAX_ROLLOUT = 2**24
_MOST_KEPT = 2**19
"""A step's moves take about 2 kB."""


class MoveBuffer(MaskableRolloutBuffer):
    """Hands the policy the moves that it listed in the rollout, which cost as much as a layer."""

    policy: Any

    def reset(self) -> None:
        super().reset()
        self._listed: list[Moves] = []

    def add(self, *args: Any, **kwargs: Any) -> None:
        super().add(*args, **kwargs)
        self._listed.append(self.policy.latest_moves)
        if self.full:
            self._store, self._listed = MoveStore(self._listed), []

    def _get_samples(self, batch_inds: np.ndarray, env: Any = None) -> Any:
        envs, steps = np.divmod(batch_inds, self.buffer_size)
        moves: Any = self._store.take(steps * self.n_envs + envs)
        return super()._get_samples(batch_inds, env)._replace(observations=moves)


class Ppo(Algorithm):
    key = "ppo"

    n_steps: int = Field(default=32, ge=1)
    batch_size: int = Field(default=1024, ge=2)
    n_epochs: int = Field(default=2, ge=1, le=1000)
    learning_rate: Scheduled = Schedule(start=2e-3, end=0)
    ent_coef: Scheduled = Schedule(start=3e-3, end=3e-3)
    gamma: float = Field(default=1.0, ge=0, le=1)
    gae_lambda: float = Field(default=0.8, ge=0, le=1)
    clip_range: float = Field(default=0.2, gt=0, le=1e6)
    vf_coef: float = Field(default=0.5, ge=0)
    max_grad_norm: float = Field(default=0.5, gt=0)

    @model_validator(mode="after")
    def _batches_fit(self) -> Self:
        rollout = self.n_envs * self.n_steps
        if rollout > MAX_ROLLOUT:
            raise ValueError(f"n_envs x n_steps is {rollout:,}; the limit is {MAX_ROLLOUT:,}")
        if rollout % self.batch_size:
            raise ValueError(
                f"batch_size ({self.batch_size}) must divide n_envs x n_steps ({rollout})"
            )
        return self

    def build(self, **arguments: Any) -> MaskablePPO:
        own = self.model_dump(exclude={"total_timesteps", "n_envs", "learning_rate", "ent_coef"})
        rollout, network = self.n_envs * self.n_steps, arguments["policy_kwargs"].get("network")
        if isinstance(network, MoveScorer) and rollout <= _MOST_KEPT:
            own["rollout_buffer_class"] = MoveBuffer
        model = MaskablePPO(stats_window_size=rollout, **own, **arguments)
        model.rollout_buffer.policy = model.policy
        return model

    def update(self, model: Any, done: float) -> None:
        rate = self.learning_rate.at(done)
        model.lr_schedule, model.ent_coef = lambda _: rate, self.ent_coef.at(done)
        model.logger.record("train/ent_coef", model.ent_coef)
        model.learn(self.n_envs * self.n_steps, reset_num_timesteps=False, log_interval=None)
