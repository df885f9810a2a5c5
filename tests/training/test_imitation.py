import numpy as np
import pytest
from safetensors.numpy import load_file

from golf_envs import make_agent
from golf_envs.games.golf.rules.augmentation import with_every_top
from golf_envs.games.golf.rules.rules import RULE_SETS
from golf_envs.games.registry import make_game
from golf_envs.training.demonstrations import _values
from tests.reference.golf import RANKS, GolfHole
from tests.reference.golf_search import board_text
from tests.training import tiny
from tests.training.tiny import trained


@pytest.mark.parametrize(
    ("base", "teacher", "temperature"),
    [(tiny.GOLF, "longest_run", 0), (tiny.KARGO, "ismcts@budget=100", 0.05)],
)
def test_imitation_learns_the_teacher(tmp_path, base, teacher, temperature):
    imitation = {"teacher": teacher, "episodes": 200, "temperature": temperature, "epochs": 4}
    imitation |= {"batch_size": 64, "learning_rate": 4e-3}
    run = trained(
        tmp_path, base, {"imitation": imitation, "ppo": False, "evaluation.episodes": 200}
    )
    untrained, *_, taught = tiny.column(run, "eval/mean")
    if base is tiny.GOLF:
        assert tiny.column(run, "imitation/agreement")[-1] > 0.8
        assert taught < 10
    else:
        assert taught > max(untrained + 0.3, -0.3)


def test_a_planner_s_lower_scores_are_preferred():
    game = make_game("golf")
    states, planner = game.start(3, np.arange(4)), make_agent("planner", game)
    for _ in range(13):
        game.step(states, np.full(4, 7))
    observations, masks = game.observe(states)
    liked = _values(planner, observations, masks)
    chosen = planner.act(observations, masks)
    np.testing.assert_array_equal(liked[range(4), chosen], liked.max(axis=1))
    assert (np.isfinite(liked) & (liked < liked.max(axis=1, keepdims=True))).any()


def test_ppo_goes_on_from_imitation(tmp_path):
    imitation = {"teacher": "longest_run", "episodes": 100, "epochs": 3, "batch_size": 32}
    run = trained(tmp_path, settings={"imitation": imitation, "ppo.learning_rate": 1e-5})
    _, _, _, taught, *later = tiny.column(run, "eval/mean")
    assert later == pytest.approx([taught] * 2, abs=0.3)


def shown(tmp_path, out, **imitation):
    settings = {"imitation": {"episodes": 40, "epochs": 1} | imitation, "ppo": False}
    return load_file(trained(tmp_path, settings=settings, out=out) / "lessons/00000.safetensors")


def test_the_teacher_is_asked_about_a_share_of_the_player_s_choices(tmp_path):
    played = shown(tmp_path, "played", teacher="random")
    asked = shown(tmp_path, "asked", teacher="longest_run", player="random", share=0.25)
    choices = {row.tobytes() for row in played["observations"][played["masks"].sum(axis=1) > 1]}
    assert {row.tobytes() for row in asked["observations"]} <= choices
    assert len(asked["masks"]) / len(choices) == pytest.approx(0.25, abs=0.07)

    teacher = make_agent("longest_run", make_game("golf"))
    moves = teacher.act(asked["observations"], asked["masks"])
    np.testing.assert_array_equal(asked["preferences"].argmax(axis=1), moves)


def test_a_planner_s_values_teach_good_play(tmp_path):
    imitation = {"teacher": "planner@exact_below=0", "player": "king_aware", "every_top": True}
    imitation |= {"episodes": 100, "share": 0.07, "temperature": 0.2, "batch_size": 32}
    settings = {"imitation": imitation | {"epochs": 4}, "ppo": False, "evaluation.episodes": 300}
    run = trained(tmp_path, settings=settings | {"policy.network": "forecast"})
    untrained, *_, taught = tiny.column(run, "eval/mean")
    assert taught < min(8.5, untrained - 1)


