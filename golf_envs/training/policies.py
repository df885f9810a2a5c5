"""The built-in networks as MaskablePPO policies, and users' own policy classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from golf_envs.agents.networks.base import Network
from golf_envs.agents.networks.catalogue import make_network
from golf_envs.agents.networks.moves import Moves, MoveScorer
from golf_envs.core.game import Game
from golf_envs.core.importing import load_object, names_code
from golf_envs.training.arithmetic import TorchArithmetic
from golf_envs.training.config import Policy

Recipe = tuple[type[MaskableActorCriticPolicy], dict[str, Any]]
"""A policy class and its arguments."""

_MASKED = -1e8


class NetworkPolicy(MaskableActorCriticPolicy):
    def __init__(
        self, observations: Any, actions: Any, rate: Any, network: Network, precision: str
    ) -> None:
        self.network, self.precision = network, precision
        self.latest_moves: Moves | None = None
        super().__init__(observations, actions, rate, optimizer_kwargs={"eps": 1e-5, "fused": True})

    def _build(self, lr_schedule: Any) -> None:
        for name, shape in self.network.shapes().items():
            values = torch.zeros(shape)
            if name.endswith("_weight"):
                nn.init.orthogonal_(values, gain=0.01 if "_out_" in name else 1.0)
            if name.endswith("_0_weight") and self.network.one_hot:
                values = values.T.contiguous().T  # Each input's weights lie together.
            self.register_parameter(name, nn.Parameter(values))
        self.optimizer = torch.optim.Adam(
            self.parameters(), lr_schedule(1), **self.optimizer_kwargs
        )

    def _outputs(self, obs: Any, masks: Any = None) -> tuple[Tensor, Tensor]:
        """Log probabilities and values."""
        arithmetic = TorchArithmetic(self._parameters, self.device, self.precision)
        if isinstance(obs, Moves):
            logits, values = self.network.score(arithmetic, obs)
        else:
            observations = self.network.game.layout.checked(obs.cpu().numpy())
            logits, values = self.network.forward(arithmetic, observations)
        if masks is not None:
            allowed = torch.as_tensor(masks, device=self.device).reshape(logits.shape) != 0
            logits = logits.where(allowed, _MASKED)
        return logits.log_softmax(1), values[:, None]

    # These two skip the library's distribution object, which costs as much as a small network.
    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        if isinstance(self.network, MoveScorer):
            observations = self.network.game.layout.checked(obs.cpu().numpy())
            obs = self.latest_moves = self.network.moves(observations)
        log_chances, values = self._outputs(obs, action_masks)
        noise = 0 if deterministic else torch.rand_like(log_chances).clamp(1e-30).log().neg().log()
        actions = (log_chances - noise).argmax(1)
        return actions, values, log_chances.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._outputs(obs, action_masks)
        # Clamped, because the exponential of a masked logit takes a very slow path.
        entropy = -(log_chances * log_chances.clamp(-30).exp()).where(log_chances > -30, 0).sum(1)
        return values, log_chances.gather(1, actions[:, None])[:, 0], entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self.action_dist.proba_distribution(self._outputs(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        return self._outputs(obs)[1]


def policy_recipe(game: Game, wanted: Policy) -> Recipe:
    """This runs the code that the policy names, if any."""
    name = str(wanted.network)
    if not names_code(name):
        network = make_network(name, game, wanted.hidden)
        return NetworkPolicy, {"network": network, "precision": wanted.precision}
    policy = load_object(name)
    if not (isinstance(policy, type) and issubclass(policy, MaskableActorCriticPolicy)):
        raise ValueError(f"{name} must be a subclass of sb3-contrib's MaskableActorCriticPolicy")
    return policy, dict(wanted.options)


def build_policy(game: Game, recipe: Recipe) -> MaskableActorCriticPolicy:
    """A policy to load weights into. Building it leaves torch's random stream as it was."""
    policy, arguments = recipe
    with torch.random.fork_rng(devices=[]):
        actions = spaces.Discrete(len(game.action_names))
        return policy(game.layout.space(), actions, lambda _: 0.0, **arguments)


def weights_of(policy: nn.Module) -> dict[str, np.ndarray]:
    return {name: each.detach().cpu().numpy().copy() for name, each in policy.state_dict().items()}


def load_weights(policy: nn.Module, weights: Mapping[str, np.ndarray], source: object) -> None:
    try:
        policy.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
    except RuntimeError:
        raise ValueError(f"{source}: its weights do not fit this policy and env") from None
