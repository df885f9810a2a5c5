"""The cards that lie on each ball's stack. The rules keep only what follows from them."""

import numpy as np

from golf_envs.games.kargo.rules.cards import (
    CARD_ACTIONS,
    DRAW,
    FIRST_CLUB,
    HOLED_APPROACH,
    MISSED_PUTT,
    PUTT,
    STYMIE,
)
from golf_envs.games.kargo.rules.match import PASS
from golf_envs.games.kargo.rules.state import ALTERNATE, MAX_PLAYERS


def ball_count(table: np.void) -> int:
    """Seat n plays ball n modulo this."""
    return 2 if table["partners"] == ALTERNATE else int(table["players"])


def stacks_of(state: np.void) -> list[list[int]]:
    """Each ball's stack, bottom card first: its own strokes, and what opponents laid on them."""
    table = state["hole"]["table"]
    balls = ball_count(table)
    stacks: list[list[int]] = [[] for _ in range(balls)]
    for move in state["log"][: state["move_count"]].tolist():
        action, seat = divmod(move, MAX_PLAYERS)
        card = action - CARD_ACTIONS
        if action in (DRAW, PASS):
            continue
        if card <= STYMIE:
            stacks[seat % balls].append(PUTT)
            stacks[(seat + action) % balls].append(STYMIE)
        elif card == HOLED_APPROACH:
            stacks[seat % balls] += [int(table["approach_clubs"][seat]), card]
        else:
            is_hazard = MISSED_PUTT <= card < FIRST_CLUB
            stacks[(seat - is_hazard) % balls].append(card)
    return stacks