def test_exact_labels_teach_a_small_golf_to_near_its_optimum(tmp_path):
    imitation = {"teacher": "exact_labels", "player": "greedy", "episodes": 40, "per_deal": 100}
    imitation |= {"temperature": 0.2, "epochs": 4, "batch_size": 32, "learning_rate": 5e-3}
    settings = {"env": tiny.SMALL, "imitation": imitation, "ppo": False, "evaluation.episodes": 200}
    run = trained(tmp_path, settings=settings)
    untrained, *_, taught = tiny.column(run, "eval/gap")
    assert taught < 0.25 < untrained
    shown, game = load_file(run / "lessons/00000.safetensors"), make_game("golf", **tiny.SMALL)
    cards = np.count_nonzero(game.decode(shown["observations"][:9]).columns, axis=(1, 2))
    best = np.nanmin(
        make_agent("optimal", game).action_values(shown["observations"][:9], shown["masks"][:9]),
        axis=1,
    )
    np.testing.assert_allclose(shown["returns"][:9], cards - best, atol=1e-4)


RUN_LABELS = {"teacher": "exact_labels", "player": "greedy", "episodes": 40, "per_deal": 40}
RUN_LABELS |= {"after_draws": [0, 1, 3], "runs": 4, "temperature": 0.3, "optimizer": "muon"}


def test_the_values_of_runs_teach_a_small_golf_too(tmp_path):
    imitation = RUN_LABELS | {"epochs": 4, "batch_size": 32, "learning_rate": 8e-3}
    settings = {"env": tiny.SMALL, "imitation": imitation, "ppo": False, "evaluation.episodes": 200}
    settings["policy"] = {"network": "rank_forecast", "hidden": [16]}
    untrained, *_, taught = tiny.column(trained(tmp_path, settings=settings), "eval/gap")
    assert taught < 0.2 < untrained


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"policy.network": "mlp"}, "imitation.runs.*scores whole runs"),
        ({"policy.network": "columns"}, "imitation.runs.*scores whole runs"),
        ({"imitation.teacher": "planner"}, "are for 'teacher: exact_labels'"),
        ({"imitation.after_draws": 16}, "after_draws.*15"),
        ({"policy.network": "mine.py:Mine"}, "muon is for the built-in networks"),
    ],
)
def test_run_labels_that_cannot_be_used_are_refused_before_any_solving(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        trained(tmp_path, settings={"imitation": RUN_LABELS} | settings)
    assert not list(tmp_path.rglob("lessons/*"))
    assert RUN_LABELS["teacher"] == "exact_labels"  # The caller's own dict is left as it was.


@pytest.mark.parametrize("network", ["mlp", "ranks", "columns"])
def test_muon_fits_other_networks_and_ppo_follows(tmp_path, network):
    imitation = {"teacher": "greedy", "episodes": 100, "epochs": 3, "batch_size": 64}
    imitation |= {"optimizer": "muon", "learning_rate": 8e-3}
    policy = {"network": network, "hidden": [16, 16]}
    run = trained(tmp_path, settings={"imitation": imitation, "policy": policy})
    first, _, last = tiny.column(run, "imitation/loss")
    assert last < 0.95 * first


def test_too_small_a_share_says_so(tmp_path):
    with pytest.raises(ValueError, match="asked about no position"):
        shown(tmp_path, "run", teacher="greedy", player="greedy", share=0.001, episodes=1)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_every_card_that_has_been_on_top_is_put_there_again(rules):
    game, tops = make_game("golf", rules=rules), set()
    state, agent = game.start(5, 0), make_agent("greedy", game)
    while not state["over"][0]:
        observations, masks = game.observe(state)
        seen = game.layout.decode(observations[0])
        tops.add(int(seen.top))
        varied, allowed, _ = with_every_top(observations, masks, game.rules)
        assert game.layout.decode(varied).top.tolist() == sorted(tops)

        columns = [[RANKS[rank - 1] + "C" for rank in each[::-1] if rank] for each in seen.columns]
        stock = ["2D"] * int(seen.stock_left)
        for top, mask in zip(sorted(tops), allowed, strict=True):
            hole = GolfHole(board_text(columns, RANKS[top - 1] + "C", stock), rules)
            assert np.flatnonzero(mask).tolist() == hole.legal()
        game.step(state, agent.act(observations, masks))
