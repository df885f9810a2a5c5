"""Remake the reference results that `compare` puts beside a method.

It makes those that OUT lacks: in a new folder, all of them, which takes about three CPU hours.
Run it again after an interruption, and it goes on. Several copies can run at once, and share the
work.
"""

import runpy
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import torch
import typer
from filelock import FileLock, Timeout

from golf_envs import Experiment
from golf_envs.core.files import shipped, write_file
from golf_envs.evaluation.curves import LOG
from golf_envs.experiments.experiment import GAP
from golf_envs.experiments.logs import read_numbers
from golf_envs.experiments.record import RECORD, Record
from golf_envs.experiments.tasks import BUDGETS, SEEDS, task_names
from golf_envs.training.api import finish
from golf_envs.training.config_files import find_config, open_config
from golf_envs.training.run_folder import RunFolder

PLANNER = Path(__file__).parents[1] / "examples" / "value_planning.py"
HEURISTICS = ("greedy", "king_aware")

# Every method gets the same tuning: three learning rates, on half the budget, with one seed.
TUNING_TASK, TUNING_SEED, TUNING_SHARE = "golf-medium-v1", 100, 0.5
RATE_FACTORS = (1 / 3, 1, 3)


def train_config(
    name: str, folder: Path, task: str, seed: int, rate: float, share: float, test: bool
) -> None:
    section = "dqn" if "dqn" in name else "ppo"
    settings = {
        "task": task,
        "seed": seed,
        "evaluation.every": 250_000,
        f"{section}.total_timesteps": int((BUDGETS["plain"] or 0) * share),
        f"{section}.learning_rate": {"start": rate, "end": 0},
    }
    run = RunFolder(folder, open_config(find_config(name), settings))
    run.create()
    finish(run, None, folder, test=test)


def train_planner(
    folder: Path, task: str, seed: int, rate: float, share: float, test: bool
) -> None:
    shutil.rmtree(folder)  # The example keeps no checkpoint.
    run = Experiment(folder, task, "simulator")
    agent, steps = runpy.run_path(str(PLANNER))["train"](
        run, int((run.budget or 0) * share), seed, rate
    )
    if test:
        run.test(steps, agent)
    run.close()


METHODS: dict[str, tuple[Callable[..., None], float]] = {
    "ppo_mlp": (partial(train_config, "golf_mlp"), 2e-3),
    "dqn_mlp": (partial(train_config, "golf_dqn"), 1e-3),
    "ppo_ranks": (partial(train_config, "golf_ppo_plain"), 3e-3),
    "ppo_runs": (partial(train_config, "golf_quick"), 2e-3),
    "value_planning": (train_planner, 3e-3),
}
"""Each with the learning rate that it has by default."""


def make(folder: Path, to: Path, work: Callable[[Path], None]) -> bool:
    """Work in one folder and ship to the other. False if another copy of this script is at it."""
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(Timeout), FileLock(folder.with_name(f"{folder.name}.lock"), blocking=False):
        if not (to / LOG).exists():
            print(folder, flush=True)
            work(folder)
            ship(folder, to)
    return (to / LOG).exists()


def tuned_rate(name: str, work: Path, out: Path) -> float | None:
    train, usual = METHODS[name]
    trial = partial(train, task=TUNING_TASK, seed=TUNING_SEED, share=TUNING_SHARE, test=False)
    rates = {Path(name, "tuning", f"{usual * each:.2g}"): usual * each for each in RATE_FACTORS}
    if not min(make(work / run, out / run, partial(trial, rate=rates[run])) for run in rates):
        return None
    return rates[min(rates, key=lambda run: float(read_numbers(out / run / LOG)[-1][GAP]))]


def test_heuristic(name: str, task: str, folder: Path) -> None:
    shutil.rmtree(folder)
    run = Experiment(folder, task, "features")
    run.validate(0, name)
    run.test(0, name)


def ship(folder: Path, to: Path) -> None:
    """Results and validations only. CPU seconds stand for seconds, so that load does not count."""
    to.mkdir(parents=True, exist_ok=True)
    if Record.read(folder).tests:
        shutil.copy(folder / RECORD, to)
    rows = [
        f"{row['steps']},{row['cpu_seconds']},{row[GAP]}\n"
        for row in read_numbers(folder / LOG)
        if row[GAP]
    ]
    write_file(to / LOG, f"steps,seconds,{GAP}\n" + "".join(rows))


def main(
    work: Path = Path("runs/references"), out: Path | None = None, only: list[str] | None = None
) -> None:
    """Train in WORK, and put the results in OUT, by default the shipped folder."""
    torch.set_num_threads(1)
    out = out or shipped("references")
    runs: dict[Path, Callable[[Path], None]] = {}
    for name in only or [*METHODS, *HEURISTICS]:
        if name in HEURISTICS:
            runs |= {Path(name, task): partial(test_heuristic, name, task) for task in task_names()}
        elif rate := tuned_rate(name, work, out):
            train = partial(METHODS[name][0], rate=rate, share=1, test=True)
            runs |= {
                Path(name, task, f"seed-{seed}"): partial(train, task=task, seed=seed)
                for task in task_names()
                for seed in range(SEEDS)
            }
    for run in sorted(runs, key=lambda run: list(task_names()).index(run.parts[1])):
        make(work / run, out / run, runs[run])


if __name__ == "__main__":
    typer.run(main)
