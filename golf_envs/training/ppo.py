"""MaskablePPO on the native envs, one rollout and update at a time."""

import time

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from golf_envs.core.game import Game
from golf_envs.envs.vector import GolfVectorEnv, KargoVectorEnv
from golf_envs.training.config import Config, Ppo
from golf_envs.training.opponents import group_count
from golf_envs.training.policies import policy_recipe
from golf_envs.training.vec_env import SB3VecEnv

_IDLE = Ppo(n_envs=1, n_steps=2, batch_size=2)
"""Imitation alone still takes its policy and optimiser from a model."""

_EPISODE_METRICS = {
    "rollout/reward": "r",
    "rollout/length": "l",
    "rollout/score": "score",
    "rollout/win_rate": "is_success",
}


def build_env(config: Config) -> SB3VecEnv:
    native = GolfVectorEnv if config.game == "golf" else KargoVectorEnv
    groups = np.array_split(range((config.ppo or _IDLE).n_envs), group_count(config))
    return SB3VecEnv(*(native(len(group), **config.env) for group in groups))


def build_model(config: Config, game: Game, env: VecEnv) -> MaskablePPO:
    ppo, (policy_class, arguments) = config.ppo or _IDLE, policy_recipe(game, config.policy)
    scheduled = {"total_timesteps", "n_envs", "learning_rate", "ent_coef"}
    model = MaskablePPO(
        policy_class,
        env,
        policy_kwargs=arguments,
        device=config.device,
        stats_window_size=ppo.n_envs * ppo.n_steps,
        **ppo.model_dump(exclude=scheduled),
    )
    model.set_logger(Logger(None, []))
    return model


def iterate(model: MaskablePPO, ppo: Ppo) -> dict[str, float]:
    """One rollout and its update, at the schedules' present values. Returns the metrics."""
    done, rollout = model.num_timesteps / ppo.total_timesteps, ppo.n_envs * ppo.n_steps
    rate = ppo.learning_rate.at(done)
    model.lr_schedule, model.ent_coef = lambda _: rate, ppo.ent_coef.at(done)
    start = time.perf_counter()
    model.learn(rollout, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
    metrics = dict(model.logger.name_to_value) | {
        "train/ent_coef": model.ent_coef,
        "time/steps_per_second": rollout / (time.perf_counter() - start),
    }
    if episodes := model.ep_info_buffer:
        for name, key in _EPISODE_METRICS.items():
            metrics[name] = sum(episode[key] for episode in episodes) / len(episodes)
        metrics["rollout/illegal_moves"] = sum(episode["illegal_action"] for episode in episodes)
        episodes.clear()
    return metrics
