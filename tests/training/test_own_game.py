"""A run knows its game and its deals, and a resumed run is the same run."""

import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from golf_envs import evaluate, make_agent, plot
from golf_envs.agents.provenance import read_card
from golf_envs.cli.main import main
from golf_envs.core.schemas import parse_yaml, yaml_text
from golf_envs.evaluation.settings import common_home, home_of
from golf_envs.games.registry import make_game
from golf_envs.training import resume, train
from golf_envs.training.config_files import overridden
from golf_envs.training.stopping import Stopped
from tests.training import tiny

SHORT = {"ppo.total_timesteps": 512, "evaluation.episodes": 10}


def edit(path, changes):
    path.write_text(yaml_text(overridden(parse_yaml(path.read_text(), path), changes)))


def as_released(run):
    """The card of a release that did not record the game."""
    edit(run / "agent.yaml", {"training": {"config": "config.yaml", "steps": 1, "minutes": 0}})


@pytest.mark.parametrize("older", [False, True])
def test_a_run_is_measured_on_its_own_game_or_says_that_it_is_not(tmp_path, capsys, older):
    run = tiny.trained(tmp_path, tiny.KARGO, SHORT | {"game": "KargoMini-v0", "env": {}})
    if older:
        as_released(run)
    named = evaluate(run, "KargoMini-v0", episodes=50).results[0].mean
    assert evaluate({"mine": [run]}, episodes=50).results[0].mean == named
    with pytest.raises(SystemExit):
        main(["evaluate", str(run), "--episodes", "50", "-j", "1", "--json"])
    assert json.loads(capsys.readouterr().out)["results"][0]["mean"] == named
    with pytest.raises(SystemExit):
        main(["exploit", str(run), "--json"])
    assert json.loads(capsys.readouterr().out)["exact"]
    assert make_agent(run, make_game("KargoMini-v0")).notes == ()
    assert make_agent(run, make_game("KargoMini-v0", course=[150])).notes == (
        "It was trained on another game, with course=[100].",
    )


def test_a_run_whose_game_is_lost_still_plays_and_says_so(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "samples/run", tmp_path / "run")
    assert make_agent(run, make_game("golf")).notes == ()
    (run / "config.yaml").unlink()
    assert "is not known" in make_agent(run, make_game("golf")).notes[0]


def test_nash_finds_its_game_or_names_it():
    assert home_of("nash", None, {}) == ("KargoMini-v0", {})
    with pytest.raises(ValueError, match="--game KargoMini-v0"):
        make_agent("nash", make_game("kargo"))


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """It trains on the odd deals below 400, which are too many for its card."""
    folder = tmp_path_factory.mktemp("listed")
    (folder / "odd.txt").write_text(" ".join(map(str, range(1, 400, 2))))
    deals = {"env.deals": str(folder / "odd.txt"), "evaluation.env.deals": [2, 4]}
    return tiny.trained(folder, settings={"env": tiny.SMALL} | SHORT | deals)


@pytest.mark.parametrize("older", [False, True])
def test_an_agent_names_the_test_deals_that_it_has_met(listed, tmp_path, older):
    run = shutil.copytree(listed, tmp_path / "run")
    if older:
        as_released(run)
    assert common_home(run, "golf", {})[1].keys() & {"deals", "depth"} == {"depth"}
    seen, unseen = (make_game("golf", deals=each, **tiny.SMALL) for each in ([1, 2, 3], [6, 401]))
    trained, chosen = (opened := make_agent(run, seen)).notes
    assert "trained on 2 of these 3 deals" in trained
    assert "chosen on 1 of these 3 deals" in chosen
    assert make_agent(opened, unseen).notes == ()
    assert make_agent(make_agent(run, unseen), seen).notes == opened.notes


