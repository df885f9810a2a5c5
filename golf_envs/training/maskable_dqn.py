"""Stable-Baselines3's DQN, for envs with `action_masks()`."""

from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import DictReplayBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import GymEnv
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor

from golf_envs.training.backend import single_precision


class MaskedSamples(NamedTuple):
    observations: Any
    actions: Tensor
    rewards: Tensor
    """Summed over up to `n_steps` steps."""
    discounts: Tensor
    """Of the value after those steps: 0 if the episode had terminated."""
    next_observations: Any
    next_masks: Tensor


class MaskableReplayBuffer(ReplayBuffer):
    """Keeps the mask that follows each step, and samples n-step returns."""

    def __init__(self, *args: Any, n_steps: int = 1, gamma: float = 0.99, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.n_steps, self.gamma = n_steps, gamma
        actions = int(self.action_space.n)  # type: ignore[attr-defined]
        self.next_masks = np.ones((self.buffer_size, self.n_envs, actions), bool)

    def sample(self, batch_size: int, env: Any = None) -> MaskedSamples:  # type: ignore[override]
        firsts = np.random.randint(0, self.size(), batch_size)
        envs = np.random.randint(0, self.n_envs, batch_size)
        places = (firsts[:, None] + np.arange(self.n_steps)) % self.buffer_size
        newest = (self.pos - 1) % self.buffer_size
        # A return stops at the end of an episode, and at the newest step.
        stops = (self.dones[places, envs[:, None]] != 0) | (places == newest)
        stops[:, -1] = True
        lengths = stops.argmax(axis=1) + 1
        steps = np.arange(self.n_steps)
        weights = self.gamma**steps * (steps < lengths[:, None])
        rewards = self._normalize_reward(self.rewards[places, envs[:, None]], env)
        last = (places[np.arange(batch_size), lengths - 1], envs)
        terminated = self.dones[last] * (1 - self.timeouts[last])
        return MaskedSamples(
            self._seen(self.observations, (firsts, envs), env),
            self.to_torch(self.actions[firsts, envs]).long(),
            self.to_torch((rewards * weights).sum(axis=1, keepdims=True)),
            self.to_torch((self.gamma**lengths * (1 - terminated))[:, None]),
            self._seen(self.next_observations, last, env),
            self.to_torch(self.next_masks[last]),
        )

    def to_torch(self, array: np.ndarray, copy: bool = True) -> Tensor:
        return super().to_torch(single_precision(array), copy)

    def _seen(self, stored: Any, places: tuple[np.ndarray, np.ndarray], env: Any) -> Any:
        seen: Any
        if not isinstance(stored, dict):
            seen = self._normalize_obs(stored[places], env)
            return self.to_torch(seen)
        seen = self._normalize_obs({key: each[places] for key, each in stored.items()}, env)
        return {key: self.to_torch(each) for key, each in seen.items()}


class MaskableDictReplayBuffer(MaskableReplayBuffer, DictReplayBuffer):  # type: ignore[misc]
    pass


class MaskableDQN(DQN):
    """DQN that explores, acts and bootstraps among the legal actions alone.

    After a time limit the next mask is the info's `action_mask`, or else allows every action.

    Args:
        policy: As for `DQN`, such as `"MlpPolicy"`.
        env: Any env with an `action_masks()` method.
        double_q: Double DQN: the online network picks the next action, and the target values it.
        args, kwargs: `DQN`'s, `n_steps` among them.

    Raises:
        ValueError: `optimize_memory_usage` is set, or the replay buffer keeps no masks.

    Example:
        >>> from golf_envs.training import MaskableDQN
        >>> env = gym.make("golf_envs:GolfSolitaire-v0", observation="floats")
        >>> model = MaskableDQN("MlpPolicy", env, buffer_size=64, learning_starts=8).learn(16)
        >>> observation, info = env.reset(seed=0)
        >>> action, _ = model.predict(observation, action_masks=info["action_mask"])
        >>> int(info["action_mask"][action])
        1
    """

    def __init__(
        self,
        policy: str | type[DQNPolicy],
        env: GymEnv | str,
        *args: Any,
        double_q: bool = True,
        **kwargs: Any,
    ):
        self.double_q = double_q
        super().__init__(policy, env, *args, **kwargs)

    def _setup_model(self) -> None:
        if self.optimize_memory_usage:
            raise ValueError("MaskableDQN does not take optimize_memory_usage")
        has_keys = hasattr(self.observation_space, "keys")
        own = MaskableDictReplayBuffer if has_keys else MaskableReplayBuffer
        self.replay_buffer_class = self.replay_buffer_class or own
        if not issubclass(self.replay_buffer_class, MaskableReplayBuffer):
            raise ValueError(f"replay_buffer_class must subclass {__name__}.{own.__name__}")
        self.replay_buffer_kwargs = self.replay_buffer_kwargs | {
            "n_steps": self.n_steps,
            "gamma": self.gamma,
        }
        n_steps, self.n_steps = self.n_steps, 1  # Or SB3 warns that this buffer ignores them.
        super()._setup_model()
        self.n_steps = n_steps

    def predict(
        self,
        observation: np.ndarray | dict[str, np.ndarray],
        state: tuple[np.ndarray, ...] | None = None,
        episode_start: np.ndarray | None = None,
        deterministic: bool = False,
        action_masks: np.ndarray | None = None,
    ) -> tuple[np.ndarray, Any]:
        """Choose among the legal actions.

        Args:
            observation: One, or a batch.
            state, episode_start: Unused, as in `DQN`.
            deterministic: If not, each row explores by a coin of its own.
            action_masks: Of shape `(actions,)` or `(rows, actions)`. None allows every action.

        Returns:
            The action, or int64 of shape `(rows,)`; and `state`.
        """
        self.policy.set_training_mode(False)
        seen, is_batch = self.policy.obs_to_tensor(observation)
        with torch.no_grad():
            values = self.q_net(seen).cpu().numpy()
        masks = np.ones(values.shape) if action_masks is None else action_masks
        rate = 0.0 if deterministic else self.exploration_rate
        actions = _epsilon_greedy(values, np.reshape(masks, values.shape), rate)
        return actions if is_batch else actions.squeeze(0), state

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        assert self.env is not None and self._last_obs is not None
        if not is_masking_supported(self.env):
            raise ValueError("MaskableDQN needs an env with an action_masks() method")
        masks = get_action_masks(self.env)
        if self.num_timesteps < learning_starts:
            actions = _epsilon_greedy(np.zeros(masks.shape), masks, 1.0)
        else:
            actions, _ = self.predict(self._last_obs, action_masks=masks)
        return actions, actions

    def _store_transition(
        self,
        replay_buffer: Any,
        buffer_action: Any,
        new_obs: Any,
        reward: Any,
        dones: Any,
        infos: Any,
    ) -> None:
        assert self.env is not None
        masks = replay_buffer.next_masks[replay_buffer.pos]
        masks[:] = get_action_masks(self.env)
        for env in np.flatnonzero(dones):  # The env has already begun its next episode.
            masks[env] = infos[env].get("action_mask", True)
        super()._store_transition(replay_buffer, buffer_action, new_obs, reward, dones, infos)

    def train(self, gradient_steps: int, batch_size: int = 100) -> None:
        """Learn from the replay buffer. `learn` calls it.

        Args:
            gradient_steps: How many updates.
            batch_size: The transitions in each.
        """
        buffer: Any = self.replay_buffer
        if not buffer.full and buffer.size() * self.n_envs <= self.learning_starts:
            return  # A loaded or resumed model first refills its buffer, by its own play.
        self.policy.set_training_mode(True)
        self._update_learning_rate(self.policy.optimizer)
        losses = []
        for _ in range(gradient_steps):
            batch = buffer.sample(batch_size, env=self._vec_normalize_env)
            values = self.q_net(batch.observations).gather(1, batch.actions)
            loss = torch.nn.functional.smooth_l1_loss(values, self._targets(batch))
            losses.append(loss.detach())
            self.policy.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()
        self._n_updates += gradient_steps
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        self.logger.record("train/loss", torch.stack(losses).mean().item())

    @torch.no_grad()
    def _targets(self, batch: MaskedSamples) -> Tensor:
        values = self.q_net_target(batch.next_observations)
        ranking = self.q_net(batch.next_observations) if self.double_q else values
        best = ranking.where(batch.next_masks, -torch.inf).argmax(1, keepdim=True)
        return batch.rewards + batch.discounts * values.gather(1, best)


def _epsilon_greedy(values: np.ndarray, masks: np.ndarray, rate: float) -> np.ndarray:
    if rate:
        noise = np.random.random((len(values), values.shape[1] + 1))
        values = np.where(noise[:, :1] < rate, noise[:, 1:], values)
    return np.where(masks, values, -np.inf).argmax(axis=1)
