"""The value of drawing, in two rows of stocks at once.

Drawing a lane card leads to another lane of the same row, so a row takes five passes: pass k
settles the lanes with k such cards. A pass reads only lanes with an even number of cards and writes
only odd ones, or the reverse. So one vector holds the even lanes of both rows, and one the odd.
"""

from typing import TypeAlias

from golf_envs.core.jit import compiled
from golf_envs.games.golf.solvers.lanes import LANES, Lanes, add, divide, filled, maximum, picker

Pair: TypeAlias = tuple[Lanes, Lanes]

# By parity, then lane: its source in the two rows. A lane's place tells all but its lowest bit.
_HALVES = [[n for n in range(2 * LANES) if (n % LANES).bit_count() % 2 == odd] for odd in (0, 1)]
_even_lanes, _odd_lanes = map(picker, _HALVES)
_first_row, _second_row = (
    picker([(_HALVES[0] + _HALVES[1]).index(start + lane) for lane in range(LANES)])
    for start in (0, LANES)
)


def _less_bit(bit: int, odd: int) -> list[int]:
    """For each lane of one parity: the other's lane without the bit, or else a zero to pick."""
    return [
        _HALVES[1 - odd].index(lane ^ 1 << bit) if lane >> bit & 1 else LANES + place
        for place, lane in enumerate(_HALVES[odd])
    ]


_even_less_first, _odd_less_first = (picker(_less_bit(0, odd)) for odd in (0, 1))
_less_second, _less_third, _less_fourth = (picker(_less_bit(bit, 0)) for bit in (1, 2, 3))


@compiled
def average(sums: Pair, plays: tuple[Pair, ...], reciprocals: Lanes) -> Pair:
    """`sums` covers draws of the blocks' own cards. `plays` has the best play on each lane card."""
    even_sums, odd_sums = _even_lanes(sums[0], sums[1]), _odd_lanes(sums[0], sums[1])
    per_even, per_odd = _even_lanes(reciprocals, reciprocals), _odd_lanes(reciprocals, reciprocals)
    first, second, third, fourth = plays
    even_plays = (
        _even_lanes(first[0], first[1]),
        _even_lanes(second[0], second[1]),
        _even_lanes(third[0], third[1]),
        _even_lanes(fourth[0], fourth[1]),
    )
    odd_plays = (
        _odd_lanes(first[0], first[1]),
        _odd_lanes(second[0], second[1]),
        _odd_lanes(third[0], third[1]),
        _odd_lanes(fourth[0], fourth[1]),
    )
    even = odd = divide(even_sums, per_even)
    for _ in range(2):
        drawn = _odd_less_first(maximum(even, even_plays[0]), filled(0))
        odd = divide(_add_later_cards(add(odd_sums, drawn), even, even_plays), per_odd)
        drawn = _even_less_first(maximum(odd, odd_plays[0]), filled(0))
        even = divide(_add_later_cards(add(even_sums, drawn), odd, odd_plays), per_even)
    return _first_row(even, odd), _second_row(even, odd)


@compiled
def _add_later_cards(sums: Lanes, stopping: Lanes, plays: tuple[Lanes, ...]) -> Lanes:
    second = _less_second(maximum(stopping, plays[1]), filled(0))
    third = _less_third(maximum(stopping, plays[2]), filled(0))
    fourth = _less_fourth(maximum(stopping, plays[3]), filled(0))
    return add(add(sums, second), add(third, fourth))
