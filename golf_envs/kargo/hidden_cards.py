"""Making up the deal and the draws that a seat did not see, so that every move made was legal.

Drawing can say something: under `no_stalling`, a player who drew on the tee held no useful card.
Dealing until that holds, as `imagine` does, can fail where there are many such draws; this cannot.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from golf_envs.core.jit import kernel
from golf_envs.core.layout import Fields
from golf_envs.kargo import rules
from golf_envs.kargo.cards import CARD_ACTIONS, DRAW, HOLED_APPROACH, PUTT, STYMIE
from golf_envs.kargo.game import Kargo
from golf_envs.kargo.seats import ball_of
from golf_envs.kargo.state import Hole

_DEALT, _NOBODY = -1, -1


def fitting_history(
    game: Kargo, start: np.ndarray, seen: Fields, viewer: int, generator: np.random.Generator
) -> list[int]:
    """A hole so far: each hand, lowest card first, then each action, and after a draw its card.

    `start` is a state at the hole's start, and `seen` the viewer's fields with `recall="history"`.
    """
    codes = seen.moves[seen.moves > 0].astype(np.int64) - 1
    actions = np.where(codes < len(game.action_names), codes, DRAW)
    movers = (seen.movers[: len(codes)] - 1 + viewer) % game.players
    clubs = np.roll(seen.approach_club, viewer).astype(np.int64) - 1
    denied = np.zeros(len(actions), np.int64)
    _denied_cards(start["hole"].copy(), game.pack.records, actions, clubs.clip(0), denied)

    # A place is one card of a seat's deal, one draw, or one card still in the pile.
    draws = np.flatnonzero(codes == DRAW)
    owners = np.append(np.repeat(range(game.players), game.hand_size), movers[draws])
    times = np.append([_DEALT] * game.players * game.hand_size, draws)
    own = np.repeat(range(len(game.pack.names)), seen.opening_hand).tolist()
    own += (seen.drawn[seen.drawn > 0] - 1).tolist()
    if len(own) != np.count_nonzero(owners == viewer):
        raise ValueError(f"this hole did not start from a deal of {game.hand_size} cards each")
    spent = [
        (card, mover, time)
        for time, (action, mover) in enumerate(zip(actions.tolist(), movers.tolist(), strict=True))
        if mover != viewer
        for card in _cards_spent(action, clubs[mover])
    ]
    known = np.bincount([*own, *(card for card, _, _ in spent)], minlength=len(game.pack.names))
    unseen = np.repeat(range(len(known)), game.pack.counts - known)
    cards, players, played_at = np.array(
        [*spent, *((card, _NOBODY, len(actions)) for card in unseen)], int, ndmin=2
    ).T

    hidden = owners != viewer
    fits = np.empty((len(cards), len(cards)), bool)
    fits[:] = (players == _NOBODY)[:, None]
    for place, (owner, time) in enumerate(zip(owners[hidden], times[hidden], strict=True)):
        later = np.flatnonzero((movers == owner) & (np.arange(len(actions)) > time))
        held_when_denied = (denied[later] >> cards[:, None] & 1) & (later < played_at[:, None])
        fits[:, place] |= (players == owner) & (time < played_at)
        fits[:, place] &= ~held_when_denied.any(axis=1)
    # With random costs, the cheapest way to fill the places owes nothing to the true one.
    chosen = linear_sum_assignment(np.where(fits, generator.random(fits.shape), np.inf).T)[1]
    filled = np.empty(len(owners), int)
    filled[~hidden], filled[hidden] = own, cards[chosen[: hidden.sum()]]

    hands, drawn = np.split(filled, [game.players * game.hand_size])
    moves = np.insert(actions, draws + 1, drawn)
    return [*np.sort(hands.reshape(game.players, -1)).ravel().tolist(), *moves.tolist()]


def _cards_spent(action: int, approach_club: int) -> tuple[int, ...]:
    card = action - CARD_ACTIONS
    if card <= STYMIE:
        return () if action == DRAW else (PUTT, STYMIE)
    return (card, approach_club) if card == HOLED_APPROACH else (card,)


@kernel
def _denied_cards(
    holes: np.ndarray, packs: np.ndarray, actions: np.ndarray, clubs: np.ndarray, denied: np.ndarray
) -> None:
    """For each move, the cards that its maker cannot have held. It plays the moves on the hole."""
    hole: Hole = holes[0]
    table, pack = hole["table"], packs[0]
    for time in range(len(actions)):
        seat, action = table["to_move"], actions[time]
        if action == DRAW:
            for card in range(pack["kinds"]):
                denied[time] |= (~rules.legal_actions(table, 1 << card, pack) >> DRAW & 1) << card
        elif action == HOLED_APPROACH + CARD_ACTIONS:  # It takes the lowest club that fits.
            spot, club = ball_of(table, seat)["spot"], 1 << clubs[seat]
            denied[time] = rules.exact_clubs(spot, club - 1, pack)
            hole["hands"][seat]["held"] = club
        rules.play(hole, pack, action)