def test_deals_met_in_labels_or_by_the_first_weights_count_too(listed, tmp_path):
    imitation = {"teacher": "exact_labels", "player": "greedy", "episodes": 2, "first_deal": 500}
    settings = {"env": tiny.SMALL, "policy.init": str(listed), "ppo": False}
    settings["imitation"] = imitation | {"per_deal": 5, "epochs": 1}
    run = resume(tiny.trained(tmp_path, settings=settings))
    first, labels = make_agent(run, make_game("golf", deals=[2, 3, 501, 502], **tiny.SMALL)).notes
    assert "weights that had met 2 of these 4" in first
    assert "exact labels of 1 of these 4" in labels
    (shipped,) = make_agent("distilled_exact", make_game("golf", deals=[2000, 2001])).notes
    assert "exact labels of 1 of these 2" in shipped


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("env.columns", 5),
        ("env.shuffle_stock", True),
        ("env.deals", [1, 3]),
        ("evaluation.env.deals", [4, 2]),
        ("evaluation.episodes", 11),
    ],
)
def test_resuming_refuses_an_edited_game(listed, tmp_path, key, value):
    run = shutil.copytree(listed, tmp_path / "run")
    edit(run / "config.yaml", {key: value})
    with pytest.raises(ValueError, match=f"has changed in {key} since"):
        resume(run, {"ppo.total_timesteps": 1024})
    assert (run / "progress.csv").read_bytes() == (listed / "progress.csv").read_bytes()


def test_resuming_refuses_a_changed_file(tmp_path, caplog):
    (deals := tmp_path / "deals.txt").write_text("1-5")
    run = tiny.trained(tmp_path, settings=SHORT | {"env.deals": str(deals)})
    assert "trains on 5 of its validation deals" in caplog.text
    assert read_card(run / "agent.yaml").result.endswith("list of 5, of which it trained on 5")
    deals.write_text("1-6")
    with pytest.raises(ValueError, match=r"changed in env\.deals"):
        resume(run)
    (course := tmp_path / "course.yaml").write_text("yards: [100]")
    run = tiny.trained(tmp_path, tiny.KARGO, SHORT | {"evaluation.env.course": str(course)}, "k")
    resume(run)
    course.write_text("yards: [200]")
    with pytest.raises(ValueError, match=r"changed in evaluation\.env\.course"):
        resume(run)


def test_a_gap_and_its_line_rest_on_the_deals_that_were_played(listed, tmp_path):
    full = tiny.trained(tmp_path, settings=SHORT)
    assert "eval/gap" not in (full / "progress.csv").read_text()
    small, large = plot([listed, full]).axes
    gap = tiny.column(listed, "eval/mean")[-1] - small.lines[-1].get_ydata()[0]
    assert gap == pytest.approx(tiny.column(listed, "eval/gap")[-1], abs=1e-4)
    assert large.get_legend().get_texts()[-1].get_text() == "optimum of other deals"


@pytest.mark.parametrize(
    ("key", "network", "section"),
    [
        ("ppo", "mlp", {"n_steps": 4, "batch_size": 1024, "n_epochs": 1}),
        ("recurrent_ppo", "lstm", {"n_steps": 4, "batch_size": 1024, "n_epochs": 1}),
        ("dqn", "mlp", {"train_freq": 4, "exploration_final_eps": 1.0}),
    ],
)
def test_a_resumed_run_logs_what_an_unbroken_one_does(tmp_path, key, network, section):
    # The weights stand still, so every row measures one policy.
    section = section | {"total_timesteps": 256 * 56, "n_envs": 256, "learning_rate": 0}
    settings = {"ppo": False, key: section, "policy": {"network": network, "hidden": [8]}}
    settings |= {"env": tiny.SMALL, "evaluation": {"every": 256 * 16, "episodes": 20}}
    config = tiny.write(tmp_path, settings=settings)
    whole = train(config, out=tmp_path / "whole")
    with pytest.raises(Stopped):
        train(
            config,
            out=tmp_path / "broken",
            progress=lambda _, update: update.done == 256 * 28 and signal.raise_signal(2),
        )
    broken = resume(tmp_path / "broken")
    for name in ("steps", "eval/mean", "eval/gap", "eval/win_rate"):
        assert tiny.column(broken, name) == tiny.column(whole, name)
    unbroken, resumed = (tiny.column(run, "rollout/score") for run in (whole, broken))
    assert len(resumed) >= 4
    # The shortest games leave all 12 cards, against about 8.7 for games in general.
    np.testing.assert_allclose(resumed + unbroken, np.median(unbroken), atol=1.2)
