"""An agent as a recipe, which any worker can open for itself."""

import copy
import hashlib
import os
import re
import threading
import uuid
from collections.abc import Iterator
from contextlib import chdir, nullcontext
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import RUN_CARD, make_agent
from golf_envs.core.game import Game
from golf_envs.envs.learners import make_game

AGENTS_KEPT = 1024

# Rough CPU seconds a hole, by class. They size the parts and weight the progress bar.
_PACE = {"Optimal": 5.0, "Planner": 0.05, "Ismcts": 0.05, "Clairvoyant": 0.003, "Trained": 0.0005}
_COMPILED_PACE = 1e-5
_UNKNOWN_PACE = 1e-3
_COMPILED = ("chance", "golf_heuristics", "kargo_heuristics")

_OPENING = threading.Lock()


class Player:
    """Making one opens the agent, so that a wrong name is refused before any work starts."""

    def __init__(self, label: str, spec: Any, game: Game) -> None:
        self.label, self.spec, self.game = label, spec, game
        self._token, self._folder = uuid.uuid4(), Path.cwd()
        agent = self.open()
        module = type(agent).__module__
        self.kind = type(agent).__name__ if module.startswith("golf_envs.") else "FunctionAgent"
        self.is_bound = agent.needs_open_stock and not game.options.get("open_stock", True)
        if self.is_bound:
            self._open_the_stock()
        compiled = module.removeprefix("golf_envs.agents.") in _COMPILED
        self.pace = _COMPILED_PACE if compiled else _PACE.get(self.kind, _UNKNOWN_PACE)

    def _open_the_stock(self) -> None:
        if self.game.players > 1:
            raise ValueError(
                f"{self.label} sees the hidden stock, so it can join a match only with the option "
                "open_stock=true"
            )
        self.game = make_game("golf", **self.game.options | {"open_stock": True})
        self._token = uuid.uuid4()

    def __hash__(self) -> int:
        return hash(self._token)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Player) and self._token == other._token

    def open(self) -> Agent:
        """Each thread has its own agent, since agents cache what they work out."""
        return _open(self, threading.get_ident())

    def first_use(self) -> bool:
        """True the first time that a thread asks."""
        return next(_uses(self, threading.get_ident())) == 0

    def fingerprint(self) -> str:
        """Changes when the agent's files do. An object in memory never matches an earlier one."""
        if not isinstance(self.spec, str | os.PathLike):
            return self._token.hex
        digest = hashlib.sha256(f"{self.label} {self.spec}".encode(errors="replace"))
        for path in self._files():
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def _files(self) -> list[Path]:
        agent = self.open()
        code = getattr(agent, "function", type(agent).choose)
        files = [Path(code.__code__.co_filename)] if hasattr(code, "__code__") else []
        named = path_of(self.spec)
        if named.exists():
            files += [named, named / RUN_CARD]
        files += map(Path, re.findall(r"@\s*policy\s*=\s*(.+?\.py):", os.fspath(self.spec)))
        if hasattr(agent, "weights_file"):
            files.append(Path(agent.weights_file))
        return [path for path in files if path.is_file()]


def path_of(spec: str | os.PathLike[str]) -> Path:
    """The path that a spec would name, less any `@option=value`."""
    return Path(spec) if Path(spec).exists() else Path(os.fspath(spec).partition("@")[0])


@lru_cache(maxsize=AGENTS_KEPT)
def _open(player: Player, thread: int) -> Agent:
    # A cluster's workers start elsewhere, and relative paths mean the caller's folder.
    with _OPENING, chdir(player._folder) if player._folder.is_dir() else nullcontext():
        agent = copy.copy(make_agent(player.spec, player.game))
    agent.name = player.label
    return agent


@lru_cache(maxsize=AGENTS_KEPT)
def _uses(player: Player, thread: int) -> Iterator[int]:
    return count()


def forget_agents() -> None:
    _open.cache_clear()
    _uses.cache_clear()
