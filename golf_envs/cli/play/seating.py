"""From the command line's options to a game with someone in each seat."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.agents.specs import AgentSpec, split_specs
from golf_envs.cli.options import parse_settings
from golf_envs.core.checks import shown, suggest
from golf_envs.games.registry import find_game, game_name, game_names
from golf_envs.recording.history import HUMAN, History
from golf_envs.recording.saved_games import load_game


def saved_game_path(argument: str) -> Path | None:
    """The file that the argument names, or None if it names a game."""
    if game_name(argument):
        return None
    if not Path(argument).exists():
        raise ValueError(
            f"no game or saved game is called {shown(argument)}; " + suggest(argument, game_names())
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
    partner: str | None = None,
) -> History:
    """Unless `players` names every seat, `first` has seat 0, and `opponents` have the rest."""
    plugin, preset = find_game(name)
    options = preset | parse_settings(settings)
    seats, rivals = _seats(players, opponents), _names(opponents)
    if partner and (seats or not options.get("partners")):
        raise ValueError(
            "--partner needs --set partners=own_ball or alternate, and no named --players"
        )
    if partner:  # Partners sit opposite each other.
        left, right = _one_each(rivals or [plugin.default_opponent or ""], 2)
        rivals = [left, *_one_each(_names(partner), 1), right]
    count = len(seats) if seats else int(players) if players else None
    if count is not None and options.setdefault("players", count) != count:
        raise ValueError(f"--players seats {count}, but --set has players={options['players']}")
    if options.get("partners"):
        options.setdefault("players", 4)
    elif rivals:
        options.setdefault("players", len(rivals) + 1)
    if plugin.for_several and options.get("players", 1) != 1:
        plugin = find_game(plugin.for_several)[0]
    elif plugin.for_several:
        options.pop("players", None)

    given = {"deal": deal, "board": board}
    set_up: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if set_up and not set(set_up) <= set(plugin.game_class.set_up_options):
        raise ValueError(f"--deal and --board are not for {plugin.title}; use --seed")
    if board is not None:
        set_up["board"] = plugin.read_board(board)
    history = History(plugin.name, options, seed=seed, set_up=set_up)
    places = history.game.players - 1
    usual = [plugin.default_opponent or ""] * places
    others = _one_each(rivals, places) if rivals else usual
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
        if not trusted and AgentSpec.parse(who).runs_code:
            raise ValueError(
                f"the saved player {shown(who)} may be code to run, which a file cannot ask "
                "for; name the players yourself with --players"
            )
        if who != HUMAN:
            agents[seat] = history.open_agent(who)
    return agents


def _names(listed: str | None) -> list[str]:
    return [HUMAN if name.lower() == HUMAN else name for name in split_specs(listed or "")]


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
