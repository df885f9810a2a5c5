"""Getting tasks played: in parts, on any number of workers, and resuming where a run stopped."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext, redirect_stdout
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from golf_envs.core.checks import whole_number
from golf_envs.evaluation.jobs.pools import process_count, run_parts
from golf_envs.evaluation.jobs.resuming import Folder
from golf_envs.evaluation.jobs.tasks import BLOCK, Task
from golf_envs.evaluation.matches.faults import Fault, earliest
from golf_envs.evaluation.matches.players import forget_agents
from golf_envs.evaluation.matches.playing import BATCH_SIZE, Played
from golf_envs.evaluation.results import Report

WORTH_SHARING_SECONDS = 5.0
"""Less work than this is done before new processes would have started."""

ReportT = TypeVar("ReportT", bound=Report)


@dataclass(frozen=True)
class Part:
    task: Task
    index: int
    deals: range
    batch_size: int

    @property
    def name(self) -> str:
        return f"{self.task.fingerprint}-{self.deals.start}-{self.deals.stop}"


def play_part(part: Part) -> Played:
    # An agent's prints must not land in the JSON. A Dask worker's threads cannot swap the stream
    # safely, and it is not the command's anyway.
    alone = threading.current_thread() is threading.main_thread()
    with redirect_stdout(sys.stderr) if alone else nullcontext():
        played = part.task.play(part.deals, part.batch_size)
    played.cold = part.task.players[0].first_use()
    return played


class Work:
    """One run's workers and output folder, and the records that every kind of run keeps."""

    def __init__(
        self,
        jobs: int | None = 1,
        cluster: str | None = None,
        batch_size: int = BATCH_SIZE,
        out: str | os.PathLike[str] | None = None,
        progress: Callable[[float, float], None] | None = None,
    ) -> None:
        self.jobs = None if jobs is None else process_count(jobs)
        self.cluster, self.out, self.progress = cluster, out, progress
        self.batch_size = whole_number("batch_size", batch_size, 1, BLOCK)
        self._folder: Folder | None = None
        self._faults: list[Fault] = []
        self._counts: dict[str, Counter[float]] = {}
        self._resumed = 0

    def blocks(self, tasks: Sequence[Task]) -> Iterator[tuple[int, dict[int, list[Played]]]]:
        """For each block, its first deal, and the parts of each task that reaches so far."""
        done, total = 0.0, sum(task.count * task.cost for task in tasks)
        jobs = 1 if self.jobs is None and total < WORTH_SHARING_SECONDS else self.jobs
        with closing(self._played(tasks, jobs)) as parts:
            for number, group in groupby(parts, lambda pair: pair[0].deals.start // BLOCK):
                block: dict[int, list[Played]] = {}
                for part, played in group:
                    block.setdefault(part.index, []).append(played)
                    self._faults = earliest([*self._faults, *played.faults])
                    done += len(part.deals) * part.task.cost
                    if self.progress:
                        self.progress(done, total)
                yield number * BLOCK, block

    def _parts(self, tasks: Sequence[Task]) -> Iterator[Part]:
        for first in range(0, max(task.count for task in tasks), BLOCK):
            for index, task in enumerate(tasks):
                deals, size = range(first, min(first + BLOCK, task.count)), task.part_size
                for start in range(0, len(deals), size):
                    yield Part(task, index, deals[start : start + size], self.batch_size)

    def _played(self, tasks: Sequence[Task], jobs: int | None) -> Generator[tuple[Part, Played]]:
        folder = self._folder = None if self.out is None else Folder(self.out)
        saved = folder.saved_parts() if folder else set()
        wanted = (part for part in self._parts(tasks) if not (saved and part.name in saved))
        try:
            with closing(run_parts(play_part, wanted, jobs, self.cluster)) as fresh:
                for part in self._parts(tasks):
                    if folder and part.name in saved:
                        played = folder.load_part(part.name)
                        self._resumed += played is not None
                        yield part, played or play_part(part)
                        continue
                    played = next(fresh)
                    if folder:
                        folder.save_part(part.name, played)
                    yield part, played
                next(fresh, None)  # Lets the pool end in order, and keep its processes.
        finally:
            forget_agents()

    def log(self, label: str, player: str, against: str, first: int, results: np.ndarray) -> None:
        """Count games, one row a deal, in the label's distribution, and add them to the CSV."""
        values, counts = np.unique(results["value"], return_counts=True)
        self._counts.setdefault(label, Counter()).update(
            dict(zip(values.tolist(), counts.tolist(), strict=True))
        )
        if self._folder:
            self._folder.add_episodes(player, against, first, results)

    def finish(self, kind: type[ReportT], **fields: Any) -> ReportT:
        distributions = {label: sorted(counts.items()) for label, counts in self._counts.items()}
        report: Any = kind(
            faults=self._faults, distributions=distributions, resumed_parts=self._resumed, **fields
        )
        if self._folder:
            self._folder.finish(report)
        return report


def joined(parts: Sequence[Played]) -> np.ndarray:
    return np.concatenate([played.results for played in parts])
