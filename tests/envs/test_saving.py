"""Saving, copying and redealing a game in progress, and the ways in that must check."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

from tests.tables import (
    assert_same,
    golf,
    golf_match,
    is_over,
    kargo,
    kargo_table,
    label,
    play_randomly,
    random_actions,
    view,
)

ENVS = [
    (golf, {}),
    (kargo, {"players": 3, "opponents": ["random", "ismcts@budget=4"]}),
    (kargo_table, {"players": 3}),
    (golf_match, {}),
    (golf_match, {"same_deal": True}),
]
every_env = pytest.mark.parametrize(("make", "options"), ENVS, ids=label)


def in_mid_game(make, options):
    env = make(holes=2, render_mode="ansi", **options)
    env.reset(seed=3)
    play_randomly(env, np.random.default_rng(0), 9)
    return env


def future(env):
    """The rest of the episode, and the start of the next."""
    return view(env), play_randomly(env, np.random.default_rng(1)), env.reset(), view(env)


@every_env
def test_restoring_copying_and_pickling_keep_the_game_in_progress(make, options):
    env = in_mid_game(make, options)
    saved, twins = env.get_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = future(env)
    for restored in (env, make(holes=2, render_mode="ansi", **options)):
        restored.set_state(saved)
        twins.append(restored)
    for twin in twins:
        assert_same(future(twin), expected)


@pytest.mark.parametrize("name", ["GolfSolitaire-v0", "Kargo-v0"])
def test_vector_envs_are_saved_and_copied_too(name):
    def steps(env):
        generator = np.random.default_rng(0)
        return [env.step(random_actions(env.action_masks(), generator)) for _ in range(40)]

    env, fresh = (gym.make_vec(name, 3, holes=1) for _ in range(2))
    env.reset(seed=0)
    steps(env)
    fresh.set_state(env.get_state())
    twins = [fresh, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = steps(env)
    for twin in twins:
        assert_same(steps(twin), expected)
    with pytest.raises(ValueError, match="not saved by an env of the same kind"):
        gym.make_vec(name, 4, holes=1).set_state(env.get_state())


def test_a_table_is_restored_while_its_players_are_leaving():
    env, other = kargo_table(players=3), kargo_table(players=3)
    env.reset(seed=0)
    env.step(env.action_masks().argmin())
    while env.agents:
        other.set_state(env.get_state())
        assert_same((other.agents, other.last()), (env.agents, env.last()))
        env.step(None)


@every_env
def test_a_state_from_elsewhere_is_refused_and_changes_nothing(make, options):
    env, other_options = in_mid_game(make, options), make(holes=3, **options)
    other_options.reset(seed=0)
    saved = env.get_state()
    foreign = [in_mid_game(*other).get_state() for other in ENVS if other != (make, options)]
    flipped = [saved[:n] + bytes([saved[n] ^ 64]) + saved[n + 1 :] for n in range(len(saved))]
    for bad in (*foreign, *flipped, other_options.get_state(), saved[:-1], saved + b"\0", b""):
        with pytest.raises(ValueError, match="this state"):
            env.set_state(bad)
    for bad in (None, saved.hex(), np.frombuffer(saved, np.uint8), {"state": saved}):
        with pytest.raises(TypeError, match="get_state"):
            env.set_state(bad)
    assert env.get_state() == saved


@every_env
def test_an_action_outside_the_space_raises_and_changes_nothing(make, options):
    env = in_mid_game(make, options)
    before = env.get_state()
    for action in (-1, len(env.action_names), 64, 2**70, np.int8(-128), np.uint64(2**63)):
        with pytest.raises(ValueError, match="action must be from 0"):
            env.step(action)
    for action in (None, 0.0, np.nan, "draw", True, [0], np.zeros(2, int), np.array(0.5)):
        with pytest.raises(TypeError, match="action must be a whole number"):
            env.step(action)
    assert env.get_state() == before


@every_env
def test_an_action_may_be_of_any_integer_type(make, options):
    env = in_mid_game(make, options)
    saved, action, results = env.get_state(), int(env.action_masks().argmax()), set()
    for kind in (int, np.int8, np.uint64, np.array):
        env.set_state(saved)
        env.step(kind(action))
        results.add(env.get_state())
    assert len(results - {saved}) == len(results) == 1


@every_env
def test_resampling_keeps_the_view_to_the_very_end(make, options):
    env, generator = in_mid_game(make, options), np.random.default_rng(0)
    for seed in range(1000):
        before = view(env)
        env.resample(seed)
        assert_same(view(env), before)
        if is_over(env):
            break
        play_randomly(env, generator, 3)
    assert is_over(env)


@every_env
def test_resampling_changes_what_follows_as_its_seed_says(make, options):
    env = in_mid_game(make, options)
    saved, futures = env.get_state(), []
    for seed in (1, 1, 2):
        env.set_state(saved)
        env.resample(seed=seed)
        futures.append(repr(play_randomly(env, np.random.default_rng(0), 12)))
    assert futures[0] == futures[1] != futures[2]


def test_resampling_forgets_the_true_stock_and_the_later_holes():
    ends = []
    for seed, stock in enumerate(("2C 7D 9H KS", "KS 9H 2C 7D")):
        env = golf(holes=2)
        env.reset(seed=seed, options={"board": f"Talon: {stock}\nFoundations: 5C\n5D" + "\n:" * 6})
        env.resample(seed=0)
        ends.append([env.step(7) for _ in range(6)])
    assert_same(*ends)


def test_resampling_puts_each_hidden_card_on_top_equally_often():
    env, tops = golf(), []
    env.reset(seed=0)
    for seed in range(1600):
        env.resample(seed)
        tops.append(env.board_text().split()[1])
    cards, counts = np.unique(tops, return_counts=True)
    assert len(cards) == 16
    assert stats.chisquare(counts).pvalue > 0.001
