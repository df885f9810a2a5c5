"""Each interval is checked against SciPy, and by how often it covers a known true value."""

import numpy as np
import pytest
from scipy import stats

from golf_envs import make_agent
from golf_envs.evaluation import ratings
from golf_envs.evaluation.statistics import Tally, across_seeds, controlled
from golf_envs.games.registry import make_game
from tests.outcomes import play_deals

TRIALS = 1500  # A true coverage of 95% is then measured to within 1.1 points, 19 times in 20.


@pytest.fixture(scope="module")
def golf():
    """Real outcomes as a population to draw samples from, so that its means are the truth."""
    game = make_game("golf")
    names = ("greedy", "longest_run")
    return {name: play_deals(game, make_agent(name, game), 5, 20_000) for name in names}


@pytest.fixture(scope="module")
def kargo():
    game = make_game("kargo", players=4, holes=1, course="random", first_hole="random")
    return play_deals(game, make_agent("greedy", game), 5, 3_000, [make_agent("heuristic", game)])


def coverage(population, deals, estimator, span=0.0):
    samples = np.random.default_rng(0).choice(population, (TRIALS, deals))
    low, high = np.transpose([estimator(Tally(span).add(sample)).ci95 for sample in samples])
    return np.mean((low <= population.mean()) & (population.mean() <= high))


def test_running_sums_give_scipys_t_interval():
    values = np.random.default_rng(1).normal(200, 3, 50)
    tally = Tally().add(values[:7]).add(values[7:])
    assert tally.estimate().ci95 == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize("wins", [0, 1, 13, 40])
def test_whole_wins_give_scipys_exact_binomial_interval(wins):
    rate = Tally().add(np.arange(40) < wins).rate()
    assert rate.ci95 == pytest.approx(stats.binomtest(wins, 40).proportion_ci())


def test_one_deal_has_no_interval_for_its_mean():
    assert Tally().add(np.array([3.0])).estimate().ci95 is None


@pytest.mark.parametrize("deals", [30, 500])
def test_a_mean_score_is_covered(golf, deals):
    assert 0.93 < coverage(golf["longest_run"].values, deals, Tally.estimate) < 0.97


def test_a_paired_difference_is_covered(golf):
    gaps = golf["greedy"].values - golf["longest_run"].values
    assert 0.93 < coverage(gaps, 100, Tally.estimate) < 0.97


def test_rare_wins_are_covered(golf):
    wins = golf["greedy"].wins
    assert coverage(wins, 300, Tally.rate) > 0.95


def test_rewards_and_wins_over_rotated_seats_are_covered(kargo):
    assert 0.93 < coverage(kargo.values, 200, Tally.estimate) < 0.97
    assert coverage(kargo.wins, 200, Tally.rate) > 0.95


@pytest.mark.parametrize(
    ("deals", "odd"), [(3, 0.3), (10, 0.1), (20, 0.03), (70, 0.05), (500, 0.01)]
)
def test_a_lopsided_mean_is_covered(deals, odd):
    """Nearly every deal is won, so many samples have no spread at all."""
    rewards = np.where(np.arange(1000) < 1000 * odd, -1.0, 1.0)
    assert coverage(rewards, deals, Tally.estimate, span=2) > 0.935


def test_one_odd_deal_does_not_narrow_a_win_rate():
    halves = np.full(50, 0.5)
    assert Tally().add(halves).rate().ci95 == pytest.approx((0.355, 0.645), abs=0.001)
    halves[0] = 0
    assert Tally().add(halves).rate().ci95 == pytest.approx((0.345, 0.635), abs=0.002)


def test_repeated_deals_count_once_however_the_values_arrive():
    values = np.random.default_rng(4).normal(size=27)
    tally = Tally(period=8).add(values[:3]).add(values[3:20]).add(values[20:])
    means = [values[deal::8].mean() for deal in range(8)]
    assert (tally.count, tally.deals) == (27, 8)
    assert tally.estimate().ci95 == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())


