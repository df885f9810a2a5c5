"""sb3-contrib's RecurrentPPO, for envs with `action_masks()`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from sb3_contrib.common.recurrent.buffers import RecurrentDictRolloutBuffer, RecurrentRolloutBuffer
from sb3_contrib.common.recurrent.type_aliases import RecurrentRolloutBufferSamples, RNNStates
from stable_baselines3.common.callbacks import BaseCallback, CallbackList
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from golf_envs.training.policies import masked_logits


class _KeepsMasks:
    """Adds masks to a recurrent buffer, and pads a batch's sequences with one index for all."""

    def reset(self: Any) -> None:
        super().reset()  # type: ignore[misc]
        self.masks: Any = []

    def _get_samples(self: Any, batch_inds: np.ndarray, env_change: Any, env: Any = None) -> Any:
        starts = np.logical_or(self.episode_starts[batch_inds], env_change[batch_inds]).ravel()
        starts[0] = True
        firsts = np.flatnonzero(starts)
        lengths = np.diff(firsts, append=len(starts))[:, None]
        steps = np.arange(lengths.max())
        # Padding repeats a sequence's last step, so that every observation is a real one.
        rows = batch_inds[firsts[:, None] + np.minimum(steps, lengths - 1)].ravel()
        real = (steps < lengths).ravel()
        if isinstance(self.masks, list):
            self.masks = self.swap_and_flatten(np.stack(self.masks))
        self.batch_masks = self.masks[rows]

        def state(stored: np.ndarray) -> Tensor:
            return self.to_torch(stored[batch_inds[firsts]].swapaxes(0, 1)).contiguous()

        def column(stored: np.ndarray) -> Tensor:
            return self.to_torch(stored[rows].ravel() * real)

        seen = self.observations
        return RecurrentRolloutBufferSamples(
            {key: self.to_torch(each[rows]) for key, each in seen.items()}  # type: ignore[arg-type]
            if isinstance(seen, dict)
            else self.to_torch(seen[rows]),
            self.to_torch(self.actions[rows]),
            old_values=column(self.values),
            old_log_prob=column(self.log_probs),
            advantages=column(self.advantages),
            returns=column(self.returns),
            lstm_states=RNNStates(
                (state(self.hidden_states_pi), state(self.cell_states_pi)),
                (state(self.hidden_states_vf), state(self.cell_states_vf)),
            ),
            episode_starts=column(self.episode_starts),
            mask=self.to_torch(real).float(),
        )


class _Buffer(_KeepsMasks, RecurrentRolloutBuffer):  # type: ignore[misc]
    pass


class _DictBuffer(_KeepsMasks, RecurrentDictRolloutBuffer):  # type: ignore[misc]
    pass


class _RolloutStart(CallbackList):
    """Knows when the callbacks within it have been told that a rollout starts."""

    is_over = False

    def _on_rollout_start(self) -> None:
        super()._on_rollout_start()
        self.is_over = True


class MaskableRecurrentPPO(RecurrentPPO):
    """RecurrentPPO that acts and learns among the legal actions alone.

    It takes `RecurrentPPO`'s arguments and policies.

    Args:
        policy: Such as `"MlpLstmPolicy"`.
        env: Any env with an `action_masks()` method.

    Raises:
        ValueError: The actions are neither `Discrete` nor `MultiDiscrete`.

    Example:
        >>> from golf_envs.training import MaskableRecurrentPPO
        >>> env = gym.make("golf_envs:GolfSolitaire-v0", observation="floats")
        >>> model = MaskableRecurrentPPO("MlpLstmPolicy", env, n_steps=8, batch_size=8, n_epochs=1)
        >>> model = model.learn(8)
        >>> observation, info = env.reset(seed=0)
        >>> action, state = model.predict(observation, action_masks=info["action_mask"])
        >>> int(info["action_mask"][action])
        1
    """

    _unclaimed_state: Any = None

    def _setup_model(self) -> None:
        if not isinstance(self.action_space, spaces.Discrete | spaces.MultiDiscrete):
            raise ValueError(f"masks need Discrete or MultiDiscrete actions: {self.action_space}")
        super()._setup_model()
        plain: Any = self.rollout_buffer
        self.rollout_buffer = (_DictBuffer if isinstance(plain.observations, dict) else _Buffer)(
            self.n_steps,
            self.observation_space,
            self.action_space,
            plain.hidden_state_shape,
            self.device,
            gamma=self.gamma,
            gae_lambda=self.gae_lambda,
            n_envs=self.n_envs,
        )

    def collect_rollouts(
        self, env: VecEnv, callback: BaseCallback, rollout_buffer: Any, n_rollout_steps: int
    ) -> bool:
        """Play under the masks, and keep them with the rollout. `learn` calls it.

        Args:
            env, callback, rollout_buffer, n_rollout_steps: As for `RecurrentPPO`.

        Returns:
            False if a callback stopped it.

        Raises:
            ValueError: The env has no `action_masks()`.
        """
        if not is_masking_supported(env):
            raise ValueError("MaskableRecurrentPPO needs an env with an action_masks() method")
        pending, start = [], _RolloutStart([callback])
        start.model = self

        # Once it has started, a step's first call of the policy is the rollout's. A callback or
        # an opponent may ask it about other positions, and their logits must be left alone.
        def before_step(*_: Any) -> None:
            if start.is_over and len(rollout_buffer.masks) == rollout_buffer.pos < n_rollout_steps:
                rollout_buffer.masks.append(get_action_masks(env) != 0)
                pending.append(rollout_buffer.masks[-1])

        with (
            self.policy.register_forward_pre_hook(before_step),
            self._masking(lambda: pending.pop() if pending else None),
        ):
            return super().collect_rollouts(env, start, rollout_buffer, n_rollout_steps)

    def train(self) -> None:
        """Learn from the last rollout, under its masks. `learn` calls it."""
        buffer: Any = self.rollout_buffer
        with self._masking(lambda: buffer.batch_masks):
            super().train()

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """As `RecurrentPPO.predict`, among the actions that `action_masks` allows.

        sb3-contrib's maskable `evaluate_policy` says where episodes start, but never passes the
        state back. So a call with masks and `episode_start` but no `state` goes on from the last
        such call, in each episode that has not just started.

        Args:
            observation: One, or a batch.
            state: The LSTM's, from the last call.
            episode_start: Bool of shape `(rows,)`: where to clear the state.
            deterministic: Whether to take the likeliest action.
            action_masks: Of shape `(actions,)` or `(rows, actions)`. None allows every action.

        Returns:
            The action, or int64 of shape `(rows,)`; and the state to pass next time.
        """
        unclaimed = state is None and episode_start is not None and action_masks is not None
        if unclaimed and episode_start is not None and not np.all(episode_start):
            kept = self._unclaimed_state
            state = kept if kept and kept[0].shape[1] == np.size(episode_start) else None
        with self._masking(lambda: action_masks):
            actions, state = super().predict(observation, state, episode_start, deterministic)
        if unclaimed:
            self._unclaimed_state = state
        return actions, state

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_unclaimed_state"]

    @contextmanager
    def _masking(self, masks: Callable[[], Any]) -> Iterator[None]:
        """Masks what the policy's last layer gives, so that the parent's loops run unchanged."""

        def mask(layer: Any, inputs: Any, logits: Tensor) -> Tensor:
            return masked_logits(logits, masks())

        with self.policy.action_net.register_forward_hook(mask):
            yield
