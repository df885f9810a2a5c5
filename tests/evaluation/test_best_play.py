import numpy as np
import pytest

from golf_envs import evaluate, make_agent, optimal_values
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.settings import open_setting
from golf_envs.games.golf.analysis.best_play import best_play, play_best
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.solvers import exact
from tests.outcomes import play_deals

SMALL = {"columns": 4, "depth": 3, "stock_size": 8}
SUITE_SEED = derive_seed("evaluation", 1004)
LISTED = {"shuffle_stock": True, "deal_order": "listed"}


@pytest.fixture(scope="module")
def suite():
    return open_setting("golf-solved-v1", {}, None, None)


def test_a_shipped_row_is_what_the_solver_gives(suite):
    episodes = np.arange(0, 18_000, 1800)
    shipped = np.array(best_play(suite.game, suite.env_seed, 18_000)[:2])[:, episodes]
    np.testing.assert_array_equal(shipped, play_best(suite.game, suite.env_seed, episodes))


def test_best_plays_luck_in_the_suite_averages_zero(suite):
    optima, scores, _ = best_play(suite.game, suite.env_seed, suite.episodes)
    luck = (scores - optima).reshape(10, 1800).mean(axis=0)
    assert abs(luck.mean()) < 1.96 * luck.std(ddof=1) / 1800**0.5 < 0.05
    assert optima.mean() == pytest.approx(4.62, abs=0.3)


def test_other_stock_orders_of_solved_deals_have_an_optimum_and_no_control():
    optima, scores, _ = best_play(Golf(deals=[2, 1], **LISTED), SUITE_SEED, 3)
    assert optima[1] == pytest.approx(9.6607, abs=5e-5)
    assert optima[0] == optima[2] != optima[1]
    np.testing.assert_array_equal(scores, optima)


@pytest.mark.parametrize(
    "options",
    [{"rules": "wrap"}, {"stock_bonus": True}, {"holes": 2}, {"open_stock": True}, {"depth": 4}],
)
def test_shipped_values_serve_no_other_game(options):
    assert best_play(Golf(deals=[1], **LISTED, **options), SUITE_SEED, 1000) is None
    assert best_play(Golf(deals=[1, 1801], **LISTED), SUITE_SEED, 10) is None


def test_a_small_golf_is_solved_on_the_spot_as_optimal_plays_it(monkeypatch):
    monkeypatch.setattr(
        exact, "_KEPT_ROWS", 1
    )  # So that endings are solved again, as at full size.
    game = Golf("wrap", holes=2, stock_bonus=True, deals=range(1, 21), **LISTED, **SMALL)
    optima, scores, _ = best_play(game, 5, 10)
    values = [optimal_values(deal, "wrap", True, **SMALL).value for deal in range(1, 21)]
    np.testing.assert_allclose(optima, np.reshape(values, (10, 2)).sum(axis=1))
    played = play_deals(game, make_agent("optimal", game), 5, 10)
    np.testing.assert_array_equal(scores, played.values)


def test_optimal_has_no_gap_and_random_has_one():
    report = evaluate(["optimal", "random"], episodes=40, **SMALL)
    assert report["optimal"].gap.mean == pytest.approx(0, abs=1e-9)
    assert report["random"].gap.ci95[0] > 0.5
