import itertools
import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch

import golf_envs
from golf_envs import make_agent
from golf_envs.agents.cards import shipped_cards
from golf_envs.agents.networks.base import Backend
from golf_envs.agents.networks.catalogue import make_network
from golf_envs.agents.networks.moves import MoveStore
from golf_envs.agents.networks.weights import WeightsHeader, read_tensors, write_tensors
from golf_envs.agents.trained import Trained
from golf_envs.core.files import shipped
from golf_envs.games.golf.rules.runs import DIGITS
from golf_envs.games.registry import make_game
from golf_envs.training.backend import TorchBackend
from golf_envs.training.config import Config
from golf_envs.training.policies import build_policy, load_weights

SHIPPED = [
    pytest.param(path, card, id=f"{game}-{path.stem}")
    for game in ("golf", "kargo")
    for path, card in shipped_cards(game).items()
    if card.kind == "network"
]
CASES = [
    ("golf", {"rules": "wrap"}, "runs"),
    ("golf", {"rules": "queens_on_kings"}, "forecast"),
    ("golf", {}, "rank_forecast"),
    ("golf", {"open_stock": True}, "columns"),
    ("golf", {}, "mlp"),
    ("golf", {}, "ranks"),
    ("kargo", {"players": 1}, "routes"),
    ("kargo", {"players": 3, "scoring": "strokes"}, "routes"),
    ("kargo", {"players": 4, "partners": "alternate"}, "routes"),
    ("kargo", {}, "mlp"),
]


def positions(game, player="greedy", games=30):
    states, agent, seen = game.start(1, np.arange(games)), make_agent(player, game), []
    while not states["over"].all():
        observations, masks = game.observe(states)
        seen.append((observations[~states["over"]], masks[~states["over"]]))
        game.step(states, agent.act(observations, masks))
    return tuple(map(np.concatenate, zip(*seen, strict=True)))


def listed(network, observations):
    """With each move's first actions as a mask."""
    features, rows, actions = network.moves(observations)
    return features, rows, actions[:, None] >> np.arange(8) & 1


def random_weights(network):
    generator = np.random.default_rng(0)
    return {
        name: generator.normal(0, 0.1, shape).astype(np.float32)
        for name, shape in network.shapes().items()
    }


def torch_policy(game, network, hidden, weights):
    config = Config(game=game.name, policy={"network": network, "hidden": hidden}, ppo={})
    policy = build_policy(game, config.recipe(game))
    load_weights(policy, weights, "")
    return policy


@pytest.mark.parametrize(("name", "options", "kind"), CASES)
def test_numpy_and_torch_agree(name, options, kind):
    game = make_game(name, holes=1, **options)
    network, (observations, masks) = make_network(kind, game, [8, 8]), positions(game)
    weights = random_weights(network)
    logits, values = network.forward(Backend(weights), observations)
    policy, seen = torch_policy(game, kind, [8, 8], weights), torch.as_tensor(observations)
    odds = np.exp(logits) * masks
    with torch.no_grad():
        chances = policy.get_distribution(seen, masks).distribution.probs
        np.testing.assert_allclose(chances, odds / odds.sum(axis=1, keepdims=True), atol=1e-5)
        np.testing.assert_allclose(policy.predict_values(seen)[:, 0], values, atol=1e-4)
    assert (chances[masks == 1] > 1e-6).all()


def test_the_one_hot_layer_has_the_gradients_of_a_dense_one():
    places = np.random.default_rng(0).integers(0, 5, (70, 7)) + 5 * np.arange(7)
    weights = {"a_weight": torch.randn(9, 35), "a_bias": torch.randn(9)}
    leaves = [each.requires_grad_() for each in weights.values()]
    backend, pull = TorchBackend(weights, torch.device("cpu"), "float32"), torch.randn(70, 9)
    dense = torch.zeros(70, 35).scatter_(1, torch.as_tensor(places), 1)
    ours, theirs = (
        [outputs, *torch.autograd.grad(outputs, leaves, pull)]
        for outputs in (backend.one_hot_hidden("a", places), backend.hidden("a", dense))
    )
    torch.testing.assert_close(ours, theirs)


def test_stored_moves_are_those_that_would_be_listed_again():
    game = make_game("golf")
    network, (observations, _) = make_network("runs", game, [4]), positions(game, games=8)
    store = MoveStore([network.moves(part) for part in np.array_split(observations, 3)])
    rows = np.random.default_rng(0).permutation(len(observations))[:150]
    ours, theirs = store.take(rows), network.moves(observations[rows])
    np.testing.assert_equal(ours[1:], theirs[1:])
    np.testing.assert_equal(ours.features[: len(ours.rows)], theirs.features[: len(ours.rows)])


