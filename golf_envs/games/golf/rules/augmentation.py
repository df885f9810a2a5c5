"""Golf positions with another played card on top. One plan values them all, so they come cheap."""

import numpy as np

from golf_envs.games.golf.rules.game import GolfGame
from golf_envs.games.golf.rules.observation import views_of
from golf_envs.games.golf.rules.rules import PLAYABLE_RANKS
from golf_envs.games.golf.rules.state import DRAW, LAYOUT, PACK, RANKS


def pile_ranks(observations: np.ndarray) -> np.ndarray:
    """Whether each rank, Ace first, is somewhere in the pile."""
    views = views_of(observations)
    lying = (views["columns"][..., None] == np.arange(1, RANKS + 1)).sum(axis=(1, 2))
    return lying + views["unseen"] < PACK // RANKS


def with_every_top(
    observations: np.ndarray, masks: np.ndarray, rules: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An observation and mask for each rank in each pile, and the row that they were made from."""
    rows, ranks = np.nonzero(pile_ranks(observations))
    observations, masks, tops = observations[rows], masks[rows], ranks[:, None] + 1
    observations[:, LAYOUT.slices["top"]] = tops
    exposed = views_of(observations)["columns"][:, :, 0]
    masks[:, :DRAW] = PLAYABLE_RANKS[rules, tops] >> exposed & 1
    return observations, masks, rows


def sample_every_top(
    game: GolfGame, observations: np.ndarray, masks: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A small pile gives few positions, and comes early, when a plan costs the most."""
    kept = np.flatnonzero(draws < pile_ranks(observations).mean(axis=1))
    observations, masks, rows = with_every_top(observations[kept], masks[kept], game.rules)
    return observations, masks, kept[rows]
