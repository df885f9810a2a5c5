"""Kargo's fast baselines. Each sees the public table, its own hand and its legal actions."""

import numpy as np

from golf_envs.agents.base import COMPILED_COST, Agent
from golf_envs.agents.random import mask_bits, random_action
from golf_envs.core.intrinsics import lowest_bit
from golf_envs.core.jit import compiled, kernel
from golf_envs.games.kargo.agents.routes import NO_ROUTE, best_route, putting_turns
from golf_envs.games.kargo.rules.cards import (
    BAD_BUNKER,
    BUNKER,
    CARD_ACTIONS,
    DRAW,
    FIRST_CLUB,
    HOLED,
    HOLED_APPROACH,
    MISSED_PUTT,
    ON_FAIRWAY,
    ON_GREEN,
    PULLED,
    PUTT,
    SLICED,
    STREAM,
    SUNK_PUTT,
    PackRecord,
)
from golf_envs.games.kargo.rules.game import Kargo
from golf_envs.games.kargo.rules.observation import holes_of
from golf_envs.games.kargo.rules.rules import STROKE_CANCELLERS, putt_holes_out
from golf_envs.games.kargo.rules.seats import ball_of, seat_before, seat_on_left, side_count
from golf_envs.games.kargo.rules.state import (
    ALTERNATE,
    BY_STROKES,
    OWN_BALL,
    Ball,
    Hand,
    Spot,
    Table,
)

RANDOM, GREEDY, HEURISTIC = range(3)

_STYMIES = 0b1110
_ROUGH = 1 << SLICED | 1 << PULLED
_SAFE_LAY_UP = 8
"""Tens of yards: closer than this, few clubs fit, so a stroke with no plan stops short of it."""


@compiled(inline=False)
def policy_action(
    policy: int, table: Table, hand: Hand, legal: int, pack: PackRecord, key: np.uint64
) -> int:
    if policy == RANDOM:
        return random_action(legal, key)
    if legal == 1 << DRAW:
        return DRAW
    spot, cards = ball_of(table, table["to_move"])["spot"], legal >> CARD_ACTIONS
    if policy == GREEDY:
        return _greedy(spot, cards, pack)
    return _heuristic(table, spot, hand, legal, pack)


@compiled
def _holing_card(spot: Spot, cards: int) -> int:
    """A card that holes out now, or 0. A lone putt comes last, since it can be missed."""
    if cards & 1 << HOLED_APPROACH:
        return HOLED_APPROACH
    if cards & 1 << SUNK_PUTT:
        return SUNK_PUTT
    return PUTT if cards & 1 << PUTT and putt_holes_out(spot) else 0


@compiled
def _nearest_club(spot: Spot, cards: int, pack: PackRecord, lay_up: int) -> int:
    """The club that gets nearest while leaving at least `lay_up`, or 0.

    From a hazard any club will do.
    """
    in_hazard = spot["lie"] > ON_FAIRWAY
    clubs, nearest, best = cards >> FIRST_CLUB << FIRST_CLUB, NO_ROUTE * 2, 0
    while clubs:
        club = lowest_bit(clubs)
        left = abs(int(spot["tens"]) - pack["tens"][np.uint64(club)])
        if left < nearest and (in_hazard or lay_up <= left < spot["tens"]):
            nearest, best = left, club
        clubs &= clubs - 1
    return best


@compiled
def _action(card: int) -> int:
    return card + CARD_ACTIONS if card else DRAW


@compiled
def _greedy(spot: Spot, cards: int, pack: PackRecord) -> int:
    holing = _holing_card(spot, cards)
    if holing:
        return _action(holing)
    return _action(PUTT if cards & 1 << PUTT else _nearest_club(spot, cards, pack, 0))


@compiled
def _turns_away(ball: Ball) -> int:
    """A guess from the table alone, in half turns, at how long a ball needs."""
    spot = ball["spot"]
    if spot["lie"] >= ON_GREEN:
        return 0 if spot["lie"] == HOLED else 2 * int(spot["putts_left"] + spot["stymied"])
    trouble = 3 * max(0, int(spot["lie"]) - ON_FAIRWAY) + 2 * int(ball["turns_to_miss"])
    return 6 + int(spot["tens"]) // 8 + trouble


