from collections import Counter

import numpy as np
import pytest
from scipy import stats

from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.game import Golf
from tests.reference.golf import DRAW, RANKS, GolfHole
from tests.tables import RULES, any_legal, golf


def laid_out(top, *columns, stock="", **options):
    env = golf(**options)
    lines = [f"Talon: {stock}", f"Foundations: {top}", *columns, *[":"] * (7 - len(columns))]
    env.reset(options={"board": "\n".join(lines)})
    return env


def legal(env):
    return np.flatnonzero(env.action_masks()).tolist()


def test_the_worked_run_of_the_rules_text():
    # On A: 2, 3, 4, 5, then the 4 that the 3 uncovered, and the last 5.
    env = laid_out("AS", "9C 2H", "4C 3D", "4S", "5C", "9D 5H", stock="KC")
    tops = []
    for column in (0, 1, 2, 3, 1, 4):
        observation, reward, terminated, _, info = env.step(column)
        tops.append(env.decode(observation).top)
        assert (reward, terminated) == (1, False)
    assert tops == [2, 3, 4, 5, 4, 5]
    assert (info["score"], legal(env)) == (2, [DRAW])


def test_a_run_may_turn_on_an_ace():
    env = laid_out("2C", "9C AH", "2D")
    assert [env.step(column)[1] for column in (0, 1)] == [1, 1]


@pytest.mark.parametrize(
    ("rules", "after_king"), [("strict", []), ("queens_on_kings", [1]), ("wrap", [1, 2])]
)
def test_no_queen_king_queen_in_the_strict_game(rules, after_king):
    env = laid_out("QC", "KC", "QD", "AD", stock="5C", rules=rules)
    env.step(0)
    assert legal(env) == [*after_king, DRAW]


@pytest.mark.parametrize(
    ("rules", "on_ace"), [("strict", [0]), ("queens_on_kings", [0]), ("wrap", [0, 1])]
)
def test_a_king_goes_on_an_ace_only_when_ranks_wrap(rules, on_ace):
    assert legal(laid_out("AC", "2C", "KD", rules=rules)) == on_ace


def test_the_last_card_drawn_may_still_be_played_on():
    env = laid_out("9C", "KD 3C 2C", stock="AC")
    assert [env.step(action)[2] for action in (DRAW, 0, 0)] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "rewards", "score"),
    [
        ({}, [1, 1], 0),
        ({"stock_bonus": True}, [1, 4], -3),
        ({"reward": "win"}, [0, 1], 0),
        ({"reward": "win", "stock_bonus": True}, [0, 1], -3),
    ],
)
def test_clearing_the_tableau_ends_the_hole(options, rewards, score):
    env = laid_out("AC", "3C 2C", stock="KC KD KH", **options)
    steps = [env.step(0), env.step(0)]
    assert [step[1] for step in steps] == rewards
    *_, terminated, _, info = steps[-1]
    assert (terminated, info["score"], info["is_success"]) == (True, score, True)


def rank(card):
    return RANKS.index(card[0]) + 1


def padded(cards, length):
    return [*map(rank, cards), *[0] * (length - len(cards))]


def expected_observation(hole, holes_left, open_stock):
    unseen = Counter(map(rank, hole.stock))
    return [
        *(each for column in hole.columns for each in padded(column[::-1], 5)),
        rank(hole.top),
        *(unseen[each] for each in range(1, 14)),
        len(hole.stock),
        holes_left,
        *(padded(hole.stock, 16) if open_stock else []),
    ]


