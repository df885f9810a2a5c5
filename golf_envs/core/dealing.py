"""The chances in a deal, one card at a time."""

from collections.abc import Sequence
from functools import lru_cache
from math import comb, prod

Cards = tuple[int, ...]


@lru_cache(maxsize=10_000)
def next_card_chances(counts: Cards, hand_size: int, dealt: Cards) -> tuple[tuple[int, float], ...]:
    """The cards that can follow `dealt`, with their chances, if each hand comes lowest card first.

    Dealt in any order, a hand of eight would stand in the tree thousands of times.
    """
    in_full_hands = len(dealt) - len(dealt) % hand_size
    left = [count - dealt[:in_full_hands].count(card) for card, count in enumerate(counts)]
    begun = dealt[in_full_hands:]
    cards = range(begun[-1] if begun else 0, len(counts))
    hands = {card: _hands_that_begin((*begun, card), left, hand_size) for card in cards}
    total = sum(hands.values())
    return tuple((card, count / total) for card, count in hands.items() if count)


def _hands_that_begin(begun: Cards, left: Sequence[int], size: int) -> int:
    last = begun[-1]
    lower = prod(comb(left[card], begun.count(card)) for card in set(begun) - {last})
    held, wanted, higher = begun.count(last), size - len(begun), sum(left[last + 1 :])
    return lower * sum(
        comb(left[last], held + more) * comb(higher, wanted - more) for more in range(wanted + 1)
    )
