from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import golf_envs
from golf_envs.evaluation.reports.printing import read_results
from golf_envs.games.golf.analysis import move_costs
from golf_envs.games.golf.solvers.exact import TooLarge
from tests.reference.golf import GolfHole
from tests.reference.golf_search import Search

SMALL = {"columns": 4, "depth": 2, "stock_size": 5, "rules": "wrap"}

evaluate = partial(golf_envs.evaluate, regret=True, bound_episodes=0, **SMALL)


def last_legal(observation, mask):
    return int(np.flatnonzero(mask)[-1])


def optimum(deal, **options):
    return golf_envs.optimal_values(deal, **SMALL, **options).value


def test_regret_is_what_brute_force_finds_in_the_agents_own_games():
    options = {"holes": 2, "stock_bonus": True, "deals": range(1, 7), "shuffle_stock": True}
    report = evaluate(last_legal, episodes=6, **options)
    env = gym.make("golf_envs:GolfSolitaire-v0", **report.options)
    costs = {}
    for episode in range(6):
        observation, info = env.reset(seed=report.env_seed, options={"episode": episode})
        for move in range(1, 100):
            hole = GolfHole(env.unwrapped.board_text(), "wrap", True)
            values = Search("hidden", "score").action_values(hole)
            action = last_legal(observation, info["action_mask"])
            costs[episode, move] = float(values[action] - min(values.values()))
            observation, _, ended, _, info = env.step(action)
            if ended:
                break
    regret = report.results[0].regret
    assert regret.mean == pytest.approx(sum(costs.values()) / 6)
    assert sum(regret.by_stage.values()) == pytest.approx(regret.mean)
    assert (regret.episodes, regret.deals, len(regret.costliest)) == (6, 3, 3)
    assert regret.costliest[0].cost == pytest.approx(max(costs.values()))
    for mistake in regret.costliest:
        assert costs[mistake.episode, mistake.move] == pytest.approx(mistake.cost)
        assert (mistake.deal - 1) // 2 == mistake.episode % 3


def test_regret_agrees_with_the_gap_and_optimal_has_none():
    report = evaluate(["greedy", "optimal"], deals=range(1, 21), shuffle_stock=True, episodes=200)
    low, high = report["greedy"].gap.ci95
    assert 0 < low < report["greedy"].regret.mean < high
    best = report["optimal"].regret
    assert (best.mean, best.best_share, best.costliest) == (0, 1, [])


def test_agents_share_each_deals_solve_and_seeds_are_combined(monkeypatch):
    roots, solve = [], move_costs.action_values_of
    monkeypatch.setattr(
        move_costs, "action_values_of", lambda *given: roots.append(given[1]) or solve(*given)
    )
    agents = {"a": "random", "b": "greedy", "both": ["random", "greedy"]}
    a, b, both = (row.regret for row in evaluate(agents, deals=[4, 5, 6], episodes=9).results)
    assert len(roots) == len(set(roots)) == 3
    assert both.mean == pytest.approx((a.mean + b.mean) / 2)


def test_each_agent_has_its_own_form_and_memory():
    class Counts:
        def initial_memory(self, rows):
            return np.zeros(rows, int)

        def act(self, observations, masks, keys, memory):
            assert observations.dtype == np.float32
            return np.where(memory < 5, 7, 7 - masks[:, ::-1].argmax(axis=1)), memory + 1

    env = gym.make("golf_envs:GolfSolitaire-v0", **SMALL)
    counts = golf_envs.make_agent(Counts(), env, observation="floats")
    report = evaluate({"counts": counts, "plain": last_legal}, episodes=8)
    assert report["counts"].regret == report["plain"].regret


def test_the_batch_size_is_honoured():
    class OneAtATime:
        def act(self, observations, masks, keys):
            assert len(masks) == 1
            return masks.argmax(axis=1)

    assert evaluate(OneAtATime(), episodes=64, batch_size=1).results[0].regret.illegal_moves == 0


@pytest.mark.parametrize("action", [6, 99])
def test_an_illegal_move_costs_its_forfeit(action):
    regret = evaluate(lambda *_: action, holes=2, deals=[1, 2], episodes=1).results[0].regret
    assert regret.mean == pytest.approx(16 - optimum(1) - optimum(2))
    assert regret.illegal_moves == 1
    assert not regret.costliest[0].legal


def test_with_the_stock_known_regrets_add_up_to_the_score_less_the_best():
    options = {"stock_bonus": True, "open_stock": True, "holes": 2}
    row = evaluate("random", deals=range(1, 5), episodes=2, **options).results[0]
    best = sum(golf_envs.solve(deal, stock_bonus=True, **SMALL).score for deal in range(1, 5))
    assert row.regret.mean == row.mean - best / 2 > 0


def test_a_matchs_agents_are_measured_alone_under_its_rules():
    match = evaluate("greedy", "golf_match", holes=2, episodes=4)
    solo = evaluate("greedy", holes=2, stock_bonus=True, episodes=4)
    assert match.results[0].regret == solo.results[0].regret


def test_regret_is_saved_and_resumed(tmp_path, monkeypatch):
    def stop_at_the_end(done, total):
        if done == pytest.approx(total):
            raise KeyboardInterrupt

    first = evaluate("random", episodes=8)
    with pytest.raises(KeyboardInterrupt):
        evaluate("random", episodes=8, out=tmp_path, progress=stop_at_the_end)
    monkeypatch.delattr(move_costs, "action_values_of")
    again = evaluate("random", episodes=8, out=tmp_path)
    assert first.results == again.results == read_results(tmp_path / "results.json").results
    assert str(first).count("Better: ") == 5
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("Better: ") == 5


def test_a_deal_too_large_is_left_out_and_named(monkeypatch):
    calls, solve = [], move_costs.action_values_of

    def second_fails(*given):
        calls.append(None)
        if len(calls) == 2:
            raise TooLarge
        return solve(*given)

    monkeypatch.setattr(move_costs, "action_values_of", second_fails)
    report = evaluate("random", deals=[7, 8, 9], episodes=3)
    assert (report.results[0].regret.deals, report.results[0].regret.deals_too_large) == (2, [8])
    assert "Too large to solve: 1 more deal" in str(report)


@pytest.mark.parametrize(
    ("agent", "arguments", "error", "message"),
    [
        ("greedy", {"regret": 3, "deals": [1, 2]}, ValueError, "the list has 2 holes"),
        ("greedy", {"regret": "yes"}, TypeError, "holes for regret"),
        ("clairvoyant", {}, ValueError, "open_stock"),
    ],
)
def test_what_cannot_be_measured_is_refused(agent, arguments, error, message):
    with pytest.raises(error, match=message):
        evaluate(agent, **arguments)