def test_the_policy_samples_and_measures_as_the_library_s_distribution_does():
    game = make_game("golf")
    weights = random_weights(make_network("runs", game, [8]))
    policy, (observations, masks) = torch_policy(game, "runs", [8], weights), positions(game)
    row = masks.sum(axis=1).argmax()
    seen, allowed = torch.as_tensor(observations[[row] * 5000]), masks[[row] * 5000]
    torch.manual_seed(0)
    with torch.no_grad():
        distribution = policy.get_distribution(seen, allowed)
        actions, _, sampled = policy(seen, action_masks=allowed)
        _, log_probs, entropy = policy.evaluate_actions(seen, actions, allowed)
    shares = np.bincount(actions, minlength=8) / 5000
    np.testing.assert_allclose(shares, distribution.distribution.probs[0], atol=0.025)
    for ours in (sampled, log_probs):
        np.testing.assert_allclose(ours, distribution.log_prob(actions), atol=1e-5)
    np.testing.assert_allclose(entropy, distribution.entropy(), atol=1e-5)


@pytest.mark.parametrize("kind", ["runs", "forecast", "rank_forecast", "columns", "ranks"])
def test_weights_are_shared_across_columns(kind):
    game, order = make_game("golf"), [3, 0, 6, 1, 5, 2, 4]
    network, (observations, _) = make_network(kind, game, [16]), positions(game)
    moved, backend = observations.copy(), Backend(random_weights(network))
    moved[:, :35] = observations[:, :35].reshape(-1, 7, 5)[:, order].reshape(-1, 35)
    np.testing.assert_allclose(
        network.forward(backend, moved)[0],
        network.forward(backend, observations)[0][:, [*order, 7]],
        atol=1e-4,
    )


def test_ranks_is_given_nothing_that_depends_on_the_rules():
    observations, _ = positions(make_game("golf"), games=2)
    strict, wrap = (
        make_network("ranks", make_game("golf", rules=r), [8]) for r in ("strict", "wrap")
    )
    backend = Backend(random_weights(strict))
    np.testing.assert_equal(
        strict.forward(backend, observations), wrap.forward(backend, observations)
    )


def test_runs_lists_each_tableau_that_plain_recursion_finds():
    def runs(columns, top, path=()):
        yield path
        for index, column in enumerate(columns):
            taken = path.count(index)
            if taken < 5 and column[taken] and top != 13 and abs(column[taken] - top) == 1:
                yield from runs(columns, column[taken], (*path, index))

    game = make_game("golf")
    network, (observations, _) = make_network("runs", game, [4]), positions(game, games=8)
    features, rows, starts = listed(network, observations)
    for row, observation in enumerate(observations):
        seen, firsts = game.layout.decode(observation), {}
        for path in runs(seen.columns.tolist(), seen.top):
            firsts.setdefault(tuple(sorted(path)), set()).add(path[0] if path else 7)
        found = [
            (features[move, 0], np.flatnonzero(starts[move]).tolist())
            for move in np.flatnonzero(rows == row)
        ]
        assert sorted(found) == sorted((len(key), sorted(each)) for key, each in firsts.items())


@pytest.mark.parametrize("kind", ["runs", "forecast", "rank_forecast"])
def test_labelled_runs_are_described_as_they_are_in_play(kind):
    game = make_game("golf")
    network = make_network(kind, game, [4])
    labels = golf_envs.exact_labels([5], per_deal=30, after_draws=10, runs=128)
    chosen = np.where(np.isnan(labels.run_values), -1, labels.runs @ DIGITS)
    ours, theirs = (
        sorted(zip(moves.rows, map(bytes, moves.features), strict=False))
        for moves in (
            network.chosen_moves(labels.observations, chosen),
            network.moves(labels.observations),
        )
    )
    assert ours == theirs
    assert len(ours) > 2 * len(labels)


