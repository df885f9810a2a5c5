"""The stage that runs the config's algorithm, one update at a time."""

import time
from collections.abc import Iterator
from typing import Any

from golf_envs.core.streams import derive_seed
from golf_envs.training.algorithm import Algorithm
from golf_envs.training.policies import weights_of
from golf_envs.training.stage import Stream, Trainee, Update

_EPISODE_METRICS = {"reward": "r", "length": "l", "score": "score", "win_rate": "is_success"}


def reinforce(trainee: Trainee) -> Iterator[Update]:
    config, run_state, opponents = trainee.config, trainee.run_state, trainee.opponents
    if (algorithm := config.algorithm) is None:
        return
    total, every = algorithm.total_timesteps, config.evaluation.every
    trainee.model.num_timesteps = run_state.steps
    trainee.env.seed(derive_seed("training", config.seed, Stream.DEALS, run_state.steps))
    while (before := run_state.steps) < total:
        opponents.seat(trainee.env.parts, trainee.seed(Stream.ROLLOUTS, before))
        metrics = measured_update(trainee.model, algorithm)
        steps = run_state.steps = trainee.model.num_timesteps
        if self_play := config.self_play:
            if steps // self_play.snapshot_every > before // self_play.snapshot_every:
                opponents.add_snapshot(weights_of(trainee.policy))
            metrics["self_play/pool_size"] = len(opponents.pool)
        due = steps // every > before // every or steps >= total
        yield Update(algorithm.key, min(steps, total), total, metrics=metrics, validate=due)


def measured_update(model: Any, algorithm: Algorithm) -> dict[str, float]:
    before, start = model.num_timesteps, time.perf_counter()
    algorithm.update(model, before / algorithm.total_timesteps)
    speed = (model.num_timesteps - before) / (time.perf_counter() - start)
    metrics = dict(model.logger.name_to_value) | {"time/steps_per_second": speed}
    if episodes := model.ep_info_buffer:
        for name, key in _EPISODE_METRICS.items():
            metrics[f"rollout/{name}"] = sum(episode[key] for episode in episodes) / len(episodes)
        metrics["rollout/illegal_moves"] = sum(episode["illegal_action"] for episode in episodes)
        episodes.clear()
    return metrics
