"""Lists of deals, and the gap to their exact optima."""

import csv

import gymnasium as gym
import numpy as np
import pytest

from golf_envs import evaluate, make_agent, optimal_values, tournament
from golf_envs.evaluation import ratings

SMALL = {"columns": 4, "depth": 3, "stock_size": 6}


def values_in(folder):
    with (folder / "episodes.csv").open() as file:
        return np.array([float(row["value"]) for row in csv.DictReader(file)])


def test_each_listed_deal_is_played_once(tmp_path):
    deals = range(1001, 1021)
    env = gym.make("golf_envs:GolfSolitaire-v0", deals=[*deals, 1001])
    report = evaluate("longest_run", env, bound_episodes=0, out=tmp_path)
    agent, scores = make_agent("longest_run", env), []
    for deal in deals:
        (observation, info), over = env.reset(options={"deal": deal}), False
        while not over:
            observation, _, over, _, info = env.step(agent.act(observation, info["action_mask"]))
        scores.append(info["score"])
    assert values_in(tmp_path).tolist() == scores
    assert report.deals == report.episodes == 20


def test_going_round_again_does_not_narrow_any_interval():
    agents, deals = ["longest_run", "king_aware"], range(1, 9)
    once, often = (evaluate(agents, deals=deals, episodes=n, bound_episodes=0) for n in (8, 20_003))
    assert "deals=1-8" in often.title
    assert "8 deals in 20,003 episodes" in str(often)
    row, repeated = once["longest_run"], often["longest_run"]
    assert (repeated.ci95, repeated.win_ci95) == (
        pytest.approx(row.ci95),
        pytest.approx(row.win_ci95),
    )
    assert often["king_aware"].difference.deals == 8


def test_a_round_robin_counts_distinct_deals(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 20)
    options = {"deals": range(1, 13), "holes": 1}
    once, often = (
        tournament(["longest_run", "longest_run"], "golf", episodes=n, **options) for n in (6, 60)
    )
    assert often.deals == 6
    assert often.results[0].rating_ci95 == pytest.approx(once.results[0].rating_ci95)
    assert often.results[0].ci95 == pytest.approx(once.results[0].ci95)
    with pytest.raises(ValueError, match="list more deals"):
        tournament(["greedy", "random"], "golf", format="drive", **options)


def test_a_random_order_is_refused():
    with pytest.raises(ValueError, match="leave deal_order out"):
        evaluate("greedy", deals=[1, 2], deal_order="random")


def test_the_gap_is_the_score_less_the_optimum_with_less_luck():
    deals = range(1, 41)
    agents = {"optimal": "optimal", "both": ["greedy", "king_aware"], "one": "king_aware"}
    report = evaluate(agents, deals=deals, shuffle_stock=True, episodes=200, **SMALL)
    optimum = np.mean([optimal_values(deal, **SMALL).value for deal in deals])
    assert report.optimum == pytest.approx(optimum)
    assert report["optimal"].gap.ci95 == pytest.approx((0, 0), abs=1e-9)
    one, both = report["one"], report["both"]
    assert 0 < one.gap.ci95[0] < one.gap.mean < both.gap.mean
    assert one.gap.mean == pytest.approx(one.mean - optimum, abs=0.25)
    assert np.ptp(one.gap.ci95) < np.ptp(one.ci95) / 2
    assert np.ptp(both.gap.ci95) > 12 * np.ptp(both.seed_means)  # Two seeds say little.
    assert one.difference.gap.mean == pytest.approx(
        one.gap.mean - report["optimal"].gap.mean, abs=0.03
    )
    assert f"{one.gap.mean:.2f} ±" in str(report)
