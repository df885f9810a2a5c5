"""`golf-envs evaluate`."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated, Any

import typer

from golf_envs.cli import reporting
from golf_envs.cli.options import Cluster, Jobs, Json, Settings, parse_settings


def command(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT", help="A name, an agent card, a run folder or my_file.py:function."
        ),
    ],
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="A game, an env id or a suite.  [default: the agent's own, or golf]",
        ),
    ] = None,
    episodes: reporting.Episodes = None,
    seed: reporting.Seed = None,
    settings: Settings = None,
    opponents: reporting.Opponents = None,
    baseline: reporting.Baseline = None,
    bound_episodes: reporting.BoundEpisodes = None,
    regret: Annotated[
        bool,
        typer.Option("--regret", help="Golf: add the cards given away, and the costliest moves."),
    ] = False,
    regret_live: Annotated[
        bool,
        typer.Option("--regret-live", help="Regret on the agent's own games: seconds a hole."),
    ] = False,
    regret_holes: Annotated[
        int | None, typer.Option(metavar="N", help="Holes to measure regret over.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    batch_size: reporting.BatchSize = None,
    out: reporting.Out = None,
    as_json: Json = False,
) -> None:
    """Measure one agent, in the game and format that it was built for.

    \b
    Examples:
      golf-envs evaluate runs/golf_quick --baseline longest_run
      golf-envs evaluate my_agent.py:choose --regret
      golf-envs evaluate heuristic --set players=4 --opponents greedy
    """
    from golf_envs.evaluation.api import evaluate
    from golf_envs.evaluation.settings import home_of, open_setting

    options = parse_settings(settings)
    game, options = home_of(agent, game, options)
    measure_regret = None
    if regret or regret_live or regret_holes is not None:
        played = open_setting(game, options, seed, episodes).game
        measure_regret = _regret_of(agent, played, regret_holes, regret_live, seed or 0)
    report = reporting.run(
        evaluate,
        agent,
        game,
        options,
        episodes=episodes,
        seed=seed,
        opponents=opponents,
        baseline=baseline,
        bound_episodes=bound_episodes,
        jobs=jobs,
        cluster=cluster,
        batch_size=batch_size,
        out=out,
    )
    if not as_json:
        reporting.show(report, as_json, out)
    more = {}
    if measure_regret and not any(fault.action is None for fault in report.faults):
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            print()
            more["regret"] = measure_regret(show=not as_json)
    if as_json:
        reporting.show(report, as_json, out, **more)
    reporting.exit_on_faults(report)


def _regret_of(
    agent: str, game: Any, holes: int | None, live: bool, seed: int
) -> Callable[..., dict[str, Any]]:
    """Checks the request now, so that a mistake is not found only after the games are played."""
    from golf_envs.agents.loading import make_agent
    from golf_envs.cli.regret import report_regret
    from golf_envs.evaluation.golf.regret import regret_setting
    from golf_envs.evaluation.matches.entrants import seed_folders
    from golf_envs.games.registry import describe

    if not describe(game).has_regret:
        raise ValueError("regret needs the exact optimum, which is known for Golf only")
    if runs := seed_folders(agent):
        raise ValueError(f"regret is one agent's: name a training seed, such as {runs[0]}")
    with redirect_stdout(sys.stderr):  # A user's module may print as it loads.
        opened = make_agent(agent, game)
    regret_setting(opened, holes, live)
    return partial(report_regret, opened, holes=holes, live=live, seed=seed)
