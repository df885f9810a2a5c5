"""Putting chosen cards in the hands and the pack: set-ups, and redeals of the hidden cards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from golf_envs.core.checks import is_list, one_of, shown, whole_number
from golf_envs.core.jit import kernel
from golf_envs.core.streams import branch, shuffle
from golf_envs.games.kargo.rules import rules
from golf_envs.games.kargo.rules.cards import MAX_KINDS
from golf_envs.games.kargo.rules.packs import Pack, plain_name


def hand_of(hole: np.void, seat: int) -> list[int]:
    return np.repeat(np.arange(MAX_KINDS), hole["hands"][seat]["counts"]).tolist()


def pile_of(hole: np.void) -> list[int]:
    """The draw pile, from the top."""
    return hole["pile"][: hole["table"]["pack_size"]][::-1].tolist()


def _give(holes: np.ndarray, seat: int, cards: Sequence[int]) -> None:
    holes["hands"]["counts"][:, seat] = np.bincount(np.array(cards, int), minlength=MAX_KINDS)
    holes["hands"]["held"][:, seat] = sum(1 << card for card in set(cards))
    holes["table"]["hand_sizes"][:, seat] = len(cards)


def _stack(holes: np.ndarray, cards: Sequence[int]) -> None:
    holes["pile"][:, : len(cards)] = cards[::-1]
    holes["table"]["pack_size"] = len(cards)


def set_up(
    states: np.ndarray, options: Mapping[str, Any], pack: Pack, players: int, hand_size: int
) -> None:
    holes = states["hole"]
    if "dealer" in options:
        dealer = whole_number("dealer", options["dealer"], 0, players - 1)
        states["to_move"] = holes["table"]["to_move"] = holes["table"]["dealer"] = dealer
    if "hands" not in options:
        if "pack" in options:
            raise ValueError("a set-up that gives 'pack' must give 'hands' too; None is any hand")
        return
    given = options["hands"]
    if not is_list(given):
        raise TypeError(f"hands must be a list with one list of cards a seat, not {shown(given)}")
    if len(given) != players:
        raise ValueError(f"hands must list {players} hands, one a seat, not {len(given)}")
    unnamed = np.array([names is None for names in given])
    hands = [_cards(f"hands[{seat}]", names, pack) for seat, names in enumerate(given)]
    named_pile = options.get("pack", None if unnamed.any() else [])
    pile = _cards("pack", named_pile, pack)
    named = Counter(card for cards in (*hands, pile) for card in cards)
    for card, copies in named.items():
        if copies > pack.counts[card]:
            raise ValueError(
                f"the set-up names {pack.names[card]!r} {copies} times, "
                f"and the pack has {pack.counts[card]}"
            )
    if not unnamed.any() and named_pile is not None:
        lay_out(holes, hands, pile)
        return
    rest = list((Counter(dict(enumerate(pack.counts))) - named).elements())
    if len(rest) < hand_size * unnamed.sum():
        raise ValueError(
            f"the set-up leaves {len(rest)} cards, and each hand that is None needs {hand_size}"
        )
    lay_out(holes, hands, rest)
    _deal_from_pile(states, np.where(unnamed, hand_size, 0).astype(np.int64))
    if named_pile is not None:
        _stack(holes, pile)


@kernel
def _deal_from_pile(states: np.ndarray, sizes: np.ndarray) -> None:
    for row in range(len(states)):
        hole = states[row]["hole"]
        shuffle(hole["pile"], int(hole["table"]["pack_size"]), branch(states[row]["key"], 0))
        for seat in range(len(sizes)):
            for _ in range(sizes[seat]):
                rules.draw(hole, seat)


def lay_out(holes: np.ndarray, hands: Sequence[Sequence[int]], pile: Sequence[int]) -> None:
    for seat, cards in enumerate(hands):
        _give(holes, seat, cards)
    _stack(holes, pile)


def _cards(place: str, names: Any, pack: Pack) -> list[int]:
    if names is None:
        return []
    if not is_list(names) or not all(isinstance(name, str) for name in names):
        raise TypeError(f"{place} must be a list of card names, or None, not {shown(names)}")
    return [
        pack.names.index(one_of(f"card in {place}:", plain_name(name), pack.names))
        for name in names
    ]


def redeal(holes: np.ndarray, viewer: int, generator: np.random.Generator) -> None:
    """Shuffle the other hands and the pack of one hole together, and deal them out again."""
    hole = holes[0]
    others = [seat for seat in range(hole["table"]["players"]) if seat != viewer]
    # Sorted, so that the result owes nothing to where the cards truly were.
    hidden = sorted(pile_of(hole) + [card for seat in others for card in hand_of(hole, seat)])
    generator.shuffle(hidden)
    for seat in others:
        _give(holes, seat, [hidden.pop() for _ in range(hole["table"]["hand_sizes"][seat])])
    _stack(holes, hidden)
