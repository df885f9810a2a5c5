"""Options that `play` and `record` share."""

from pathlib import Path
from typing import Annotated

import typer

from golf_envs.cli.options import number

Partner = Annotated[
    str | None, typer.Option(metavar="WHO", help="In a game with partners: who sits opposite.")
]
Opponents = Annotated[
    str | None,
    typer.Option(
        metavar="AGENTS",
        help="The agent for the other seats, or one for each with commas between.  "
        "[default: heuristic in Kargo, longest_run in Golf]",
    ),
]
Deal = Annotated[int | None, number("Golf: start with PySolFC's deal N.")]
BoardFile = Annotated[
    Path | None, typer.Option("--board", metavar="FILE", help="Golf: start with this board text.")
]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show the hidden cards.")]
