import numpy as np
import pytest

from golf_envs import exact_labels, optimal_values
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.state import LAYOUT

SMALL = {"columns": 4, "depth": 3, "stock_size": 8}


def board_text(observation):
    """The position with suits made up, and the stock in order of rank."""
    fields, suits = LAYOUT.decode(observation), [0] * 14

    def card(rank):
        suits[rank] += 1
        return 4 * int(rank) + suits[rank] - 5

    columns = tuple(tuple(card(r) for r in ranks[::-1] if r) for ranks in fields["columns"])
    stock = tuple(map(card, np.repeat(np.arange(1, 14), fields["unseen"])))
    return Board(columns, card(fields["top"]), stock).text()


@pytest.mark.parametrize(
    "goal", [{}, {"rules": "wrap", "stock_bonus": True}, {"rules": "wrap", "objective": "win"}]
)
def test_labels_equal_optimal_values_to_the_bit(goal):
    labels = exact_labels([3, 8], per_deal=40, player="random", **SMALL, **goal)
    assert labels.deals.tolist() == [3] * 40 + [8] * 40
    assert len(np.unique(labels.observations, axis=0)) == 80
    assert labels.masks.sum(axis=1).min() == 2
    np.testing.assert_array_equal(labels.masks == 0, np.isnan(labels.action_values))
    expected = [optimal_values(board_text(row), **goal) for row in labels.observations]
    np.testing.assert_array_equal(labels.action_values, [each.action_values for each in expected])


def test_labels_after_draws_come_soon_after_them_and_are_exact():
    labels = exact_labels([2, 3], per_deal=25, after_draws=[9, 11])
    stocks = LAYOUT.decode(labels.observations)["stock_left"]
    for deal, left in ((2, 7), (3, 5)):
        assert left - 3 <= stocks[labels.deals == deal].min()
        assert left - 1 <= stocks[labels.deals == deal].max() <= left
    assert len(labels) == len(np.unique(labels.observations, axis=0)) > 30
    expected = [optimal_values(board_text(row)).action_values for row in labels.observations]
    np.testing.assert_array_equal(labels.action_values, expected)


@pytest.mark.parametrize("goal", [{}, {"rules": "wrap", "objective": "win"}])
def test_a_run_is_worth_a_draw_from_the_tableau_that_it_leaves(goal):
    labels = exact_labels([3, 8], per_deal=15, after_draws=1, runs=3, **SMALL, **goal)
    best = np.nanmax if goal else np.nanmin
    np.testing.assert_array_equal(labels.run_values[:, 0], best(labels.action_values, axis=1))
    assert np.isfinite(labels.run_values[:, 1]).all()
    checked = 0
    for row, place in np.argwhere(np.isfinite(labels.run_values)):
        after = labels.observations[row].copy()
        for column, taken in zip(after[:35].reshape(7, 5), labels.runs[row, place], strict=True):
            column[:] = [*column[taken:], *[0] * taken]
        if after[:35].any() and LAYOUT.decode(after)["stock_left"]:
            draw = optimal_values(board_text(after), **goal).action_values[7]
            assert labels.run_values[row, place] == draw
            checked += 1
    assert checked > 40


def test_worker_processes_make_the_same_labels():
    alone, shared = (exact_labels([3, 8, 9], 20, runs=2, jobs=jobs, **SMALL) for jobs in (1, 2))
    np.testing.assert_equal(vars(alone), vars(shared))


def test_the_positions_are_those_that_the_player_met():
    met = set()

    def last_legal(observation, mask):
        met.add(observation.tobytes())
        return int(np.flatnonzero(mask)[-1])

    labels = exact_labels([3], per_deal=30, player=last_legal, **SMALL)
    assert {row.tobytes() for row in labels.observations} <= met
    assert len(set(LAYOUT.decode(labels.observations)["top"])) > 1


def test_a_deals_labels_depend_on_the_seed_and_not_on_the_list():
    done = []
    both = exact_labels([3, 8], 20, progress=lambda *counts: done.append(counts), **SMALL)
    alone, other = (exact_labels([8], 20, seed=seed, **SMALL) for seed in (0, 1))
    np.testing.assert_array_equal(both.observations[20:], alone.observations)
    assert not np.array_equal(alone.observations, other.observations)
    assert done == [(1, 2), (2, 2)]


def test_observations_come_in_the_form_asked_for():
    codes, floats = (exact_labels([3], 9, observation=o, **SMALL) for o in ("codes", "floats"))
    decoded = Golf(observation="floats").codes_of(floats.observations)
    np.testing.assert_array_equal(decoded, codes.observations)


def test_a_tiny_golf_gives_the_few_choices_that_it_has():
    assert len(exact_labels(range(1, 9), columns=1, depth=1, stock_size=1)) < 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"per_deal": 0}, "per_deal"),
        ({"after_draws": 8}, "after_draws"),
        ({"after_draws": [1, -1]}, "after_draws"),
        ({"after_draws": []}, "empty list"),
        ({"runs": 129}, "runs"),
        ({"holes": 9}, "holes=1"),
        ({"open_stock": True}, "open_stock=False"),
        ({"shuffle_stock": False}, "shuffle_stock=True"),
        ({"player": "clairvoyant"}, "sees the hidden stock"),
        ({"player": lambda observation, mask: 6}, "chose 6"),
        ({"memory_gb": 0.1}, "deal 3: solving this position"),
        ({"colums": 3}, "did you mean"),
    ],
)
def test_what_cannot_be_honoured_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        exact_labels([3], **{"per_deal": 5} | SMALL | arguments)
