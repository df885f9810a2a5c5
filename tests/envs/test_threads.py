import multiprocessing
import threading

import gymnasium as gym
import numpy as np
import pytest

from golf_envs import make_agent
from golf_envs.envs.threads import ROWS_A_THREAD, sum_in_threads

ENVS = 3 * ROWS_A_THREAD + 5


def first_legal(observations, masks, keys):
    return masks.argmax(axis=1)


def played(env_id, threads, steps=40, **options):
    env = gym.make_vec(f"golf_envs:{env_id}", ENVS, threads=threads, holes=1, **options)
    (observations, info), agent = env.reset(seed=1), make_agent("random", env)
    for _ in range(steps):
        observations, *others, info = env.step(agent.act(observations, info["action_mask"]))
    return env.get_state(), observations, others, info


@pytest.mark.parametrize(
    ("env_id", "options"),
    [("GolfSolitaire-v0", {}), ("Kargo-v0", {}), ("Kargo-v0", {"opponents": first_legal})],
)
def test_threads_change_no_result(env_id, options):
    np.testing.assert_equal(played(env_id, 3, **options), played(env_id, 1, **options))


def test_each_row_goes_to_one_of_several_threads():
    def note(rows):
        rows += threading.get_ident()
        return len(rows)

    rows = np.zeros(ENVS, np.uint64)
    assert sum_in_threads(2, note, (), [rows]) == ENVS
    assert rows.all() and len(set(rows)) == 2


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_a_worker_can_use_threads_after_its_parent_has(method):
    expected = played("GolfSolitaire-v0", 2, steps=3)
    with multiprocessing.get_context(method).Pool(1) as pool:
        result = pool.apply_async(played, ("GolfSolitaire-v0", 2, 3)).get(timeout=300)
    np.testing.assert_equal(result, expected)


def test_a_bad_thread_count_is_refused():
    with pytest.raises(ValueError, match="threads must be from 1"):
        gym.make_vec("golf_envs:GolfSolitaire-v0", 2, threads=0)
