"""For frameworks that look for the mask inside the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space


class MaskInObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observations become `{"observation": ..., "action_mask": ...}`, in a single or vector env.

    Args:
        env: One of this package's Gymnasium envs, wrapped or not.
        key: The observation's key. RLlib's masking example wants `"observations"`.

    Raises:
        ValueError: `key` is `"action_mask"`.

    Example:
        >>> env = golf_envs.MaskInObservation(gym.make("golf_envs:GolfSolitaire-v0"))
        >>> sorted(env.reset(seed=0)[0])
        ['action_mask', 'observation']
    """

    def __new__(cls, env: Any, key: str = "observation") -> Any:
        return _VectorMasks(env, key) if isinstance(env, VectorEnv) else super().__new__(cls)

    def __getnewargs__(self) -> tuple[None]:
        return (None,)

    def __init__(self, env: gymnasium.Env | VectorEnv, key: str = "observation") -> None:
        assert not isinstance(env, VectorEnv)  # `__new__` gave that another wrapper.
        gymnasium.utils.RecordConstructorArgs.__init__(self, key=key)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._key = key
        actions = len(env.get_wrapper_attr("action_names"))
        self.observation_space = _with_mask(env.observation_space, key, actions)

    def observation(self, observation: np.ndarray) -> dict[str, np.ndarray]:
        """Join the env's present mask to an observation.

        Args:
            observation: The wrapped env's.

        Returns:
            A dict of the two.
        """
        return {self._key: observation, "action_mask": self.env.get_wrapper_attr("action_masks")()}


class _VectorMasks(VectorWrapper):
    def __init__(self, env: Any, key: str) -> None:
        super().__init__(env)
        self._key, actions = key, int(env.single_action_space.n)
        self.single_observation_space = _with_mask(env.single_observation_space, key, actions)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observations, info = self.env.reset(seed=seed, options=options)
        env: Any = self.unwrapped  # After a partial reset, the info lacks the others' masks.
        masks = env.action_masks() if hasattr(env, "action_masks") else env.call("action_masks")
        return self._joined(observations, masks), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Any]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        if isinstance(info, list):  # Under `DictInfoToList`.
            masks = [each["action_mask"] for each in info]
            for each in (each for each in info if "final_obs" in each):
                final_mask = each["final_info"]["action_mask"]
                each["final_obs"] = self._joined(each["final_obs"], final_mask)
        else:
            masks = info["action_mask"]
            for env in np.flatnonzero(info.get("_final_obs", ())):
                final_mask = info["final_info"]["action_mask"][env]
                info["final_obs"][env] = self._joined(info["final_obs"][env], final_mask)
        return self._joined(observations, masks), rewards, terminated, truncated, info

    def _joined(self, observations: Any, masks: Any) -> dict[str, Any]:
        return {self._key: observations, "action_mask": np.array(masks)}


def _with_mask(space: spaces.Space, key: str, actions: int) -> spaces.Dict:
    if key == "action_mask":
        raise ValueError("key names the observation itself, so it cannot be 'action_mask'")
    return spaces.Dict({key: space, "action_mask": spaces.Box(0, 1, (actions,), np.int8)})