@compiled
def _stymie_leader(table: Table, legal: int) -> int:
    action, nearest = DRAW, NO_ROUTE
    for seats_left in range(1, table["players"]):
        away = _turns_away(ball_of(table, seat_on_left(table, table["to_move"], seats_left)))
        if legal >> seats_left & 1 and away < nearest:
            action, nearest = seats_left, away
    return action


@compiled
def _worst_hazard(cards: int) -> int:
    for hazards in (1 << MISSED_PUTT, STROKE_CANCELLERS, 1 << BAD_BUNKER, 1 << STREAM, 1 << BUNKER):
        if cards & hazards:
            return lowest_bit(cards & hazards)
    return lowest_bit(cards & _ROUGH) if cards & _ROUGH else 0


@compiled
def _attack_pays(table: Table, hazard: int, own_turns: int) -> bool:
    """Whether a hazard is worth the turn that it costs."""
    if side_count(table) == 2 and table["partners"] != OWN_BALL:
        return True
    if table["scoring"] == BY_STROKES:  # Turns are free.
        return True
    seat = table["to_move"]
    target = _turns_away(ball_of(table, seat_before(table, seat)))
    if table["partners"] == OWN_BALL:
        # Behind its partner, its own turns matter little, so it spends them on defence.
        partner = _turns_away(ball_of(table, seat_on_left(table, seat, 2)))
        return partner < 2 * own_turns or target <= 2 * own_turns + 2
    return target <= 2 * own_turns


@compiled
def _heuristic(table: Table, spot: Spot, hand: Hand, legal: int, pack: PackRecord) -> int:
    cards = legal >> CARD_ACTIONS
    hazard = _worst_hazard(cards)
    if hazard == MISSED_PUTT and table["holed_order"][seat_before(table, table["to_move"])]:
        return _action(hazard)
    holing = _holing_card(spot, cards)
    if holing:
        return _action(holing)
    if spot["lie"] == ON_GREEN:
        turns, stroke = putting_turns(hand, spot["putts_left"]), PUTT if cards & 1 << PUTT else 0
    else:
        turns, stroke = best_route(spot, hand, pack)
    if hazard and _attack_pays(table, hazard, turns):
        return _action(hazard)
    if legal & _STYMIES:
        return _stymie_leader(table, legal)
    may_draw = legal & 1 << DRAW
    if may_draw and table["scoring"] == BY_STROKES and table["pack_size"] and turns > 2:
        return DRAW  # Draws are free, so it waits for a better hand.
    if turns >= NO_ROUTE:
        # With no card to wait for, or a partner who may hold the next one, it gets close.
        presses_on = table["partners"] == ALTERNATE or table["pack_size"] == 0
        stroke = _nearest_club(spot, cards, pack, 0 if presses_on else _SAFE_LAY_UP)
        if not stroke and not may_draw:
            stroke = _nearest_club(spot, cards, pack, 0)
    return _action(stroke)


@kernel
def _choose(
    policy: int,
    holes: np.ndarray,
    packs: np.ndarray,
    masks: np.ndarray,
    keys: np.ndarray,
    actions: np.ndarray,
) -> None:
    for row in range(len(holes)):
        hole, legal = holes[row], mask_bits(masks[row])
        action = policy_action(policy, hole["table"], hole["hands"][0], legal, packs[0], keys[row])
        # A caller's mask may allow less than the rules do.
        actions[row] = action if legal >> action & 1 else random_action(legal, keys[row])


class CompiledPolicy(Agent):
    """An agent that Kargo's Gymnasium envs can also run inside their own kernel."""

    game: Kargo
    cost = COMPILED_COST
    policy: int

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        holes, actions = holes_of(observations, self.game.settings), np.empty(len(masks), np.int64)
        _choose(self.policy, holes, self.game.pack.records, masks, keys, actions)
        return actions


class Greedy(CompiledPolicy):
    """Plays whichever stroke leaves its ball nearest, or else draws. Never attacks."""

    policy = GREEDY


class Heuristic(CompiledPolicy):
    """Plans up to four clubs ahead, and attacks when that costs the other side more."""

    policy = HEURISTIC


class Passive(Agent):
    """Draws whenever it may, and otherwise takes its first legal action."""

    cost = COMPILED_COST

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return masks.argmax(axis=1)
