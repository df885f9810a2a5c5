import numpy as np
import pytest

from golf_envs import GolfMatchAEC, KargoAEC
from golf_envs.recording import History
from tests.recording.games import FORMATS, kargo_hand, played


@pytest.mark.parametrize("form", ["golf match", "three", "alternate"])
def test_a_history_is_the_game_that_the_env_plays(form):
    name, options = FORMATS[form]
    history = played(name, options, seed=5, episode=2)
    env = (KargoAEC if name == "kargo" else GolfMatchAEC)(on_illegal="raise", **options)
    env.reset(seed=5)
    env.reset()
    env.reset()
    for move in history.moves:
        assert env.agent_selection == f"player_{move.seat}"
        env.step(move.action)
        assert list(env.rewards.values()) == move.rewards.tolist()
    assert all(env.terminations.values())
    assert [info["score"] for info in env.infos.values()] == history.scores


def test_a_bad_move_changes_nothing():
    history = History("golf", set_up={"deal": 906})
    with pytest.raises(ValueError, match="'column 0' is not a legal move here; those are: draw"):
        history.play(0)
    with pytest.raises(ValueError, match="from 0 to 7"):
        history.play(8)
    with pytest.raises(TypeError, match="whole number"):
        history.play(7.0)
    assert history.moves == []


def test_rewinding_and_asking_again_gives_the_same_game():
    history = History("kargo", {"holes": 1})
    agents = [history.open_agent("random")] * 2
    history.play_out(agents)
    actions = [move.action for move in history.moves]
    history.rewind(3)
    assert not history.over
    history.play_out(agents)
    assert [move.action for move in history.moves] == actions
    with pytest.raises(ValueError, match="the game is over"):
        history.play("draw")


def test_an_agents_illegal_move_is_named():
    history = History("golf", set_up={"deal": 906})
    with pytest.raises(ValueError, match=r"illegal action 2; .* That was move 1 of"):
        history.ask(history.open_agent(lambda observation, mask: 2))


@pytest.mark.parametrize("form", FORMATS)
def test_a_holes_end_is_that_of_a_one_hole_game(form):
    name, options = FORMATS[form]
    history, single = played(name, options), played(name, options | {"holes": 1})
    ends = [
        (count, ending)
        for count, move in enumerate(history.moves, 1)
        if (ending := move.finished_hole) is not None
    ]
    assert [count for count, _ in ends] == [len(single.moves), len(history.moves)]
    shown, expected = (
        history.game.layout.decode(history.game.observe(states, 0)[0][0])
        for states in (ends[0][1], single.states)
    )
    assert shown["holes_left"] == 1
    for field in set(history.game.layout.slices) - {"holes_left"}:
        np.testing.assert_array_equal(shown[field], expected[field], field)


def test_a_later_holes_end_keeps_the_scorecard():
    history = played("kargo", {"holes": 3, "scoring": "turns", "course": [50]}, seed=1)
    endings = [move.finished_hole for move in history.moves]
    second = [ending for ending in endings if ending is not None][1][0]
    card = history.states[0]["scorecard"]
    assert second["scorecard"][:2].tolist() == card[:2].tolist()
    assert second["totals"].tolist() == card[:2].sum(axis=0).tolist()


def test_move_names_ignore_case_spacing_and_hyphens():
    history = kargo_hand([["mashie-niblick 60"], []])
    move = history.play(" Mashie  Niblick 60")
    assert history.game.action_names[move.action] == "mashie-niblick 60"
