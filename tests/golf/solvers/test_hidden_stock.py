import gc
import itertools
import os
import random
import subprocess
import sys
import weakref

import numpy as np
import pytest

from golf_envs import optimal_values
from golf_envs.games.golf.rules.board import parse_board
from golf_envs.games.golf.rules.rules import RULE_SETS
from golf_envs.games.golf.solvers import exact, scratch
from golf_envs.games.golf.solvers.goal import OBJECTIVES, Goal
from golf_envs.games.golf.solvers.hidden_stock import HiddenStockSolver
from golf_envs.games.golf.solvers.planning import Plans
from golf_envs.games.golf.solvers.position import Position
from tests.reference.golf import GolfHole
from tests.reference.golf_search import Search, board_text, small_board

every_goal = pytest.mark.parametrize(
    ("rules", "stock_bonus", "objective"),
    list(itertools.product(RULE_SETS, (False, True), OBJECTIVES)),
)


def as_array(values):
    return np.array([values.get(action, np.nan) for action in range(8)], float)


def position_of(hole):
    return Position.of_board(parse_board(board_text(hole.columns, hole.top, hole.stock)))


def random_hole(board, seed, rules="strict", stock_bonus=False):
    """Each position of a hole played at random."""
    hole, generator = GolfHole(board, rules, stock_bonus), random.Random(seed)
    while not hole.over:
        yield hole
        hole.play(generator.choice(hole.legal()))


@pytest.fixture
def smallest_table(monkeypatch):
    """Make small tables keep only their largest stocks, as those of whole deals do."""
    monkeypatch.setattr(exact, "_KEPT_ROWS", 1)


@every_goal
def test_every_position_of_a_hole_agrees_with_brute_force(
    rules, stock_bonus, objective, smallest_table
):
    for seed, (cards, stock) in enumerate([(9, 0), (9, 1), (8, 3), (7, 4), (7, 5), (6, 7), (4, 8)]):
        search = Search("hidden", objective)
        solver = HiddenStockSolver(Goal.checked(rules, stock_bonus, objective))
        board = small_board(f"{rules} {stock_bonus} {objective} {seed}", cards, stock)
        for hole in random_hole(board, seed, rules, stock_bonus):
            np.testing.assert_allclose(
                solver.action_values(position_of(hole)),
                as_array(search.action_values(hole)),
                atol=1e-12,
            )


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_full_stock_is_within_the_stated_precision(objective):
    stock = [rank + suit for rank in "2468" for suit in "CDHS"]
    board = board_text([["3C", "5D", "5C"], ["7C", "9C"], *[[]] * 5], "JC", stock)
    expected = Search("hidden", objective).value(GolfHole(board, stock_bonus=True))
    found = optimal_values(board, stock_bonus=True, objective=objective).value
    assert found == pytest.approx(float(expected), abs=1e-5 if objective == "score" else 2e-7)


def test_whole_deals_match_an_independent_dense_solver():
    assert optimal_values(1).value == pytest.approx(9.6607, abs=5e-5)
    assert optimal_values(2, objective="win").value == pytest.approx(0.27175, abs=5e-6)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_kept_work_changes_no_bit_of_a_value(objective, smallest_table):
    goal = Goal.checked("wrap", True, objective)
    shared = HiddenStockSolver(goal)
    board = small_board(3, cards=11, stock=12)
    lines = [[position_of(hole) for hole in random_hole(board, seed, "wrap")] for seed in range(6)]
    for position in filter(None, itertools.chain(*itertools.zip_longest(*lines))):
        fresh = HiddenStockSolver(goal).action_values(position)
        np.testing.assert_array_equal(shared.action_values(position), fresh)


def test_working_memory_is_handed_on_dirty_and_then_freed(monkeypatch):
    board = small_board(4, cards=12, stock=9)
    fresh = [optimal_values(board, "wrap", objective=each).action_values for each in OBJECTIVES]
    monkeypatch.setattr(scratch, "_SMALL_ROWS", 0)
    with scratch.scratch_rows(100_000) as rows:
        rows[:] = 10**8
    monkeypatch.setattr(scratch, "_SECONDS_HELD", 0.05)
    again = [optimal_values(board, "wrap", objective=each).action_values for each in OBJECTIVES]
    np.testing.assert_array_equal(again, fresh)
    for _, timer in list(scratch._spare.values()):
        timer.join()
    assert not scratch._spare


