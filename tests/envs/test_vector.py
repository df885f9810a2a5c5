import copy
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from golf_envs import MaskInObservation
from golf_envs.envs.vector import VectorEnv
from tests.tables import ANY_HOLE, assert_same, label, random_actions

GOLF, KARGO = "golf_envs:GolfSolitaire-v0", "golf_envs:Kargo-v0"
ENVS = [
    (GOLF, {}),
    (GOLF, {"rules": "wrap", "holes": 2, "stock_bonus": True, "open_stock": True}),
    (GOLF, {"reward": "win", "deals": [1, 2, 906]}),
    (KARGO, {"holes": 1, **ANY_HOLE}),
    (KARGO, {"holes": 1, "players": 1}),
    (KARGO, {"holes": 2, "players": 3, "seat": 2, "opponents": ["random", "ismcts@budget=4"]}),
    (KARGO, {"holes": 1, "players": 4, "partners": "alternate", "scoring": "turns"}),
    (GOLF, {"max_episode_steps": 27}),
    (KARGO, {"holes": 1, "max_episode_steps": 5}),
]
both_games = pytest.mark.parametrize("name", [GOLF, KARGO])


def native_and_sync(name, mode=AutoresetMode.NEXT_STEP, count=4, **options):
    return (
        gym.make_vec(name, count, autoreset_mode=mode, **options),
        gym.make_vec(name, count, "sync", vector_kwargs={"autoreset_mode": mode}, **options),
    )


def reset_both(envs, seed=None, **options):
    ours, theirs = (env.reset(seed=seed, options=dict(options)) for env in envs)
    assert_same(ours, theirs)
    return ours


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("name", "options"), ENVS, ids=label)
def test_equals_sync_vector_env_step_for_step(name, options, mode):
    envs, generator = native_and_sync(name, mode, **options), np.random.default_rng(0)
    native, sync = envs
    assert isinstance(native, VectorEnv)
    assert native.metadata["autoreset_mode"] is mode
    assert native.observation_space == sync.observation_space
    assert native.action_space == sync.action_space
    reset_both(envs, seed=7)
    endings = 0
    while endings < 12:
        assert_same(native.action_masks(), np.array(sync.call("action_masks")))
        # Now and then any action at all, so that some episodes are forfeited.
        actions = random_actions(native.action_masks() | (generator.random() < 0.01), generator)
        ours, theirs = (env.step(actions) for env in envs)
        assert_same(ours, theirs)
        ended = ours[2] | ours[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            reset_both(envs, reset_mask=ended)


@pytest.mark.parametrize(
    ("name", "set_up"), [(GOLF, {"deal": 906}), (KARGO, {"dealer": 1, "hands": [["putt"], []]})]
)
def test_every_kind_of_reset_equals_sync_vector_envs(name, set_up):
    envs = native_and_sync(name, render_mode="ansi")
    some = np.array([False, True, True, False])
    reset_both(envs, seed=[9, 8, 7, 6])
    reset_both(envs)
    reset_both(envs, seed=[None, 3, None, 4])
    reset_both(envs, reset_mask=some)
    reset_both(envs, seed=20, reset_mask=~some, **set_up)
    assert_same(*(env.render() for env in envs))
    reset_both(envs, **set_up)


@both_games
def test_env_i_is_seeded_seed_plus_i_in_any_batch_size(name):
    large, _ = gym.make_vec(name, 300).reset(seed=1000)
    assert_same(large[123], gym.make(name).reset(seed=1123)[0])
    assert_same(large[5:7], gym.make_vec(name, 2).reset(seed=np.array([1005, 1006]))[0])


def test_a_spawned_worker_finds_the_env_and_deals_alike():
    spawned = gym.make_vec(KARGO, 1, "async", vector_kwargs={"context": "spawn"})
    with closing(spawned):
        reset_both([gym.make_vec(KARGO, 1), spawned], seed=3)


@both_games
def test_the_action_after_a_final_step_is_ignored(name):
    steps = []
    for action in (0, 1):
        env = gym.make_vec(name, 1, holes=1, on_illegal="raise")
        env.reset(seed=0)
        while not env.step(env.action_masks().argmax(axis=1))[2]:
            pass
        steps.append(env.step([action]))
    assert_same(*steps)


@both_games
def test_steps_give_fresh_arrays(name):
    env = gym.make_vec(name, 3)
    env.reset(seed=0)
    steps = [env.step(env.action_masks().argmax(axis=1)) for _ in range(2)]
    arrays = [array for step in steps for array in (*step[:4], *step[4].values())]
    assert sum(np.shares_memory(one, other) for one in arrays for other in arrays) == len(arrays)


@both_games
def test_gymnasiums_vector_wrappers_work(name):
    env = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(name, 4, holes=1))
    (_, info), returns = env.reset(seed=0), np.zeros(4)
    while "episode" not in info:
        _, rewards, terminated, _, info = env.step(info["action_mask"].argmax(axis=1))
        returns += rewards
    assert (info["episode"]["r"] == returns * terminated).all()


