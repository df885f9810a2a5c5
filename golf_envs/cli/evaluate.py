"""`golf-envs evaluate`."""

from typing import Annotated, Any

import typer

from golf_envs.cli import reporting
from golf_envs.cli.options import parse_settings


@reporting.sharing(reporting.Rivals, reporting.Playing)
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
    **shared: Any,
) -> None:
    """Measure one agent, in the game and format that it was built for.

    \b
    Examples:
      golf-envs evaluate runs/golf_quick --baseline longest_run
      golf-envs evaluate my_agent.py:choose --regret
      golf-envs evaluate heuristic --set players=4 --opponents greedy
    """
    from golf_envs.agents.specs import split_label
    from golf_envs.evaluation.api import evaluate
    from golf_envs.evaluation.settings import home_of

    as_json, out = shared.pop("as_json"), shared["out"]
    guessed = game is None
    game, options = home_of(split_label(agent)[1], game, parse_settings(shared.pop("settings")))
    shared["regret"] |= regret_live
    try:
        report = reporting.run(evaluate, reporting.one_name(agent), game, options, **shared)
    except ValueError as error:
        if guessed and (options or shared["opponents"] or shared["partner"]):
            raise ValueError(
                f"{error} (the game was taken to be {game}; --game names it)"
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