@pytest.mark.parametrize("reward", ["cards", "win"])
@pytest.mark.parametrize("open_stock", [False, True])
@pytest.mark.parametrize("stock_bonus", [False, True])
@pytest.mark.parametrize("rules", RULES)
def test_agrees_with_the_plain_version_move_by_move(rules, stock_bonus, open_stock, reward):
    generator = np.random.default_rng(0)
    for seed, holes in enumerate((1, 2, 18)):
        env = golf(
            rules=rules, holes=holes, stock_bonus=stock_bonus, open_stock=open_stock, reward=reward
        )
        observation, info = env.reset(seed=seed)
        scores = []
        for holes_left in reversed(range(holes)):
            hole, earned = GolfHole(env.board_text(), rules, stock_bonus), 0
            while not hole.over:
                assert observation.tolist() == expected_observation(hole, holes_left, open_stock)
                assert np.flatnonzero(info["action_mask"]).tolist() == hole.legal()
                assert info["score"] == sum(scores) + hole.score
                # Mostly plays, so that some holes are cleared.
                keen = generator.random() < 0.95
                action = hole.legal()[0] if keen else any_legal(info["action_mask"], generator)
                hole.play(action)
                observation, paid, terminated, truncated, info = env.step(action)
                earned += paid
                assert (terminated, truncated) == (hole.over and holes_left == 0, False)
            scores.append(hole.score)
            assert earned == (35 - hole.score if reward == "cards" else hole.score <= 0)
        assert (info["score"], info["is_success"]) == (sum(scores), max(scores) <= 0)


def test_a_round_succeeds_only_if_every_hole_is_cleared():
    env = laid_out("AC", "2C", holes=2)
    *_, terminated, _, info = env.step(0)
    assert (terminated, info["is_success"], info["score"]) == (False, False, 35)


@pytest.mark.parametrize("varies", ["seed", "episode"])
def test_shuffles_are_uniform(varies):
    count = 52_000
    numbers = np.arange(count)
    states = Golf().start(*((numbers, 0) if varies == "seed" else (0, numbers)))
    cards = states["hole"]["cards"].astype(int)
    assert (np.sort(cards) == np.arange(52)).all()
    # Each card at each place. Fixed margins scale the statistic by 52/51.
    places = np.bincount((cards + 52 * np.arange(52)).ravel())
    statistic = stats.chisquare(places).statistic * 51 / 52
    assert 0.001 < stats.chi2.sf(statistic, 51**2) < 0.999
    # Neighbours, whose picks share random bits, and one pack against the next.
    for first in (0, 25, 49, 50):
        pairs = np.bincount(cards[:, first] * 52 + cards[:, first + 1], minlength=52**2)
        assert stats.chisquare(pairs[~np.eye(52, dtype=bool).ravel()]).pvalue > 0.001
    assert stats.chisquare(np.bincount(cards[:-1, 51] * 52 + cards[1:, 51])).pvalue > 0.001


@pytest.mark.parametrize("render_mode", ["ansi", "rgb_array"])
def test_reordering_the_hidden_stock_changes_nothing_shown(render_mode):
    env, generator = golf(render_mode=render_mode), np.random.default_rng(1)
    env.reset(seed=1)
    for _ in range(10 if render_mode == "ansi" else 2):
        env.step(any_legal(env.action_masks(), generator))
        board = Board.of(env._states[0]["hole"])
        shown = []
        for stock in (board.stock[::-1], board.stock):
            text = Board(board.columns, board.top, stock).text()
            shown.append((*env.reset(options={"board": text}), env.action_masks(), env.render()))
        np.testing.assert_equal(*shown)


def test_the_text_shows_real_suits_and_the_stock_only_on_request():
    columns = ("9C TH", "4D 3S")
    assert laid_out("2H", *columns, stock="KC 5D", render_mode="ansi").render().split("\n") == [
        "Hole 1 of 1   Score: 4",
        "",
        "  0     1     2     3     4     5     6",
        "  9♣    4♦",
        " 10♥   [3♠]",
        *[""] * 4,
        "Pile: 2♥   Stock: 2   Cards left: 4",
        "",
    ]
    for option in ("open_stock", "render_hidden"):
        env = laid_out("2H", *columns, stock="KC 5D", render_mode="ansi", **{option: True})
        assert "Stock: 2 (K♣ 5♦)" in env.render()
