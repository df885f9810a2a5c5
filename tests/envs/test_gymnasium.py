"""What Gymnasium and Stable-Baselines3 require of the single envs."""

import logging
import random
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import golf_envs
from tests.tables import (
    ANY_HOLE,
    KARGO_FORMATS,
    assert_same,
    golf,
    kargo,
    label,
    play_randomly,
)

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*Kargo-v0 is out of date")

ENVS = [
    (golf, {}),
    (golf, {"rules": "wrap", "holes": 18, "stock_bonus": True}),
    (golf, {"rules": "queens_on_kings", "open_stock": True, "reward": "win"}),
    (kargo, {"holes": 1, "opponents": "random", **ANY_HOLE}),
    (kargo, {"seat": 1, "opponents": "ismcts@budget=5"}),
    *((kargo, options) for options in KARGO_FORMATS),
]
both_games = pytest.mark.parametrize("make", [golf, kargo])


@pytest.mark.parametrize(("make", "options"), ENVS, ids=label)
def test_gymnasiums_checker_has_no_complaint(make, options):
    check_env(make(**options).unwrapped, skip_render_check=True)


@both_games
def test_gymnasiums_checker_accepts_every_render_mode(make, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("golf_envs.render.window.RENDER_FPS", 0)
    check_env(make(render_mode="ansi").unwrapped)


@pytest.mark.parametrize(("make", "options"), ENVS, ids=label)
def test_stable_baselines_checker_has_no_complaint(make, options):
    from stable_baselines3.common.env_checker import check_env

    check_env(make(**options))


@both_games
def test_maskable_ppo_finds_the_mask_through_wrappers(make):
    from sb3_contrib.common.maskable.utils import get_action_masks

    env = gym.wrappers.RecordEpisodeStatistics(make())
    _, info = env.reset(seed=0)
    assert_same(get_action_masks(env), info["action_mask"])


@pytest.mark.parametrize("name", ["golf_envs:GolfSolitaire-v0", "golf_envs:Kargo-v0"])
def test_stable_baselines_makes_its_own_vector_env_with_masks(name):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.env_util import make_vec_env

    envs = make_vec_env(name, 2, seed=0)
    envs.reset()
    *_, infos = envs.step(get_action_masks(envs).argmax(axis=1))
    assert [info["illegal_action"] for info in infos] == [False, False]


@both_games
def test_steps_give_fresh_arrays_plain_values_and_the_keys_of_reset(make):
    env = make(holes=2)
    observation, info = env.reset(seed=0)
    steps = play_randomly(env, np.random.default_rng(0))
    kinds = {"action_mask": np.ndarray, "score": int, "is_success": bool, "illegal_action": bool}
    for each in (info, *(step[4] for step in steps)):
        assert {key: type(value) for key, value in each.items()} == kinds
    for seen, reward, terminated, truncated, _ in steps:
        assert (type(reward), type(terminated), truncated) == (float, bool, False)
        assert seen.dtype == np.int16
        assert env.observation_space.contains(seen)
    assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
    arrays = [observation, info["action_mask"], env.action_masks()]
    arrays += [array for step in steps[:3] for array in (step[0], step[4]["action_mask"])]
    assert sum(np.shares_memory(one, other) for one in arrays for other in arrays) == len(arrays)


@both_games
def test_the_action_space_samples_with_the_mask_and_no_global_generator_is_used(make):
    env, before = make(on_illegal="raise"), (random.getstate(), np.random.get_state()[1].tolist())
    (_, info), terminated = env.reset(), False
    while not terminated:
        assert info["action_mask"].any()
        *_, terminated, _, info = env.step(env.action_space.sample(mask=info["action_mask"]))
    env.resample()
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@both_games
def test_a_masked_out_action_forfeits_with_one_warning(make, caplog):
    env = make(holes=3)
    for seed in range(2):
        _, info = env.reset(seed=seed)
        _, reward, terminated, truncated, info = env.step(info["action_mask"].argmin())
        assert (terminated, truncated, info["illegal_action"]) == (True, False, True)
        assert (reward, info["score"]) == ((0, 105) if make is golf else (-3, 0))
        assert not info["is_success"]
    [warning] = caplog.records
    assert warning.levelno == logging.WARNING
    assert "info['action_mask']" in warning.message


@both_games
def test_a_masked_out_action_raises_on_request_and_changes_nothing(make):
    env = make(on_illegal="raise")
    _, info = env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=r"is illegal here; the legal ones are .*\(draw\)"):
        env.step(info["action_mask"].argmin())
    assert env.get_state() == before


@both_games
def test_stepping_before_reset_or_after_the_end_needs_a_reset(make):
    env = make(holes=1, render_mode="ansi")
    for call in (lambda: env.step(0), env.action_masks, env.get_state, env.resample, env.render):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    play_randomly(env, np.random.default_rng(0))
    before = env.get_state()
    with pytest.raises(ResetNeeded):
        env.step(0)
    assert env.get_state() == before


@both_games
def test_what_an_agent_does_never_changes_the_deals_that_follow(make):
    def third_episode(moves):
        env = make(holes=2)
        env.reset(seed=5)
        for _ in range(2):
            play_randomly(env, np.random.default_rng(moves), moves)
            observation, _ = env.reset()
        return observation

    assert_same(third_episode(0), third_episode(1000))
    assert_same(third_episode(3), make(holes=2).reset(seed=5, options={"episode": 2})[0])
    assert (third_episode(0) != make(holes=2).reset(seed=5)[0]).any()


