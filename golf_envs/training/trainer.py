"""One run: its stages in turn, with the logs, validation and checkpoints around them."""

import time
from collections.abc import Iterator

import torch

from golf_envs.agents.loading import make_agent
from golf_envs.core.game import Game
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import play_deals
from golf_envs.games.registry import describe
from golf_envs.training.checkpoints import Checkpoint, Tensors, load_optimizer, optimizer_tensors
from golf_envs.training.imitation import imitate
from golf_envs.training.logs import Logs
from golf_envs.training.policies import load_weights, weights_of
from golf_envs.training.reinforcement import reinforce
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.stage import Stage, Trainee, Update

STAGES: tuple[Stage, ...] = (imitate, reinforce)
VALIDATION_SEED = derive_seed("validation")


def lower_is_better(game: Game) -> bool:
    """Validation gives the game's metric, or the win rate where wins are what is paid."""
    return describe(game).lower_is_better and game.options.get("reward") != "win"


class Trainer(Trainee):
    def __init__(self, folder: RunFolder) -> None:
        super().__init__(folder)
        self.lower_is_better = lower_is_better(self.game)
        self._best: Tensors = {}
        if folder.checkpoint.exists():
            self._restore(Checkpoint.read(folder.checkpoint))
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - self.run_state.seconds

    def work(self) -> Iterator[Update]:
        """Train to the end. Between any two updates the run can be saved and left."""
        self._logs = Logs(self.folder.path, self.run_state.log_rows, self.run_state.steps)
        if self.run_state.best_mean is None:
            self._record({}, validate=True)
            self.save()
        for stage in STAGES:
            for update in stage(self):
                mean = self._record(update.metrics, update.validate) if update.metrics else None
                if time.monotonic() - self._saved_at >= self.config.checkpoint_seconds:
                    self.save()
                yield update._replace(mean=mean)

    def save(self) -> None:
        run_state, weights = self.run_state, weights_of(self.policy)
        self._saved_at = time.monotonic()
        run_state.seconds = self._saved_at - self._started_at
        optimizer, pool = optimizer_tensors(self.policy.optimizer), self.opponents.snapshots()
        Checkpoint(run_state, weights, optimizer, self._best, pool).write(self.folder.checkpoint)
        self.folder.write_weights("last", weights, run_state.steps)
        self.folder.write_weights("best", self._best, run_state.best_steps)
        self.folder.write_card(run_state.steps, run_state.seconds, self._result())

    def _result(self) -> str:
        episodes, opponent = self.config.evaluation.episodes, self.config.evaluation.opponent
        measure = "cards left" if self.lower_is_better else "mean reward"
        against = f" against {opponent}" if opponent else ""
        return f"{self.run_state.best_mean:.3f} {measure}{against} on {episodes:,} validation deals"

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.run_state, self._best = checkpoint.run_state, checkpoint.best
        load_weights(self.policy, checkpoint.policy, self.folder.checkpoint)
        load_optimizer(self.policy.optimizer, checkpoint.optimizer)
        for weights in checkpoint.pool:
            self.opponents.add_snapshot(weights, self.folder.checkpoint)

    def _record(self, metrics: dict[str, float], validate: bool) -> float | None:
        if not all(torch.isfinite(each).all() for each in self.policy.parameters()):
            raise ValueError(
                f"{self.folder.path}: training diverged, and the last checkpoint is kept; "
                "start again with a lower learning_rate"
            )
        if validate:
            metrics = metrics | self._validate()
        seconds = time.monotonic() - self._started_at
        self._logs.write(metrics | {"steps": self.run_state.steps, "seconds": seconds})
        self.run_state.log_rows += 1
        return metrics.get("eval/mean")

    def _validate(self) -> dict[str, float]:
        """Play the fixed validation deals, and keep the weights if they are the best yet."""
        game, evaluation, run_state = self.game, self.config.evaluation, self.run_state
        opponents = [make_agent(evaluation.opponent, game)] if evaluation.opponent else []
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
