"""Suites: files that fix a game's options, opponents and deals, so that figures can be compared."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from golf_envs.agents.cards import GameName
from golf_envs.agents.specs import AgentSpec
from golf_envs.core.files import shipped
from golf_envs.core.game import Game
from golf_envs.core.schemas import FormatVersion, Schema, lower_keys, read_yaml
from golf_envs.core.streams import MAX_SEED
from golf_envs.evaluation.matches.entrants import is_path, labelled
from golf_envs.evaluation.matches.playing import MAX_EPISODES
from golf_envs.games.registry import find_game, make_game

_OneOrSeveral = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


class Suite(Schema):
    format: FormatVersion = 1
    name: str
    description: str = ""
    game: GameName
    options: dict[str, Any] = Field(default_factory=dict)
    opponents: _OneOrSeveral = Field(default_factory=list)
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)]

    @field_validator("opponents")
    @classmethod
    def _no_code(cls, opponents: list[str]) -> list[str]:
        for opponent in opponents:
            if AgentSpec.parse(opponent).runs_code:
                raise ValueError(
                    f"{opponent} names code, which a suite cannot run; "
                    "name the game instead, and pass the opponents yourself"
                )
        return opponents


def shipped_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("configs") / "suites").glob("*.yaml"))}


def read_suite(path: Path) -> tuple[Suite, Game, dict[str, Any] | None]:
    """The suite, its game, and its opponents by label. Files that it names lie beside it."""
    suite = read_yaml(Suite, path)
    try:
        options = lower_keys(suite.options)
        for name in find_game(suite.game)[0].file_options:
            if isinstance(options.get(name), str) and (path.parent / options[name]).is_file():
                options[name] = path.parent / options[name]
        game = make_game(suite.game, **options)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: options: {error}") from None
    if suite.opponents and game.players == 1:
        raise ValueError(f"{path}: opponents: a game for one has none; remove them")
    opponents = {
        label: path.parent / spec if is_path(spec) else spec
        for label, spec in labelled(suite.opponents).items()
    }
    return suite, game, opponents or None
