"""What torch policies share: a built-in network's weights, and saving and loading them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from golf_envs.agents.networks.base import Network
from golf_envs.core.game import Game
from golf_envs.training.arithmetic import TorchArithmetic

Recipe = tuple[type[BasePolicy], dict[str, Any]]
"""A policy class and its arguments."""

MASKED = -1e8
"""The logit of an illegal action, as in sb3-contrib."""


class NetworkModule(nn.Module):
    """A built-in network, whose weights are this module's parameters."""

    network: Network
    precision: str

    def add_weights(self) -> None:
        for name, shape in self.network.shapes().items():
            values = torch.zeros(shape)
            if name.endswith("_weight"):
                nn.init.orthogonal_(values, gain=0.01 if "_out_" in name else 1.0)
            if name.endswith("_0_weight") and self.network.one_hot:
                values = values.T.contiguous().T  # Each input's weights lie together.
            self.register_parameter(name, nn.Parameter(values))

    @property
    def arithmetic(self) -> TorchArithmetic:
        return TorchArithmetic(self._parameters, next(self.parameters()).device, self.precision)

    def codes(self, observations: Any) -> np.ndarray:
        return self.network.read(observations.cpu().numpy())


def adam_settings(given: Mapping[str, Any] | None) -> dict[str, Any]:
    """As an argument of an SB3 policy."""
    return {"optimizer_kwargs": {"eps": 1e-5, "fused": True, **(given or {})}}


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
