"""What PettingZoo requires of the AEC envs."""

from collections import Counter
from functools import partial

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo import test as checks
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import golf_envs
from golf_envs.games.registry import GAMES
from tests.tables import KARGO_FORMATS, any_legal, assert_same, golf_match, kargo_table, label

TABLES = [
    *((kargo_table, options) for options in KARGO_FORMATS),
    (golf_match, {}),
    (golf_match, {"players": 8, "scoring": "holes", "rules": "wrap"}),
    (golf_match, {"players": 3, "same_deal": True, "open_stock": True}),
]
both_games = pytest.mark.parametrize("make", [golf_match, kargo_table])


@pytest.mark.parametrize(("make", "options"), TABLES, ids=label)
@pytest.mark.filterwarnings(
    "error",
    # The checker sends an unknown option, and excuses dict observations only for its own games.
    "ignore:ignoring the unknown option 'options'",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",  # After the end.
)
def test_the_api_seed_and_state_tests_pass(make, options):
    build = partial(make, holes=1, **options)
    checks.api_test(build(), num_cycles=60)
    checks.seed_test(build, num_cycles=20)
    checks.state_test(build(), turn_based_aec_to_parallel(build()), num_cycles=5)


@both_games
def test_the_render_test_passes(make, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("golf_envs.render.window.RENDER_FPS", 0)
    checks.render_test(make)


@pytest.mark.parametrize(("name", "kind"), [("kargo", "KargoAEC"), ("golf_match", "GolfMatchAEC")])
def test_the_registry_makes_them(name, kind):
    env = pettingzoo.make("aec", f"golf_envs/{name}-v0", players=3)
    assert isinstance(env.unwrapped, getattr(golf_envs, kind))
    assert env.possible_agents == ["player_0", "player_1", "player_2"]


@both_games
def test_only_the_player_to_move_has_a_mask(make):
    env, generator = make(players=3), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(20):
        moving = [agent for agent in env.agents if env.observe(agent)["action_mask"].any()]
        assert moving == [env.agent_selection]
        env.step(any_legal(env.action_masks(), generator))


@both_games
def test_an_unknown_reset_option_warns_and_names_the_valid_ones(make):
    with pytest.warns(UserWarning, match="'deall'; did you mean 'deal(er)?'.*episode"):
        make().reset(options={"deall": 1})


@pytest.mark.parametrize(
    ("make", "scoring"), [(golf_match, "total"), (kargo_table, "turns")], ids=label
)
def test_every_seat_collects_every_reward_and_its_last_one(make, scoring):
    env = make(players=3, holes=3, scoring=scoring)
    agent, paid, collected, left = golf_envs.make_agent("greedy", env), Counter(), Counter(), []
    env.reset(seed=0)
    for name in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        collected[name] += reward
        left += [(name, reward)] * terminated
        env.step(None if terminated else agent.act(seen))
        paid.update(env.rewards)
    assert collected == pytest.approx(paid)
    assert sorted(name for name, _ in left) == env.possible_agents
    assert min(reward for _, reward in left) < 0 < max(reward for _, reward in left)


@both_games
def test_calls_out_of_order_need_a_reset(make):
    env = make(holes=1)
    calls = [lambda: env.step(0), env.last]
    for call in (*calls, env.agent_iter, env.state, lambda: env.observe("player_0")):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    env.step(env.action_masks().argmin())
    with pytest.raises(ValueError, match="the only valid action is None"):
        env.step(0)
    for _ in env.agent_iter():
        env.step(None)
    for call in calls:
        with pytest.raises(ResetNeeded):
            call()


@both_games
def test_a_masked_out_action_raises_on_request_and_an_unknown_agent_always(make):
    env = make(on_illegal="raise")
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=f"{env.agent_selection}: action .* is illegal"):
        env.step(env.action_masks().argmin())
    with pytest.raises(ValueError, match="no agent is called 'player_2'"):
        env.observe("player_2")
    assert env.get_state() == before


@pytest.mark.parametrize(
    "options",
    [
        {"players": 1},
        {"players": 9},
        {"scoring": "strokes"},
        {"stock_bonus": True},
        {"render_mode": ""},
    ],
)
def test_an_impossible_golf_match_is_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        golf_match(**options)


@both_games
def test_once_a_seat_is_truncated_every_seat_steps_none_and_leaves(make):
    env, twin = make(players=3), make(players=3)
    env.reset(seed=0)
    env.truncations[env.agent_selection] = True
    twin.set_state(env.get_state())
    for table in (env, twin):
        for _ in table.agent_iter(3):
            assert table.last()[2:4] == (False, True)
            table.step(None)
        assert not table.agents


@pytest.mark.parametrize("name", [name for each in GAMES.values() for name in each.pettingzoo_ids])
@pytest.mark.filterwarnings("error", "ignore:ignoring the unknown option 'options'")
def test_every_table_has_a_parallel_env_that_plays_as_its_turn_based_one(name):
    checks.parallel_api_test(pettingzoo.make("parallel", name, holes=1), num_cycles=40)
    checks.parallel_seed_test(partial(pettingzoo.make, "parallel", name), num_cycles=10)
    env, table = (pettingzoo.make(kind, name, holes=2) for kind in ("parallel", "aec"))
    (seen, infos), _, generator = env.reset(seed=0), table.reset(seed=0), np.random.default_rng(0)
    while env.agents:
        mover = table.agent_selection
        assert [agent for agent in infos if infos[agent]["has_turn"]] == [mover]
        assert_same(seen[mover], table.observe(mover))
        assert all(seen[agent]["action_mask"].sum() == 1 for agent in seen if agent != mover)
        action = any_legal(seen[mover]["action_mask"], generator)
        seen, rewards, terminations, _, infos = env.step(dict.fromkeys(seen, 3) | {mover: action})
        table.step(action)
        assert (rewards, terminations) == (table.rewards, table.terminations)
    assert all(terminations.values())


def test_a_parallel_env_needs_the_movers_action_and_stops_at_max_cycles():
    env = pettingzoo.make("parallel", "golf_envs/golf_match-v0", max_cycles=2)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="player_0's turn"):
        env.step({"player_1": 7})
    assert [env.step({f"player_{seat}": 7})[3]["player_0"] for seat in (0, 1)] == [False, True]
    with pytest.raises(ResetNeeded):
        env.step({"player_0": 7})
