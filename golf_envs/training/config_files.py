"""Finding, reading and checking a training config, before any work starts."""

import copy
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from golf_envs.agents.loading import make_agent
from golf_envs.agents.specs import AgentSpec
from golf_envs.core.checks import suggest
from golf_envs.core.files import read_text, shipped
from golf_envs.core.importing import names_code
from golf_envs.core.schemas import line_of, parse_yaml, validate
from golf_envs.games.registry import describe, make_game
from golf_envs.training.config import Config
from golf_envs.training.policies import build_policy, policy_recipe

Keys = Sequence[str | int]


def find_config(name: str | os.PathLike[str]) -> Path:
    """A file, or a shipped config by name."""
    if Path(name).is_file():
        return Path(name)
    configs = {path.stem: path for path in sorted(shipped("configs").glob("*.yaml"))}
    stem = os.fspath(name).strip().lower().removeprefix("configs/").removesuffix(".yaml")
    if stem not in configs:
        raise ValueError(
            f"{name}: is neither a file nor a shipped config; {suggest(stem, configs)}"
        )
    return configs[stem]


def open_config(
    path: Path, settings: Mapping[str, Any] | None = None, trust: Collection[str] = ()
) -> Config:
    """A config with `settings` (dotted keys) applied, checked against the game and agents.

    Code that it names runs only if the user has named it too, in `trust`.
    """
    text, settings = read_text(path), dict(settings or {})
    config = validate(Config, parse_yaml(text, path), path, text)
    if settings:
        values = overridden(config.model_dump(exclude_none=True), settings)
        config = validate(Config, values, f"{path} with the values set")

    @contextmanager
    def at(*keys: str | int) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError) as error:
            set_here = any(key.lower().split(".")[0] == keys[0] for key in settings)
            line = None if set_here else line_of(text, keys)
            place = f"{path}, line {line}" if line else path
            raise ValueError(f"{place}: {'.'.join(map(str, keys))}: {error}") from None

    with at("env"):
        config, game = resolved(config), make_game(config.game, **config.env)
    if config.self_play and game.players == 1:
        with at("self_play"):
            raise ValueError("needs two players or more")
    with at("policy", "network"):
        _require_trust(config.network, trust)
        recipe = policy_recipe(game, config.policy)
    with at("policy", "options"):
        if config.policy.options and not names_code(config.network):
            raise ValueError("are for a policy class of your own; a built-in network takes none")
        build_policy(game, recipe)
    with at("device"):
        try:
            torch.zeros(1, device=config.device.replace("auto", "cpu")).cpu()
        except (RuntimeError, AssertionError, ImportError):
            raise ValueError(f"torch cannot use {config.device!r} here; try cpu or auto") from None
    for keys, agent in _agents(config):
        with at(*keys):
            _require_trust(agent, trust)
            if make_agent(agent, game).needs_open_stock and not game.options.get("open_stock"):
                raise ValueError(f"{agent} reads the stock, so it needs 'open_stock: true' in env")
    if config.imitation and config.imitation.temperature:
        with at("imitation", "temperature"):
            if not hasattr(make_agent(config.imitation.teacher, game), "action_values"):
                raise ValueError("must be 0, since this teacher gives no action_values")
    return config


def overridden(values: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Nested values with dotted keys replaced."""
    changed = copy.deepcopy(dict(values))
    for key, value in settings.items():
        *sections, name = (part.strip().lower() for part in key.split("."))
        target = changed
        for section in sections:
            if target.get(section) is None or target[section] is False:
                target[section] = {}
            if not isinstance(target[section], dict):
                raise ValueError(f"cannot set {key}: {section} is a value, not a section")
            target = target[section]
        target[name] = value
    return changed


def _agents(config: Config) -> Iterator[tuple[Keys, str]]:
    if config.imitation:
        yield ("imitation", "teacher"), config.imitation.teacher
        if config.imitation.player:
            yield ("imitation", "player"), config.imitation.player
    if config.evaluation.opponent:
        yield ("evaluation", "opponent"), config.evaluation.opponent
    yield from ((("opponents", index), name) for index, name in enumerate(config.opponents or ()))


def texts_in(values: Any) -> Iterator[str]:
    """Every string in the user's own settings, and so all the code that they name."""
    if isinstance(values, str):
        yield values.strip()
    elif isinstance(values, Mapping | list | tuple):
        for value in values.values() if isinstance(values, Mapping) else values:
            yield from texts_in(value)


def _require_trust(reference: str, trust: Collection[str]) -> None:
    if AgentSpec.parse(reference).runs_code and reference not in trust:
        raise ValueError(f"this would run code; if you trust it, add --trust {reference}")


def resolved(config: Config) -> Config:
    """With the defaults spelt out, so that a later release or an edited pack changes nothing."""
    game = make_game(config.game, **config.env)
    env = dict(game.options)
    if "deals" in env:  # A list of deals can be far longer than a config may be.
        env["deals"] = config.env["deals"]
    network = config.network if names_code(config.network) else config.network.lower()
    opponent = describe(game).default_opponent if game.players > 1 else None
    judge = {"opponent": opponent and (config.evaluation.opponent or opponent)}
    spelt_out = {
        "env": env,
        "policy": config.policy.model_copy(update={"network": network}),
        "opponents": opponent and (config.opponents or [opponent]),
        "evaluation": config.evaluation.model_copy(update=judge),
    }
    return config.model_copy(update=spelt_out)
