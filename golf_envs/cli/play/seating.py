"""From the command line's options to a game with someone in each seat."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.cli.options import parse_settings
from golf_envs.core.checks import one_of, shown, suggest
from golf_envs.core.files import read_text
from golf_envs.envs.learners import GAMES
from golf_envs.evaluation.matches.entrants import REFERENCE
from golf_envs.recording.history import HUMAN, History
from golf_envs.recording.saved_games import load_game
from golf_envs.solitaire.board import parse_board

# A name or a path with simple options. Naming code takes a colon, which this has no room for.
_NAMES_NO_CODE = re.compile(r"[\w ./\\-]+(@\w+=[\w.+-]+)*")


def saved_game_path(argument: str) -> Path | None:
    """The file that the argument names, or None if it names a game."""
    if argument.strip().lower() in GAMES:
        return None
    if not Path(argument).exists():
        raise ValueError(
            f"no game or saved game is called {shown(argument)}; "
            + suggest(argument, ("golf", "kargo"))
        )
    return Path(argument)


def reopened(path: Path, flags: Mapping[str, Any]) -> History:
    """Load a saved game. `flags` are those that only a new game takes."""
    for flag, value in flags.items():
        if value is not None:
            raise ValueError(f"{flag} is for a new game; {path} has its own")
    return load_game(path)


def new_game(
    name: str,
    first: str,
    players: str | None,
    opponents: str | None,
    seed: int,
    deal: int | None,
    board: Path | None,
    settings: list[str] | None,
) -> History:
    """Unless `players` names every seat, `first` has seat 0, and `opponents` have the rest."""
    name, options = one_of("game", name, GAMES), parse_settings(settings)
    seats, rivals = _seats(players, opponents), _names(opponents)
    count = len(seats) if seats else int(players) if players else None
    if count is not None and options.setdefault("players", count) != count:
        raise ValueError(f"--players seats {count}, but --set has players={options['players']}")
    if options.get("partners"):
        options.setdefault("players", 4)
    elif rivals:
        options.setdefault("players", len(rivals) + 1)
    if name == "golf" and options.get("players", 1) != 1:
        name = "golf_match"
    elif name == "golf":
        options.pop("players", None)

    set_up: dict[str, Any] = {}
    if deal is not None:
        set_up["deal"] = deal
    if board is not None:
        set_up["board"] = parse_board(read_text(board), board).text()
    if set_up and name == "kargo":
        raise ValueError("--deal and --board are for Golf; fix Kargo's deals with --seed")
    history = History(name, options, seed=seed, set_up=set_up)
    places = history.game.players - 1
    others = _one_each(rivals, places) if rivals else [REFERENCE[history.game.name]] * places
    history.players = seats or [first, *others]
    return history


def reseat(history: History, players: str | None, opponents: str | None) -> None:
    """Put other players in a saved game's seats."""
    seats = _seats(players, opponents)
    if players and len(seats) != len(history.players):
        raise ValueError(f"--players must name each of the saved game's {len(history.players)}")
    if seats:
        history.players = seats
    elif opponents:
        places = [seat for seat, who in enumerate(history.players) if who != HUMAN]
        for seat, agent in zip(places, _one_each(_names(opponents), len(places)), strict=True):
            history.players[seat] = agent


def open_agents(history: History, trusted: bool) -> dict[int, Agent]:
    """The agent of each seat that has one. Names from a file, not `trusted`, may run no code."""
    if history.over:
        return {}
    agents = {}
    for seat, who in enumerate(history.players):
        if not trusted and not _NAMES_NO_CODE.fullmatch(who):
            raise ValueError(
                f"the saved player {shown(who)} may be code to run, which a file cannot ask "
                "for; name the players yourself with --players"
            )
        if who != HUMAN:
            agents[seat] = history.open_agent(who)
    return agents


def _names(listed: str | None) -> list[str]:
    names = [name.strip() for name in (listed or "").split(",") if name.strip()]
    return [HUMAN if name.lower() == HUMAN else name for name in names]


def _seats(players: str | None, opponents: str | None) -> list[str]:
    """The players, if they are named and not just counted."""
    if not players or players.strip().isdecimal():
        return []
    if opponents or not _names(players):
        raise ValueError("give --players a name for every seat, or else a number and --opponents")
    return _names(players)


def _one_each(agents: list[str], seats: int) -> list[str]:
    if not seats:
        raise ValueError("this game has no seat for --opponents; name the seats with --players")
    if len(agents) not in (1, seats):
        raise ValueError(f"--opponents names {len(agents)} agents for {seats} seats")
    return agents * seats if len(agents) == 1 else agents
