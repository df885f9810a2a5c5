"""Remake the optima and best play's scores that ship with the suite `golf-solved-v1`.

It takes about two hours of CPU time. Run it again after an interruption, and it goes on.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import typer

from golf_envs.core.files import write_file
from golf_envs.evaluation.golf.best_play import SOLVED_DEALS, play_best
from golf_envs.evaluation.jobs.pools import run_parts
from golf_envs.evaluation.settings import open_setting

MEMORY_GB = 10  # So that no deal is refused, however large.
HEADING = """\
# golf-solved-v1, format 1. Made by scripts/solve_suite.py.
# deal, exact optimum with the stock hidden, best play's score under each of ten stock orders
"""


def solve_deal(suite: Any, index: int) -> str:
    episodes = np.arange(index, suite.episodes, suite.deals)
    optima, scores = play_best(suite.game, suite.env_seed, episodes, MEMORY_GB)
    row = [suite.game.options["deals"][index], float(optima[0]), *scores.astype(int)]
    return ",".join(map(str, row)) + "\n"


def main(out: Path = SOLVED_DEALS, deals: int = 1800, jobs: int = 1) -> None:
    """Add the deals that OUT lacks. Remove it, or name another, to start again."""
    suite = open_setting("golf-solved-v1", {}, None, None)
    text = out.read_text() if out.exists() else HEADING
    missing = range(text.count("\n") - HEADING.count("\n"), min(deals, suite.deals))
    for row in run_parts(partial(solve_deal, suite), missing, jobs):
        text += row
        write_file(out, text)
        print(row, end="", flush=True)


if __name__ == "__main__":
    typer.run(main)
