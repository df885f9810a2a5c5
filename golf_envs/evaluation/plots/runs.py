"""The training runs that a figure draws, and what each one measured."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from golf_envs.core.checks import shown
from golf_envs.core.files import read_text
from golf_envs.core.game import Game
from golf_envs.core.importing import load_object
from golf_envs.core.schemas import parse_yaml
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.curves import LOG, read_log
from golf_envs.evaluation.matches.entrants import seed_folders
from golf_envs.games.registry import describe, make_game

_CONFIG = "config.yaml"


class Validation(NamedTuple):
    """What a run folder's config says that it was measured on."""

    game: Game
    episodes: int
    opponent: str | None

    @property
    def title(self) -> str:
        """It names all that would put two runs on different scales."""
        description = describe(self.game)
        usual = make_game(description.name, **description.benchmark_options).options
        unrelated = {"deals", "shuffle_stock", "reward", *self.game.form._fields}
        options = [
            f"{name}={value if isinstance(value, str | int) else 'custom'}"
            for name, value in self.game.options.items()
            if value != usual.get(name)
            and name not in {*unrelated, *description.listed_deal_options}
        ]
        against = [f"against {self.opponent}"] if self.game.players > 1 and self.opponent else []
        return ", ".join([description.title, *options, *against])

    @property
    def measure(self) -> str:
        if self.game.options.get("reward") == "win":
            return "win rate"
        description = describe(self.game)
        return description.metric + " (lower is better)" * description.lower_is_better

    def optimum(self) -> float | None:
        source = describe(self.game).optimum
        if source is None or self.measure == "win rate":
            return None
        return load_object(source)(self.game, derive_seed("validation"), self.episodes)


class Run(NamedTuple):
    points: np.ndarray
    validation: Validation | None = None


def methods_of(source: Any, x: str, y: str) -> dict[str, list[Run]]:
    """Each method's runs, from a dict by label, a list of paths or one path."""
    if not isinstance(source, Mapping):
        paths = source if isinstance(source, list | tuple) else [source]
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise TypeError(f"give paths, or a dict of runs by label, not {shown(source)}")
        names = [Path(path).absolute().name.removesuffix(".csv") for path in paths]
        distinct = len(set(names)) == len(names)
        source = dict(zip(names if distinct else map(os.fspath, paths), paths, strict=True))
    methods = {str(label): _runs(runs, x, y, str(label)) for label, runs in source.items()}
    if not methods or not all(methods.values()):
        raise ValueError("there is nothing to draw; give each method one run or more")
    return methods


def _runs(given: Any, x: str, y: str, label: str) -> list[Run]:
    if isinstance(given, str | os.PathLike):
        return [_read_run(path, x, y) for path in seed_folders(Path(given)) or [Path(given)]]
    if not hasattr(given, "__len__") or isinstance(given, Mapping):
        raise TypeError(f"{label}: a run is a path, or rows of x and y, not {shown(given)}")
    try:
        points = np.asarray(given, float)
    except (ValueError, TypeError):  # Paths, or runs of different lengths.
        points = None
    if points is None or points.ndim == 3 or not len(given):
        return [run for each in given for run in _runs(each, x, y, label)]
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        raise ValueError(f"{label}: a run needs rows of two finite numbers, x and y")
    return [Run(points)]


def _read_run(path: Path, x: str, y: str) -> Run:
    log = path / LOG if path.is_dir() else path
    if not log.is_file():
        raise ValueError(
            f"{path}: is not a run folder, a folder of seeds, a CSV file or a benchmark's results"
        )
    if not (points := read_log(log, x, y)):
        raise ValueError(f"{log}: no row has numbers under both {x!r} and {y!r}, parted by commas")
    config = log.with_name(_CONFIG)
    ours = log.name == LOG and config.is_file()
    return Run(np.array(points), _validation(config) if ours else None)


def _validation(path: Path) -> Validation | None:
    config = parse_yaml(read_text(path), path)
    if not isinstance(config, dict) or not {"format", "game", "evaluation"} <= config.keys():
        return None  # Another trainer's.
    try:
        asked = config["evaluation"]
        game = make_game(config["game"], **config.get("env", {}) | asked.get("env", {}))
        return Validation(game, asked["episodes"], asked.get("opponent"))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ValueError(f"{path}: is not as training wrote it: {error}") from None
