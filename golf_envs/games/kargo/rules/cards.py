"""Kargo's cards and actions by number, and what each club can do.

Cards that are alike share a number. Clubs follow the other cards, shortest first.
"""

from typing import Annotated, TypedDict

from golf_envs.core.records import Int8s, Int64, Int64s, UInt8s

OTHER_CARDS = (
    "stymie",
    "holed approach",
    "putt",
    "sunk putt",
    "missed putt",
    "bunker",
    "bad bunker",
    "sliced to rough",
    "pulled to rough",
    "stream",
    "lost ball",
    "out of bounds",
)
(
    STYMIE,
    HOLED_APPROACH,
    PUTT,
    SUNK_PUTT,
    MISSED_PUTT,
    BUNKER,
    BAD_BUNKER,
    SLICED,
    PULLED,
    STREAM,
    LOST_BALL,
    OUT_OF_BOUNDS,
) = range(len(OTHER_CARDS))
FIRST_CLUB = len(OTHER_CARDS)

# Action 0 draws, 1 to 3 putt with a stymie on the player that many seats to the left, and any
# other card is played by its number plus `CARD_ACTIONS`.
DRAW = 0
CARD_ACTIONS = 3

LIES = ("tee", "fairway", "rough", "bunker", "bad bunker", "green", "holed")
ON_TEE, ON_FAIRWAY, IN_ROUGH, IN_BUNKER, IN_BAD_BUNKER, ON_GREEN, HOLED = range(len(LIES))

# Rules 8 and 11: where each club may be played from.
_OPEN_GROUND = (ON_TEE, ON_FAIRWAY)
CLUB_LIES = {
    "drive": (ON_TEE,),
    "brassie": _OPEN_GROUND,
    "spoon": _OPEN_GROUND,
    "iron": _OPEN_GROUND,
    "mashie": (*_OPEN_GROUND, IN_ROUGH),
    "mashie-niblick": (*_OPEN_GROUND, IN_ROUGH, IN_BUNKER),
    "niblick": (*_OPEN_GROUND, IN_ROUGH, IN_BUNKER, IN_BAD_BUNKER),
}

# Compiled code measures in tens of yards.
GREEN_TENS = 2
MAX_CLUB_TENS = 40
MAX_HOLE_TENS = 100

MAX_KINDS = 60
"""So that a set of cards or of actions fits in one integer, a bit each."""
MAX_CARDS = 120


class PackRecord(TypedDict):
    kinds: Int64
    size: Int64
    playable_from: Annotated[Int64s, len(LIES)]  # Sets of clubs.
    covering: Annotated[Int64s, MAX_HOLE_TENS + 1]  # Sets of clubs, by exact distance.
    nearer_from: Annotated[Int64s, MAX_HOLE_TENS + 1]  # By distance: clubs that would shorten it.
    tens: Annotated[Int64s, MAX_KINDS]
    counts: Annotated[Int8s, MAX_KINDS]
    cards: Annotated[UInt8s, MAX_CARDS]