def test_a_draw_s_features_match_a_plain_count():
    def supports(rank, cards):
        return sum(abs(card - rank) == 1 and card != 13 for card in cards)

    game = make_game("golf")
    network, (observations, _) = make_network("runs", game, [4]), positions(game, games=5)
    table, rows, _ = network.moves(observations)
    draws = table.view(network.features)[rows.searchsorted(range(len(observations))), 0]
    for observation, draw in zip(observations, draws, strict=True):
        seen = game.layout.decode(observation)
        columns = [[rank for rank in column if rank] for column in seen.columns.tolist()]
        cards = [*itertools.chain(*columns), *np.repeat(range(1, 14), seen.unseen).tolist()]
        buries, later, stuck = np.zeros(13), np.zeros(13), 0
        for column in columns:
            dead = [len(column)]
            for depth, rank in enumerate(column):
                buries[rank - 1] += supports(rank, column[depth + 1 :])
                later[rank - 1] += supports(rank, column[: max(depth - 1, 0)]) > 0
                dead += [depth] * (supports(rank, cards) == supports(rank, column[depth + 1 :]))
            stuck += len(column) - min(dead)
        np.testing.assert_array_equal(draw["buries"], 16 * buries)
        np.testing.assert_array_equal(draw["follows_later"], 16 * later)
        assert (draw["stuck"], draw["cards_before"]) == (3 * stuck, sum(map(len, columns)))


def plain_forecast(columns, unseen):
    """The cards of each rank that are left, if every card moves as a fluid under strict rules."""
    cards = [(index, depth) for index, column in enumerate(columns) for depth in range(len(column))]
    exposed, pile = {card: float(card[1] == 0) for card in cards}, Counter()
    for tick in range(len(unseen) + 4):
        for rank in unseen * (tick < len(unseen)):
            pile[rank] += 1 / len(unseen)
        leaving = Counter()
        for top in range(1, 13):
            rivals = [card for card in cards if abs(columns[card[0]][card[1]] - top) == 1]
            used = pile[top] * (1 - math.prod(1 - exposed[card] for card in rivals))
            for card in rivals:
                leaving[card] += used / (sum(map(exposed.get, rivals)) + 1e-4)
        played, pile = {card: exposed[card] * min(leaving[card], 1) for card in cards}, Counter()
        for index, depth in cards:
            exposed[index, depth] += played.get((index, depth - 1), 0) - played[index, depth]
            pile[columns[index][depth]] += played[index, depth]
    left = np.zeros(13)
    for index, depth in cards:
        left[columns[index][depth] - 1] += sum(exposed[index, above] for above in range(depth + 1))
    return left


def test_forecasts_match_a_plain_calculation():
    game = make_game("golf")
    network, (observations, _) = make_network("forecast", game, [4]), positions(game, games=1)
    table, rows, starts = listed(network, observations)
    checked = set()
    for move, row, first in zip(table.view(network.features)[:, 0], rows, starts, strict=False):
        seen, length = game.layout.decode(observations[row]), move.tobytes()[0]
        if length <= 1:
            columns = [[rank for rank in column if rank] for column in seen.columns.tolist()]
            columns = [column[first[index] :] for index, column in enumerate(columns)]
            left = plain_forecast(columns, np.repeat(range(1, 14), seen.unseen).tolist())
            np.testing.assert_allclose(move["end"]["left"], 32 * left, atol=0.51)
            assert move["end"]["cards_left"] == pytest.approx(min(8 * left.sum(), 255), abs=0.51)
            checked.add(length)
    assert checked == {0, 1}


@pytest.mark.parametrize(("name", "options", "kind"), CASES)
def test_a_position_gives_the_same_outputs_in_any_batch(name, options, kind):
    game = make_game(name, holes=1, **options)
    network, (observations, _) = make_network(kind, game, [8]), positions(game, games=3)
    backend = Backend(random_weights(network))
    alone = [network.forward(backend, row[None])[1][0] for row in observations]
    np.testing.assert_allclose(network.forward(backend, observations)[1], alone, atol=1e-4)


