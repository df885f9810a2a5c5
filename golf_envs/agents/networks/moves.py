"""Networks that score each move on offer with the same weights."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from golf_envs.agents.networks.base import Arithmetic, Array, Network, Shapes, layer_shapes
from golf_envs.core.jit import compiled

ONE = 16
"""Features are uint8, in sixteenths."""

DIRECT = 2
"""The first features also reach the outputs directly, and there count as whole numbers."""

_NEVER = 1e-30
_BLOCK = 256


@compiled
def sixteenths(value: float) -> int:
    return min(int(value * ONE + 0.5), 255)


@compiled
def thermometer(features: np.ndarray, level: int) -> None:
    """Light the first `level` features."""
    for index in range(len(features)):
        features[index] = ONE if index < level else 0


class MoveScorer(Network):
    """One tower gives each move a score and a value.

    The policy is a softmax over a position's moves, and an action has the chance of all the moves
    that start with it. The position's value is the moves' values, weighted alike.
    """

    features: ClassVar[np.dtype]
    """A record of uint8 fields that describes one move."""
    most_moves: ClassVar[int]
    usual_moves: ClassVar[int]

    @abstractmethod
    def _lister(self, observations: np.ndarray) -> Callable[..., int]:
        """A function of `(features, rows, actions)` that fills them in for every position.

        It returns the number of moves, or -1 once there is no room for `most_moves` more.
        `actions` has one bit for each action that can start the move.
        """

    def shapes(self) -> Shapes:
        tower = self._tower_shapes("move", self.features.itemsize, 2)
        return tower | layer_shapes("direct_out", DIRECT, 2)

    def moves(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each move: its features, the row of its position, and a mask of its first actions.

        Long tables are padded to whole blocks, as torch prepares code for each size it meets.
        """
        fill, count = self._lister(observations), -1
        room = _whole_blocks(len(observations) * self.usual_moves + self.most_moves)
        while count < 0:
            features = np.empty(room, self.features)
            rows, actions = np.empty(room, np.int64), np.empty(room, "<i8")
            count, room = fill(features, rows, actions), 2 * room
        starts = np.unpackbits(
            actions[:count, None].view(np.uint8),
            axis=1,
            count=len(self.game.action_names),
            bitorder="little",
        )
        table = features[:, None].view(np.uint8)[
            : count if count < _BLOCK else _whole_blocks(count)
        ]
        table[count:] = 0
        return table, rows[:count], starts

    def forward(self, arithmetic: Arithmetic, observations: np.ndarray) -> tuple[Array, Array]:
        features, rows, starts = map(arithmetic.array, self.moves(observations))
        outputs = self._tower(arithmetic, "move", features, 1 / ONE)
        outputs = (outputs + arithmetic.linear("direct_out", features[:, :DIRECT]))[: len(rows)]
        count = len(observations)
        chances = arithmetic.softmax_by_row(outputs[:, 0], rows, count)
        logits = arithmetic.log(
            arithmetic.sum_by_row(chances[:, None] * starts, rows, count) + _NEVER
        )
        values = arithmetic.sum_by_row(arithmetic.constant(chances) * outputs[:, 1], rows, count)
        return logits, values


def _whole_blocks(count: int) -> int:
    return count + -count % _BLOCK
