"""Kargo's hidden cards, for the simulator: what a draw gives, and deals that fit a view."""

import warnings
from functools import cached_property

import numpy as np

from golf_envs.core.chance import IMAGINED, Chance, require
from golf_envs.core.game import take
from golf_envs.core.intrinsics import copy_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.layout import Fields
from golf_envs.core.streams import below, branch, shuffle
from golf_envs.games.kargo.rules import rules
from golf_envs.games.kargo.rules.cards import DRAW, MAX_CARDS, PackRecord
from golf_envs.games.kargo.rules.game import Kargo
from golf_envs.games.kargo.rules.hidden_cards import fit_to_history
from golf_envs.games.kargo.rules.history import retrace_draws
from golf_envs.games.kargo.rules.match import PASS, MatchState
from golf_envs.games.kargo.rules.observation import holes_of
from golf_envs.games.kargo.rules.state import FINISHED, HOLE, MAX_PLAYERS, PLAYING, Hole, Setting

MOST_REDEALS = 5_000
"""Tries for a deal on which every move in the history was legal, before one is built to fit."""
_LOTS = 2**31


class KargoChance(Chance):
    game: Kargo
    draw_action = DRAW

    def __init__(self, game: Kargo) -> None:
        super().__init__(game)
        self.card_names = game.pack.names

    def piles(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        table, size = states["hole"]["table"], self.game.pack.size
        left = table["pack_size"] * (table["phase"] == PLAYING)
        return states["hole"]["pile"][:, :size], np.arange(size) < left[:, None]

    def swap_to_top(self, states: np.ndarray, rows: np.ndarray, places: np.ndarray) -> None:
        piles = states["hole"]["pile"]
        top, chosen = (rows, states["hole"]["table"]["pack_size"][rows] - 1), (rows, places)
        piles[top], piles[chosen] = piles[chosen], piles[top]

    def imagine(self, keys: np.ndarray, codes: np.ndarray, seats: np.ndarray) -> np.ndarray:
        states, seen = self.game.start(keys, IMAGINED), self.game.layout.decode(codes)
        self._read_round(states, seen)
        self.imagine_hole(states, codes, seen, seats)
        require((self._in_codes.observe(states, seats)[0] == codes).all(axis=1))
        return states

    @cached_property
    def _in_codes(self) -> Kargo:
        options = dict(self.game.options)
        options.pop("observation", None)
        return Kargo(**options)

    def imagine_hole(
        self, states: np.ndarray, codes: np.ndarray, seen: Fields, seats: np.ndarray
    ) -> None:
        """Give fresh states the holes that `codes` show, whatever match those are part of."""
        game = self.game
        states["hole"] = holes_of(codes, game.settings)
        drawn = np.zeros((len(states), 0), np.int16)
        if game.form.recall == "history":
            self._read_history(states, seen)
            drawn = seen.drawn
        hands = np.empty((game.players, len(self.card_names)), np.int16)
        counted, fits = game.form.recall != "none", np.zeros(len(states), np.bool_)
        scratch = np.zeros(2, HOLE)
        _deal_all(states, game.settings, drawn, counted, MOST_REDEALS, hands, scratch, fits)
        if len(rows := np.flatnonzero(~fits)):
            fits[rows] = [self._built_to_fit(states[row : row + 1]) for row in rows]
            require(fits)
            warnings.warn(
                "so few deals fit this Kargo history that some worlds were built to fit it and "
                "then shuffled: they are possible, but only approximately uniform",
                RuntimeWarning,
                stacklevel=1,
            )
        if seats.any():
            _move_viewer(states, seats, game.players)

    def _built_to_fit(self, states: np.ndarray) -> bool:
        """Whether the one state given could be rearranged so that its moves replay."""
        game, seats = self._in_codes, np.arange(self.game.players)
        if not fit_to_history(game, states):
            return False
        seen = game.observe(take(states, 0 * seats), seats)[0]
        hands = seen[:, game.layout.slices["opening_hand"]].copy()
        return _first_replays(states, game.settings, hands, np.zeros(1, HOLE))

    def _read_round(self, states: np.ndarray, seen: Fields) -> None:
        setting, courses = self.game.settings[0], np.array(self.game.courses)
        require((seen.hole >= 1) & (seen.hole <= courses.shape[1]))
        fitting = seen.hole_yards[:, None] == courses[:, seen.hole - 1].T
        alike = [seen[name] == setting[name] for name in ("players", "partners", "scoring")]
        require(np.all([*alike, fitting.any(axis=1), seen.holes_left < self.game.holes], axis=0))
        pick = states["key"] % fitting.sum(axis=1, dtype=np.uint64)
        states["course"] = (fitting.cumsum(axis=1) > pick[:, None]).argmax(axis=1)
        states["hole_index"], states["holes_left"] = seen.hole - 1, seen.holes_left
        states["to_move"], states["over"] = seen.to_move, seen.phase == FINISHED
        sides = len(set(self.game.sides))
        states["totals"][:, :sides] = seen.score[:, :sides]

    def _read_history(self, states: np.ndarray, seen: Fields) -> None:
        actions = np.where(seen.moves > len(self.game.action_names), PASS, seen.moves - 1)
        entries = actions.clip(0) * MAX_PLAYERS + (seen.movers - 1).clip(0)
        states["log"][:, : entries.shape[1]] = entries
        states["move_count"] = np.count_nonzero(seen.moves, axis=1)
        clubs = states["hole"]["table"]["approach_clubs"]
        clubs[:, : self.game.players] = (seen.approach_club - 1).clip(0)
        require((actions == DRAW).sum(axis=1) + seen.pack_size <= self.game.pack.size)


@kernel
def _deal_all(
    states: np.ndarray,
    settings: np.ndarray,
    drawn: np.ndarray,
    counted: bool,
    tries: int,
    hands: np.ndarray,
    scratch: np.ndarray,
    fits: np.ndarray,
) -> None:
    """The states have the viewer in seat 0, and no hidden cards as yet."""
    setting, visible = settings[0], scratch[0]
    for row in range(len(states)):
        state: MatchState = states[row]
        copy_record(visible, state["hole"])
        for attempt in range(tries):
            key = branch(branch(state["key"], -1), attempt)
            copy_record(state["hole"], visible)
            _deal_unseen(state["hole"], setting["pack"], counted, key)
            fits[row] = state["move_count"] == 0
            if not fits[row]:
                _place_own_draws(state, drawn[row])
                chance = retrace_draws(state, 0, branch(key, -1), hands)
                kept = below(branch(key, -2), 0, _LOTS) < chance * _LOTS
                fits[row] = kept and _replays(state, setting, hands, scratch[1])
            if fits[row]:
                break


@compiled
def _deal_unseen(hole: Hole, pack: PackRecord, counted: bool, key: np.uint64) -> None:
    """Without the counts, the cards left over stand for those that were played."""
    table, unseen = hole["table"], 0
    for card in range(pack["kinds"]):
        seen = hole["hands"][0]["counts"][card] + table["played"][card]
        for _ in range(pack["counts"][card] - seen):
            hole["pile"][unseen] = card
            unseen += 1
    shuffle(hole["pile"], unseen, key)
    pack_size, table["pack_size"] = table["pack_size"], unseen
    for seat in range(1, table["players"]):
        size, table["hand_sizes"][seat] = table["hand_sizes"][seat], 0
        for _ in range(size):
            rules.draw(hole, seat)
    if not counted:
        for place in range(pack_size, table["pack_size"]):
            table["played"][hole["pile"][place]] += 1
    table["pack_size"] = pack_size


@compiled
def _place_own_draws(state: MatchState, drawn: np.ndarray) -> None:
    place, own_draws = int(state["hole"]["table"]["pack_size"]), 0
    for move in range(state["move_count"]):
        place += state["log"][move] // MAX_PLAYERS == DRAW
    for move in range(state["move_count"]):
        place -= state["log"][move] // MAX_PLAYERS == DRAW
        if state["log"][move] == DRAW * MAX_PLAYERS:
            state["hole"]["pile"][place] = max(drawn[own_draws] - 1, 0)
            own_draws += 1


@kernel
def _first_replays(
    states: np.ndarray, settings: np.ndarray, opening_hands: np.ndarray, scratch: np.ndarray
) -> bool:
    return _replays(states[0], settings[0], opening_hands, scratch[0])


@compiled
def _replays(state: MatchState, setting: Setting, opening_hands: np.ndarray, hole: Hole) -> bool:
    """Whether the rules allow the hole's moves from these hands: a draw can deny a useful card."""
    now, table, pack = state["hole"]["table"], hole["table"], setting["pack"]
    rules.deal(hole, pack, setting, now["length"], now["dealer"], state["key"])
    for seat in range(table["players"]):
        hand = hole["hands"][seat]
        hand["held"] = 0
        for card in range(pack["kinds"]):
            hand["counts"][card] = opening_hands[seat, card]
            hand["held"] |= int(opening_hands[seat, card] > 0) << card
    for place in range(MAX_CARDS):
        hole["pile"][place] = state["hole"]["pile"][place]
    table["pack_size"] = now["pack_size"]
    for move in range(state["move_count"]):
        table["pack_size"] += state["log"][move] // MAX_PLAYERS == DRAW
    for move in range(state["move_count"]):
        action = int(state["log"][move] // MAX_PLAYERS)
        action = DRAW if action == PASS else action
        held = hole["hands"][table["to_move"]]["held"]
        if not rules.legal_actions(table, held, pack) >> action & 1:
            return False
        rules.play(hole, pack, action)
    for seat in range(table["players"]):
        if table["approach_clubs"][seat] != now["approach_clubs"][seat]:
            return False
    return True


def _move_viewer(states: np.ndarray, seats: np.ndarray, players: int) -> None:
    """Turn each table round, so that seat 0 becomes the seat given."""
    hole, rows = states["hole"], np.arange(len(states))[:, None]
    table, sources = hole["table"], (np.arange(players) - seats[:, None]) % players
    by_seat = (table[name] for name in ("balls", "hand_sizes", "holed_order", "approach_clubs"))
    for values in (hole["hands"], *by_seat):
        values[:, :players] = values[rows, sources]
    sides = np.where(table["partners"] > 0, 2, players)[:, None]
    states["totals"][:, :players] = states["totals"][rows, sources % sides]
    states["totals"] *= np.arange(MAX_PLAYERS) < sides
    for seat in (states["to_move"], table["to_move"], table["dealer"]):
        seat[:] = (seat + seats) % players
    log = states["log"][:, : states["move_count"].max()]
    log[:] = log - log % MAX_PLAYERS + (log % MAX_PLAYERS + seats[:, None]) % players
