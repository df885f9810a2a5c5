"""What torch policies share: a built-in network's weights, and saving and loading them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from golf_envs.agents.networks.base import Network
from golf_envs.core.game import Game
from golf_envs.games import moved  # noqa: F401 - a zip names a policy first, then its network.
from golf_envs.training.backend import TorchBackend

Recipe = tuple[type[BasePolicy], dict[str, Any]]
"""A policy class and its arguments."""

_LARGEST_LOGIT, _MASKED = 1e30, -1e35
"""Finite, so that no gradient is NaN."""


def masked_logits(logits: Tensor, masks: Any) -> Tensor:
    """An illegal action has no chance, however low the legal ones' logits are."""
    if masks is None:
        return logits
    allowed = torch.as_tensor(masks != 0 if torch.is_tensor(masks) else np.not_equal(masks, 0))
    bounded = logits.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT)
    return bounded.where(allowed.to(logits.device).reshape(logits.shape), _MASKED)


class NetworkOwner(nn.Module):
    """A part of an SB3 model that runs a built-in network."""

    network: Network
    precision: str
    optimizer: torch.optim.Optimizer
    optimizer_kwargs: dict[str, Any]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        """What SB3's `policy.save` stores, for `load`."""
        names = ("observation_space", "action_space", "network", "precision", "optimizer_kwargs")
        return {name: getattr(self, name) for name in names} | {"lr_schedule": ConstantSchedule(0)}


class NetworkModule(NetworkOwner):
    """A built-in network, whose weights are this module's parameters."""

    def add_weights(self) -> None:
        for name, shape in self.network.shapes().items():
            values = torch.zeros(shape)
            if name.endswith("_weight"):
                nn.init.orthogonal_(values, gain=0.01 if "_out_" in name else 1.0)
            if name.endswith("_0_weight") and self.network.one_hot:
                values = values.T.contiguous().T  # Each input's weights lie together.
            self.register_parameter(name, nn.Parameter(values))

    def _build(self, lr_schedule: Any) -> None:
        """Where SB3's actor-critic policies make their layers."""
        self.add_weights()
        self.optimizer = torch.optim.Adam(
            self.parameters(), lr_schedule(1), **self.optimizer_kwargs
        )

    @property
    def backend(self) -> TorchBackend:
        return TorchBackend(self._parameters, next(self.parameters()).device, self.precision)

    def codes(self, observations: Any) -> np.ndarray:
        return self.network.read(observations.cpu().numpy())


def with_adam_defaults(arguments: dict[str, Any]) -> dict[str, Any]:
    """An SB3 policy's keyword arguments."""
    given = arguments.get("optimizer_kwargs") or {}
    return arguments | {"optimizer_kwargs": {"eps": 1e-5, "fused": True, **given}}


def build_policy(game: Game, recipe: Recipe) -> BasePolicy:
    """A policy to load weights into. Building it leaves torch's random stream as it was."""
    policy, arguments = recipe
    with torch.random.fork_rng(devices=[]):
        actions = spaces.Discrete(len(game.action_names))
        return policy(game.observation_space(), actions, lambda _: 0.0, **arguments)


def weights_of(policy: nn.Module) -> dict[str, np.ndarray]:
    """Of a DQN, without its target network."""
    stored = (policy.q_net if isinstance(policy, DQNPolicy) else policy).state_dict()
    return {name: each.detach().cpu().numpy().copy() for name, each in stored.items()}


def load_weights(policy: nn.Module, weights: Mapping[str, np.ndarray], source: object) -> None:
    modules = (policy.q_net, policy.q_net_target) if isinstance(policy, DQNPolicy) else (policy,)
    try:
        for module in modules:
            module.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
    except RuntimeError:
        raise ValueError(f"{source}: its weights do not fit this policy and env") from None
