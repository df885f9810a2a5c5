"""Trained networks as agents, on NumPy alone."""

import os
from pathlib import Path

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.agents.networks.base import Arithmetic
from golf_envs.agents.networks.catalogue import make_network
from golf_envs.agents.networks.weights import WeightsHeader, read_tensors
from golf_envs.core.game import Game

_BATCH = 1024
_TIE_DIGITS = 7


class Trained(Agent):
    """Takes the legal action that the network finds likeliest."""

    cost = 5e-4

    def __init__(self, game: Game, seed: int | None, weights: str | os.PathLike[str]) -> None:
        super().__init__(game, seed)
        self.files = (Path(weights).absolute(),)
        header, tensors = read_tensors(weights, WeightsHeader)
        try:
            self.network = make_network(header.network, game, header.hidden)
        except ValueError as error:
            raise ValueError(f"{weights}: {error}") from None
        if {name: tensor.shape for name, tensor in tensors.items()} != self.network.shapes():
            raise ValueError(
                f"{weights}: these weights do not fit this env; "
                "were they trained with another pack or another open_stock?"
            )
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise ValueError(f"{weights}: some weights are not finite; train at a lower rate")
        self.arithmetic = Arithmetic({name: each.astype(float) for name, each in tensors.items()})

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions, open_rows = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
        for first in range(0, len(open_rows), _BATCH):
            rows = open_rows[first : first + _BATCH]
            logits, _ = self.network.forward(self.arithmetic, observations[rows])
            # Sums round differently in each batch size, which must not be what breaks a tie.
            actions[rows] = np.where(masks[rows], logits.round(_TIE_DIGITS), -np.inf).argmax(axis=1)
        return actions
