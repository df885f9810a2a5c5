"""Planning a way to the hole with the clubs in hand.

A set of distances is one integer with a bit for each ten yards. Its lowest bits stand for
overshoots, so that shifting a set by a club's length gives all the distances from which that club
lands in it, short or long.
"""

import numpy as np

from golf_envs.core.intrinsics import lowest_bit
from golf_envs.core.jit import compiled
from golf_envs.games.kargo.rules.cards import (
    GREEN_TENS,
    HOLED_APPROACH,
    ON_FAIRWAY,
    PUTT,
    SUNK_PUTT,
    PackRecord,
)
from golf_envs.games.kargo.rules.state import Hand, Spot

NO_ROUTE = 99
MISSING_PUTT_TURNS = 3
"""About the draws that it takes to find a putt."""

_OVERSHOOT = 10
_FARTHEST = 62 - _OVERSHOOT
_PIN = 1 << _OVERSHOOT
_GREEN = (1 << 2 * GREEN_TENS + 1) - 1 << _OVERSHOOT - GREEN_TENS
_OFF_GREEN = _OVERSHOOT + GREEN_TENS + 1
_MIRRORED = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)])

Reach = tuple[int, int, int, int]
"""The distances from which a target can be reached in 0, 1, 2 and 3 strokes."""


@compiled
def _struck_from(targets: int, tens: int) -> int:
    ahead = (targets & (1 << 63 - tens) - 1) << tens >> _OFF_GREEN
    return ahead << _OFF_GREEN | _MIRRORED[np.uint64(ahead & 255)]


@compiled
def _with_club(reach: Reach, tens: int) -> Reach:
    none, one, two, three = reach
    return (
        none,
        one | _struck_from(none, tens),
        two | _struck_from(one, tens),
        three | _struck_from(two, tens),
    )


@compiled
def _strokes_from(reach: Reach, tens: int) -> int:
    here = 1 << tens + _OVERSHOOT if tens <= _FARTHEST else 0
    none, one, two, three = reach
    strokes = 3 if three & here else NO_ROUTE
    strokes = 2 if two & here else strokes
    strokes = 1 if one & here else strokes
    return 0 if none & here else strokes


@compiled
def putting_turns(hand: Hand, putts_needed: int) -> int:
    if hand["counts"][SUNK_PUTT]:
        return 1
    return putts_needed + MISSING_PUTT_TURNS * max(0, putts_needed - int(hand["counts"][PUTT]))


@compiled
def best_route(spot: Spot, hand: Hand, pack: PackRecord) -> tuple[int, int]:
    """The turns that holing out should take by up to four clubs, and the club to play first.

    Clubs go longest first, but for one that recovers from a hazard.
    """
    playable = hand["held"] & pack["playable_from"][np.uint64(spot["lie"])]
    if playable == 0:
        return NO_ROUTE, 0
    to_pin, to_green = (_PIN, 0, 0, 0), (_GREEN, 0, 0, 0)
    later = hand["held"] & pack["playable_from"][ON_FAIRWAY]
    waiting = later & ~playable
    while waiting:
        tens = pack["tens"][np.uint64(lowest_bit(waiting))]
        to_pin, to_green = _with_club(to_pin, tens), _with_club(to_green, tens)
        waiting &= waiting - 1
    from_pin = 0 if hand["counts"][HOLED_APPROACH] else putting_turns(hand, 1)
    from_green = putting_turns(hand, 2)
    fewest, first = NO_ROUTE, 0
    while playable:
        club = lowest_bit(playable)
        tens = pack["tens"][np.uint64(club)]
        left = abs(int(spot["tens"]) - tens)
        for _ in range(hand["counts"][np.uint64(club)]):
            turns = 1 + min(
                _strokes_from(to_pin, left) + from_pin, _strokes_from(to_green, left) + from_green
            )
            if turns < fewest:
                fewest, first = turns, club
            if later >> club & 1:
                to_pin, to_green = _with_club(to_pin, tens), _with_club(to_green, tens)
        playable &= playable - 1
    return fewest, first
