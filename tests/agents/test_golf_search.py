import gymnasium as gym
import numpy as np
import pytest

from golf_envs import make_agent, optimal_values, solve
from golf_envs.games.golf.rules.augmentation import with_every_top
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.rules import RULE_SETS
from golf_envs.games.golf.solvers import hidden_stock
from tests.reference.golf import DRAW
from tests.reference.golf_search import board_text, small_board

ENV = "golf_envs:GolfSolitaire-v0"


def start(name, board, **options):
    env = gym.make(ENV, on_illegal="raise", **options)
    observation, info = env.reset(options={"board": board})
    return make_agent(name, env), observation, info["action_mask"]


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize("stock_bonus", [False, True])
def test_clairvoyant_reaches_the_solved_score(rules, stock_bonus):
    env = gym.make(ENV, rules=rules, stock_bonus=stock_bonus, open_stock=True, on_illegal="raise")
    agent = make_agent("clairvoyant", env)
    for deal in (1, 2):
        observation, info = env.reset(options={"deal": deal})
        over = False
        while not over:
            observation, _, over, _, info = env.step(agent.act(observation, info["action_mask"]))
        assert info["score"] == solve(deal, rules, stock_bonus).score


def test_clairvoyant_will_not_play_blind():
    agent, observation, mask = start("clairvoyant", small_board(0, 10, 5))
    with pytest.raises(ValueError, match="open_stock=True"):
        agent.act(observation, mask)


@pytest.mark.parametrize("open_stock", [False, True])
@pytest.mark.parametrize(
    ("name", "objective"),
    [
        ("optimal", "score"),
        ("optimal@objective=win", "win"),
        ("planner", "score"),
        ("planner_win", "win"),
    ],
)
def test_small_positions_get_exact_values_and_the_best_action(name, objective, open_stock):
    for seed in range(5):
        board = small_board(seed, cards=12, stock=7)
        options = {"rules": "wrap", "stock_bonus": True}
        agent, observation, mask = start(name, board, open_stock=open_stock, **options)
        best = optimal_values(board, objective=objective, **options)
        np.testing.assert_array_equal(agent.action_values(observation, mask), best.action_values)
        assert best.action_values[agent.act(observation, mask)] == best.value


def test_optimal_solves_a_hole_once_and_its_ending_at_most_once_more(monkeypatch):
    sizes, solve_table = [], hidden_stock.ExactTable

    def counted(position, *options):
        sizes.append(len(position.unseen))
        return solve_table(position, *options)

    monkeypatch.setattr(hidden_stock, "ExactTable", counted)
    env = gym.make(ENV, on_illegal="raise")
    agent, over = make_agent("optimal", env), False
    observation, info = env.reset(options={"deal": 1})
    while not over:
        observation, _, over, _, info = env.step(agent.act(observation, info["action_mask"]))
    assert len([size for size in sizes if size]) <= 2
    assert all(size <= 11 for size in sizes[1:])


def test_optimal_warns_and_plans_when_memory_is_short():
    board = small_board(1, cards=12, stock=7)
    agent, observation, mask = start("optimal@memory_gb=0.1", board, rules="wrap")
    with pytest.warns(UserWarning, match="memory_gb"):
        action = agent.act(observation, mask)
    assert action == np.nanargmin(optimal_values(board, "wrap").action_values)


def test_a_hopeless_hole_is_still_played_for_the_score():
    # Nothing takes the King. The Six would strand the Four and the Three.
    board = board_text([["KC", "6C"], ["3C", "4C"], *[[]] * 5], "5C", [])
    agent, observation, mask = start("planner_win", board)
    assert agent.act(observation, mask) == 1


def test_a_masked_out_action_is_never_chosen():
    board = board_text([["KC", "6C"], ["3C", "4C"], *[[]] * 5], "5C", ["9C"])
    agent, observation, mask = start("planner", board)
    mask[1] = 0
    assert agent.act(observation, mask) == 0
    assert np.isnan(agent.action_values(observation, mask)[1:DRAW]).all()


def test_the_planner_plays_interleaved_games_as_it_plays_each_alone():
    game = Golf()
    together, agent = game.start(0, range(3)), make_agent("planner", game)
    while not together["over"].all():
        game.step(together, agent.act(*game.observe(together)))
    for episode in range(3):
        alone, agent = game.start(0, episode), make_agent("planner", game)
        while not alone["over"].all():
            game.step(alone, agent.act(*game.observe(alone)))
        assert alone["hole"][0] == together["hole"][episode]


@pytest.mark.parametrize("name", ["planner@exact_below=0", "planner_win@exact_below=0", "planner"])
def test_a_plan_shared_among_top_cards_gives_each_its_own_values(name):
    game = Golf(rules="wrap")
    state, player = game.start(2, 0), make_agent("longest_run", game)
    for _ in range(20):
        game.step(state, player.act(*game.observe(state)))
    observations, masks, _ = with_every_top(*game.observe(state), game.rules)
    alone = [
        make_agent(name, game).action_values(*row) for row in zip(observations, masks, strict=True)
    ]
    np.testing.assert_array_equal(make_agent(name, game).action_values(observations, masks), alone)
    assert len(np.unique(alone)) > 3


@pytest.mark.parametrize(
    "name", ["greedy", "longest_run", "king_aware", "planner", "optimal", "clairvoyant"]
)
def test_a_mask_narrower_than_the_rules_is_obeyed(name):
    game = Golf("wrap", open_stock=True, depth=2, stock_size=4)
    observations, masks = game.observe(game.start(0, np.arange(12)))
    agent = make_agent(name, game)
    for observation, mask in zip(observations, masks, strict=True):
        while mask.any():
            action = agent.act(observation, mask)
            assert mask[action]
            mask[action] = 0


@pytest.mark.parametrize("name", ["greedy", "longest_run", "king_aware"])
def test_a_heuristic_that_finds_no_move_in_the_mask_still_keeps_to_it(name):
    game = Golf()
    observations, masks = game.observe(game.start(0, np.arange(12)))
    actions = make_agent(name, game).act(observations, 1 - masks)
    assert not masks[np.arange(12), actions].any()
