"""Training speed beside another checkout's: python scripts/training_speed.py OLD golf_quick

Each checkout trains its own config of that name, in its own process. The two take a rollout and
its update in turn, and are timed by CPU time, so that other work on the machine slows both alike.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer
from scipy import stats

WARM_UP = 2
WORKER = """
import sys, time
from golf_envs.training import train

def wait(run, update):
    print(update.done, time.process_time(), flush=True)
    if not sys.stdin.readline():
        sys.exit()

settings = {"evaluation.episodes": 1, "evaluation.every": 10**12, "checkpoint_seconds": 1e9}
train(sys.argv[1], settings | dict(each.split("=") for each in sys.argv[2:]), progress=wait)
"""


def speeds(checkouts: list[Path], name: str, settings: list[str], rollouts: int) -> np.ndarray:
    """Steps a CPU second: one row a rollout, one column a checkout."""
    with ExitStack() as stack:
        folder, workers, marks = stack.enter_context(TemporaryDirectory()), [], []
        for checkout, own in zip(checkouts, ([], settings), strict=True):
            worker = subprocess.Popen(
                [sys.executable, "-c", WORKER, name, *own],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=folder,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join([str(checkout.resolve()), *sys.path])},
            )
            workers.append(stack.enter_context(worker))
        for turn in range(WARM_UP + rollouts):
            for worker in workers:
                assert worker.stdin and worker.stdout
                if turn:
                    os.write(worker.stdin.fileno(), b"\n")
                marks.append([float(word) for word in worker.stdout.readline().split()])
    steps, seconds = np.diff(np.reshape(marks, (-1, 2, 2))[WARM_UP - 1 :], axis=0).transpose(
        2, 0, 1
    )
    return steps / seconds


def main(
    other: Path, names: list[str], rollouts: int = 8, setting: list[str] | None = None
) -> None:
    """--setting KEY=VALUE changes this checkout's config alone."""
    print("| config | other | this | ratio |\n| --- |" + " ---: |" * 3)
    for name in names:
        measured = speeds([other, Path(__file__).parents[1]], name, setting or [], rollouts)
        ratios = measured[:, 1] / measured[:, 0]
        margin = stats.sem(ratios) * stats.t.isf(0.025, rollouts - 1)
        cells = [f"{round(mean, -2):,.0f}" for mean in measured.mean(axis=0)]
        print(
            f"| `{name}` | {' | '.join(cells)} | {ratios.mean():.1f} ± {margin:.1f} |", flush=True
        )


if __name__ == "__main__":
    typer.run(main)
