"""For frameworks that look for the mask inside the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


class MaskInObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observations become `{"observation": ..., "action_mask": ...}`.

    RLlib's masking example wants `key="observations"`.
    """

    def __init__(self, env: gymnasium.Env, key: str = "observation") -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, key=key)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._key = key
        actions = len(env.get_wrapper_attr("action_names"))
        self.observation_space = spaces.Dict(
            {key: env.observation_space, "action_mask": spaces.Box(0, 1, (actions,), np.int8)}
        )

    def observation(self, observation: Any) -> dict[str, Any]:
        return {self._key: observation, "action_mask": self.env.get_wrapper_attr("action_masks")()}
