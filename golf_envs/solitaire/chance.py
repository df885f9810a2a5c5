"""Golf's hidden stock, for the simulator: what a draw gives, and stocks that fit a view."""

from typing import Any

import numpy as np

from golf_envs.core.chance import Chance, require, take_any
from golf_envs.core.intrinsics import copy_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.solitaire import rules
from golf_envs.solitaire.board import RANK_LETTERS
from golf_envs.solitaire.observation import views_of
from golf_envs.solitaire.state import COLUMNS, DEPTH, DRAW, HOLE, LAYOUT, PACK, RANKS, STOCK, Hole

_SUITS = PACK // RANKS
_VIEW_SIZE = LAYOUT.size


class GolfChance(Chance):
    card_names = tuple(RANK_LETTERS)
    draw_action = DRAW

    def _tables(self, states: np.ndarray) -> np.ndarray:
        """A view of the holes, one column a seat."""
        return states["hole"][:, None]

    def piles(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tables, own = self._tables(states), (np.arange(len(states)), states["to_move"])
        stocks_left = tables["view"]["stock_left"]
        top, places = STOCK - stocks_left[own][:, None], np.arange(STOCK)
        known = np.full(len(states), self.game.open_stock)
        if self._shares_stock:  # Another seat may have drawn this card already.
            known |= stocks_left.min(axis=1) < stocks_left[own]
        ranks = tables["cards"][..., -STOCK:][own] // _SUITS
        return ranks, np.where(known[:, None], places == top, places >= top)

    def swap_to_top(self, states: np.ndarray, rows: np.ndarray, places: np.ndarray) -> None:
        tables, movers = self._tables(states), states["to_move"][rows]
        stocks = tables["cards"][..., -STOCK:]
        tops = STOCK - tables["view"]["stock_left"][rows, movers]
        for seats in range(self.game.players) if self._shares_stock else [movers]:
            top, chosen = (rows, seats, tops), (rows, seats, places)
            stocks[top], stocks[chosen] = stocks[chosen], stocks[top]

    @property
    def _shares_stock(self) -> bool:
        return self.game.options.get("same_deal", False)

    def imagine(self, states: np.ndarray, codes: np.ndarray, seats: np.ndarray) -> None:
        holes, legal = self._holes(states, codes)
        states["hole"], states["legal"], states["over"] = holes, legal, legal == 0
        states["holes_cleared"] = holes["cards_left"] == 0

    def _holes(self, states: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The viewer's tables, and the legal actions at each."""
        holes, legal = np.zeros(len(codes), HOLE), np.empty(len(codes), np.int64)
        counted, scratch = self.game.form.recall != "none", np.empty((2, RANKS), np.int16)
        _imagine_all(codes, states["key"].copy(), counted, self.game.rules, scratch, holes, legal)
        views_of(np.ascontiguousarray(holes["view"]).view(np.int16).reshape(-1, _VIEW_SIZE))
        require(holes["view"]["holes_left"] < self.game.holes)
        return holes, legal


class GolfMatchChance(GolfChance):
    def _tables(self, states: np.ndarray) -> np.ndarray:
        return states["holes"][:, : self.game.players]

    def imagine(self, states: np.ndarray, codes: np.ndarray, seats: np.ndarray) -> None:
        """A player sees no other table, so the others have new deals, or else copies of this."""
        (holes, legal), tables = self._holes(states, codes), self._tables(states)
        own: Any = (np.arange(len(states)), seats)
        states["to_move"] = seats
        if self._shares_stock:
            tables[:], states["over"] = holes[:, None], legal == 0
        else:
            tables[own], tables["view"]["holes_left"] = holes, holes["view"]["holes_left"][:, None]
            states["to_move"] = (seats + (legal == 0)) % self.game.players


@kernel
def _imagine_all(
    codes: np.ndarray,
    keys: np.ndarray,
    counted: bool,
    rule_set: int,
    scratch: np.ndarray,
    holes: np.ndarray,
    legal: np.ndarray,
) -> None:
    placed, hidden = scratch[0], scratch[1]
    for row in range(len(holes)):
        hole: Hole = holes[row]
        view = hole["view"]
        copy_record(view, codes[row])
        _place_visible_cards(hole, placed)
        for rank in range(RANKS):
            hidden[rank] = view["unseen"][rank] if counted else _SUITS - placed[rank]
            view["unseen"][rank] = 0
        for place in range(view["stock_left"]):
            if codes.shape[1] > _VIEW_SIZE:  # The stock is open.
                rank = max(codes[row, _VIEW_SIZE + place], 1)
            else:
                rank = take_any(hidden, keys[row], place) + 1
            hole["cards"][PACK - view["stock_left"] + place] = _next_copy(placed, rank)
            view["unseen"][rank - 1] += 1
        legal[row] = rules.legal_actions(view, rule_set)


@compiled
def _place_visible_cards(hole: Hole, placed: np.ndarray) -> None:
    for rank in range(RANKS):
        placed[rank] = 0
    for column in range(COLUMNS):
        ranks, height = hole["view"]["columns"][column], 0
        while height < DEPTH and ranks[height]:
            height += 1
        for depth in range(height):
            hole["cards"][(column + 1) * DEPTH - height + depth] = _next_copy(placed, ranks[depth])
        hole["taken"][column] = DEPTH - height
        hole["cards_left"] += height
    hole["top_card"] = _next_copy(placed, max(hole["view"]["top"], 1))


@compiled
def _next_copy(placed: np.ndarray, rank: int) -> int:
    """A card of the rank that is not yet on the table. An observation has no suits."""
    placed[rank - 1] += 1
    return (rank - 1) * _SUITS + placed[rank - 1] - 1
