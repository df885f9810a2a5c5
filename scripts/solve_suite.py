"""Remake the optima and best play's scores that ship with a solved suite.

`golf-solved-v1` takes about two hours of CPU time, its validation set twenty minutes, and the rest
five together. Run it again after an interruption, and it goes on.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import typer

from golf_envs.core.files import write_file
from golf_envs.evaluation.jobs.pools import run_parts
from golf_envs.evaluation.settings import open_setting
from golf_envs.games.golf.analysis.best_play import SOLVED, play_best

MEMORY_GB = 10  # So that no deal is refused, however large.
HEADING = """\
# {}, format 1. Made by scripts/solve_suite.py.
# deal, exact optimum with the stock hidden, best play's score under each of ten stock orders
"""


def solve_deal(suite: Any, index: int) -> str:
    episodes = np.arange(index, suite.episodes, suite.deals)
    optima, scores = play_best(suite.game, suite.env_seed, episodes, MEMORY_GB)
    row = [suite.game.options["deals"][index], float(optima[0]), *scores.astype(int)]
    return ",".join(map(str, row)) + "\n"


def main(name: str, out: Path | None = None, deals: int | None = None, jobs: int = 1) -> None:
    """Add the deals that OUT, or the shipped file, lacks. Remove it to start again."""
    suite, out = open_setting(name, {}, None, None), out or SOLVED / f"{name}.csv"
    text = out.read_text() if out.exists() else HEADING.format(name)
    missing = range(text.count("\n") - HEADING.count("\n"), min(deals or suite.deals, suite.deals))
    for row in run_parts(partial(solve_deal, suite), missing, jobs):
        text += row
        write_file(out, text)
        print(row, end="", flush=True)


if __name__ == "__main__":
    typer.run(main)
