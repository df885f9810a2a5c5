"""Any Stable-Baselines3 or sb3-contrib model as an agent, from the object or its `.zip`."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from golf_envs.agents.logits import LogitAgent
from golf_envs.core.game import Game
from golf_envs.training.sb3_evidence import settle_inputs
from golf_envs.training.sb3_files import read_model

_KNOWN_POLICIES = ("golf_envs.", "sb3_contrib.", "stable_baselines3.")


class SB3Agent(LogitAgent):
    """Masks the model's logits or Q-values, whether or not it was trained with masks.

    Its memory holds the frames that the model stacks, then its LSTM's state.
    """

    def __init__(
        self,
        game: Game,
        seed: int | None,
        model: Any,
        chosen_form: dict[str, str],
        sample: bool = False,
        vec_normalize: Any = None,
        frame_padding: str | None = None,
        trained_here: bool = False,
    ) -> None:
        """`trained_here` says that a run made the policy's inputs, with no wrapper."""
        if isinstance(model, Path):
            self.files = (model.absolute(),)
        source = read_model(model, game) if isinstance(model, Path) else model
        self.policy: Any = getattr(source, "policy", source)
        if isinstance(vec_normalize, str | os.PathLike):
            self.files += (Path(vec_normalize).absolute(),)
        if self.policy.action_space != spaces.Discrete(len(game.action_names)):
            raise ValueError(
                f"this model has the actions {self.policy.action_space}, and this env has "
                f"{len(game.action_names)}; was it trained on another game or pack?"
            )
        self._inputs, notes = settle_inputs(
            source, game, chosen_form, vec_normalize, frame_padding, trained_here
        )
        kind: Any = type(self.policy)
        if not all(f.__module__.startswith(_KNOWN_POLICIES) for f in (kind.predict, kind._predict)):
            notes.append(
                f"{kind.__name__} has a predict of its own, which is not used: moves come from its "
                "logits or action values."
            )
        self.notes = tuple(notes)
        self._q_network = getattr(self.policy, "q_net", getattr(self.policy, "quantile_net", None))
        self.gives_logits = self._q_network is None
        self._lstm_shape = getattr(self.policy, "lstm_hidden_state_shape", None)
        super().__init__(self._inputs.game, seed, sample)
        self.name = type(model).__name__

    @property
    def initial_memory(self) -> Any:
        layers, _, units = self._lstm_shape or (0, 0, 0)
        if not (size := self._inputs.memory_size + 2 * layers * units):
            raise AttributeError("this model has no memory")
        return lambda rows: np.zeros((rows, size), np.float32)

    def logits(
        self, observations: np.ndarray, masks: np.ndarray, memory: Any
    ) -> tuple[np.ndarray, Any]:
        kept = np.zeros((len(masks), 0), np.float32) if memory is None else np.asarray(memory)
        frames, state = np.split(kept, [self._inputs.memory_size], axis=1)
        inputs, frames = self._inputs.of(observations, masks, frames)
        was_training = self.policy.training  # It may be in the middle of learning.
        self.policy.set_training_mode(False)
        try:
            with torch.no_grad():
                scores, state = self._scores(self.policy.obs_to_tensor(inputs)[0], state)
        finally:
            self.policy.set_training_mode(was_training)
        return scores.cpu().numpy(), None if memory is None else np.hstack([frames, state])

    def _scores(self, inputs: Any, state: np.ndarray) -> tuple[torch.Tensor, np.ndarray]:
        policy, rows = self.policy, len(state)
        if self._q_network is not None:
            values = self._q_network(inputs)
            return (values.mean(dim=1) if values.ndim == 3 else values), state  # Over quantiles.
        if self._lstm_shape:
            layers, _, units = self._lstm_shape
            before = torch.as_tensor(state, device=policy.device).view(rows, 2, layers, units)
            starts = torch.zeros(rows, device=policy.device)
            distribution, after = policy.get_distribution(
                inputs, tuple(before.permute(1, 2, 0, 3).contiguous()), starts
            )
            state = torch.stack(tuple(after)).permute(2, 0, 1, 3).reshape(rows, -1).cpu().numpy()
            return distribution.distribution.logits, state
        if hasattr(policy, "get_distribution"):
            return policy.get_distribution(inputs).distribution.logits, state
        return policy.action_net(policy.extract_features(inputs, policy.features_extractor)), state
