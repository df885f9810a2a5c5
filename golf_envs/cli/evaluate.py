"""`golf-envs evaluate`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from golf_envs.cli import reporting
from golf_envs.cli.options import parse_settings


@reporting.sharing(reporting.Rivals, reporting.Playing)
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
    **shared: Any,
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

    as_json, seed, out = shared.pop("as_json"), shared["seed"], shared["out"]
    guessed = game is None
    game, options = home_of(agent, game, parse_settings(shared.pop("settings")))
    opened = None
    if regret or regret_live or regret_holes is not None:
        from golf_envs.cli.regret import open_for_regret, report_regret

        played = open_setting(game, options, seed, shared["episodes"]).game
        opened = open_for_regret(agent, played, regret_holes, regret_live)
    try:
        report = reporting.run(evaluate, agent, game, options, **shared)
    except ValueError as error:
        if guessed and (options or shared["opponents"] or shared["partner"]):
            raise ValueError(
                f"{error} (the game was taken to be {game}; --game names it)"
            ) from error
        raise
    if not as_json:
        reporting.show(report, as_json, out)
    more = {}
    if opened and not any(fault.action is None for fault in report.faults):
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            print()
            more["regret"] = report_regret(
                opened, regret_holes, regret_live, seed or 0, not as_json
            )
    if as_json:
        reporting.show(report, as_json, out, **more)
    raise typer.Exit(1 if report.faults else 0)
