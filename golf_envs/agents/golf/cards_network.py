"""Golf's `cards` network: the plain observation, with a vector for each card and each rank.

Each round, a rank hears from its cards and from the ranks on either side, and a card from its rank
and from the cards above and below it. It is told nothing of which card goes on which.
"""

from collections.abc import Sequence

import numpy as np

from golf_envs.agents.networks.base import Arithmetic, Array, Network, Shapes, layer_shapes
from golf_envs.core.game import Game
from golf_envs.solitaire.state import COLUMNS, DEPTH, LAYOUT, PACK, RANKS, STOCK, TABLEAU

_COPIES = PACK // RANKS
_CARD_INPUTS = RANKS + DEPTH
_RANK_INPUTS = _COPIES + 1 + RANKS + STOCK
_DEPTHS = np.tile(np.eye(DEPTH, dtype=bool), (COLUMNS, 1))


class Cards(Network):
    """`hidden` has one width for each round. The weights are shared by all cards and all ranks."""

    def __init__(self, game: Game, hidden: Sequence[int]) -> None:
        if len(set(hidden)) > 1:
            raise ValueError(f"the cards network needs equal widths in hidden, not {list(hidden)}")
        super().__init__(game, hidden)

    def shapes(self) -> Shapes:
        width = self.hidden[0]
        shapes = layer_shapes("card", _CARD_INPUTS, width)
        shapes |= layer_shapes("rank", _RANK_INPUTS, width)
        for turn in range(len(self.hidden)):
            shapes |= layer_shapes(f"gather_{turn}", 2 * width, width)
            shapes |= layer_shapes(f"rank_{turn}", 4 * width, width)
            shapes |= layer_shapes(f"card_{turn}", 4 * width, width)
        shapes |= layer_shapes("table", width, 2 * width) | layer_shapes("table_out", 2 * width, 2)
        return shapes | layer_shapes("play", width, width) | layer_shapes("play_out", width, 1)

    def forward(self, arithmetic: Arithmetic, observations: np.ndarray) -> tuple[Array, Array]:
        join, roll, hidden = arithmetic.join, arithmetic.roll, arithmetic.hidden
        of_rank, depths, about_ranks = self._inputs(arithmetic, observations)
        present = of_rank.sum(2)[..., None]
        is_covered, covers = 1 - depths[:, :1], 1 - depths[:, -1:]
        cards = hidden("card", join(of_rank, depths)) * present
        ranks = hidden("rank", about_ranks)
        for turn in range(len(self.hidden)):
            heard = hidden(f"gather_{turn}", join(ranks, of_rank.swapaxes(1, 2) @ cards / 2))
            around = join(heard, roll(heard, 1), roll(heard, -1), heard.mean(1)[:, None])
            ranks = ranks + hidden(f"rank_{turn}", around, 0.5)
            above, below = roll(cards, 1) * is_covered, roll(cards, -1) * covers
            around = join(cards, above, below, of_rank @ ranks)
            cards = cards + hidden(f"card_{turn}", around, 0.5) * present
        plays = arithmetic.linear("play_out", hidden("play", cards[:, ::DEPTH]))[..., 0]
        table = hidden("table", ranks + of_rank.swapaxes(1, 2) @ cards / 2).mean(1)
        draw_and_value = arithmetic.linear("table_out", table)
        # Returns run to dozens of cards, which small weights would take long to reach.
        return join(plays, draw_and_value[:, :1]), draw_and_value[:, 1] * DEPTH

    def _inputs(self, arithmetic: Arithmetic, observations: np.ndarray) -> tuple[Array, ...]:
        """Each card's rank, one-hot; each card's depth; and what is known of each rank."""
        codes = arithmetic.array(observations)
        lying, top, unseen, stock_left = (
            codes[:, LAYOUT.slices[name], None]
            for name in ("columns", "top", "unseen", "stock_left")
        )
        counting = arithmetic.array(np.arange(1, TABLEAU, dtype=np.int16))
        ranks = counting[:RANKS]
        about_ranks = arithmetic.join(
            unseen >= counting[:_COPIES],
            top == ranks[:, None],
            ranks[:, None] == ranks,
            stock_left >= counting[:STOCK],
        )
        return tuple(
            map(arithmetic.numbers, (lying == ranks, arithmetic.array(_DEPTHS), about_ranks))
        )
