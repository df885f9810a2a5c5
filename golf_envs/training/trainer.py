"""One run, from its start or its checkpoint to its end."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed

from golf_envs.agents.loading import make_agent
from golf_envs.core.game import Game
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import play_deals
from golf_envs.games.registry import describe, make_game
from golf_envs.training.checkpoints import (
    Checkpoint,
    RunState,
    Tensors,
    load_optimizer,
    optimizer_tensors,
)
from golf_envs.training.config import Imitation, Ppo
from golf_envs.training.imitation import imitate
from golf_envs.training.lessons import joined, lesson_parts, part_episodes
from golf_envs.training.logs import Logs
from golf_envs.training.opponents import Opponents
from golf_envs.training.policies import load_weights, weights_of
from golf_envs.training.policy_agents import PolicyAgent
from golf_envs.training.ppo import build_env, build_model, iterate
from golf_envs.training.run_folder import RunFolder

# Each use of the run's seed has a stream of its own; lessons have number 1.
_WEIGHTS, _EPOCHS, _DEALS, _ROLLOUTS = 0, 2, 3, 4

VALIDATION_SEED = derive_seed("validation")


class Update(NamedTuple):
    """Where a run stands after a piece of work."""

    stage: str
    done: int
    total: int
    mean: float | None = None
    """The validation result, if this piece ended with one."""


def lower_is_better(game: Game) -> bool:
    """Validation gives Golf's score, unless wins are what is paid; for Kargo, the mean reward."""
    return describe(game).lower_is_better and game.options["reward"] == "cards"


