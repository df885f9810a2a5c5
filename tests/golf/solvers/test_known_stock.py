import csv
from pathlib import Path

import gymnasium as gym
import pytest

from golf_envs import solve
from golf_envs.games.golf.rules.rules import RULE_SETS
from tests.reference.golf import DRAW, GolfHole
from tests.reference.golf_search import Search, board_text, replay, small_board

BEST_SCORES = Path(__file__).parents[2] / "data" / "golf-best-scores.csv"


@pytest.mark.parametrize("rules", RULE_SETS)
def test_scores_match_black_hole_solver_and_lines_reach_them(rules):
    lines = [line for line in BEST_SCORES.read_text().splitlines() if not line.startswith("#")]
    assert len(lines) == 1001
    env = gym.make("golf_envs:GolfSolitaire-v0", rules=rules, on_illegal="raise")
    for row in csv.DictReader(lines):
        solution = solve(int(row["deal"]), rules)
        env.reset(options={"deal": int(row["deal"])})
        for action in solution.actions:
            _, _, over, _, info = env.step(action)
        assert over
        assert solution.score == info["score"] == int(row[rules]), row


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("stock_bonus", [False, True])
def test_part_played_boards_agree_with_brute_force(rules, stock_bonus):
    for seed in range(60):
        board = small_board(seed, cards=seed % 12, stock=seed % 7)
        solution = solve(board, rules, stock_bonus)
        hole = replay(board, solution.actions, rules=rules, stock_bonus=stock_bonus)
        assert hole.over
        assert solution.score == hole.score
        assert solution.score == Search("known").value(GolfHole(board, rules, stock_bonus))


def test_a_playable_card_is_left_when_it_is_needed_later():
    board = board_text([["6C"], ["7C", "5C"], *[[]] * 5], "7D", ["4C"])
    assert solve(board).actions == [DRAW, 1, 0, 1]


def test_a_board_where_nearly_every_order_is_a_run():
    cards = [rank + suit for suit in "CDHS" for rank in "A23456789"]
    board = board_text([cards[start : start + 5] for start in range(0, 35, 5)], "9S", ["KC"])
    solution = solve(board, "wrap")
    assert replay(board, solution.actions, rules="wrap").score == solution.score


@pytest.mark.parametrize(
    ("deal", "error"), [(0, ValueError), (1.0, TypeError), (True, TypeError), ("AS", ValueError)]
)
def test_bad_deals_are_refused(deal, error):
    with pytest.raises(error):
        solve(deal)