def test_a_position_with_very_many_runs_still_offers_every_column():
    game = make_game("golf")
    observations, _ = game.observe(game.start(0, np.arange(1)))
    columns = [[5, 6, 0, 0, 0]] * 3 + [[5, 4, 0, 0, 0]] + [[7, 8, 0, 0, 0]] * 3
    observations[0] = [*itertools.chain(*columns), 6, *[0] * 15]
    columns = observations[0, :35].reshape(7, 5)
    columns[:3, 2], columns[4:, 2] = (7, 0, 0), (9, 9, 9)
    _, _, starts = listed(make_network("runs", game, [4]), observations.repeat(20, axis=0))
    assert len(starts) > 20 * 128
    assert starts[: len(starts) // 20].any(axis=0).all()


@pytest.mark.parametrize(("name", "options", "kind"), CASES)
def test_networks_ignore_the_match_fields(name, options, kind):
    game = make_game(name, holes=1, **options)
    network, (observations, _) = make_network(kind, game, [8]), positions(game, games=3)
    later, backend = observations.copy(), Backend(random_weights(network))
    for field in game.layout.slices.keys() & {"score", "hole", "holes_left"}:
        later[:, game.layout.slices[field]] = 9
    np.testing.assert_equal(network.forward(backend, later), network.forward(backend, observations))


@pytest.mark.parametrize(("path", "card"), SHIPPED)
def test_shipped_agents_choose_as_their_torch_policies_do(path, card):
    game = make_game(card.game, holes=1, **card.built_for, **card.form._asdict())
    agent, (observations, masks) = make_agent(card.name, game), positions(game, card.name)
    header, weights = read_tensors(path.parent / card.weights, WeightsHeader)
    policy = torch_policy(game, header.network, header.hidden, weights)
    with torch.no_grad():
        logits = policy.get_distribution(torch.as_tensor(observations), masks).distribution.logits
    actions = agent.act(observations, masks)
    # Only a tie, as between two columns that start the same runs, may go either way.
    np.testing.assert_allclose(logits[range(len(actions)), actions], logits.amax(1), atol=1e-4)
    assert [agent.act(*row) for row in zip(observations[:200], masks[:200], strict=True)] == list(
        actions[:200]
    )
    assert (path.parent / card.weights).stat().st_size < 2_000_000


def test_shipped_agents_play_without_torch():
    script = """
import sys, golf_envs
for game, name, baseline, sign in (
    ("golf", "ppo", "longest_run", -1),
    ("golf", "distilled", "longest_run", -1),
    ("kargo", "ppo", "greedy", 1),
):
    report = golf_envs.evaluate([baseline, name], game, episodes=200, bound_episodes=0)
    theirs, ours = report[baseline], report[name]
    assert sign * ours.mean > sign * theirs.mean
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, "ppo"),
        ({"players": 4}, "ppo_four"),
        ({"draw": "no_stalling"}, "v1_two"),
        ({"draw": "when_stuck"}, "v1_two"),
        ({"draw": "no_stalling", "players": 3}, "v1_three"),
        ({"draw": "no_stalling", "players": 4}, "v1_four"),
        ({"draw": "no_stalling", "players": 4, "partners": "own_ball"}, "v1_own_ball"),
        ({"draw": "when_stuck", "players": 4, "partners": "alternate"}, "v1_alternate"),
    ],
)
def test_ppo_finds_the_weights_for_the_table_and_its_draw_rule(options, weights):
    assert make_agent("ppo", make_game("kargo", **options)).files[0].stem == weights


@pytest.mark.parametrize("change", [{"draw": "no_stalling"}, {"hand_size": 5}])
def test_a_card_that_predates_an_option_was_built_for_its_default(change):
    card = shipped("agents") / "kargo" / "ppo.yaml"
    with pytest.raises(ValueError, match=f"differs in {next(iter(change))};"):
        make_agent(card, make_game("kargo", **change))


def test_ppo_of_v1_plays_golf_against_itself():
    options = {"opponents": "ppo", "episodes": 300, "seed": 5}
    style = golf_envs.evaluate("ppo", "Kargo-v1", **options).results[0].style
    assert style["no_stroke"].mean == 0
    assert style["unfinished"].mean < 0.01


def test_a_shipped_name_says_which_formats_it_has():
    with pytest.raises(ValueError, match=r"players=2.*golf-envs agents kargo.*any_format"):
        make_agent("ppo", make_game("kargo", players=3))
    assert make_agent("ppo@any_format=true", make_game("kargo", players=3))


@pytest.mark.parametrize(
    ("header", "damage", "message"),
    [
        ({"hidden": [9]}, None, "do not fit"),
        ({"network": "os:system"}, None, "unknown golf network"),
        ({"format": 2}, None, "upgrade golf-envs"),
        ({}, np.nan, "not finite"),
    ],
)
def test_unusable_weights_are_refused_by_name(tmp_path, header, damage, message):
    game, path = make_game("golf"), tmp_path / "mine.safetensors"
    weights = random_weights(make_network("runs", game, [8]))
    weights["move_0_bias"][0] = damage or 0
    write_tensors(
        path, WeightsHeader(network="runs", hidden=[8]).model_copy(update=header), weights
    )
    with pytest.raises(ValueError, match=f"mine.safetensors.*{message}"):
        Trained(game, 0, path)
