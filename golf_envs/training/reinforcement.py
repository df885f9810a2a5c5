"""The stage that runs the config's algorithm, one update at a time."""

import time
from collections import deque
from collections.abc import Iterator
from numbers import Real
from typing import Any

from stable_baselines3.common.logger import KVWriter, Logger

from golf_envs.core.streams import derive_seed
from golf_envs.training.algorithm import Algorithm
from golf_envs.training.callbacks import Callbacks
from golf_envs.training.policies import weights_of
from golf_envs.training.stage import Stream, Trainee, Update

_EPISODE_METRICS = {"reward": "r", "length": "l", "score": "score", "win_rate": "is_success"}


class _Kept(KVWriter):
    """What the model and the callbacks log, however often they dump it."""

    def __init__(self) -> None:
        self.values: dict[str, float] = {}

    def write(self, key_values: dict[str, Any], key_excluded: Any, step: int = 0) -> None:
        self.values |= {key: float(each) for key, each in key_values.items() if _is_number(each)}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) or getattr(value, "shape", None) == ()


def reinforce(trainee: Trainee) -> Iterator[Update]:
    config, run_state, opponents = trainee.config, trainee.run_state, trainee.opponents
    if (algorithm := config.algorithm) is None:
        return
    total, every = algorithm.total_timesteps, config.evaluation.every
    if config.task:  # Its budget is a limit, which the last update must not pass.
        total = total // algorithm.steps_an_update * algorithm.steps_an_update or total
    model, callbacks = trainee.model, Callbacks(config.callbacks)
    model.num_timesteps = run_state.steps
    trainee.env.seed(derive_seed("training", config.seed, Stream.DEALS, run_state.steps))
    episodes: deque[dict[str, Any]] = deque(maxlen=algorithm.stats_window_size)
    while (before := run_state.steps) < total and not callbacks.stopped:
        opponents.seat(trainee.env.parts, trainee.seed(Stream.ROLLOUTS, before))
        metrics = _measured_update(model, algorithm, callbacks)
        if episodes.maxlen is None:
            episodes.clear()
        episodes += trainee.env.take_episodes()
        for name, key in _EPISODE_METRICS.items() if episodes else ():
            metrics[f"rollout/{name}"] = sum(episode[key] for episode in episodes) / len(episodes)
        steps = run_state.steps = model.num_timesteps
        if self_play := config.self_play:
            if steps // self_play.snapshot_every > before // self_play.snapshot_every:
                opponents.add_snapshot(weights_of(trainee.policy))
            metrics["self_play/pool_size"] = len(opponents.pool)
        due = steps // every > before // every or steps >= total or callbacks.stopped
        yield Update(algorithm.key, min(steps, total), total, metrics=metrics, validate=due)
    callbacks.finish()


def _measured_update(model: Any, algorithm: Algorithm, callbacks: Callbacks) -> dict[str, float]:
    before, start, kept = model.num_timesteps, time.perf_counter(), _Kept()
    model.set_logger(Logger(None, [kept]))
    algorithm.update(model, callbacks)
    model.logger.dump()
    speed = (model.num_timesteps - before) / (time.perf_counter() - start)
    metrics = kept.values | {"time/steps_per_second": speed}
    if episodes := model.ep_info_buffer:
        metrics["rollout/illegal_moves"] = sum(episode["illegal_action"] for episode in episodes)
        if algorithm.stats_window_size is None:
            episodes.clear()
    return metrics
