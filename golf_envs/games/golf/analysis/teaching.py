"""What the exact solver gives a training run: labels to imitate."""

from typing import Any

import numpy as np

from golf_envs.core.protocols import Teacher
from golf_envs.games.golf.analysis.labels import exact_labels
from golf_envs.games.golf.rules.augmentation import sample_every_top
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.runs import DIGITS

_ASKED_OF_LABELS = ("holes", "open_stock", "shuffle_stock", "deal_order", "reward")


def exact_demonstrations(game: Golf, deals: range, **arguments: Any) -> dict[str, np.ndarray]:
    """`exact_labels`, with each position's return under best play."""
    options = {name: each for name, each in game.options.items() if name not in _ASKED_OF_LABELS}
    wins = game.options["reward"] == "win"
    labels = exact_labels(deals, objective="win" if wins else "score", **arguments, **options)
    shown = {"observations": labels.observations, "masks": labels.masks}
    values = labels.action_values
    if runs := labels.run_values.shape[1]:  # They take the actions' places.
        spare = [(0, 0), (0, values.shape[1] - runs)]
        values = np.pad(labels.run_values, spare, constant_values=np.nan)
        shown["masks"] = np.isfinite(values).astype(labels.masks.dtype)
        tableaux = np.pad(labels.runs @ DIGITS, spare)
        shown["moves"] = np.where(shown["masks"], tableaux, -1).astype(np.int32)
    preferences = np.nan_to_num(values * (1 if wins else -1), nan=-np.inf)
    cards_left = np.count_nonzero(game.decode(labels.observations).columns, axis=(1, 2))
    return shown | {
        "preferences": preferences.astype(np.float32),
        "returns": (preferences.max(axis=1) + cards_left * (not wins)).astype(np.float32),
    }


class GolfTeacher(Teacher[Golf]):
    exact_demonstrations = staticmethod(exact_demonstrations)
    every_top = staticmethod(sample_every_top)