@pytest.mark.parametrize(("deals", "orders"), [(3, 1), (8, 10), (40, 10), (100, 2)])
def test_a_control_narrows_an_interval_without_bias(deals, orders):
    """The luck is skewed, which would bias a coefficient fitted on the deal that it corrects."""
    generator, found, plain = np.random.default_rng(5), [], []
    for _ in range(500):
        luck = generator.exponential(3, deals * orders) - 3
        excess = 1 + 0.6 * luck + 0.1 * (luck**2 - 9) + generator.normal(0, 1, len(luck))
        excess += np.tile(generator.normal(0, 0.3, deals), orders)
        tallies = [Tally(35, deals).add(each) for each in (excess, luck)]
        found.append(controlled(*tallies, usual_slope=1.0).estimate())
        plain.append(tallies[0].margin())
    means, (low, high) = [each.mean for each in found], np.transpose([e.ci95 for e in found])
    assert stats.ttest_1samp(means, 1).pvalue > 0.01
    assert np.mean((low <= 1) & (high >= 1)) > 0.92
    assert np.mean(high - low) / 2 < 0.85 * np.mean(plain)


@pytest.mark.parametrize(("seeds", "spread"), [(3, 0.0), (3, 1.0), (8, 0.4)])
def test_a_method_is_covered_however_much_its_training_seeds_differ(seeds, spread):
    generator, covered, covered_by_deals_alone = np.random.default_rng(2), 0, 0
    for _ in range(600):
        luck, skill = generator.normal(0, 4, 200), generator.normal(0, spread, (seeds, 1))
        scores = luck + skill + generator.normal(0, 2, (seeds, 200))
        by_deals = Tally().add(scores.mean(axis=0)).estimate()
        low, high = across_seeds(by_deals, scores.mean(axis=1)).ci95
        covered += low <= 0 <= high
        covered_by_deals_alone += by_deals.ci95[0] <= 0 <= by_deals.ci95[1]
    assert covered / 600 > 0.935
    assert spread < 1 or covered_by_deals_alone / 600 < 0.8


def test_two_agents_ratings_differ_by_the_elo_formula():
    first, second = ratings.ratings({(0, 1): np.arange(99) < 80}, 2)
    assert first.mean - second.mean == pytest.approx(400 * np.log10(80.5 / 19.5))
    assert first.mean + second.mean == pytest.approx(3000)


def test_an_unbeaten_agent_has_a_finite_rating_and_a_one_sided_interval():
    first, second = ratings.ratings({(0, 1): np.ones(20)}, 2)
    assert 1500 < first.ci95[0] < first.mean < 2000
    assert first.ci95[1] is second.ci95[0] is None


@pytest.mark.parametrize("chance", [0.5, 0.8, 0.9, 0.97, 0.995])
def test_a_lopsided_pairs_ratings_are_covered(ratings_by_wins, chance):
    """Exactly, over every number of wins in 20 deals."""
    truth = 1500 + 200 * np.log10(chance / (1 - chance))
    covered = [(low or -np.inf) <= truth <= (high or np.inf) for low, high in ratings_by_wins]
    assert stats.binom.pmf(range(21), 20, chance) @ covered > 0.94


@pytest.fixture(scope="module")
def ratings_by_wins():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ratings, "RESAMPLES", 200)
        return [ratings.ratings({(0, 1): np.arange(20) < wins}, 2)[0].ci95 for wins in range(21)]


def test_ratings_are_covered_though_pairs_share_their_deals(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 100)
    truth, generator, covered = np.array([1600, 1520, 1380]), np.random.default_rng(3), []
    for _ in range(30):
        luck = generator.random(150)
        points = {
            (a, b): luck < 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
            for a, b in ((0, 1), (0, 2), (1, 2))
        }
        low, high = np.transpose([rating.ci95 for rating in ratings.ratings(points, 3)])
        covered.append((low <= truth) & (truth <= high))
    assert 0.87 < np.mean(covered) < 0.99  # Few resamples and trials, for speed.
