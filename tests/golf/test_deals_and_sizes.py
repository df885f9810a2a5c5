import gymnasium as gym
import numpy as np
import pytest

import golf_envs
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.deals import numbered_deal
from golf_envs.games.golf.rules.game import Golf, GolfMatch
from tests.reference.golf import GolfHole
from tests.reference.golf_search import Search

ENV = "golf_envs:GolfSolitaire-v0"
SMALL = {"columns": 3, "depth": 2, "stock_size": 5}


def boards(game, episodes, seed=0):
    return [Board.of(hole) for hole in game.start(seed, np.arange(episodes))["hole"]]


@pytest.mark.parametrize("size", [(1, 1, 1), (3, 2, 5), (7, 5, 15), (7, 4, 16), (6, 5, 16)])
@pytest.mark.parametrize("deals", [None, [906, 7]])
def test_a_smaller_golf_is_the_first_cards_of_the_same_deal(size, deals):
    columns, depth, stock_size = size
    game = Golf(deals=deals, columns=columns, depth=depth, stock_size=stock_size)
    states = game.start(0, np.arange(8))
    for state, whole in zip(states, boards(Golf(deals=deals), 8), strict=True):
        kept = [cards[:depth] if n < columns else () for n, cards in enumerate(whole.columns)]
        expected = Board(tuple(kept), whole.top, whole.stock[:stock_size])
        assert Board.of(state["hole"]) == expected
        assert state["hole"]["view"] == expected.hole()[0]["view"]
        assert state["hole"]["cards_left"] == columns * depth


def test_the_env_and_both_solvers_mean_one_small_game():
    env = gym.make(ENV, **SMALL)
    assert env.observation_space == gym.make(ENV).observation_space
    for deal in range(1, 9):
        env.reset(options={"deal": deal})
        value = Search("hidden", "score").value(GolfHole(env.unwrapped.board_text()))
        assert golf_envs.optimal_values(deal, **SMALL).value == pytest.approx(float(value))
        solution = golf_envs.solve(deal, **SMALL)
        steps = [env.step(action) for action in solution.actions]
        assert steps[-1][2]
        assert steps[-1][4]["score"] == solution.score == 6 - sum(step[1] for step in steps)


def test_a_forfeit_costs_the_small_tableau():
    solo, match = Golf(holes=3, **SMALL), GolfMatch(holes=3, **SMALL)
    for game in (solo, match):
        states = game.start(0, 0)
        rewards = game.step(states, np.array([6]))
        assert game.results(states)[0][0, 0] == 18
    assert rewards[0].tolist() == [-33, 33]


def test_text_shows_only_the_columns_in_play():
    env = gym.make(ENV, render_mode="ansi", **SMALL)
    env.reset(seed=0)
    lines = env.render().splitlines()
    assert lines[2].split() == ["0", "1", "2"]
    assert [len(line.split()) for line in lines[3:6]] == [3, 3, 0]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"columns": 8}, ValueError, "columns"),
        ({"depth": 0}, ValueError, "depth"),
        ({"stock_size": 17}, ValueError, "stock_size"),
        ({"depth": 2.5}, TypeError, "depth"),
        ({"shuffle_stock": "yes"}, TypeError, "shuffle_stock"),
        ({"deal_order": "listed"}, ValueError, "needs a list of deals"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        gym.make(ENV, **options)


def test_a_board_must_fit_the_size():
    board = numbered_deal(1).text()
    with pytest.raises(ValueError, match="more cards than fit this Golf, depth=4"):
        gym.make(ENV, depth=4).reset(options={"board": board})
    with pytest.raises(ValueError, match="more cards than fit"):
        golf_envs.solve(board, stock_size=15)


def test_shuffle_stock_changes_only_the_order_and_favours_none():
    [deal] = boards(Golf(deals=[906], stock_size=4), 1)
    dealt = boards(Golf(deals=[906], stock_size=4, shuffle_stock=True), 2400)
    assert {(each.columns, each.top, *sorted(each.stock)) for each in dealt} == {
        (deal.columns, deal.top, *sorted(deal.stock))
    }
    counts = np.unique([each.stock for each in dealt], axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert ((counts - 100) ** 2 / 100).sum() < 50  # Chi-squared, passed 999 times in 1,000.


@pytest.mark.parametrize("same_deal", [False, True])
def test_a_deal_given_at_reset_is_shuffled_as_a_listed_one_is(same_deal):
    options = {"shuffle_stock": True, "same_deal": same_deal}
    listed = GolfMatch(deals=[906], **options).start(3, np.arange(4))["holes"][:, :2].ravel()
    game = GolfMatch(**options)
    game.set_up(states := game.start(3, np.arange(4)), {"deal": 906})
    assert list(map(Board.of, states["holes"][:, :2].ravel())) == list(map(Board.of, listed))
    assert len(set(map(Board.of, listed))) == (4 if same_deal else 8)


def test_listed_order_goes_round_the_list():
    game = Golf(deals=[5, 3, 5, 9], deal_order="listed")
    assert boards(game, 7) == [numbered_deal(deal) for deal in (5, 3, 9, 5, 3, 9, 5)]
    assert game.distinct_episodes == 3


@pytest.mark.parametrize(
    ("same_deal", "expected"),
    [
        (False, [[1, 2, 3, 4], [5, 6, 7, 8], [1, 2, 3, 4]]),
        (True, [[1, 1, 2, 2], [3, 3, 4, 4], [5, 5, 6, 6]]),
    ],
)
def test_each_hole_and_seat_takes_the_next_listed_deal(same_deal, expected):
    game = GolfMatch(holes=2, same_deal=same_deal, deals=range(1, 10), deal_order="listed")
    numbers = {numbered_deal(deal): deal for deal in range(1, 10)}
    for episode, deals in enumerate(expected):
        states, met = game.start(0, episode), []
        for holes_left in (1, 0):
            met += [numbers[Board.of(hole)] for hole in states[0]["holes"][:2]]
            while game.holes_left(states)[0, 0] == holes_left and not states["over"][0]:
                game.step(states, game.observe(states)[1].argmax(axis=1))
        assert met == deals
