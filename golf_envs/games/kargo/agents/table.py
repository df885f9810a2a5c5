"""A policy kept as a table, with a row for each information set in which there is a choice."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from golf_envs.agents.base import COMPILED_COST, Agent
from golf_envs.agents.networks.weights import read_tensors, write_tensors
from golf_envs.agents.random import sample_actions
from golf_envs.core.game import Game
from golf_envs.core.schemas import FormatVersion, Schema

_BASE = np.uint64(0x9E3779B97F4A7C15)


class TableHeader(Schema):
    format: FormatVersion = 1
    method: str
    """How the policy was found."""


def _keys(game: Game, observations: np.ndarray) -> np.ndarray:
    """A hash of the hole's history. Without the score, a table plays any hole of a match."""
    history = game.codes_of(observations)[:, game.default_layout.size :].astype(np.uint64)
    return history @ np.full(history.shape[1], _BASE).cumprod()


def write_table(
    path: Path, game: Game, observations: np.ndarray, probabilities: np.ndarray, method: str
) -> None:
    keys, rows = np.unique(_keys(game, observations), return_index=True)
    if len(keys) < len(observations):
        raise ValueError("two of the observations have the same history")
    tensors = {"keys": keys, "probabilities": probabilities[rows].astype(np.float16)}
    write_tensors(path, TableHeader(method=method), tensors)


class TablePolicy(Agent):
    """Draws each action with the chance that its table gives."""

    cost = 2 * COMPILED_COST

    def __init__(self, game: Game, seed: int | None, weights: str | os.PathLike[str]) -> None:
        super().__init__(game, seed)
        if game.form.recall != "history":
            raise ValueError(f"{weights}: a table needs recall='history'")
        self.files, tensors = (Path(weights).absolute(),), read_tensors(weights, TableHeader)[1]
        self._sets, self._table = (
            tensors.get(name, np.zeros(0)) for name in ("keys", "probabilities")
        )
        if self._table.shape != (max(self._sets.size, 1), len(game.action_names)):
            raise ValueError(
                f"{weights}: this table does not fit this env; is it for another pack?"
            )

    def probabilities(self, observations: Any, masks: Any = None) -> np.ndarray:
        observations, masks, single = self._batch(observations, masks)
        table = self._look_up(observations, masks)
        return table[0] if single else table

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return sample_actions(self._look_up(observations, masks), keys)

    def _look_up(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        table, rows = masks.astype(float), np.flatnonzero(masks.sum(axis=1) > 1)
        keys = _keys(self.game, observations[rows])
        places = self._sets.searchsorted(keys).clip(max=len(self._sets) - 1)
        for row in rows[self._sets[places] != keys]:
            raise ValueError(
                f"observation {row} is not in the table of agent {self.name!r}, which knows only "
                "the positions of the game that it was made for, from an ordinary deal"
            )
        table[rows] *= self._table[places]
        table = np.where(table.any(axis=1, keepdims=True), table, masks)  # A caller's own mask.
        return table / table.sum(axis=1, keepdims=True).clip(1e-30)
