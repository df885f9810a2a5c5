"""One figure reached in two ways, with options drawn at random and in combination."""

import tracemalloc

import numpy as np
import pytest

from golf_envs import evaluate
from golf_envs.games.golf.analysis.best_play import best_play
from golf_envs.games.golf.analysis.solving import SolveSettings, solve_deals, summary
from golf_envs.games.golf.rules.size import Size
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.registry import make_game

GOLF = {
    "rules": ["strict", "queens_on_kings", "wrap"],
    "columns": [2, 3, 4],
    "depth": [2, 3],
    "stock_size": [4, 6],
    "holes": [1, 2],
    "stock_bonus": [False, True],
    "reward": ["cards", "win"],
    "observation": ["codes", "floats"],
}
KARGO = {
    "players": [1, 2, 3, 4],
    "scoring": [None, "strokes", "turns"],
    "draw": ["free", "no_stalling", "when_stuck"],
    "holes": [1, 2],
    "recall": ["counts", "history"],
}


def drawn(choices, seed):
    generator = np.random.default_rng(seed)
    return {name: values[generator.integers(len(values))] for name, values in choices.items()}


def winnable(options, count):
    size = Size(options["columns"], options["depth"], options["stock_size"])
    asked = SolveSettings(Goal.checked(options["rules"], False, "score"), size=size)
    return [each.deal for each in solve_deals(range(1, count), asked, 1) if each.score <= 0]


def margin(estimate):
    return estimate.ci95[1] - estimate.mean


@pytest.mark.parametrize("seed", range(9))
def test_the_gap_is_the_score_less_optimals(seed):
    options, source = drawn(GOLF, seed), ("random", "listed", "shuffled")[seed % 3]
    if source != "random":  # Chosen by their stock orders, so that their luck is far from 0.
        options |= {"deals": winnable(options, 1500)[:80], "shuffle_stock": source == "shuffled"}
    agents = ["optimal", "greedy", "random"]
    report = evaluate(agents, episodes=100, seed=seed, bound_episodes=30, **options)
    assert report["optimal"].gap.ci95 == pytest.approx((0, 0), abs=0.02)
    assert not any("gap" in note for note in report.notes)
    means = {row.agent: row.mean for row in report.results}
    for pair in report.pairings:
        room = 1e-9 if source == "listed" else margin(pair) + 1e-9
        assert pair.gap.mean == pytest.approx(means[pair.agent] - means[pair.against], abs=room)
        if pair.against == "optimal":
            assert report[pair.agent].gap.mean == pytest.approx(pair.mean, abs=room)
    assert report.best_play == (pytest.approx(means["optimal"]) if source == "listed" else None)


def test_the_optimum_line_of_a_chosen_list_is_what_optimal_scores_on_it():
    options = {"rules": "wrap", "columns": 4, "depth": 3, "stock_size": 8}
    report = evaluate("optimal", deals=winnable(options, 200), **options)
    game = make_game("golf", **report.options)
    assert best_play(game, report.env_seed, report.episodes).scores.mean() == pytest.approx(
        report.mean
    )
    assert report.mean < report.optimum - 0.1
    assert "best play's on the listed deals' own stock orders" in str(report)


def test_solving_a_deal_twice_does_not_narrow_an_interval():
    asked = SolveSettings(Goal.checked("strict", False, "score"), size=Size(4, 3, 6))
    solved = list(solve_deals(range(1, 9), asked, 1))
    assert summary(solved * 3, asked.goal, False) == summary(solved, asked.goal, False)


def test_a_gap_takes_no_memory_for_each_episode():
    options = {"deals": [1, 2, 3], "shuffle_stock": True}
    report = evaluate("greedy", episodes=40_000, **options)  # More than one block.
    assert report["greedy"].gap.mean == pytest.approx(report.mean - report.optimum)

    def stop(done, total):
        raise InterruptedError

    tracemalloc.start()
    try:
        with pytest.raises(InterruptedError):
            evaluate("greedy", episodes=10**7, progress=stop, **options)
        assert tracemalloc.get_traced_memory()[1] < 5e7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("game", "agent"), [("golf", "king_aware"), ("kargo", "heuristic")])
def test_floats_give_the_figures_that_codes_do(game, agent, seed):
    options = drawn(GOLF if game == "golf" else KARGO, 100 + seed)
    codes, floats = (
        evaluate([agent, "random"], game, episodes=12, **options | {"observation": form})
        for form in ("codes", "floats")
    )
    assert (floats.results, floats.pairings) == (codes.results, codes.pairings)
    assert not floats.faults
