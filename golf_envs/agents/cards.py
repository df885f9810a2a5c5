"""Agent cards: YAML files that say which built-in code plays, with what options and weights."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, field_validator

from golf_envs.core.files import shipped
from golf_envs.core.game import Game
from golf_envs.core.schemas import FormatVersion, Schema, lower_keys, read_yaml

KINDS = {
    "golf": {
        "random": "golf_envs.agents.random:Random",
        "greedy": "golf_envs.agents.golf.heuristics:Greedy",
        "longest_run": "golf_envs.agents.golf.heuristics:LongestRun",
        "king_aware": "golf_envs.agents.golf.heuristics:KingAware",
        "planner": "golf_envs.agents.golf.search:Planner",
        "optimal": "golf_envs.agents.golf.search:Optimal",
        "clairvoyant": "golf_envs.agents.golf.search:Clairvoyant",
    },
    "kargo": {
        "random": "golf_envs.agents.random:Random",
        "greedy": "golf_envs.agents.kargo.heuristics:Greedy",
        "heuristic": "golf_envs.agents.kargo.heuristics:Heuristic",
        "ismcts": "golf_envs.agents.kargo.search:Ismcts",
    },
}
"""The only code that a card can name. Each class is built as `Class(game, seed, **options)`."""

for _kinds in KINDS.values():
    _kinds["network"] = "golf_envs.agents.trained:Trained"
    _kinds["custom_policy"] = "golf_envs.training.policy_agents:CustomPolicyAgent"


def as_options(value: Any) -> Any:
    """Keys ignore letter case, and a heading with nothing under it is empty."""
    return lower_keys(value) if isinstance(value, Mapping) else {} if value is None else value


Options = Annotated[dict[str, Any], BeforeValidator(as_options)]


class Training(Schema):
    """How a network was made."""

    config: str
    steps: int
    minutes: float


class AgentCard(Schema):
    format: FormatVersion = 1
    name: str
    game: Literal["golf", "kargo"]
    kind: str
    description: str = ""
    options: Options = {}
    weights: str | None = None
    """A safetensors file, relative to the card."""
    built_for: Options = {}
    """Env options that the agent depends on, with the value that each must have."""
    training: Training | None = None
    result: str | None = None

    @field_validator("built_for")
    @classmethod
    def _named_choices(cls, given: dict[str, Any]) -> dict[str, Any]:
        """In lower case, as a game keeps them."""
        return {
            name: value.strip().lower() if isinstance(value, str) else value
            for name, value in given.items()
        }

    def misfits(self, game: Game) -> list[str]:
        """The env's options that differ from those the agent was built for."""
        options = {"players": game.players} | game.options
        return [name for name, value in self.built_for.items() if options.get(name) != value]

    def purpose(self) -> str:
        return ", ".join(f"{name}={_brief(value)}" for name, value in self.built_for.items())


def _brief(value: Any) -> str:
    return "<its own>" if isinstance(value, dict) else repr(value)


@cache
def shipped_cards(game: str) -> dict[Path, AgentCard]:
    paths = sorted((shipped("agents") / game).glob("*.yaml"))
    return {path: read_yaml(AgentCard, path) for path in paths}