@both_games
@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([0, 0, 40], ValueError, "env 2: action must be from 0"),
        ([0, -1, 0], ValueError, "env 1: action must be from 0"),
        (np.array([0, 2**64 - 1, 0], np.uint64), ValueError, "env 1"),
        ([0, 2**32, 0], ValueError, "env 1"),
        ([0, 0], ValueError, r"shape \(3,\)"),
        ([[0], [0], [0]], ValueError, r"shape \(3,\)"),
        (0, ValueError, r"shape \(3,\)"),
        ([0.0, 0.0, 0.0], TypeError, "whole numbers"),
        ([True, False, True], TypeError, "whole numbers"),
        ([0, None, 0], TypeError, "whole numbers"),
    ],
    ids=range(10),
)
def test_a_bad_action_in_one_env_changes_none(name, actions, error, message):
    env = gym.make_vec(name, 3)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(error, match=message):
        env.step(actions)
    assert env.get_state() == before


@both_games
def test_a_masked_out_action_in_one_env_changes_none_when_it_raises(name):
    env = gym.make_vec(name, 3, on_illegal="raise")
    masks = env.reset(seed=0)[1]["action_mask"]
    before = env.get_state()
    with pytest.raises(ValueError, match=r"env 2: action .* is illegal"):
        env.step([masks[0].argmax(), masks[1].argmax(), masks[2].argmin()])
    assert env.get_state() == before


@both_games
def test_actions_of_any_integer_type_and_stride_play_alike(name):
    env = gym.make_vec(name, 3)
    actions = env.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    saved, expected = env.get_state(), env.step(actions)
    frozen = np.frombuffer(actions.tobytes(), actions.dtype)
    forms = [actions.tolist(), frozen, actions.repeat(2)[::2], actions[::-1].copy()[::-1]]
    for form in (*forms, *(actions.astype(kind) for kind in ("i1", "u1", ">i4", "u8"))):
        env.set_state(saved)
        assert_same(env.step(form), expected)


@both_games
def test_stepping_out_of_order_needs_a_reset(name):
    env = gym.make_vec(name, 2, autoreset_mode="disabled")
    with pytest.raises(ResetNeeded):
        env.step([0, 0])
    with pytest.raises(ResetNeeded):
        env.reset(options={"reset_mask": np.array([True, False])})
    masks = env.reset(seed=0)[1]["action_mask"]
    env.step([masks[0].argmax(), masks[1].argmin()])
    before = env.get_state()
    with pytest.raises(ResetNeeded, match="env 1 has ended"):
        env.step([0, 0])
    assert env.get_state() == before


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": [1]},
        {"seed": [1, -1]},
        {"seed": 2**64 - 1},
        {"seed": np.array(1.5)},
        {"options": {"reset_mask": np.array([0, 1])}},
        {"options": {"reset_mask": np.array([True])}},
        {"options": {"reset_mask": np.array([False, False])}},
    ],
)
def test_a_bad_reset_changes_nothing(arguments):
    env = gym.make_vec(GOLF, 2)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises((TypeError, ValueError), match=r"seed|reset_mask"):
        env.reset(**arguments)
    assert env.get_state() == before


@pytest.mark.parametrize(
    "options",
    [{"num_envs": 0}, {"num_envs": 10**9}, {"autoreset_mode": "never"}, {"render_mode": "human"}],
)
def test_an_impossible_vector_env_is_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gym.make_vec(GOLF, **options)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_mask_wrapper_equals_a_vector_of_wrapped_single_envs(mode):
    envs = [MaskInObservation(env) for env in native_and_sync(GOLF, mode, max_episode_steps=4)]
    each = {"wrappers": [MaskInObservation], "vector_kwargs": {"autoreset_mode": mode}}
    theirs = gym.make_vec(GOLF, 4, "sync", max_episode_steps=4, **each)
    for ours in map(copy.deepcopy, envs):
        assert ours.observation_space == theirs.observation_space
        seen, _ = reset_both((ours, theirs), seed=0)
        for _ in range(9):
            steps = [env.step(seen["action_mask"].argmax(axis=1)) for env in (ours, theirs)]
            assert_same(*steps)
            seen = steps[0][0]
            if steps[0][3].any():
                seen, _ = reset_both((ours, theirs), reset_mask=np.arange(4) < 3)
                seen, _ = reset_both((ours, theirs), reset_mask=np.arange(4) == 3)


def test_a_saved_state_keeps_the_steps_left_under_a_time_limit():
    env, other = (gym.make_vec(GOLF, 2, max_episode_steps=2) for _ in range(2))
    env.reset(seed=0), env.step([7, 7])
    other.set_state(env.get_state())
    assert other.step([7, 7])[3].all()


@pytest.mark.parametrize("limit", [None, 1])
def test_an_opponent_that_fails_during_a_restart_leaves_the_env_as_it_was(limit):
    def fails_to_open(observation, mask):
        if armed and not env.decode(observation).turns.any():
            raise RuntimeError("no opening")
        return int(mask.argmax())

    options = {"holes": 1, "opponents": fails_to_open, "max_episode_steps": limit}
    env, armed = gym.make_vec(KARGO, 8, autoreset_mode="SameStep", **options), False
    env.reset(seed=0)
    before, armed = env.get_state(), True
    with pytest.raises(RuntimeError, match="no opening"):
        env.step(env.action_masks().argmin(axis=1))
    assert env.get_state() == before


@pytest.mark.parametrize("make", [gym.make, lambda name: gym.make_vec(name, 3)])
@pytest.mark.parametrize("asked_first", [False, True])
def test_the_seed_of_an_unseeded_env_replays_it(make, asked_first):
    env = make(GOLF)
    early = env.np_random_seed if asked_first else None
    first = env.reset()
    assert early in (None, env.np_random_seed)
    assert_same(env.reset(seed=env.np_random_seed), first)
    assert (make(GOLF).reset()[0] != first[0]).any()
