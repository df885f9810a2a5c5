"""Golf solved by trying everything, in exact fractions. Only small positions are practical."""

import copy
import random
from fractions import Fraction

from tests.reference.golf import DRAW, RANKS, GolfHole

# Packs of few ranks give long runs, and the second has every way round the corner.
PACKS = (RANKS, "A23JQK", "456789T")


def small_board(seed, cards, stock):
    generator = random.Random(seed)
    pack = [rank + suit for rank in generator.choice(PACKS) for suit in "CDHS"]
    generator.shuffle(pack)
    columns = [[] for _ in range(7)]
    for _ in range(cards):
        generator.choice([column for column in columns if len(column) < 5]).append(pack.pop())
    return board_text(columns, pack.pop(), pack[:stock])


def board_text(columns, top, stock):
    lines = [" ".join(["Talon:", *stock]), f"Foundations: {top}"]
    return "\n".join(lines + [" ".join(column) or ":" for column in columns])


def after(hole, action, drawn=0):
    """The hole after an action. A draw takes the card at place `drawn` of the stock."""
    hole = copy.copy(hole)
    hole.columns = [list(column) for column in hole.columns]
    hole.stock = hole.stock[drawn : drawn + 1] + hole.stock[:drawn] + hole.stock[drawn + 1 :]
    hole.play(action)
    return hole


def replay(board, actions, **options):
    hole = GolfHole(board, **options)
    for action in actions:
        hole.play(action)
    return hole


class Search:
    """`draws` is "known", "hidden", or "independent" with the odds of the stock first seen."""

    def __init__(self, draws, objective="score"):
        self.draws, self.objective = draws, objective
        self.values, self.odds = {}, None

    def action_values(self, hole):
        self.odds = self.odds or list(hole.stock)
        values = {}
        for action in hole.legal():
            if action != DRAW or self.draws == "known":
                outcomes = [after(hole, action)]
            elif self.draws == "hidden":
                outcomes = [after(hole, DRAW, place) for place in range(len(hole.stock))]
            else:
                outcomes = [after(hole, DRAW) for _ in self.odds]
                for outcome, card in zip(outcomes, self.odds, strict=True):
                    outcome.top = card
            values[action] = Fraction(sum(map(self.value, outcomes)), len(outcomes))
        return values

    def value(self, hole):
        stock = sorted(card[0] for card in hole.stock)
        key = (*map(len, hole.columns), hole.top[0], *stock)
        if key not in self.values:
            ending = hole.score if self.objective == "score" else int(hole.score <= 0)
            best = min if self.objective == "score" else max
            self.values[key] = best(self.action_values(hole).values(), default=ending)
        return self.values[key]
