import time

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_util import make_vec_env

from golf_envs.training import SB3VecEnv

GOLF, KARGO = "golf_envs:GolfSolitaire-v0", "golf_envs:Kargo-v0"


@pytest.mark.filterwarnings("error", "ignore:.*Kargo-v0 is out of date")
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GOLF, {"holes": 2}),
        (KARGO, {"holes": 1, "players": 4}),
        (GOLF, {"observation": "floats", "max_episode_steps": 27}),
    ],
)
def test_equals_dummy_vec_env_step_for_step(env_id, options):
    began = time.time()
    ours = SB3VecEnv(*(gym.make_vec(env_id, size, **options) for size in (2, 3)))
    theirs = make_vec_env(env_id, 5, seed=7, env_kwargs=options)
    ours.seed(7)
    assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]
    assert is_masking_supported(ours)
    np.testing.assert_array_equal(ours.reset(), theirs.reset())
    generator, episodes = np.random.default_rng(0), 0
    for _ in range(200):
        masks = get_action_masks(theirs)
        np.testing.assert_array_equal(get_action_masks(ours), masks)
        actions = (generator.random(masks.shape) + 0.97 * masks).argmax(axis=1)
        *arrays, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        np.testing.assert_equal(arrays, expected)
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
        for env in np.flatnonzero(arrays[2]):
            totals, expected_totals = infos[env].pop("episode"), expected_infos[env].pop("episode")
            assert totals["r"] == pytest.approx(expected_totals["r"], abs=1e-6)
            assert totals["l"] == expected_totals["l"]
            assert 0 < totals["t"] <= time.time() - began
            np.testing.assert_equal(infos[env], expected_infos[env])
            episodes += 1
    assert episodes > 10


def test_a_bad_action_in_one_part_changes_no_part():
    env = SB3VecEnv(gym.make_vec(GOLF, 2), gym.make_vec(GOLF, 2))
    env.reset()
    before = [part.get_state() for part in env.parts]
    with pytest.raises(ValueError, match="action must be from 0 to 7"):
        env.step(np.array([7, 7, 7, 8]))
    assert [part.get_state() for part in env.parts] == before


def test_only_native_envs_of_one_game_are_taken():
    with pytest.raises(TypeError, match="make_vec"):
        SB3VecEnv(gym.make(GOLF))
    with pytest.raises(ValueError, match="same observations"):
        SB3VecEnv(gym.make_vec(GOLF, 1), gym.make_vec(KARGO, 1))
