"""A hole tiny enough for plain Python to walk, and agents whose play can be written out by hand."""

import numpy as np

TINY = {
    "course": [80],
    "holes": 1,
    "hand_size": 2,
    "draw": "no_stalling",
    "cards": {"clubs": {"mashie": [80, 80], "niblick": [40]}, "cards": {"putt": 2, "lost ball": 1}},
}


class Lopsided:
    """Its chances depend on the observation and on the action."""

    def probabilities(self, observations, masks):
        odds = masks * (1 + (observations.sum(axis=1)[:, None] + np.arange(masks.shape[1])) % 5)
        return odds / odds.sum(axis=1, keepdims=True)


def last_legal(observation, mask):
    return int(np.flatnonzero(mask)[-1])