@both_games
def test_unseeded_envs_differ(make):
    assert len({make().reset()[0].tobytes() for _ in range(3)}) == 3


@both_games
@pytest.mark.parametrize("key", ["observation", "observations"])
def test_the_wrapper_puts_the_mask_in_the_observation(make, key):
    env = golf_envs.MaskInObservation(make(), key)
    agent = golf_envs.make_agent("greedy", env)
    seen, info = env.reset(seed=0)
    for _ in range(5):
        assert env.observation_space.contains(seen)
        assert_same(seen["action_mask"], info["action_mask"])
        assert_same(env.unwrapped.decode(seen), env.unwrapped.decode(seen[key]))
        seen, *_, info = env.step(agent.act(seen))
    assert gym.make(env.spec).observation_space == env.observation_space


@both_games
def test_flattening_one_hots_the_observation(make):
    env = gym.wrappers.FlattenObservation(make())
    assert env.reset(seed=0)[0].sum() == len(env.unwrapped.observation_space)


def test_spaces_do_not_depend_on_the_options():
    for make, options in ENVS:
        if "open_stock" not in options:
            assert make(**options).observation_space == make().observation_space
            assert make(**options).action_space == make().action_space


@pytest.mark.parametrize(
    ("make", "options", "error", "message"),
    [
        (golf, {"rules": "warp"}, ValueError, "unknown rules 'warp'; did you mean 'wrap'"),
        (golf, {"rules": None}, TypeError, "rules"),
        (golf, {"holes": 0}, ValueError, "holes must be from 1 to 18"),
        (golf, {"holes": 9.0}, TypeError, "holes"),
        (golf, {"stock_bonus": "no"}, TypeError, "stock_bonus"),
        (golf, {"open_stock": 1}, TypeError, "open_stock"),
        (golf, {"reward": "score"}, ValueError, "reward"),
        (golf, {"on_illegal": "ignore"}, ValueError, "on_illegal"),
        (golf, {"hole": 9}, ValueError, "did you mean 'holes'"),
        (golf, {"on_ilegal": "raise"}, ValueError, "did you mean 'on_illegal'"),
        (kargo, {"opponent": "random"}, ValueError, "did you mean 'opponents'"),
        (kargo, {"opponents": "heuristik"}, ValueError, "did you mean 'heuristic'"),
        (kargo, {"opponents": ["random"] * 2}, ValueError, "a list of 1"),
        (kargo, {"opponents": 3}, TypeError, "an agent is"),
        (kargo, {"seat": 2}, ValueError, "seat must be from 0 to 1"),
    ],
    ids=label,
)
def test_an_invalid_option_is_refused_by_name(make, options, error, message):
    with pytest.raises(error, match=message):
        make(**options)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": 2**64}, ValueError, "seed"),
        ({"seed": 1.0}, TypeError, "seed"),
        ({"options": 906}, TypeError, "options"),
        ({"options": {"deal": 0}}, ValueError, "deal"),
        ({"options": {"deal": "906"}}, TypeError, "deal"),
        ({"options": {"board": 906}}, TypeError, "board"),
        ({"options": {"deal": 1, "board": ""}}, ValueError, "not both"),
        ({"options": {"episode": -1}}, ValueError, "episode"),
    ],
)
def test_a_bad_reset_is_refused_and_changes_nothing(arguments, error, message):
    env = golf()
    env.reset(seed=np.uint64(2**64 - 1))
    before = env.get_state()
    with pytest.raises(error, match=message):
        env.reset(**arguments)
    assert env.get_state() == before


@pytest.mark.parametrize("name", ["GolfSolitaire-v0", "Kargo-v1"])
@pytest.mark.parametrize("make", [gym.make, lambda name: gym.make_vec(name, 3)])
def test_a_generator_put_in_np_random_decides_the_next_deals(name, make):
    def deals(env, seed):
        env.np_random = generator = np.random.default_rng(seed)
        dealt = [env.reset()[0].tobytes() for _ in range(3)]
        assert env.np_random is generator
        return dealt

    fresh, used = make(name), make(name)
    seeded = [used.reset(seed=seed)[0] for seed in (1, None)]
    assert deals(fresh, 5) == deals(used, 5)
    assert len({*deals(used, 5), *deals(used, 6)}) == 6
    assert_same([used.reset(seed=seed)[0] for seed in (1, None)], seeded)


@pytest.mark.parametrize("error", [TypeError, ValueError])
def test_an_unknown_keyword_is_refused_in_pythons_words_and_ours(error):
    words = "unexpected keyword argument 'hole'.*did you mean 'holes'"
    for make in (golf, kargo, golf_envs.KargoAEC, partial(gym.make_vec, "Kargo-v1")):
        with pytest.raises(error, match=words):
            make(hole=1)


@pytest.mark.parametrize("name", ["GolfSolitaire-v0", "Kargo-v1"])
def test_torchrl_makes_an_env_by_its_id(name):
    env = pytest.importorskip("torchrl.envs").GymEnv(name, categorical_action_encoding=True)
    env.set_seed(3)
    seen = env.rollout(1)["observation"][0]
    assert seen.shape == gym.make(name).observation_space.shape and seen.any()
