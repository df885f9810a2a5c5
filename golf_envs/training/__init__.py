"""Training with Stable-Baselines3. These names need the [train] extra, and load on first use."""

from typing import TYPE_CHECKING

from golf_envs.core.exports import lazy_exports as _lazy_exports

if TYPE_CHECKING:
    from golf_envs.training.api import resume as resume
    from golf_envs.training.api import train as train
    from golf_envs.training.maskable_dqn import MaskableDQN as MaskableDQN
    from golf_envs.training.maskable_recurrent_ppo import (
        MaskableRecurrentPPO as MaskableRecurrentPPO,
    )
    from golf_envs.training.tuning import tune as tune
    from golf_envs.training.vec_env import SB3VecEnv as SB3VecEnv
else:
    __all__, __getattr__ = _lazy_exports(__name__, extra="train")