class Trainer:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.config = folder, folder.config
        self.game = make_game(self.config.game, **self.config.env)
        self.lower_is_better = lower_is_better(self.game)
        self._seed(_WEIGHTS)
        self.env = build_env(self.config)
        self.model = build_model(self.config, self.game, self.env)
        self.policy = self.model.policy
        self.agent = PolicyAgent(self.game, self.policy)
        self.opponents = Opponents(self.config, self.game, self.agent)
        self.run_state = RunState()
        self._best: Tensors = {}
        if folder.checkpoint.exists():
            self._restore(Checkpoint.read(folder.checkpoint))
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - self.run_state.seconds

    def work(self) -> Iterator[Update]:
        """Train to the end. Between any two updates the run can be saved and left."""
        run_state = self.run_state
        self._logs = Logs(self.folder.path, run_state.log_rows, run_state.steps)
        if run_state.best_mean is None:
            self._record({}, validate=True)
            self.save()
        if self.config.imitation and run_state.epochs < self.config.imitation.epochs:
            yield from self._imitation(self.config.imitation)
        if self.config.ppo:
            yield from self._ppo(self.config.ppo)

    def save(self) -> None:
        run_state, weights = self.run_state, weights_of(self.policy)
        self._saved_at = time.monotonic()
        optimizer = optimizer_tensors(self.policy.optimizer)
        checkpoint = Checkpoint(
            run_state, weights, optimizer, self._best, self.opponents.snapshots()
        )
        checkpoint.write(self.folder.checkpoint)
        self.folder.write_weights("last", weights, run_state.steps)
        self.folder.write_weights("best", self._best, run_state.best_steps)
        self.folder.write_card(run_state.steps, run_state.seconds, self.result())

    def result(self) -> str:
        episodes, opponent = self.config.evaluation.episodes, self.config.evaluation.opponent
        measure = "cards left" if self.lower_is_better else "mean reward"
        against = f" against {opponent}" if self.game.players > 1 else ""
        return f"{self.run_state.best_mean:.3f} {measure}{against} on {episodes:,} validation deals"

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.run_state, self._best = checkpoint.run_state, checkpoint.best
        self.model.num_timesteps = self.run_state.steps
        load_weights(self.policy, checkpoint.policy, self.folder.checkpoint)
        load_optimizer(self.policy.optimizer, checkpoint.optimizer)
        for weights in checkpoint.pool:
            self.opponents.add_snapshot(weights, self.folder.checkpoint)

    def _seed(self, *stream: int) -> np.random.Generator:
        """Seed everything afresh, so that no random state needs saving."""
        seed = derive_seed("training", self.config.seed, *stream)
        set_random_seed(seed % 2**32)
        return np.random.default_rng(seed)

    def _imitation(self, imitation: Imitation) -> Iterator[Update]:
        parts = []
        for part in lesson_parts(self.config, imitation, self.game, self.folder.lessons):
            parts.append(part)
            self._keep_time()
            played = min(len(parts) * part_episodes(imitation), imitation.episodes)
            yield Update("teacher", played, imitation.episodes)
        lessons = joined(parts)
        parts.clear()
        if not len(lessons["masks"]):
            raise ValueError(
                f"{self.folder.path}: the teacher was asked about no position; "
                "start again with more imitation episodes or a larger share"
            )
        for epoch in range(self.run_state.epochs, imitation.epochs):
            metrics = imitate(self.policy, lessons, imitation, epoch, self._seed(_EPOCHS, epoch))
            self.run_state.epochs += 1
            mean = self._record(metrics, validate=True)
            yield Update("imitation", epoch + 1, imitation.epochs, mean)

    def _ppo(self, ppo: Ppo) -> Iterator[Update]:
        run_state, self_play = self.run_state, self.config.self_play
        self.env.seed(derive_seed("training", self.config.seed, _DEALS, run_state.steps))
        while run_state.steps < ppo.total_timesteps:
            self._seat_opponents(self._seed(_ROLLOUTS, run_state.steps))
            metrics = iterate(self.model, ppo)
            before, steps = run_state.steps, self.model.num_timesteps
            run_state.steps = steps
            if self_play:
                if steps // self_play.snapshot_every > before // self_play.snapshot_every:
                    self.opponents.add_snapshot(weights_of(self.policy))
                metrics["self_play/pool_size"] = len(self.opponents.pool)
            every = self.config.evaluation.every
            due = steps // every > before // every or steps >= ppo.total_timesteps
            mean = self._record(metrics, validate=due)
            yield Update("ppo", min(steps, ppo.total_timesteps), ppo.total_timesteps, mean)

    def _seat_opponents(self, generator: np.random.Generator) -> None:
        if self.game.players > 1:
            learners: list[Any] = [part.engine for part in self.env.parts]
            seatings = self.opponents.draw(len(learners), generator)
            for learner, agents in zip(learners, seatings, strict=True):
                learner.seat_opponents(agents)

    def _record(self, metrics: dict[str, float], validate: bool) -> float | None:
        if not all(torch.isfinite(each).all() for each in self.policy.parameters()):
            raise ValueError(
                f"{self.folder.path}: training diverged, and the last checkpoint is kept; "
                "start again with a lower learning_rate"
            )
        if validate:
            metrics = metrics | self._validate()
        run_state = self.run_state
        run_state.seconds = time.monotonic() - self._started_at
        self._logs.write(metrics | {"steps": run_state.steps, "seconds": run_state.seconds})
        run_state.log_rows += 1
        self._keep_time()
        return metrics.get("eval/mean")

    def _keep_time(self) -> None:
        self.run_state.seconds = time.monotonic() - self._started_at
        if time.monotonic() - self._saved_at >= self.config.checkpoint_seconds:
            self.save()

    def _validate(self) -> dict[str, float]:
        """Play the fixed validation deals, and keep the weights if they are the best yet."""
        game, evaluation, run_state = self.game, self.config.evaluation, self.run_state
        opponents = [make_agent(evaluation.opponent, game)] if game.players > 1 else []
        outcomes = play_deals(game, self.agent, VALIDATION_SEED, evaluation.episodes, opponents)
        plays_to_win = describe(game).lower_is_better and not self.lower_is_better
        mean = float((outcomes.wins if plays_to_win else outcomes.values).mean())
        sign = -1 if self.lower_is_better else 1
        if run_state.best_mean is None or sign * mean >= sign * run_state.best_mean:
            run_state.best_mean, run_state.best_steps = mean, run_state.steps
            self._best = weights_of(self.policy)
        return {
            "eval/mean": mean,
            "eval/win_rate": float(outcomes.wins.mean()),
            "eval/illegal_moves": outcomes.illegal,
        }
