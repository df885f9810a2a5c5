"""`golf-envs tournament`."""

from typing import Annotated

import typer

import golf_envs
from golf_envs.cli import reporting
from golf_envs.cli.options import Cluster, Jobs, Json, Settings, number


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
        int | None, number("Deals for each pair, or drives to hold.  [default: 1000]")
    ] = None,
    tables: Annotated[
        int | None, number("A drive's tables.  [default: the fewest that are fair]")
    ] = None,
    rounds: Annotated[int | None, number("A drive's rounds.  [default: 6]")] = None,
    agents: reporting.Agents = None,
    load: reporting.Load = None,
    seed: reporting.Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    batch_size: reporting.BatchSize = None,
    time_limit: reporting.TimeLimit = None,
    out: reporting.Out = None,
    as_json: Json = False,
) -> None:
    """Play agents against each other: a rated round robin, or a Kargo Drive.

    \b
    Examples:
      golf-envs tournament kargo --agents random,greedy,heuristic --set players=3
      golf-envs tournament kargo --format drive --set players=4 --set partners=alternate
      golf-envs tournament golf --set scoring=holes --out results
    """
    reporting.report_on(golf_envs.tournament, **locals())
