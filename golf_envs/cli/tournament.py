"""`golf-envs tournament`."""

from typing import Annotated, Any

import typer

import golf_envs
from golf_envs.cli import reporting


@reporting.sharing(reporting.Several, reporting.Playing)
def command(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="[GAME]",
            help="A game, an env id or a suite. Golf is played as a match.  "
            "[default: the runs' own, or kargo]",
        ),
    ] = None,
    format: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="round_robin or drive.")
    ] = "round_robin",
    episodes: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deals for each pair, or drives to hold.  [default: 1000]"),
    ] = None,
    tables: Annotated[
        int | None,
        typer.Option(metavar="N", help="A drive's tables.  [default: the fewest that are fair]"),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="A drive's rounds.  [default: 6]")
    ] = None,
    **shared: Any,
) -> None:
    """Play agents against each other: a rated round robin, or a Kargo Drive.

    \b
    Examples:
      golf-envs tournament kargo --agents random,greedy,heuristic --set players=3
      golf-envs tournament kargo --format drive --set players=4 --set partners=alternate
      golf-envs tournament golf --set scoring=holes --out results
    """
    shared.update(format=format, episodes=episodes, tables=tables, rounds=rounds)
    reporting.report_on(golf_envs.tournament, game, **shared)
