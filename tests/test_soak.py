import numpy as np
import pytest

from golf_envs.games.registry import make_game
from scripts import soak


@pytest.mark.parametrize("runs", [soak.golf_runs, soak.kargo_runs])
def test_a_short_soak_finishes_episodes_and_finds_nothing(runs, monkeypatch):
    monkeypatch.setattr(soak, "BATCH", 16)
    monkeypatch.setattr(soak, "SIMULATED", 16)
    assert sum(next(run) for run in runs(0) for _ in range(20)) > 100


def lose_a_card(game, states, masks):
    if game.name == "kargo":
        states["hole"]["table"]["pack_size"][2] -= 1
    else:
        states["hole"]["view"]["stock_left"][2] -= 1


def empty_a_mask(game, states, masks):
    masks[2] = 0


def go_on_for_ever(game, states, masks):
    states["moves"][2] = 10**6


@pytest.mark.parametrize("name", ["golf", "kargo"])
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [(lose_a_card, "cards"), (empty_a_mask, "mask"), (go_on_for_ever, "does not end")],
)
def test_a_broken_invariant_is_reported_with_its_seed(name, spoil, fault):
    game = make_game(name)
    states = game.start(np.arange(4), 0)
    observations, masks = game.observe(states)
    spoil(game, states, masks)
    with pytest.raises(SystemExit, match=f"seed 2, episode 0, .*{fault}"):
        soak.check(game, states, observations, masks, states["over"])
