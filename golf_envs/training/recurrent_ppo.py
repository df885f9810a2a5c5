"""`MaskableRecurrentPPO`'s section of a config, and its built-in policy."""

from types import SimpleNamespace
from typing import Any, ClassVar

import torch
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor, nn

from golf_envs.agents.networks.mlp import Lstm
from golf_envs.training.maskable_recurrent_ppo import MaskableRecurrentPPO
from golf_envs.training.policies import NetworkModule, with_adam_defaults
from golf_envs.training.ppo import PpoSettings


class RecurrentNetworkPolicy(NetworkModule, RecurrentActorCriticPolicy):
    """The policy and the value share one LSTM, so SB3's two states are the same."""

    network: Lstm

    def __init__(self, *args: Any, network: Lstm, precision: str, **kwargs: Any) -> None:
        self.network, self.precision = network, precision
        ActorCriticPolicy.__init__(self, *args, **with_adam_defaults(kwargs))
        self.action_net = nn.Identity()  # Where the model applies the masks.
        # SB3 sizes its states by these.
        self.lstm_actor: Any = SimpleNamespace(num_layers=1, hidden_size=network.hidden[0])
        self.lstm_hidden_state_shape = (1, 1, network.hidden[0])

    def _outputs(self, obs: Tensor, states: Any, episode_starts: Tensor) -> tuple[Any, Any, Any]:
        """The buffer cuts sequences where episodes start, so only a first step can be one."""
        memory = torch.cat(tuple(states), 2)[0]
        memory = memory * (1 - episode_starts.view(len(memory), -1)[:, :1])
        logits, values, memory = self.network.step(self.backend, self.codes(obs), memory)
        return logits, values[:, None], memory[None].chunk(2, dim=2)

    def _distribution(self, logits: Tensor) -> Any:
        return self.action_dist.proba_distribution(self.action_net(logits))

    def forward(  # type: ignore[override]
        self, obs: Tensor, lstm_states: Any, episode_starts: Tensor, deterministic: bool = False
    ) -> tuple[Tensor, Tensor, Tensor, RNNStates]:
        logits, values, states = self._outputs(obs, lstm_states.pi, episode_starts)
        distribution = self._distribution(logits)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions), RNNStates(states, states)

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, lstm_states: Any, episode_starts: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits, values, _ = self._outputs(obs, lstm_states.pi, episode_starts)
        distribution = self._distribution(logits)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(  # type: ignore[override]
        self, obs: Tensor, lstm_states: Any, episode_starts: Tensor
    ) -> tuple[Any, Any]:
        logits, _, states = self._outputs(obs, lstm_states, episode_starts)
        return self._distribution(logits), states

    def predict_values(  # type: ignore[override]
        self, obs: Tensor, lstm_states: Any, episode_starts: Tensor
    ) -> Tensor:
        return self._outputs(obs, lstm_states, episode_starts)[1]


class RecurrentPpo(PpoSettings):
    key: ClassVar = "recurrent_ppo"
    sb3_class: ClassVar = MaskableRecurrentPPO
    policy_base: ClassVar = RecurrentActorCriticPolicy
    network_policy: ClassVar = RecurrentNetworkPolicy
    remembers: ClassVar = True
