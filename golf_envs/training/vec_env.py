"""Stable-Baselines3's `VecEnv`, over the native vector envs."""

import time
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from golf_envs.core.checks import shown
from golf_envs.envs.engine import Step
from golf_envs.envs.vector import VectorEnv


class SB3VecEnv(VecEnv):
    """A Stable-Baselines3 `VecEnv` over what `gym.make_vec` gives.

    For speed, an info is empty until its episode ends. It then has the single env's keys,
    `terminal_observation`, and the `episode` totals that `Monitor` would add.

    Args:
        env: One of this package's vector envs, unwrapped.
        more: Others with the same observations, which run beside it.

    Raises:
        TypeError: An env is wrapped, or not ours.
        ValueError: Their observations differ.

    Example:
        >>> from golf_envs.training import SB3VecEnv
        >>> envs = SB3VecEnv(gym.make_vec("golf_envs:GolfSolitaire-v0", 4))
        >>> observations = envs.reset()
        >>> observations, rewards, dones, infos = envs.step(envs.action_masks().argmax(axis=1))
        >>> rewards.shape, rewards.dtype
        ((4,), dtype('float32'))
    """

    def __init__(self, env: gymnasium.vector.VectorEnv, *more: gymnasium.vector.VectorEnv) -> None:
        self.parts = [_native(each) for each in (env, *more)]
        first = self.parts[0]
        self.game = first.game
        if len({(part.game.form, part.game.layout.fields) for part in self.parts}) > 1:
            raise ValueError("the envs must all have the same observations")
        self._starts = np.cumsum([0] + [part.num_envs for part in self.parts])
        count = int(self._starts[-1])
        super().__init__(count, first.single_observation_space, first.single_action_space)
        self._returns, self._lengths = np.zeros(count), np.zeros(count, np.int64)
        self._masks: np.ndarray | None = None
        self.metadata = {name: first.metadata[name] for name in ("render_modes", "render_fps")}
        self._made_at = time.time()

    def reset(self) -> np.ndarray:
        """Start an episode in every env, with any seeds and options that were set.

        Returns:
            Observations of shape `(num_envs, size)`.

        Raises:
            ValueError: The envs were set different options.
        """
        if any(options != self._options[0] for options in self._options):
            raise ValueError("a native vector env takes the same reset options for every env")
        resets = [
            part.reset(seed=self._seeds[start : start + part.num_envs], options=self._options[0])
            for part, start in zip(self.parts, self._starts, strict=False)
        ]
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        self._masks = np.concatenate([info["action_mask"] for _, info in resets])
        self.reset_infos = [
            {key: _item(info[key][env]) for key in info if not key.startswith("_")}
            for (_, info), part in zip(resets, self.parts, strict=True)
            for env in range(part.num_envs)
        ]
        return np.concatenate([observations for observations, _ in resets])

    def step_async(self, actions: np.ndarray) -> None:
        """Check the actions, and keep them for `step_wait`.

        Args:
            actions: Integers of shape `(num_envs,)`.
        """
        shares = np.split(np.asarray(actions), self._starts[1:-1])
        self._actions = [
            part.checked_actions(share) for part, share in zip(self.parts, shares, strict=True)
        ]

    def step_wait(self) -> VecEnvStepReturn:
        """Play those actions, and restart each env that ends.

        Returns:
            Observations of shape `(num_envs, size)`, float32 rewards and bool dones of shape
            `(num_envs,)`, and a list of infos.
        """
        ends, truncations, starts = [], [], []
        with ExitStack() as undoing:
            for part, share in zip(self.parts, self._actions, strict=True):
                undoing.enter_context(part.undone_on_error())
                end, truncated = part.play(share)
                ends.append(end)
                truncations.append(truncated & ~end.terminated)
                starts.append(part.restart(end.terminated | truncated))
        truncated = np.concatenate(truncations)
        last = Step(*map(np.concatenate, zip(*ends, strict=True)))
        first = Step(*map(np.concatenate, zip(*starts, strict=True)))
        now = round(time.time() - self._made_at, 6)
        self._returns += last.rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        dones = last.terminated | truncated
        ended = np.flatnonzero(dones)
        totals = (self._returns, self._lengths, last.scores, last.successes, last.illegal)
        for env, reward, length, score, success, illegal in zip(
            ended.tolist(), *(values[ended].tolist() for values in totals), strict=True
        ):
            result = {"score": score, "is_success": success, "illegal_action": illegal}
            infos[env] = result | {
                "action_mask": last.masks[env],
                "terminal_observation": last.observations[env],
                "TimeLimit.truncated": bool(truncated[env]),
                "episode": result | {"r": reward, "l": length, "t": now},
            }
            self.reset_infos[env] = {
                "action_mask": first.masks[env],
                "score": int(first.scores[env]),
                "is_success": False,
                "illegal_action": False,
            }
        self._returns[ended], self._lengths[ended] = 0, 0
        self._masks = first.masks
        return first.observations, last.rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        """The legal actions.

        Returns:
            int8 of shape `(num_envs, actions)`, with 1 for each legal action.

        Raises:
            ResetNeeded: The env has not been reset.
        """
        if self._masks is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._masks.copy()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call a method as if on each single env.

        Args:
            method_name: `"action_masks"` or `"decode"`.
            args, kwargs: The method's.
            indices: Which envs; by default, all.

        Returns:
            A result for each.

        Raises:
            AttributeError: It is another method.
        """
        if method_name == "action_masks":
            masks = self.action_masks()
            return masks if indices is None else masks[list(self._get_indices(indices))]
        if method_name == "decode":
            return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]
        raise AttributeError(
            f"a native vector env has no single envs to call {method_name!r} on; "
            "use the vector envs in `parts`"
        )

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Read an attribute of the vector envs. A space is that of one env.

        Args:
            attr_name: Its name.
            indices: Which envs; by default, all.

        Returns:
            Its value for each.
        """
        owners = self._starts.searchsorted(list(self._get_indices(indices)), "right") - 1
        name = f"single_{attr_name}" if attr_name.endswith("_space") else attr_name
        return [getattr(self.parts[owner], name) for owner in owners.tolist()]

    def has_attr(self, attr_name: str) -> bool:
        """Look for an attribute.

        Args:
            attr_name: Its name.

        Returns:
            Whether the vector envs have it.
        """
        return hasattr(self.parts[0], attr_name)

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        """Set an attribute of the vector envs.

        Args:
            attr_name: Its name.
            value: Its new value.
            indices: Must be None.

        Raises:
            ValueError: Only some envs were named.
        """
        if indices is not None:
            raise ValueError("a native vector env can set an attribute only for all its envs")
        for part in self.parts:
            setattr(part, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Answer as if each env were inside a `Monitor`.

        Args:
            wrapper_class: A Gymnasium wrapper.
            indices: Which envs; by default, all.

        Returns:
            For each, whether that is `Monitor`.
        """
        # It reports episodes as `Monitor` does, which is what callers ask this to learn.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def get_images(self) -> list[np.ndarray | None]:
        """Draw every env.

        Returns:
            For each, uint8 of shape `(height, width, 3)` under `render_mode="rgb_array"`.
        """
        return [image for part in self.parts for image in part.render()]

    def close(self) -> None:
        """Close the vector envs."""
        for part in self.parts:
            part.close()


class TrainingEnv(SB3VecEnv):
    """Keeps the episodes that end, for the log."""

    def reset(self) -> np.ndarray:
        self._clock, self._began = 0, np.zeros(self.num_envs, np.int64)
        self._ended: list[tuple[int, dict[str, Any]]] = []
        return super().reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = super().step_wait()
        self._clock += 1
        ended = np.flatnonzero(dones).tolist()
        self._ended += zip(
            self._began[ended].tolist(), (infos[env]["episode"] for env in ended), strict=True
        )
        self._began[ended] = self._clock
        return observations, rewards, dones, infos

    def take_episodes(self) -> list[dict[str, Any]]:
        """Those that began before every episode still in play, each given once.

        Short episodes end first, and length goes with score. When an episode began does not.
        """
        oldest = int(self._began.min())
        taken = [episode for began, episode in self._ended if began < oldest]
        self._ended = [each for each in self._ended if each[0] >= oldest]
        return taken


def _item(value: Any) -> Any:
    return value if value.ndim else value.item()


def _native(env: Any) -> VectorEnv:
    if not isinstance(env, VectorEnv):
        raise TypeError(f"SB3VecEnv takes our unwrapped envs from gym.make_vec, not {shown(env)}")
    return env
