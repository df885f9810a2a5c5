"""Golf with its options chosen, alone or as a match."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from golf_envs.core.checks import flag, one_of, whole_number
from golf_envs.core.deal_lists import deal_numbers
from golf_envs.core.game import MAX_HOLES, Game, Match, leaders
from golf_envs.games.golf.rules import match, rounds
from golf_envs.games.golf.rules.board import Board, parse_board
from golf_envs.games.golf.rules.deals import numbered_deal, packs_of
from golf_envs.games.golf.rules.rules import RULE_SETS, legal_in
from golf_envs.games.golf.rules.size import Size
from golf_envs.games.golf.rules.state import (
    ACTION_NAMES,
    COLUMNS,
    DEPTH,
    LAYOUT,
    OPEN_LAYOUT,
    PACK,
    STOCK,
)
from golf_envs.games.golf.rules.text import match_text, round_text


class GolfGame(Game):
    """What the solo game and the match have in common. Golf agents play either."""

    name = "golf"
    action_names = ACTION_NAMES
    counted_field = "unseen"
    set_up_options = ("deal", "board")

    def __init__(
        self, rules: str, holes: int, stock_bonus: bool, open_stock: bool, size: Size
    ) -> None:
        rules = one_of("rules", rules, RULE_SETS)
        self.rules = RULE_SETS.index(rules)
        self.holes = whole_number("holes", holes, 1, MAX_HOLES)
        self.stock_bonus = flag("stock_bonus", stock_bonus)
        self.open_stock = flag("open_stock", open_stock)
        self.layout = OPEN_LAYOUT if self.open_stock else LAYOUT
        self.options = {"rules": rules, "holes": self.holes, "open_stock": self.open_stock}
        self.size = size
        self.options |= size.options
        self.settings = np.zeros(1, rounds.SETTING)
        for name in ("rules", "holes", "stock_bonus"):
            self.settings[name] = getattr(self, name)
        for name, cards in size._asdict().items():
            self.settings[name] = cards

    def _choose_deals(
        self, deals: Any, shuffle_stock: bool, deal_order: str, packs_a_hole: int = 1
    ) -> None:
        in_order = one_of("deal_order", deal_order, ("random", "listed")) == "listed"
        self.packs = np.empty((0, PACK), np.uint8)
        if deals is not None:
            numbers = deal_numbers(deals)
            self.packs = packs_of(tuple(dict.fromkeys(numbers)) if in_order else numbers)
            self.options["deals"] = list(numbers)
        self.shuffle_stock = flag("shuffle_stock", shuffle_stock)
        if self.shuffle_stock:
            self.options["shuffle_stock"] = True
        if in_order:
            if deals is None:
                raise ValueError("deal_order='listed' needs a list of deals, as in deals=[1, 2, 3]")
            self.options["deal_order"] = "listed"
            self.distinct_episodes = max(len(self.packs) // (self.holes * packs_a_hole), 1)
            self.settings["cycle"] = self.distinct_episodes
        self.settings["shuffle_stock"] = self.shuffle_stock
        self.settings["packs_a_hole"] = packs_a_hole

    def _first_holes(self, states: np.ndarray, options: Mapping[str, Any], pack: int) -> np.ndarray:
        if "deal" in options and "board" in options:
            raise ValueError("give the option 'deal' or 'board', not both")
        if "deal" in options:
            board = self.size.cut(numbered_deal(options["deal"]))
        else:
            board = self.size.fitting(parse_board(options["board"]))
        holes = board.hole()
        if not legal_in(holes, self.rules):
            raise ValueError("board: the hole is already over; give a position with a move to make")
        holes["view"]["holes_left"] = self.holes - 1
        holes = holes.repeat(len(states))
        if self.shuffle_stock:
            rounds.shuffle_first_stocks(states["key"].copy(), holes, pack)
        return holes

    def _hide_stock(self, hole: np.void, generator: np.random.Generator) -> None:
        if not self.open_stock:
            stock = hole["cards"][PACK - int(hole["view"]["stock_left"]) :]
            stock.sort()  # So that the result owes nothing to the true order.
            generator.shuffle(stock)


class Golf(GolfGame):
    record = rounds.ROUND
    sides = (0,)

    def __init__(
        self,
        rules: str = "strict",
        holes: int = 1,
        stock_bonus: bool = False,
        open_stock: bool = False,
        reward: str = "cards",
        deals: Any = None,
        *,
        observation: str = "codes",
        recall: str = "counts",
        columns: int = COLUMNS,
        depth: int = DEPTH,
        stock_size: int = STOCK,
        shuffle_stock: bool = False,
        deal_order: str = "random",
    ) -> None:
        size = Size.checked(columns, depth, stock_size)
        super().__init__(rules, holes, stock_bonus, open_stock, size)
        self._choose_deals(deals, shuffle_stock, deal_order)
        reward = one_of("reward", reward, ("cards", "win"))
        self.options |= {"stock_bonus": self.stock_bonus, "reward": reward}
        self.settings["pays_wins"] = reward == "win"
        self.choose_form(observation, recall)

    def _deal(self, states: np.ndarray) -> None:
        rounds.start_all(states, self.settings, self.packs)

    def observe_into(
        self, states: np.ndarray, seats: np.ndarray, observations: np.ndarray, masks: np.ndarray
    ) -> None:
        rounds.observe_all(states, observations, masks)

    def step_into(self, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray) -> None:
        rounds.step_all(states, self.settings, self.packs, actions, rewards)

    def results(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores, successes = np.empty((len(states), 1), np.int64), np.empty((len(states), 1), bool)
        rounds.results_all(states, self.settings, scores, successes)
        return scores, successes

    def set_up(self, states: np.ndarray, options: Mapping[str, Any]) -> None:
        holes = self._first_holes(states, options, 0)
        states["hole"] = holes
        states["legal"] = legal_in(holes, self.rules)

    def resample(self, states: np.ndarray, seat: int, key: int) -> None:
        states["key"] = key
        self._hide_stock(states[0]["hole"], np.random.default_rng(key))

    def text(self, state: np.void, seat: int, reveal: bool = False) -> str:
        score = int(self.results(np.array([state]))[0][0, 0])
        return round_text(state, self.holes, score, reveal or self.open_stock, self.size)

    def first_illegal(self, states: np.ndarray, actions: np.ndarray) -> int:
        rows = np.flatnonzero(((states["legal"] >> actions) & 1 | states["over"]) == 0)
        return int(rows[0]) if len(rows) else -1

    def board_text(self, state: np.void) -> str:
        return Board.of(state["hole"]).text()

    def holes_left(self, states: np.ndarray) -> np.ndarray:
        return states["hole"]["view"]["holes_left"]


class GolfFrom(Golf):
    """A one-hole game whose episodes all start in one state, each with its stock in a new order."""

    def __init__(self, game: Golf, state: np.ndarray) -> None:
        vars(self).update(vars(game))
        self._state = state

    def _deal(self, states: np.ndarray) -> None:
        super()._deal(states)
        holes = self._state["hole"].repeat(len(states))
        rounds.shuffle_first_stocks(states["key"].copy(), holes, 0)
        states["hole"], states["legal"] = holes, self._state["legal"]


class GolfMatch(GolfGame, Match):
    record = match.MATCH

    def __init__(
        self,
        players: int = 2,
        holes: int = 9,
        scoring: str = "total",
        same_deal: bool = False,
        rules: str = "strict",
        open_stock: bool = False,
        deals: Any = None,
        *,
        observation: str = "codes",
        recall: str = "counts",
        columns: int = COLUMNS,
        depth: int = DEPTH,
        stock_size: int = STOCK,
        shuffle_stock: bool = False,
        deal_order: str = "random",
    ) -> None:
        scoring = one_of("scoring", scoring, ("total", "holes"))
        size = Size.checked(columns, depth, stock_size)
        super().__init__(rules, holes, scoring == "total", open_stock, size)
        self.sides = tuple(range(whole_number("players", players, 2, match.MAX_PLAYERS)))
        self.same_deal = flag("same_deal", same_deal)
        self._choose_deals(deals, shuffle_stock, deal_order, 1 if self.same_deal else self.players)
        self.options |= {"players": self.players, "scoring": scoring, "same_deal": self.same_deal}
        self.state_layout = match.state_layout(self.players)
        self.settings["players"] = self.players
        self.settings["pays_wins"] = scoring == "holes"
        self.choose_form(observation, recall)

    def _deal(self, states: np.ndarray) -> None:
        match.start_all(states, self.settings, self.packs)

    def observe_into(
        self, states: np.ndarray, seats: np.ndarray, observations: np.ndarray, masks: np.ndarray
    ) -> None:
        match.observe_all(states, self.settings, seats, observations, masks)

    def step_into(
        self, states: np.ndarray, actions: np.ndarray, rewards: np.ndarray
    ) -> tuple[int, bool]:
        return match.step_all(states, self.settings, self.packs, actions, rewards)

    def all_seeing(self, states: np.ndarray) -> np.ndarray:
        return match.all_seeing(states, self.players)

    def results(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = states["totals"][:, : self.players].astype(np.int64)
        return scores, leaders(states, -scores if self.options["scoring"] == "holes" else scores)

    def set_up(self, states: np.ndarray, options: Mapping[str, Any]) -> None:
        for seat in range(self.players):
            pack = 0 if self.same_deal else seat
            states["holes"][:, seat] = self._first_holes(states, options, pack)

    def resample(self, states: np.ndarray, seat: int, key: int) -> None:
        states["key"] = key
        holes, generator = states[0]["holes"][: self.players], np.random.default_rng(key)
        if not self.same_deal:
            for hole in holes:
                self._hide_stock(hole, generator)
            return
        # The others' play is hidden too, and may have used cards that this seat has not drawn.
        # The one table sure to fit the new stock is the seat's own, so they all get a copy.
        self._hide_stock(holes[seat], generator)
        if not states["over"][0]:  # At the end every table is shown.
            holes[:] = holes[seat].copy()

    def text(self, state: np.void, seat: int, reveal: bool = False) -> str:
        return match_text(state, self.options, seat, reveal, self.size)

    def holes_left(self, states: np.ndarray) -> np.ndarray:
        return states["holes"][:, : self.players]["view"]["holes_left"]
