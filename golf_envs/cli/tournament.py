"""`golf-envs tournament`."""

from typing import Annotated

import typer

from golf_envs.cli import reporting
from golf_envs.cli.options import Cluster, Jobs, Json, Settings


def command(
    game: Annotated[
        str,
        typer.Argument(
            metavar="[GAME]", help="kargo; golf, played as a match; or a suite's name or file."
        ),
    ] = "kargo",
    agents: reporting.Agents = None,
    form: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="round_robin or drive.")
    ] = "round_robin",
    episodes: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deals for each pair, or drives to hold.  [default: 1000]"),
    ] = None,
    seed: reporting.Seed = None,
    settings: Settings = None,
    tables: Annotated[
        int | None,
        typer.Option(metavar="N", help="A drive's tables.  [default: the fewest that are fair]"),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="A drive's rounds.  [default: 6]")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    batch_size: reporting.BatchSize = None,
    out: reporting.Out = None,
    load: reporting.Load = None,
    as_json: Json = False,
) -> None:
    """Play agents against each other: a rated round robin, or a Kargo Drive.

    \b
    Examples:
      golf-envs tournament kargo --agents random,greedy,heuristic --set players=3
      golf-envs tournament kargo --format drive --set players=4 --set partners=alternate
      golf-envs tournament golf --set scoring=holes --out results
    """
    from golf_envs.evaluation.api import tournament

    if load:
        report = reporting.load(load, out)
    else:
        report = reporting.run(
            tournament,
            reporting.names(agents),
            game,
            settings,
            format=form,
            episodes=episodes,
            seed=seed,
            tables=tables,
            rounds=rounds,
            jobs=jobs,
            cluster=cluster,
            batch_size=batch_size,
            out=out,
        )
    reporting.show(report, as_json, out)
    reporting.exit_on_faults(report)
