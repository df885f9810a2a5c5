"""How the fast agents play, and how well."""

import itertools

import numpy as np
import pytest

from golf_envs import make_agent
from golf_envs.core.game import take, whole
from golf_envs.core.streams import move_keys
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.kargo.rules.game import Kargo
from golf_envs.games.kargo.rules.state import DRAW_RULES
from tests.kargo.test_rules import Hole
from tests.tables import ANY_HOLE, KARGO_FORMATS, label


def returns(game, first, others, count):
    """What `first`'s side earns in each of `count` episodes, with its seat rotating."""
    states, earned = game.start(0, np.arange(count)), np.zeros((count, game.players))
    seats, sides = np.arange(count) % game.players, np.array(game.sides)
    agents = [make_agent(name, game) for name in (first, others)]
    while not states["over"].all():
        for agent, is_first in zip(agents, (True, False), strict=True):
            due = ~states["over"] & ((sides[states["to_move"]] == sides[seats]) == is_first)
            moving = take(states, due)
            earned[due] += game.step(moving, agent.act(*game.observe(moving), move_keys(moving)))
            whole(states)[due] = whole(moving)
    assert not states["illegal"].any()
    return earned[np.arange(count), seats]


def margin(values):
    """Three standard errors of the mean."""
    return 3 * values.std() / np.sqrt(len(values))


# The means are those of separate prototypes of the three players, over 100,000 deals each.
@pytest.mark.parametrize(
    ("name", "cards_left", "wins"),
    [("random", 24.06, 0), ("greedy", 11.28, 0.003), ("longest_run", 8.77, 0.012)],
)
def test_golfs_baselines_land_on_the_ladder(name, cards_left, wins):
    scores = 35 - returns(Golf(), name, name, 20_000)
    assert scores.mean() == pytest.approx(cards_left, abs=margin(scores))
    assert (scores == 0).mean() == pytest.approx(wins, abs=0.0005 + margin(scores == 0))


def test_king_aware_beats_longest_run_on_the_same_deals():
    gain = np.subtract(
        *(returns(Golf(), name, name, 2000) for name in ("king_aware", "longest_run"))
    )
    assert gain.mean() > margin(gain)


def test_kargos_heuristic_wins_83_percent_against_random():
    assert (returns(Kargo(holes=1, **ANY_HOLE), "heuristic", "random", 10_000) > 0).mean() >= 0.83


@pytest.mark.parametrize("draw", DRAW_RULES)
@pytest.mark.parametrize("options", KARGO_FORMATS, ids=label)
def test_kargos_heuristic_beats_greedy_and_greedy_random_in_every_format(options, draw):
    game = Kargo(holes=1, draw=draw, **options, **ANY_HOLE)
    best, middle, worst = (
        returns(game, n, "random", 800) for n in ("heuristic", "greedy", "random")
    )
    assert best.mean() > middle.mean() > worst.mean()


def test_ismcts_beats_the_heuristic_even_on_a_small_budget():
    earned = returns(Kargo(holes=1, **ANY_HOLE), "ismcts@budget=300", "heuristic", 1000)
    assert earned.mean() > margin(earned)


def choice(name, hole):
    return hole.env.action_names[make_agent(name, hole.env).act(hole.env.last()[0])]


def test_greedy_gets_near_and_never_attacks():
    hole = Hole(400, "drive 240", "lost ball, iron 140, drive 250").play("drive 240")
    assert choice("greedy", hole) == "drive 250"
    assert choice("greedy", Hole(400, "drive 240", "lost ball").play("drive 240")) == "draw"


@pytest.mark.parametrize("name", ["heuristic", "ismcts"])
def test_the_better_agents_plan_a_route_and_save_a_hole(name):
    hole = Hole(300, "drive 250, iron 160, iron 140, putt")
    assert choice(name, hole) in ("iron 160", "iron 140")
    hole = Hole(240, "drive 240, putt", "missed putt, drive 250").play("drive 240", "draw", "putt")
    assert choice(name, hole) == "missed putt"


@pytest.mark.parametrize("draw", DRAW_RULES)
def test_the_compiled_opponents_keep_to_the_draw_rule(draw):
    """In an env they play inside the step, where nothing checks their choice."""
    for name, scoring in itertools.product(("greedy", "heuristic"), ("holes", "strokes")):
        game = Kargo(players=3, holes=1, draw=draw, scoring=scoring, **ANY_HOLE)
        states, agent = game.start(0, np.arange(300)), make_agent(name, game)
        while len(states := take(states, ~states["over"])):
            seen = game.observe(states)
            # An agent whose choice is masked out falls back on its key.
            actions, again = (agent.act(*seen, np.full(len(states), key)) for key in (1, 2))
            assert (actions == again).all()
            game.step(states, actions)


def test_heuristic_takes_its_nearest_club_where_it_would_rather_draw():
    hand = "mashie-niblick 60, mashie 90"
    assert choice("heuristic", Hole(120, hand, "")) == "draw"
    assert choice("heuristic", Hole(120, hand, "", draw="no_stalling")) == "mashie 90"


def test_ismcts_knows_that_a_draw_is_barred():
    env = Hole(400, "drive 240, iron 150", "putt", draw="no_stalling").env
    observation, anything = env.last()[0]["observation"], np.ones(len(env.action_names))
    [values] = make_agent("ismcts", env, budget=20).action_values(observation, anything)
    searched = [env.action_names[action] for action in np.flatnonzero(~np.isnan(values))]
    assert searched == ["iron 150", "drive 240"]


def test_ismcts_values_a_certain_win_at_one():
    env = Hole(100, "", "mashie 100, holed approach").play("draw").env
    seen = env.last()[0]
    [values] = make_agent("ismcts", env, budget=100).action_values(*seen.values())
    assert values[env.action_names.index("holed approach")] == 1
    assert (np.isnan(values) == (seen["action_mask"] == 0)).all()


@pytest.mark.parametrize(
    ("name", "draw", "share"),
    [
        ("greedy", "no_stalling", 0.31),
        ("heuristic", "no_stalling", 0.70),
        ("heuristic", "free", 0.59),
        ("heuristic", "when_stuck", 0.48),
    ],
)
def test_four_players_by_strokes_often_leave_a_ball_unfinished_as_the_docs_warn(name, draw, share):
    game = Kargo(players=4, scoring="strokes", draw=draw, holes=1, **ANY_HOLE)
    states, agent = game.start(0, np.arange(10_000)), make_agent(name, game)
    while not states["over"].all():
        game.step(states, agent.act(*game.observe(states)))
    unfinished = (states["hole"]["table"]["holed_order"] == 0).any(axis=1)
    assert unfinished.mean() == pytest.approx(share, abs=0.005)
