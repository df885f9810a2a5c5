"""The cards that lie on each ball's stack. The rules keep only what follows from them."""

import numpy as np

from golf_envs.kargo.cards import (
    CARD_ACTIONS,
    FIRST_CLUB,
    HOLED_APPROACH,
    MISSED_PUTT,
    PUTT,
    STYMIE,
)
from golf_envs.kargo.state import ALTERNATE, MAX_PLAYERS


def ball_count(table: np.void) -> int:
    """Seat n plays ball n modulo this."""
    return 2 if table["partners"] == ALTERNATE else int(table["players"])


def stacks_of(state: np.void) -> list[list[int]]:
    """Each ball's stack, bottom card first: its own strokes, and what opponents laid on them."""
    table = state["hole"]["table"]
    balls, unplaced = ball_count(table), table["played"].copy()
    stacks: list[list[int]] = [[] for _ in range(balls)]
    for play in state["plays"][: state["play_count"]].tolist():
        action, seat = divmod(play, MAX_PLAYERS)
        card = action - CARD_ACTIONS
        if card <= STYMIE:
            stacks[seat % balls].append(PUTT)
            stacks[(seat + action) % balls].append(STYMIE)
        else:
            is_hazard = MISSED_PUTT <= card < FIRST_CLUB
            stacks[(seat - is_hazard) % balls].append(card)
            unplaced[card] -= 1
    # A holed approach takes a club with it, which its action does not name.
    clubs = np.repeat(np.arange(len(unplaced)), unplaced).tolist()
    approaches = (stack for stack in stacks if stack[-1:] == [HOLED_APPROACH])
    for stack, club in zip(approaches, filter(lambda card: card >= FIRST_CLUB, clubs), strict=True):
        stack.insert(-1, club)
    return stacks
