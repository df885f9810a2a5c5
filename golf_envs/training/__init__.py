"""Training with Stable-Baselines3. These names need the [train] extra, and load on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from golf_envs.core.checks import require_extra

if TYPE_CHECKING:
    from golf_envs.training.api import resume, train
    from golf_envs.training.maskable_dqn import MaskableDQN
    from golf_envs.training.maskable_recurrent_ppo import MaskableRecurrentPPO
    from golf_envs.training.tuning import tune
    from golf_envs.training.vec_env import SB3VecEnv

__all__ = ["MaskableDQN", "MaskableRecurrentPPO", "SB3VecEnv", "resume", "train", "tune"]

_HOMES = {
    "MaskableDQN": "maskable_dqn",
    "MaskableRecurrentPPO": "maskable_recurrent_ppo",
    "SB3VecEnv": "vec_env",
    "resume": "api",
    "train": "api",
    "tune": "tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("train")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
