"""One run: its stages in turn, with the logs, validation and checkpoints around them."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from golf_envs.training.checkpoints import Checkpoint, Tensors, load_optimizer, optimizer_tensors
from golf_envs.training.fine_tuning import starting_point
from golf_envs.training.imitation import imitate
from golf_envs.training.journals import OwnJournal, TaskJournal
from golf_envs.training.policies import load_weights, weights_of
from golf_envs.training.reinforcement import reinforce
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.stage import Trainee, Update


class Trainer(Trainee):
    def __init__(self, folder: RunFolder, opponents: Sequence[Any] = ()) -> None:
        super().__init__(folder, opponents)
        config, self._finished = self.config, False
        folder.meet(opponents)
        self._best: Tensors = {}
        if folder.checkpoint.exists():
            self._restore(Checkpoint.read(folder.checkpoint))
        elif init := config.policy.init:
            load_weights(self.policy, starting_point(init, self.game)[0], init)
        state = self.run_state
        self.journal = (
            TaskJournal(folder, state) if config.task else OwnJournal(folder, state, opponents[:1])
        )
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - state.seconds

    def work(self) -> Iterator[Update]:
        """Train to the end. Between any two updates the run can be saved and left."""
        if self.run_state.best_mean is None:
            self._record({}, validate=True)
            self.save()
        for stage in (imitate, reinforce):
            for update in stage(self):
                mean = self._record(update.metrics, update.validate) if update.metrics else None
                if time.monotonic() - self._saved_at >= self.config.checkpoint_seconds:
                    self.save()
                yield update._replace(mean=mean)
        self._finished = True

    def save(self) -> None:
        run_state, weights = self.run_state, weights_of(self.policy)
        self._saved_at = time.monotonic()
        run_state.seconds = self._saved_at - self._started_at
        optimizer, pool = optimizer_tensors(self.policy.optimizer), self.opponents.snapshots()
        Checkpoint(run_state, weights, optimizer, self._best, pool).write(self.folder.checkpoint)
        self.folder.write_weights("last", weights, run_state.steps)
        self.folder.write_weights("best", self._best, run_state.best_steps)
        result = self.journal.in_words(run_state.best_mean)
        self.folder.write_card(run_state.steps, run_state.seconds, result, self._finished)

    def test(self) -> None:
        """On a task, test the weights that did best in validation."""
        if isinstance(self.journal, TaskJournal):
            load_weights(self.policy, self._best, self.folder.checkpoint)
            self.journal.test(self.run_state.steps, self.agent)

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
        run_state = self.run_state
        mean = self.journal.write(run_state.steps, metrics, self.agent if validate else None)
        run_state.log_rows += 1
        if mean is not None and self.journal.is_no_worse(mean, run_state.best_mean):
            run_state.best_mean, run_state.best_steps = mean, run_state.steps
            self._best = weights_of(self.policy)
        return mean
