import json

import numpy as np
import pytest

from golf_envs import make_agent, optimal_values, solve
from golf_envs.cli.regret import report_regret
from golf_envs.evaluation.golf.regret import measure_regret
from golf_envs.evaluation.golf.solved_positions import (
    SHIPPED_GUIDE,
    load_holes,
    save_holes,
    solve_hole,
)
from golf_envs.solitaire.board import Board
from golf_envs.solitaire.game import Golf, GolfMatch
from tests.reference.golf import DRAW

OPTIMUM = 4.62  # Best play's expected score, from docs/solvers.md.


def test_the_shipped_positions_are_what_the_script_makes(tmp_path):
    game = Golf()
    save_holes([solve_hole(game, make_agent(SHIPPED_GUIDE, game), 1)], tmp_path / "one.npz")
    (made,), shipped = load_holes(tmp_path / "one.npz"), load_holes()[0]
    np.testing.assert_array_equal(made.actions, shipped.actions)
    np.testing.assert_array_equal(made.values, shipped.values)


def test_shipped_values_match_a_fresh_solution_late_in_each_hole():
    for hole in load_holes()[::5]:
        board = Board.of(hole.states[-12]["hole"]).text()
        np.testing.assert_allclose(hole.values[-12], optimal_values(board).action_values, atol=2e-6)


@pytest.mark.parametrize(
    ("name", "score"), [("random", 24.06), ("greedy", 11.28), ("longest_run", 8.77)]
)
def test_regret_is_near_the_gap_between_an_agent_and_the_optimum(name, score):
    regret = measure_regret(make_agent(name, Golf()))
    assert regret.per_hole == pytest.approx(score - OPTIMUM, rel=0.15)
    assert sum(regret.by_stage.values()) == pytest.approx(regret.per_hole)
    assert regret.choices > 4000


def test_the_planner_gives_away_little():
    assert measure_regret(make_agent("planner", Golf()), holes=12).per_hole < 0.4


def test_the_figure_does_not_depend_on_the_match_around_the_hole():
    games = (Golf(), Golf(holes=9, reward="win"), GolfMatch(scoring="holes"))
    assert (
        len({measure_regret(make_agent("greedy", game), holes=9).per_hole for game in games}) == 1
    )


def test_with_the_stock_known_regrets_add_up_to_the_score_less_the_best():
    game = Golf("wrap", stock_bonus=True, open_stock=True)
    agent, gaps = make_agent("longest_run", game), []
    for deal in (1, 2):
        state = game.start(0, 0)
        game.set_up(state, {"deal": deal})
        while not state["over"][0]:
            game.step(state, agent.act(*game.observe(state)))
        gaps.append(game.results(state)[0][0, 0] - solve(deal, "wrap", True).score)
    regret = measure_regret(agent, holes=2)
    assert regret.live
    assert regret.per_hole == np.mean(gaps) > 0


def test_an_illegal_move_costs_a_forfeit():
    regret = measure_regret(make_agent(lambda observation, mask: 0, Golf()), holes=2)
    worst = regret.costliest[0]
    assert regret.illegal_moves > 0
    assert not worst.legal
    assert worst.cost == pytest.approx(35 - load_holes()[worst.deal - 1].values[0, 2], abs=1e-5)


def test_an_action_outside_the_space_is_an_error():
    with pytest.raises(ValueError, match="one action from 0 to 7"):
        measure_regret(make_agent(lambda observation, mask: DRAW + 1, Golf()))


@pytest.mark.parametrize(
    ("name", "holes", "message"),
    [("greedy", 201, "only 200 holes"), ("greedy", 1, "from 2"), ("clairvoyant", 2, "open_stock")],
)
def test_what_cannot_be_measured_is_refused(name, holes, message):
    with pytest.raises(ValueError, match=message):
        measure_regret(make_agent(name, Golf()), holes)


def test_the_report_shows_each_costly_move_and_the_better_one(capsys):
    figures = report_regret(make_agent("greedy", Golf()), holes=20)
    printed, worst = capsys.readouterr().out, json.loads(json.dumps(figures))["costliest"][0]
    assert f"greedy gives away {figures['per_hole']:.2f} cards a hole" in printed
    assert f"Deal {worst['deal']}, move {worst['move']}: {worst['cost']:.2f} cards" in printed
    assert printed.count("Better: ") == printed.count("Pile: ") == 5
    values = load_holes()[worst["deal"] - 1].values[worst["move"] - 1]
    assert values[worst["action"]] - values[worst["better_action"]] == worst["cost"]
