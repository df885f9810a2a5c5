import numpy as np
import pytest

import golf_envs
from golf_envs.games.golf.rules.board import Board
from tests.reference.golf import GolfHole, match_rewards
from tests.tables import RULES, assert_same, golf, golf_match, play_randomly, view


def boards(env):
    return [Board.of(hole).text() for hole in env._states[0]["holes"][: env.max_num_agents]]


@pytest.mark.parametrize("same_deal", [False, True])
@pytest.mark.parametrize("scoring", ["holes", "total"])
@pytest.mark.parametrize(("players", "rules"), list(zip((2, 3, 8), RULES, strict=True)))
def test_agrees_with_the_plain_version_move_by_move(players, rules, scoring, same_deal):
    env = golf_match(players=players, holes=9, rules=rules, scoring=scoring, same_deal=same_deal)
    env.reset(seed=players)
    generator, totals = np.random.default_rng(0), np.zeros(players)
    for _ in range(9):
        assert len(set(boards(env))) == (1 if same_deal else players)
        holes = [GolfHole(text, rules, stock_bonus=scoring == "total") for text in boards(env)]
        while not all(hole.over for hole in holes):
            for seat, hole in enumerate(holes):
                if hole.over:
                    continue
                assert env.agent_selection == f"player_{seat}"
                assert np.flatnonzero(env.action_masks()).tolist() == hole.legal()
                action = int(generator.choice(hole.legal()[:-1] or hole.legal()))
                hole.play(action)
                env.step(action)
                assert all(hole.over for hole in holes) or not any(env.rewards.values())
        scores = [hole.score for hole in holes]
        rewards = match_rewards(scores, scoring)
        assert list(env.rewards.values()) == pytest.approx(rewards)
        totals += scores if scoring == "total" else np.greater(rewards, 0)
        assert [info["score"] for info in env.infos.values()] == totals.tolist()
    assert all(env.terminations.values())
    best = totals == (totals.min() if scoring == "total" else totals.max())
    assert [info["is_success"] for info in env.infos.values()] == list(best & (best.sum() == 1))


@pytest.mark.parametrize("open_stock", [False, True])
def test_a_seat_sees_what_the_solo_env_shows(open_stock):
    match, solo = golf_match(holes=3, open_stock=open_stock), golf(holes=3, open_stock=open_stock)
    match.reset(seed=4)
    observation, info = solo.reset(seed=4)
    agent = golf_envs.make_agent("longest_run", solo)
    assert match.observation_space("player_0")["observation"] == solo.observation_space
    for _ in range(12):
        assert_same(
            match.last()[0], {"observation": observation, "action_mask": info["action_mask"]}
        )
        action = agent.act(match.last()[0])
        observation, *_, info = solo.step(action)
        match.step(action)
        match.step(agent.act(match.last()[0]))


def test_with_the_same_deal_nobody_sees_anothers_play():
    seen, true = [], []
    for rivals_choice in (0, -1):
        env = golf_match(same_deal=True, render_mode="ansi")
        env.reset(seed=0)
        for _ in range(8):
            env.step(int(np.flatnonzero(env.action_masks())[0]))
            env.step(int(np.flatnonzero(env.action_masks())[rivals_choice]))
        seen.append(view(env))
        true.append(boards(env)[1])
    assert true[0] != true[1]
    assert_same(*seen)


def test_the_all_seeing_state_has_every_stock():
    env = golf_match(players=3)
    env.reset(seed=0)
    play_randomly(env, np.random.default_rng(0), 7)
    fields = env.decode_state(env.state())
    for seat, hole in enumerate(env._states[0]["holes"][:3]):
        ranks = [card // 4 + 1 for card in Board.of(hole).stock]
        assert fields.stock[seat].tolist() == ranks + [0] * (16 - len(ranks))
    assert fields.to_move == 1


@pytest.mark.parametrize(
    ("scoring", "rewards"), [("holes", [-2, 1, 1]), ("total", [-204, 102, 102])]
)
def test_a_forfeit_pays_the_least_for_every_hole_left(scoring, rewards):
    env = golf_match(players=3, holes=4, scoring=scoring)
    env.reset(seed=0)
    env.step(int(env.action_masks().argmin()))
    assert list(env.rewards.values()) == rewards
    assert [info["illegal_action"] for info in env.infos.values()] == [True, False, False]
