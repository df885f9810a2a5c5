"""`golf-envs play`: either game in the terminal."""

from pathlib import Path
from typing import Annotated

import typer

from golf_envs.cli.options import Settings, number
from golf_envs.cli.play.options import BoardFile, Deal, Opponents, Partner, Reveal


def command(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="A game, an env id, or a saved game to continue.")
    ],
    players: Annotated[
        str | None,
        typer.Option(
            metavar="WHO",
            help="Who has each seat, as in human,ismcts,human,ismcts; or just how many play.",
        ),
    ] = None,
    opponents: Opponents = None,
    seed: Annotated[int | None, number("Fixes the deals.  [default: a new one]")] = None,
    deal: Deal = None,
    board: BoardFile = None,
    settings: Settings = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the game in this file as it goes.")
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Step through a saved game from its start.")
    ] = False,
    reveal: Reveal = False,
    partner: Partner = None,
) -> None:
    """Play in the terminal, against agents or with friends at one keyboard.

    \b
    Examples:
      golf-envs play golf --deal 906
      golf-envs play Kargo-v1 --opponents ismcts --set holes=3 --save round.yaml
      golf-envs play Kargo-v1 --players human,heuristic,human,heuristic --set partners=alternate
      golf-envs play round.yaml --replay
    """
    from golf_envs.cli.play import seating
    from golf_envs.cli.play.autosave import Autosave
    from golf_envs.cli.play.game_loop import GameLoop
    from golf_envs.cli.play.replay import step_through
    from golf_envs.cli.play.screen import Screen
    from golf_envs.core.streams import fresh_seed
    from golf_envs.recording.history import HUMAN

    source = seating.saved_game_path(game)
    if source:
        given = {"--seed": seed, "--deal": deal, "--board": board, "--set": settings or None}
        history = seating.reopened(source, given | {"--partner": partner})
        seating.reseat(history, players, opponents)
    elif replay:
        raise ValueError("--replay needs a saved game, as in: golf-envs play round.yaml --replay")
    else:
        seed = fresh_seed() % 10**9 if seed is None else seed
        history = seating.new_game(
            game, HUMAN, players, opponents, seed, deal, board, settings, partner
        )
    screen = Screen(history, reveal)
    if replay and not step_through(screen):
        return
    agents = seating.open_agents(history, trusted=not source or bool(players or opponents))
    for note in dict.fromkeys(f"{a.name}: {note}" for a in agents.values() for note in a.notes):
        screen.say(f"Note: {note}", "yellow")
    GameLoop(screen, agents, Autosave(screen, save, source)).run()
