"""Training an agent to beat one fixed opponent."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.agents.cards import shipped_cards
from golf_envs.core.game import Form, Game
from golf_envs.core.schemas import FormatVersion, Schema, read_yaml, write_yaml
from golf_envs.evaluation.matches.digests import digest_of
from golf_envs.games.registry import plugin_of
from golf_envs.training.api import resume, train
from golf_envs.training.config import Config
from golf_envs.training.run_folder import CONFIG

TARGET = "target.yaml"
RESPONSE = "response"


class Target(Schema):
    """What the response in a folder is being trained against."""

    format: FormatVersion = 1
    agent: str
    files: str
    """A hash of those that the agent was made from, and of its code and weights in memory."""
    env: dict[str, Any]
    seed: int


def _own_network(game: Game) -> dict[str, str]:
    """Settings that start from a shipped network built for this game, if there is one."""
    for card in shipped_cards(game.name).values():
        if card.kind == "network" and not card.misfits(game):
            form = {f"env.{name}": value for name, value in card.form._asdict().items()}
            return {"policy.init": card.name, **form}
    return {}


def train_response(
    game: Game,
    agent: Agent,
    folder: Path,
    *,
    steps: int | None,
    seed: int,
    device: str | None,
    progress: Callable[[float, float], None],
) -> tuple[Path, int]:
    """Start in the folder, or go on from it. Returns the response's run folder and its budget."""
    plugin, run = plugin_of(game), folder / RESPONSE
    env = {name: value for name, value in game.options.items() if name not in Form._fields}
    digest = digest_of(agent, package="") or uuid.uuid4().hex  # What cannot be read never matches.
    target = Target(agent=agent.name, files=digest, env=env, seed=seed)
    chosen = {"ppo.total_timesteps": steps, "device": device}
    settings: dict[str, Any] = {key: value for key, value in chosen.items() if value is not None}
    shared: dict[str, Any] = {
        "opponents": [agent],
        "progress": lambda _, update: progress(update.done, update.total),
    }
    if (run / CONFIG).exists():
        stored = read_yaml(Target, folder / TARGET)
        if changed := [name for name, value in target if getattr(stored, name) != value]:
            raise ValueError(
                f"{folder}: holds a response to {stored.agent!r}, and this run differs in its "
                f"{', '.join(changed)}; choose another folder"
            )
        resume(run, settings, **shared)
    else:
        folder.mkdir(parents=True, exist_ok=True)
        if any(path.name not in (TARGET, RESPONSE) for path in folder.iterdir()):
            raise ValueError(
                f"{folder}: is not empty, and holds no response; choose another folder"
            )
        write_yaml(target, folder / TARGET)
        settings |= {"game": plugin.name, "env": env, "seed": seed} | _own_network(game)
        exploitable = plugin.exploitable()
        assert exploitable
        train(exploitable.response_config, settings, out=run, **shared)
    return run, read_yaml(Config, run / CONFIG).model.total_timesteps
