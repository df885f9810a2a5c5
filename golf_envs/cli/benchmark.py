"""`golf-envs benchmark`."""

from typing import Annotated

import typer

import golf_envs
from golf_envs.cli import reporting
from golf_envs.cli.options import Cluster, Jobs, Json, Settings


def command(
    game: Annotated[
        str | None,
        typer.Argument(
            metavar="[GAME]",
            help="A game, an env id, or a suite's name or file.  [default: the runs' own, or golf]",
        ),
    ] = None,
    agents: reporting.Agents = None,
    load: reporting.Load = None,
    opponents: reporting.Opponents = None,
    partner: reporting.Partner = None,
    baseline: reporting.Baseline = None,
    bound_episodes: reporting.BoundEpisodes = None,
    regret: reporting.Regret = False,
    regret_holes: reporting.RegretHoles = None,
    episodes: reporting.Episodes = None,
    seed: reporting.Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    batch_size: reporting.BatchSize = None,
    time_limit: reporting.TimeLimit = None,
    out: reporting.Out = None,
    as_json: Json = False,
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
    reporting.report_on(golf_envs.evaluate, **locals())
