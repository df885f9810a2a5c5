"""Golf's `rank_forecast` network: two forecasts of each run, through a convolution over ranks.

Most of `forecast`'s features come once for each rank, and ranks behave nearly alike. Sharing their
weights makes the same data go much further.
"""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import numpy as np

from golf_envs.agents.networks.base import Array, Backend, Shapes, layer_shapes
from golf_envs.agents.networks.moves import DIRECT, ONE
from golf_envs.core.game import Game
from golf_envs.core.records import dtype_of
from golf_envs.games.golf.agents.forecast_network import Forecast, Habits, Outlook
from golf_envs.games.golf.agents.ranks_network import check_rounds, convolved, round_shapes
from golf_envs.games.golf.agents.runs_network import RunFeatures
from golf_envs.games.golf.rules.state import RANKS

_LEFT_OUT = ("length", "cards_before", "stock")
"""What a run leaves decides its value. `unseen` tells the stock's size, and does so in a way that
carries over to the largest stocks, of which there are the fewest exact labels."""


class _Features(TypedDict):
    run: RunFeatures
    halfway: Outlook
    end: Outlook
    skilled_halfway: Outlook
    skilled_end: Outlook


def _places() -> Iterator[np.ndarray]:
    """Where the bytes of each field are, in the field's shape."""
    places = np.arange(dtype_of(_Features).itemsize)
    for part, start, *_ in dtype_of(_Features).fields.values():  # type: ignore[union-attr]
        for name, (field, offset, *_) in part.fields.items():  # type: ignore[union-attr]
            if name not in _LEFT_OUT:
                yield places[start + offset :][: field.itemsize].reshape(field.shape or 1)


_OF_RANKS = np.vstack([each for each in _places() if each.shape[-1] == RANKS]).T.copy()
_OF_TABLE = np.hstack([each.ravel() for each in _places() if each.shape[-1] != RANKS])


class RankForecast(Forecast):
    """`hidden` has one width for each round of the convolution."""

    features = dtype_of(_Features)
    habits = (Habits(), Habits(follows_on=0.9, favours_tall=2, skill=1.25))
    best_move_counts = True
    batch = 8  # More would leave the cache, and take twice as long.

    def __init__(self, game: Game, hidden: Sequence[int]) -> None:
        check_rounds(hidden)
        super().__init__(game, hidden)

    def shapes(self) -> Shapes:
        width, (_, of_rank), of_table = self.hidden[0], _OF_RANKS.shape, len(_OF_TABLE)
        shapes = layer_shapes("rank", of_rank, width) | layer_shapes("table", of_table, width)
        shapes |= {"rank_names": (RANKS, width)} | round_shapes(self.hidden)
        shapes |= layer_shapes("move", 2 * width, 2 * width)
        return (
            shapes | layer_shapes("move_out", 2 * width, 2) | layer_shapes("direct_out", DIRECT, 2)
        )

    def _outputs(self, backend: Backend, features: Array) -> Array:
        ranks = backend.hidden("rank", features[:, backend.array(_OF_RANKS)], 1 / ONE)
        table = backend.hidden("table", features[:, backend.array(_OF_TABLE)], 1 / ONE)
        ranks = ranks + table[:, None] + backend.numbers(backend.weights["rank_names"])
        pooled = convolved(backend, ranks, len(self.hidden)).sum(1) / 4
        return backend.linear("move_out", backend.hidden("move", backend.join(pooled, table)))
