"""sb3-contrib's MaskablePPO, with its section of a config and its built-in policy."""

from typing import Any, ClassVar, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from golf_envs.agents.networks.base import Network
from golf_envs.agents.networks.moves import Moves, MoveScorer, MoveStore
from golf_envs.training.algorithm import MAX_ROLLOUT, Algorithm, Schedule, Scheduled
from golf_envs.training.policies import NetworkModule, masked_logits, with_adam_defaults

_MOST_KEPT = 2**19
"""A step's moves take about 2 kB."""


class NetworkPolicy(NetworkModule, MaskableActorCriticPolicy):
    def __init__(self, *args: Any, network: Network, precision: str, **kwargs: Any) -> None:
        self.network, self.precision = network, precision
        self._latest: tuple[np.ndarray, Moves] | None = None
        super().__init__(*args, **with_adam_defaults(kwargs))

    def outputs(self, obs: Any, masks: Any = None) -> tuple[Tensor, Tensor]:
        """Log probabilities and values."""
        if isinstance(obs, Moves) and isinstance(self.network, MoveScorer):
            logits, values = self.network.score(self.backend, obs)
        else:
            logits, values = self.network.forward(self.backend, self.codes(obs))
        return masked_logits(logits, masks).log_softmax(1), values[:, None]

    def moves_of(self, observations: np.ndarray) -> Moves:
        """The latest are kept, since the rollout's buffer asks for them next."""
        assert isinstance(self.network, MoveScorer)
        if self._latest is None or not np.array_equal(self._latest[0], observations):
            self._latest = observations.copy(), self.network.moves(self.network.read(observations))
        return self._latest[1]

    # These two skip the library's distribution object, which costs as much as a small network.
    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if isinstance(self.network, MoveScorer):
            obs = self.moves_of(obs.cpu().numpy())
        log_probs, values = self.outputs(obs, action_masks)
        noise = 0 if deterministic else torch.rand_like(log_probs).clamp(1e-30).log().neg().log()
        actions = (log_probs - noise).argmax(1)
        return actions, values, log_probs.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self.outputs(obs, action_masks)
        # Clamped, because the exponential of a masked logit takes a very slow path.
        entropy = -(log_probs * log_probs.clamp(-30).exp()).where(log_probs > -30, 0).sum(1)
        return values, log_probs.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self.action_dist.proba_distribution(self.outputs(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        return self.outputs(obs)[1]


class MoveBuffer(MaskableRolloutBuffer):
    """Hands the policy the moves that it listed in the rollout, which cost as much as a layer."""

    policy: Any = None
    """A model that SB3 has loaded leaves it unset, and its policy lists the moves again."""

    def reset(self) -> None:
        super().reset()
        self._listed: list[Moves] = []

    def add(self, *args: Any, **kwargs: Any) -> None:
        super().add(*args, **kwargs)
        if self.policy is None:
            return
        self._listed.append(self.policy.moves_of(args[0]))
        if self.full:
            self._store, self._listed = MoveStore(self._listed), []

    def _get_samples(self, batch_inds: np.ndarray, env: Any = None) -> Any:
        if self.policy is None:
            return super()._get_samples(batch_inds, env)
        envs, steps = np.divmod(batch_inds, self.buffer_size)
        moves: Any = self._store.take(steps * self.n_envs + envs)
        return super()._get_samples(batch_inds, env)._replace(observations=moves)


class PpoSettings(Algorithm):
    """What PPO takes, with memory or without."""

    n_steps: int = Field(default=32, ge=1)
    batch_size: int = Field(default=1024, ge=2)
    n_epochs: int = Field(default=2, ge=1, le=1000)
    ent_coef: Scheduled = Schedule(start=3e-3, end=3e-3)
    gae_lambda: float = Field(default=0.8, ge=0, le=1)
    clip_range: float = Field(default=0.2, gt=0, le=1e6)
    vf_coef: float = Field(default=0.5, ge=0)
    max_grad_norm: float = Field(default=0.5, gt=0)
    clip_range_vf: float | None = Field(default=None, gt=0)
    normalize_advantage: bool = True
    target_kl: float | None = Field(default=None, gt=0)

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

    @property
    def steps_an_update(self) -> int:
        return self.n_envs * self.n_steps

    def prepare(self, model: Any, done: float) -> None:
        model.ent_coef = self.ent_coef.at(done)
        model.logger.record("train/ent_coef", model.ent_coef)


class Ppo(PpoSettings):
    key: ClassVar = "ppo"
    sb3_class: ClassVar = MaskablePPO
    policy_base: ClassVar = MaskableActorCriticPolicy
    network_policy: ClassVar = NetworkPolicy

    rollout_buffer_class: str | None = None
    rollout_buffer_kwargs: dict[str, Any] | None = None

    def build(self, **arguments: Any) -> Any:
        lists_moves = isinstance(arguments["policy_kwargs"].get("network"), MoveScorer)
        if lists_moves and self.steps_an_update <= _MOST_KEPT and not self.rollout_buffer_class:
            arguments["rollout_buffer_class"] = MoveBuffer
        model = super().build(**arguments)
        model.rollout_buffer.policy = model.policy
        return model
