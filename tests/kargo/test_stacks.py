from collections import Counter

import pytest

from golf_envs.games.kargo.rules.stacks import stacks_of
from tests.recording.games import FORMATS, kargo_hand, played


def stacks(history):
    names = history.game.pack.names
    return [[names[card] for card in stack] for stack in stacks_of(history.states[0])]


def test_hazards_and_stymies_lie_on_their_victims():
    history = kargo_hand(
        [["drive 250", "stream"], ["drive 240", "stymie", "putt"], ["iron 150"]],
        "drive 250, drive 240, iron 150, stream, stymie 2",
        course=[250],
    )
    assert stacks(history) == [
        ["drive 250", "stymie"],
        ["drive 240", "putt"],
        ["iron 150", "stream"],
    ]


def test_a_holed_approach_lies_on_its_club():
    history = kargo_hand([["holed approach", "iron 150"], []], "holed approach", course=[150])
    assert stacks(history) == [["iron 150", "holed approach"], []]


def test_two_holed_approaches_each_lie_on_their_own_club():
    cards = {"clubs": {"iron": [150, 100, 50]}, "cards": {"holed approach": 2}}
    history = kargo_hand(
        [["holed approach", "iron 150"], ["holed approach", "iron 100", "iron 50"]],
        "holed approach, iron 100, holed approach",
        course=[150],
        cards=cards,
        hand_size=1,
        scoring="strokes",
    )
    assert stacks(history) == [
        ["iron 150", "holed approach"],
        ["iron 100", "iron 50", "holed approach"],
    ]


def test_partners_with_one_ball_share_a_stack():
    hands = [["iron 150"], ["spoon 170"], ["iron 140"], ["bunker"]]
    history = kargo_hand(hands, "iron 150, spoon 170, iron 140, bunker", partners="alternate")
    assert stacks(history) == [["iron 150", "iron 140", "bunker"], ["spoon 170"]]


@pytest.mark.parametrize("form", [form for form in FORMATS if FORMATS[form][0] == "kargo"])
def test_the_stacks_hold_just_the_cards_played_in_this_hole(form):
    name, options = FORMATS[form]
    for move in played(name, options | {"holes": 6}).moves:
        counts = move.after[0]["hole"]["table"]["played"].tolist()
        stacked = Counter(card for stack in stacks_of(move.after[0]) for card in stack)
        assert stacked == Counter(dict(enumerate(counts)))
