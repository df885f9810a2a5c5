"""One training run on a task, whatever its training loop."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat

import numpy as np

from golf_envs.agents.functions import notes_in
from golf_envs.agents.loading import make_agent
from golf_envs.agents.networks.moves import MoveScorer
from golf_envs.agents.specs import AgentSpec
from golf_envs.core.checks import one_of, shown, whole_number
from golf_envs.core.importing import names_code
from golf_envs.evaluation.curves import LOG
from golf_envs.evaluation.matches.habits import habit_notes, snapshot
from golf_envs.evaluation.settings import Setting
from golf_envs.experiments.logs import UNDONE, Logs
from golf_envs.experiments.record import RECORD, Record, Test
from golf_envs.experiments.tasks import (
    BUDGETS,
    Track,
    checked_task_name,
    is_within,
    known_gaps,
    open_task,
    play_suite,
)

if TYPE_CHECKING:
    from golf_envs.typing import AgentLike

GAP = "eval/gap"
_CLOCKS = ("seconds", "cpu_seconds")
_COLUMNS = ("steps", *_CLOCKS, GAP, "eval/mean", "eval/win_rate", "eval/illegal_moves")
_IMPORTED_ONCE = (
    "It was named by its file more than once, and what that file imports is loaded only once, so "
    "weights read there may be stale. Pass the function or object itself."
)
_measuring = np.zeros(2)
_METRIC_NAME = re.compile(r"\w[\w/. -]{0,99}")  # A spreadsheet takes no such name for a formula.


def _training_time() -> np.ndarray:
    """By the wall clock and the CPU's, less all that any run in this process spent measuring."""
    return np.array([time.monotonic(), time.process_time()]) - _measuring


@contextmanager
def _clocks_stopped() -> Iterator[None]:
    start = _training_time()
    try:
        yield
    finally:
        _measuring[:] += _training_time() - start


