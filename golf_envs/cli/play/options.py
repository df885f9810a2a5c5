"""Options that `play` and `record` share."""

from pathlib import Path
from typing import Annotated

import typer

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
Deal = Annotated[int | None, typer.Option(metavar="N", help="Golf: start with PySolFC's deal N.")]
BoardFile = Annotated[
    Path | None, typer.Option("--board", metavar="FILE", help="Golf: start with this board text.")
]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show the hidden cards.")]
