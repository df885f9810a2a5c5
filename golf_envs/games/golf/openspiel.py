"""`python_golf_solitaire`. Chance names ranks, from 0 for an Ace, since suits play no part."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyspiel

from golf_envs.core.dealing import next_card_chances
from golf_envs.games.golf.rules.board import RANK_LETTERS, Board
from golf_envs.games.golf.rules.deals import numbered_deal
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, PACK, RANKS, STOCK
from golf_envs.openspiel.base import Node, Outcomes, SpielGame, SpielState, game_type

_SUITS = PACK // RANKS
_PARAMETERS = {
    "rules": "strict",
    "holes": 1,
    "stock_bonus": False,
    "reward": "cards",
    "columns": COLUMNS,
    "depth": DEPTH,
    "stock_size": STOCK,
    "deal": 0,
}


def _game_type(pays_at_end: bool = False) -> Any:
    kinds = pyspiel.GameType
    return game_type(
        "python_golf_solitaire",
        "Python Golf solitaire",
        _PARAMETERS,
        information=kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL if pays_at_end else kinds.RewardModel.REWARDS,
        min_num_players=1,
        max_num_players=1,
    )


class SpielGolf(SpielGame):
    game: Golf

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        options: dict[str, Any] = {**_PARAMETERS, **(params or {})}
        deal = options.pop("deal")
        game = Golf(**options)
        self._board = game.size.cut(numbered_deal(deal)) if deal else None
        self._face_up = game.size.columns * game.size.depth + 1
        moves = self._face_up - 1 + game.size.stock_size
        most = moves if game.stock_bonus else self._face_up - 1
        super().__init__(
            game,
            "counts",
            _game_type(game.holes == 1 and game.options["reward"] == "win"),
            params or {},
            max_chance_outcomes=RANKS,
            min_utility=0.0,
            max_utility=float(game.holes * (1 if game.options["reward"] == "win" else most)),
            utility_sum=None,
            max_game_length=moves * game.holes,
        )

    def max_chance_nodes_in_history(self) -> int:
        return (PACK + STOCK) * self.game.holes

    def deal_chances(self, node: Node) -> Outcomes:
        """The columns in turn, the pile's first card, and which of the rest make up the stock."""
        dealt, stock_size = node.dealt or (), self.game.size.stock_size
        face_up, stock = dealt[: self._face_up], dealt[self._face_up :]
        if self._board:
            return ()
        if len(face_up) < self._face_up:
            return next_card_chances(_left(face_up), 1, ())
        if stock_size in (len(stock), PACK - self._face_up):
            return ()
        return next_card_chances(_left(face_up), stock_size, stock)

    def deal(self, node: Node) -> np.ndarray:
        if self._board:
            return self._set_up(node, self._board)
        dealt, size = node.dealt or (), self.game.size
        *tableau, top = dealt[: self._face_up]
        stock = dealt[self._face_up :] or np.repeat(range(RANKS), _left(dealt))[: size.stock_size]
        return self._set_up(node, _board(np.reshape(tableau, (size.columns, -1)), top, stock))

    def _set_up(self, node: Node, board: Board) -> np.ndarray:
        states = self.states(node.record)
        holes_left = self.game.holes_left(states).copy()
        self.game.set_up(states, {"board": board.text()})
        self.game.holes_left(states)[:] = holes_left
        return states

    def outcome_name(self, node: Node, outcome: int) -> str:
        return RANK_LETTERS[outcome]

    def view_text(self, node: Node, player: int, perfect_recall: bool) -> str:
        """The position serves as the information state too: nothing earlier bears on play."""
        if node.dealt is not None:
            return f"dealt {_letters(node.dealt)}"
        columns, top, stock, holes_left = self._position(
            self.game.observe(self.states(node.record))[0][0]
        )
        return (
            f"columns {' '.join(_letters(column) or '-' for column in columns)}, "
            f"top {RANK_LETTERS[top]}, stock of {_letters(stock) or '-'}, holes left {holes_left}"
        )

    def _position(self, observation: np.ndarray) -> tuple[list[np.ndarray], int, np.ndarray, int]:
        seen = self.game.decode(observation)
        columns = [column[column > 0][::-1] - 1 for column in seen.columns]
        return columns, seen.top - 1, np.repeat(range(RANKS), seen.unseen), seen.holes_left

    def resampled(self, state: SpielState, player: int, generator: np.random.Generator) -> Any:
        return state.clone()  # No card is chosen until it is drawn.

    def imagined(self, observation: np.ndarray, generator: np.random.Generator) -> SpielState:
        state, board = self.new_initial_state(), _board(*self._position(observation)[:3])
        state.node = self.to_move(self.root, self._set_up(self.root, board), [""])
        return state


def _left(dealt: Sequence[int]) -> tuple[int, ...]:
    return tuple(_SUITS - dealt.count(rank) for rank in range(RANKS))


def _letters(ranks: Any) -> str:
    return "".join(RANK_LETTERS[rank] for rank in ranks)


def _board(columns: Any, top: int, stock: Any) -> Board:
    """With suits handed out in order."""
    unused = [iter(range(rank * _SUITS, (rank + 1) * _SUITS)) for rank in range(RANKS)]
    *tableau, (first,), pile = (
        tuple(next(unused[rank]) for rank in ranks) for ranks in (*columns, [top], stock)
    )
    return Board((*tableau, *[()] * (COLUMNS - len(tableau))), first, pile)


pyspiel.register_game(_game_type(), SpielGolf)
