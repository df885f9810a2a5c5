"""Any Stable-Baselines3 or sb3-contrib model as an agent, from the object or its `.zip`."""

import copy
import os
import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.ars.policies import ARSPolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from golf_envs.agents.logits import LogitAgent
from golf_envs.core.checks import one_of, shown
from golf_envs.core.game import Game
from golf_envs.training.sb3_inputs import ModelInputs, Normalisation, find_inputs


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
    ) -> None:
        if isinstance(model, Path):
            self.files, self.policy = (model.absolute(),), _load_policy(model)
        else:
            self.policy = getattr(model, "policy", model)
            # Only its env can say these, since the space looks the same either way.
            if trained_on := _env_attribute(model, "game"):
                chosen_form = {"recall": trained_on.form.recall} | chosen_form
            frame_padding = frame_padding or _env_attribute(model, "padding_type")
            if vec_normalize is None and model is not self.policy:
                vec_normalize = model.get_vec_normalize_env()
        if isinstance(vec_normalize, str | os.PathLike):
            self.files += (Path(vec_normalize).absolute(),)
        if self.policy.action_space != spaces.Discrete(len(game.action_names)):
            raise ValueError(
                f"this model has the actions {self.policy.action_space}, and this env has "
                f"{len(game.action_names)}; was it trained on another game or pack?"
            )
        self._inputs: ModelInputs = find_inputs(
            self.policy.observation_space, game, chosen_form, _normalisation(vec_normalize)
        )
        if frame_padding is not None:
            if self._inputs.frames == 1:
                raise ValueError("frame_padding is for a model that stacks frames; this does not")
            repeats = one_of("frame_padding", frame_padding, ("zero", "reset")) == "reset"
            self._inputs = replace(self._inputs, repeats_first=repeats)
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


def _load_policy(path: Path) -> Any:
    """Not through the algorithm's `load`, which must be told the class and reseeds everything."""
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file")
    try:
        saved, parameters, _ = load_from_zip_file(path, device="cpu")
        assert saved is not None
        policy_class, arguments = saved["policy_class"], dict(saved["policy_kwargs"])
        rate = [] if issubclass(policy_class, ARSPolicy) else [lambda _: 0.0]
        with torch.random.fork_rng(devices=[]):
            shapes = saved["observation_space"], saved["action_space"]
            policy = policy_class(*shapes, *rate, **arguments)
        policy.load_state_dict(parameters["policy"])
    except Exception as error:  # Unpickling can raise anything.
        raise ValueError(
            f"{path}: cannot be opened as a Stable-Baselines3 model: "
            f"{type(error).__name__}: {error}"
        ) from error
    return policy


def _normalisation(given: Any) -> Normalisation | None:
    wrapper = given
    if isinstance(given, str | os.PathLike):
        try:
            wrapper = pickle.loads(Path(given).read_bytes())
        except Exception as error:
            raise ValueError(f"{given}: cannot be read as a VecNormalize: {error}") from error
    if wrapper is not None and not isinstance(wrapper, VecNormalize):
        raise TypeError(f"vec_normalize must be a VecNormalize or its file, not {shown(given)}")
    if wrapper is None or not wrapper.norm_obs:
        return None
    return Normalisation(copy.deepcopy(wrapper.obs_rms), wrapper.epsilon, wrapper.clip_obs)


def _env_attribute(model: Any, name: str) -> Any:
    envs = getattr(model, "env", None)
    if envs is None or getattr(envs.unwrapped, "closed", False) or not envs.has_attr(name):
        return None
    return envs.get_attr(name, 0)[0]
