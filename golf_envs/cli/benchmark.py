"""`golf-envs benchmark`."""

from typing import Annotated, Any

import typer

import golf_envs
from golf_envs.cli import reporting


@reporting.sharing(reporting.Several, reporting.Rivals, reporting.Playing)
def command(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="[GAME]",
            help="A game, an env id, or a suite's name or file.  [default: the runs' own, or golf]",
        ),
    ] = None,
    **shared: Any,
) -> None:
    """Compare agents on the same deals, with 95% intervals.

    An agent that raises or chooses an illegal move forfeits that game; the position is reported,
    and the exit status is 1.

    \b
    Examples:
      golf-envs benchmark golf --agents greedy,longest_run,my_agent.py:choose
      golf-envs benchmark kargo --set players=4 --set partners=own_ball
      golf-envs benchmark golf-strict-v1 --out results
    """
    reporting.report_on(golf_envs.evaluate, game, **shared)