@dataclass(frozen=True)
class Measurement:
    """An agent's gap on one of a task's suites. It unpacks as `mean, ci95`."""

    mean: float
    """The cards that it leaves, less those that best play leaves."""
    ci95: tuple[float, float]
    """The 95% interval, over deals."""
    score: float
    """The cards that it leaves."""
    win_rate: float
    """The share of episodes that it cleared, from 0 to 1."""
    forfeits: int
    """Episodes that it lost by an illegal move."""
    notes: list[str]
    """Sentences about what the figure does not show. A clean run has none."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.mean, self.ci95))

    def __str__(self) -> str:
        return "\n".join([f"gap {self.mean:.2f} ± {self.ci95[1] - self.mean:.2f}", *self.notes])


class Experiment:
    """One training run on a benchmark task. It validates, logs and tests, in a folder.

    Opening the folder again goes on with the run, as after a kill. `compare` reads the folders.

    Args:
        folder: Where to keep it. Name a method's runs `seed-0`, `seed-1`... in one folder.
        task: `"golf-small-v1"`, `"golf-medium-v1"` or `"golf-solved-v1"`.
        track: What the learner uses: `"plain"`, `"features"`, `"simulator"` or `"open"`.

    Attributes:
        env_id: The env to train on.
        options: Its options. They give fresh deals, and leave the observation's form to you.
        budget: The steps that the track allows, or None.

    Raises:
        ValueError: The folder holds a run of another task or track, or a damaged one.

    Example:
        >>> run = golf_envs.Experiment("runs/first/seed-0", "golf-small-v1", track="plain")
        >>> def first_legal(observations, masks, keys):
        ...     return masks.argmax(axis=1)
        >>> mean, ci95 = run.validate(1000, first_legal, loss=0.5)
        >>> print(run.test(1000, first_legal))  # doctest: +ELLIPSIS
        gap 2... ± 0...
        >>> run.log(1000, entropy=1.2)
        >>> run.close()
    """

    def __init__(self, folder: str | os.PathLike[str], task: str, track: Track = "plain") -> None:
        self.folder, self.task = Path(folder), checked_task_name(task)
        wanted = Record.model_validate({"task": task, "track": one_of("track", track, BUDGETS)})
        self.track, self.budget = wanted.track, BUDGETS[wanted.track]
        self._task = open_task(self.task)
        self.env_id, self.options = f"golf_envs:{self._task.env_id}", dict(self._task.options)
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / RECORD).exists():
            if (self.folder / LOG).exists():
                raise ValueError(f"{self.folder}: holds the log of a run with no task; use another")
            wanted.add(self.folder)
        found = Record.read(self.folder)
        if (found.task, found.track) != (self.task, self.track):
            raise ValueError(
                f"{self.folder}: holds a run of {found.task} on the {found.track} track, and not "
                f"of {self.task} on the {self.track} track; use another folder"
            )
        self._may_go_back = True
        self._tested = found.tests[-1].steps if found.tests else 0
        self._habits: list[str] | None = None
        self._imported: set[str] = set()
        self._open_logs(None)

    @property
    def steps(self) -> int:
        """The steps last logged: 0 in a new folder, and how far the run had got in an old one."""
        return int(float(self._logs.rows[-1]["steps"])) if self._logs.rows else 0

    def log(self, steps: int, **metrics: SupportsFloat) -> None:
        """Add your own numbers to `progress.csv` and TensorBoard.

        Args:
            steps: All that the run has taken so far.
            metrics: Numbers, by name. `seconds` takes the place of the run's own clock.

        Raises:
            ValueError: `steps` is less than before.
        """
        numbers = _checked(metrics)
        self._write(self._reached(steps), numbers)

    def validate(self, steps: int, agent: "AgentLike", **metrics: SupportsFloat) -> Measurement:
        """Measure an agent on the validation suite, and log that. Use it as often as you like.

        Args:
            steps: All that the run has taken so far.
            agent: Anything that `make_agent` opens. One that needs another form than the default
                is given as `make_agent(agent, envs)`, with the envs that it trains on.
            metrics: Your own numbers, to log in the same row.

        Returns:
            Its gap.

        Raises:
            ValueError: `steps` is less than before, or the agent raised.
        """
        numbers, steps = _checked(metrics), self._reached(steps)
        found, _ = self._measure(agent, self._task.validation)
        own = (found.mean, found.score, found.win_rate, found.forfeits)
        self._write(steps, numbers | dict(zip(_COLUMNS[-len(own) :], own, strict=True)))
        return found

    def test(self, steps: int, agent: "AgentLike") -> Measurement:
        """Measure the final agent on the test suite, and keep each episode's result.

        Test once, within the budget. Anything else is kept too, and noted in every comparison.

        Args:
            steps: All that the run took, even if the agent is from an earlier point of it.
            agent: As for `validate`.

        Returns:
            Its gap.

        Raises:
            ValueError: `steps` is less than before, or the agent raised.
        """
        steps = self._reached(steps)
        found, results = self._measure(agent, self._task.test)
        test = Test(
            steps=steps,
            seconds=self._clocks()["seconds"],
            mean=found.mean,
            ci95=found.ci95,
            notes=found.notes,
            scores=results["score"].tolist(),
        )
        record, self._tested = Record.read(self.folder).add(self.folder, tests=[test]), steps
        found.notes[:] = record.all_notes(max(steps, self.steps))
        return found

    def close(self) -> None:
        """Finish TensorBoard's file now, where otherwise that waits for the program's end."""
        self._logs.close()

    def __repr__(self) -> str:
        return f"<Experiment: {self.task}, {self.track} track, {self.steps:,} steps>"

    def _open_logs(self, rows: int | None) -> None:
        self._logs = Logs(self.folder, _COLUMNS, rows)
        last = self._logs.rows[-1] if self._logs.rows else {}
        self._zeros = _training_time() - [float(last.get(name) or 0) for name in _CLOCKS]

    def _clocks(self) -> dict[str, float]:
        return dict(zip(_CLOCKS, (_training_time() - self._zeros).tolist(), strict=True))

    def _reached(self, steps: Any) -> int:
        is_round = isinstance(steps, float) and steps.is_integer()  # Such as 2e6.
        steps = whole_number("steps", int(steps) if is_round else steps, 0, 10**15)
        if steps < (before := max(self.steps, self._tested)):
            if not self._may_go_back:
                raise ValueError(
                    f"steps went back from {before:,} to {steps:,}; "
                    "give all the steps that the run has taken, and each run its own folder"
                )
            # The user's checkpoint was older than the log.
            note = f"It was restarted, and went back from {before:,} steps to {steps:,}."
            Record.read(self.folder).add(self.folder, notes=[f"{note} See its {UNDONE}."])
            self._tested = 0
            self.close()
            self._open_logs(sum(float(row["steps"]) < steps for row in self._logs.rows))
        self._may_go_back = False
        return steps

    def _write(self, steps: int, numbers: dict[str, float]) -> None:
        self._logs.write({"steps": steps} | self._clocks() | numbers)

    @_clocks_stopped()
    def _measure(self, given: Any, suite: Setting) -> tuple[Measurement, np.ndarray]:
        agent = make_agent(given, suite.game)
        if agent.needs_open_stock:
            raise ValueError(f"{agent.name} reads the hidden stock, which no track allows")
        unplayed = snapshot(agent)
        results, gaps = play_suite(suite, agent), known_gaps(suite)
        gap = gaps.by_deal(gaps.tally().add(results["value"])).estimate()
        assert gap.ci95
        notes = [*notes_in(agent, suite.game), *gaps.doubts("It", gap)]
        forfeits = int(results["forfeit"].sum())
        if suite is self._task.test or self._habits is None:  # A trial takes a while.
            self._habits = habit_notes(suite.game, unplayed)
        notes += self._habits
        if isinstance(given, str) and names_code(reference := AgentSpec.parse(given).reference):
            notes += [_IMPORTED_ONCE] * (reference in self._imported)
            self._imported.add(reference)
        if forfeits:
            notes.append(f"It lost {forfeits:,} of {suite.episodes:,} episodes by an illegal move.")
        if agent.given and not is_within(track_for(agent.given), self.track):
            notes.append(f"It was given {agent.given}, which its track does not allow.")
        score, win_rate = (float(results[name].mean()) for name in ("value", "won"))
        return Measurement(gap.mean, gap.ci95, score, win_rate, forfeits, notes), results


def track_for(given: str) -> Track:
    """The narrowest track that may suit a trained agent, from what its card says it was given."""
    inputs, *besides = given.split("; ")
    return "open" if besides else "features" if inputs == MoveScorer.inputs else "plain"


def _checked(metrics: Mapping[str, Any]) -> dict[str, float]:
    numbers = {}
    for name, value in metrics.items():
        if (name.lower() in _COLUMNS and name != "seconds") or not _METRIC_NAME.fullmatch(name):
            raise ValueError(
                f"a metric cannot be called {shown(name)}; use letters, digits and _ / . -, "
                f"and none of {', '.join(_COLUMNS)}"
            )
        if not isinstance(value, SupportsFloat) or getattr(value, "shape", ()) not in ((), (1,)):
            raise TypeError(f"the metric {name} must be one number, not {shown(value)}")
        numbers[name] = float(value.item() if hasattr(value, "item") else value)
    return numbers
