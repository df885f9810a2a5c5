"""What is played: a game with its options and its deals, given directly or as a suite."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_envs.agents.loading import game_of
from golf_envs.core.checks import shown, suggest, whole_number
from golf_envs.core.game import Game
from golf_envs.core.streams import MAX_SEED, derive_seed
from golf_envs.envs.learners import GAMES, make_game
from golf_envs.evaluation.matches.entrants import games_shipping, own_card
from golf_envs.evaluation.matches.playing import MAX_EPISODES
from golf_envs.evaluation.suites import Suite, read_suite, shipped_suites

EPISODES = 2_000
ANY_KARGO_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}

_TITLES = {"golf": "Golf", "golf_match": "Golf match", "kargo": "Kargo"}
_ALWAYS_IN_TITLE = ("rules", "players", "holes")


@dataclass(frozen=True)
class Setting:
    game: Game
    seed: int
    episodes: int
    opponents: Any = None
    """As the suite or the env has them."""
    suite: Suite | None = None

    @property
    def env_seed(self) -> int:
        """It lies in a part of the seed range from which training and validation never draw."""
        return derive_seed("evaluation", self.seed)

    def summary(self) -> dict[str, Any]:
        """The fields that every report starts with."""
        return {
            "game": game_name(self.game),
            "title": self._title(),
            "options": self.game.options,
            "seed": self.seed,
            "env_seed": self.env_seed,
            "episodes": self.episodes,
        }

    def _title(self) -> str:
        name = game_name(self.game)
        usual = make_game(name).options
        options = ", ".join(
            f"{key}={value if isinstance(value, str | int) else _brief(value)}"
            for key, value in self.game.options.items()
            if key in _ALWAYS_IN_TITLE or value != usual.get(key)
        )
        title = f"{_TITLES[name]} ({options}), seed {self.seed}"
        if self.suite is None:
            return title
        part = "" if self.episodes == self.suite.episodes else "Part of "
        return f"{part}{self.suite.name}: {title}"


def _brief(value: Any) -> str:
    return shown(value) if len(repr(value)) <= 40 else "custom"


def game_name(game: Game) -> str:
    """The name that `make_game` knows it by."""
    return "golf_match" if game.name == "golf" and game.players > 1 else game.name


def open_setting(
    target: Any,
    options: Mapping[str, Any],
    seed: int | None,
    episodes: int | None,
    usual_episodes: int = EPISODES,
) -> Setting:
    """`target` is a game's name, a suite's name or file, or an env."""
    if episodes is not None:
        episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    if seed is not None:
        seed = whole_number("seed", seed, 0, MAX_SEED)
    opponents = None
    if not isinstance(target, str | os.PathLike):
        if options:
            raise ValueError(f"give {', '.join(options)} to the env, or name the game instead")
        game = game_of(target)
        if game.players > 1 and getattr(target, "spec", None):
            opponents = target.spec.kwargs.get("opponents")
    elif (name := named_game(target)) is not None:
        any_hole = name == "kargo" and not ANY_KARGO_HOLE.keys() & options.keys()
        game = make_game(name, **(ANY_KARGO_HOLE if any_hole else {}), **options)
    else:
        return _from_suite(target, options, seed, episodes)
    return Setting(game, seed or 0, episodes or usual_episodes, opponents)


def named_game(target: Any) -> str | None:
    name = target.strip().lower().replace("-", "_") if isinstance(target, str) else None
    return name if name in GAMES else None


def home_of(spec: str, game: str | None, options: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The game, and the options, that an agent was built for, under any that are given."""
    card = own_card(spec)
    if card is None:  # A shipped name finds the card that fits by itself.
        return game or next(iter(games_shipping(spec)), "golf"), dict(options)
    if game is not None and named_game(game) != card.game:
        return game, dict(options)
    built_for = dict(card.built_for)
    if card.game == "golf":
        built_for.pop("players", None)
    return card.game, built_for | dict(options)


def _from_suite(
    target: str | os.PathLike[str],
    options: Mapping[str, Any],
    seed: int | None,
    episodes: int | None,
) -> Setting:
    suites, name = shipped_suites(), os.fspath(target)
    path = suites.get(name.strip().lower(), Path(target))
    if not path.is_file():
        raise ValueError(
            f"no game, suite or suite file is called {shown(name)}; "
            + suggest(name, [*GAMES, *suites])
        )
    suite, game, opponents = read_suite(path)
    if options or seed not in (None, suite.seed) or (episodes or 0) > suite.episodes:
        raise ValueError(
            f"suite {suite.name} fixes the options, the seed and its {suite.episodes:,} deals; "
            f"to change them, name the game ({suite.game}) instead"
        )
    return Setting(game, suite.seed, episodes or suite.episodes, opponents, suite)
