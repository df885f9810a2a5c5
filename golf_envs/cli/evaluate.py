"""`golf-envs evaluate`."""

from typing import Annotated, Any

import typer

import golf_envs
from golf_envs.cli import reporting
from golf_envs.cli.options import Cluster, Jobs, Json, Settings, parse_settings


def command(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="[LABEL=]AGENT",
            help="A name, an agent card, a run folder or my_file.py:function.",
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
    regret_live: Annotated[
        bool,
        typer.Option("--regret-live", help="The same as --regret."),
    ] = False,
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
    """Measure one agent, in the game and format that it was built for.

    \b
    Examples:
      golf-envs evaluate runs/golf_quick --baseline longest_run
      golf-envs evaluate my_agent.py:choose --regret
      golf-envs evaluate heuristic --set players=4 --opponents greedy
    """
    shared = dict(locals())
    from golf_envs.agents.specs import split_label
    from golf_envs.evaluation.settings import home_of

    for name in ("agent", "game", "regret_live", "settings", "as_json"):
        del shared[name]
    shared["regret"] |= regret_live
    home, options = home_of(split_label(agent)[1], game, parse_settings(settings))
    try:
        report = reporting.run(
            golf_envs.evaluate, reporting.one_name(agent), home, options, **shared
        )
    except ValueError as error:
        if game is None and (options or opponents or partner):
            raise ValueError(
                f"{error} (the game was taken to be {home}; --game names it)"
            ) from error
        raise
    reporting.show(report, as_json, out, **_regret_a_hole(report))
    raise typer.Exit(1 if report.faults else 0)


def _regret_a_hole(report: Any) -> dict[str, Any]:
    """The JSON's own `regret` object, which counts by the hole and not by the episode."""
    row, holes = report.results[0], report.options.get("holes", 1)
    if not (regret := row.regret):
        return {}
    return {
        "regret": regret.model_dump(mode="json", exclude={"mean", "ci95"})
        | {
            "per_hole": regret.mean / holes,
            "interval": regret.ci95 and [max(end, 0) / holes for end in regret.ci95],
            "by_stage": {stage: cards / holes for stage, cards in regret.by_stage.items()},
            "holes": regret.episodes * holes,
            "played_by": row.agent,
            "live": True,
            "rules": report.options["rules"],
            "stock_known": report.options["open_stock"],
        }
    }
