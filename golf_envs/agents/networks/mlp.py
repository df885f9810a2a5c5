"""The plain reference network, for either game."""

from collections.abc import Sequence

import numpy as np

from golf_envs.agents.networks.base import Arithmetic, Array, Network, Shapes
from golf_envs.core.game import Game

MATCH_FIELDS = ("score", "hole", "holes_left")
"""Holes are independent, so no network reads these, and each plays 1 or 18 holes alike."""


class Mlp(Network):
    """The one-hot observation, through one tower for the policy and another for the value."""

    one_hot = True

    def __init__(self, game: Game, hidden: Sequence[int]) -> None:
        super().__init__(game, hidden)
        layout, read = game.layout, np.ones(game.layout.size, bool)
        for name in layout.slices.keys() & MATCH_FIELDS:
            read[layout.slices[name]] = False
        self._read = np.flatnonzero(read)
        counts = layout.counts[self._read].astype(int)
        self._offsets, self._inputs = (counts.cumsum() - counts).astype("i4"), int(counts.sum())

    def shapes(self) -> Shapes:
        policy = self._tower_shapes("policy", self._inputs, len(self.game.action_names))
        return policy | self._tower_shapes("value", self._inputs, 1)

    def forward(self, arithmetic: Arithmetic, observations: np.ndarray) -> tuple[Array, Array]:
        places = observations[:, self._read] + self._offsets
        logits, values = (
            self._tower(arithmetic, tower, arithmetic.one_hot_hidden(f"{tower}_0", places))
            for tower in ("policy", "value")
        )
        return logits, values[:, 0]
