"""Remake the solved positions that give `golf-envs evaluate --regret` its figure."""

from pathlib import Path

import typer
from rich.progress import track

from golf_envs import make_agent
from golf_envs.evaluation.golf.solved_positions import (
    SHIPPED,
    SHIPPED_GUIDE,
    save_holes,
    solve_hole,
)
from golf_envs.solitaire.game import Golf


def main(holes: int = 200, out: Path = SHIPPED) -> None:
    """Solve every position of deals 1 to HOLES as one agent plays them, at seconds a deal."""
    game = Golf()
    guide = make_agent(SHIPPED_GUIDE, game)
    save_holes((solve_hole(game, guide, deal) for deal in track(range(1, holes + 1))), out)


if __name__ == "__main__":
    typer.run(main)
