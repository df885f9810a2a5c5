"""Who sits where, on which side, and with which ball (rules 2 and 19)."""

import numpy as np

from golf_envs.core.jit import compiled
from golf_envs.games.kargo.rules.state import ALTERNATE, SINGLES, Ball, Table


@compiled
def seat_on_left(table: Table, seat: int, seats: int) -> int:
    other = int(seat) + int(seats)
    return other - int(table["players"]) if other >= table["players"] else other


@compiled
def seat_before(table: Table, seat: int) -> int:
    return seat_on_left(table, seat, table["players"] - 1)


@compiled
def side_of(table: Table, seat: int) -> int:
    return int(seat) if table["partners"] == SINGLES else int(seat) & 1


@compiled
def side_count(table: Table) -> int:
    return int(table["players"]) if table["partners"] == SINGLES else 2


@compiled
def ball_of(table: Table, seat: int) -> Ball:
    return table["balls"][np.uint64(seat & 1 if table["partners"] == ALTERNATE else seat)]