def test_the_order_of_the_stock_makes_no_difference():
    hole = GolfHole(small_board(5, cards=14, stock=8))
    first, second = (
        optimal_values(board_text(hole.columns, hole.top, stock))
        for stock in (hole.stock, hole.stock[::-1])
    )
    np.testing.assert_array_equal(first.action_values, second.action_values)
    assert first.value == np.nanmin(first.action_values)


def test_a_finished_hole_has_its_score_and_no_action():
    cleared = board_text([[]] * 7, "5C", ["2C", "3C"])
    assert optimal_values(cleared, stock_bonus=True).value == -2
    assert optimal_values(cleared, objective="win").value == 1
    stuck = optimal_values(board_text([["KC", "9C"], *[[]] * 6], "5C", []))
    assert stuck.value == 2
    assert np.isnan(stuck.action_values).all()


def test_too_large_a_position_is_refused_before_it_is_solved(monkeypatch):
    monkeypatch.setattr(exact, "scratch_rows", lambda _: pytest.fail("the table was allocated"))
    with pytest.raises(ValueError, match=r"needs 0\.\d+ GB, and the limit is 0\.4 GB"):
        optimal_values(1, memory_gb=0.4)


def test_a_table_is_freed_without_waiting_for_the_garbage_collector(monkeypatch):
    board, tables, solve_table = small_board(1, cards=12, stock=7), [], exact.ExactTable.__init__
    optimal_values(board)  # Compiling leaves cycles of its own.

    def watched(table, *arguments):
        tables.append(weakref.ref(table))
        solve_table(table, *arguments)

    monkeypatch.setattr(exact.ExactTable, "__init__", watched)
    gc.disable()
    try:
        optimal_values(board)
        assert [table() for table in tables] == [None]
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"objective": "wins"}, ValueError, "did you mean 'win'"),
        ({"rules": "warp"}, ValueError, "did you mean 'wrap'"),
        ({"stock_bonus": "yes"}, TypeError, "stock_bonus"),
        ({"memory_gb": "4"}, TypeError, "memory_gb"),
        ({"memory_gb": float("nan")}, ValueError, "memory_gb"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        optimal_values(1, **options)


@every_goal
def test_a_plan_is_the_optimum_for_independent_draws(rules, stock_bonus, objective):
    plans = Plans(Goal.checked(rules, stock_bonus, objective), exact_below=0)
    for seed, (cards, stock) in enumerate([(9, 0), (8, 2), (7, 5), (3, 16)]):
        hole = GolfHole(small_board(f"{rules} {seed}", cards, stock), rules, stock_bonus)
        expected = as_array(Search("independent", objective).action_values(hole))
        np.testing.assert_allclose(plans.action_values(position_of(hole)), expected, atol=1e-5)


def test_plans_do_not_depend_on_what_came_before():
    goal = Goal.checked("wrap", False)
    shared, kinds = Plans(goal, exact_below=100_000), set()
    for seed in range(5):
        for hole in random_hole(small_board(seed, cards=15, stock=8), seed, "wrap"):
            position = position_of(hole)
            kinds.add(shared.is_exact(position))
            fresh = Plans(goal, exact_below=100_000).action_values(position)
            np.testing.assert_array_equal(shared.action_values(position), fresh)
    assert kinds == {True, False}


def test_plain_python_gives_the_same_values_as_vector_code():
    board = small_board(2, cards=7, stock=7)
    script = f"""
from golf_envs import optimal_values, solve
from golf_envs.games.golf.rules.board import parse_board
from golf_envs.games.golf.solvers.planning import Goal, Plans, Position
board = {board!r}
plans = Plans(Goal.checked("wrap", True), exact_below=0)
result = repr([
    solve(board, "wrap"),
    plans.action_values(Position.of_board(parse_board(board))).tolist(),
    optimal_values(board, "wrap", True).action_values.tolist(),
    optimal_values(board, "wrap", objective="win").action_values.tolist(),
])
"""
    exec(script, compiled := {})
    plain = subprocess.run(
        [sys.executable, "-c", script + "print(result)"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert plain.stdout.strip() == compiled["result"], plain.stderr
