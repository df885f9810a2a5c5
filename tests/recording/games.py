"""Games in every format, for the tests of pictures, saving and playing."""

import numpy as np

from golf_envs.recording import History

FORMATS = {
    "golf": ("golf", {"holes": 2, "stock_bonus": True, "rules": "wrap"}),
    "golf match": ("golf_match", {"players": 3, "holes": 2}),
    "golf same deal": ("golf_match", {"holes": 2, "same_deal": True, "scoring": "holes"}),
    "solo": ("kargo", {"players": 1, "holes": 2}),
    "two": ("kargo", {"holes": 2}),
    "three": ("kargo", {"players": 3, "holes": 2, "scoring": "strokes"}),
    "four": ("kargo", {"players": 4, "holes": 2, "course": [30, 1000], "first_hole": "random"}),
    "own ball": ("kargo", {"players": 4, "holes": 2, "partners": "own_ball", "scoring": "turns"}),
    "alternate": ("kargo", {"players": 4, "holes": 2, "partners": "alternate"}),
}


def played(name, options, seed=0, moves=10_000, **more):
    """A game of random legal moves."""
    history, chance = History(name, options, seed=seed, **more), np.random.default_rng(seed)
    while not history.over and len(history.moves) < moves:
        history.play(chance.choice(history.legal_actions()))
    return history


def kargo_hand(hands, moves="", pack=(), **options):
    """A first hole with chosen cards, dealt by seat 0."""
    set_up = {"dealer": 0, "hands": hands, "pack": list(pack)}
    history = History("kargo", {"players": len(hands), "holes": 1} | options, set_up=set_up)
    for move in filter(None, moves.split(", ")):
        history.play(move)
    return history
