import json

import numpy as np
import pytest
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from golf_envs import evaluate, make_agent
from golf_envs.cli.main import main
from golf_envs.core.schemas import parse_yaml
from golf_envs.evaluation.matches.players import Player
from golf_envs.games.registry import make_game
from golf_envs.training import resume, train
from golf_envs.training.config_files import open_config
from golf_envs.training.opponents import Opponents
from golf_envs.training.policies import build_policy, weights_of
from golf_envs.training.policy_agents import policy_agent
from tests.training import tiny
from tests.training.tiny import trained


@pytest.mark.parametrize(
    ("base", "network", "at_least"),
    [(tiny.GOLF, "runs", 2), (tiny.GOLF, "columns", 2), (tiny.KARGO, "routes", 0.4)],
)
def test_a_short_run_clearly_beats_the_untrained_policy(tmp_path, base, network, at_least):
    settings = {
        "policy": {"network": network, "hidden": [32]},
        "ppo": {"total_timesteps": 24_000, "n_envs": 256, "n_steps": 8, "batch_size": 256},
        "ppo.learning_rate": 4e-3,
        "evaluation": {"every": 10**6, "episodes": 400},
    }
    run = trained(tmp_path, base, settings)
    untrained, learnt = tiny.column(run, "eval/mean")
    if base is tiny.GOLF:
        assert learnt < min(untrained - at_least, 10.5)  # `greedy` leaves 11.3.
    else:
        assert learnt > max(untrained + at_least, -0.3)
    assert not any(
        tiny.column(run, "rollout/illegal_moves") + tiny.column(run, "eval/illegal_moves")
    )


@pytest.mark.parametrize("base", [tiny.GOLF, tiny.KARGO | {"self_play": {"snapshot_every": 512}}])
def test_the_seed_alone_decides_the_weights(tmp_path, base):
    runs = trained(tmp_path, base, seeds=[0, 1])
    again = trained(tmp_path, base, {"seed": 1}, out="again")
    first, second, repeat = (
        (run / "last.safetensors").read_bytes() for run in (runs / "seed-0", runs / "seed-1", again)
    )
    assert second == repeat != first


def test_a_run_folder_records_the_run(tmp_path):
    schedule = {"start": 0.04, "end": 0.0}
    run = trained(tmp_path, settings={"ppo.ent_coef": schedule, "ppo.learning_rate": schedule})
    assert open_config(run / "config.yaml") == open_config(tmp_path / "tiny.yaml")
    assert parse_yaml((run / "versions.yaml").read_text(), "")["numpy"] == np.__version__
    assert tiny.column(run, "steps") == [0, 512, 1024, 1536, 2048]
    assert tiny.column(run, "train/ent_coef") == [0.04, 0.03, 0.02, 0.01]
    assert tiny.column(run, "train/learning_rate") == [0.04, 0.03, 0.02, 0.01]
    board = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("eval/mean")
    assert [event.value for event in board] == pytest.approx(tiny.column(run, "eval/mean"))


def test_the_run_plays_its_best_weights(tmp_path):
    from golf_envs.training.validation import VALIDATION_SEED
    from tests.outcomes import play_deals

    run, game = trained(tmp_path, settings={"evaluation.every": 1}), make_game("golf")
    played = play_deals(game, make_agent(run, game), VALIDATION_SEED, 50).values.mean()
    assert played == pytest.approx(min(tiny.column(run, "eval/mean")), abs=0.05)
    with pytest.raises(ValueError, match=r"built for \(rules='strict'\)"):
        make_agent(run, make_game("golf", rules="wrap"))
    with pytest.raises(ValueError, match="plays golf"):
        make_agent(run, make_game("kargo"))


def test_a_new_run_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = tiny.write(tmp_path, settings={"ppo.total_timesteps": 1})
    assert [train(config).name for _ in range(2)] == ["tiny", "tiny-2"]
    with pytest.raises(ValueError, match="is not empty"):
        train(config, out="runs/tiny")


@pytest.mark.parametrize("settings", [{"device": "abacus"}, {"env.holes": 19}, {"ppo.gama": 1}])
def test_a_refused_config_leaves_no_folder(tmp_path, settings):
    with pytest.raises(ValueError, match=r"tiny\.yaml"):
        train(tiny.write(tmp_path), settings, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "env", [{"players": 1}, {"players": 3}, {"players": 4, "partners": "alternate"}]
)
def test_kargo_trains_in_any_format(tmp_path, env):
    self_play = {"snapshot_every": 512, "pool_size": 2} if env["players"] > 1 else False
    settings = {f"env.{key}": value for key, value in env.items()} | {"self_play": self_play}
    run = trained(tmp_path, tiny.KARGO, settings | {"policy.network": "mlp"})
    assert tiny.column(run, "self_play/pool_size") == ([1, 2, 2, 2] if self_play else [])
    assert not evaluate(run, "kargo", episodes=10, **env).faults


def test_self_play_mixes_the_pool_with_the_fixed_agents_and_partners_the_learner(tmp_path):
    settings = {"env.players": 4, "env.partners": "own_ball", "opponents": ["greedy", "heuristic"]}
    config = open_config(tiny.write(tmp_path, tiny.KARGO, settings | {"self_play.share": 0.25}))
    game = make_game("kargo", **config.env)
    learner = policy_agent(game, build_policy(game, config.recipe(game)))
    opponents, generator = Opponents(config, learner, config.opponents), np.random.default_rng(0)
    opponents.add_snapshot(weights_of(learner.policy))
    seatings = [each for _ in range(400) for each in opponents.draw(2, generator)]
    assert all(left is right and partner is learner for left, partner, right in seatings)
    names = [left.name if left not in opponents.pool else "past" for left, _, _ in seatings]
    shares = [names.count(name) / 800 for name in ("greedy", "heuristic", "past", learner.name)]
    assert shares == pytest.approx([0.375, 0.375, 0.125, 0.125], abs=0.05)


def test_a_custom_policy_opens_only_when_it_is_named(tmp_path, capsys):
    code, game = tmp_path / "code.py", make_game("golf")
    code.write_text(tiny.POLICY_CODE)
    named, run = f"{code}:Small", tmp_path / "run"
    config = tiny.write(tmp_path, settings={"policy": {"network": named, "options": {"width": 9}}})
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(config), "--trust", named, "--out", str(run), "--json"])
    assert str(run) in json.loads(capsys.readouterr().out)["results"][-1]["agent"]
    assert load_file(run / "best.safetensors")["action_net.weight"].shape == (8, 9)
    code.with_suffix(".ran").unlink()
    with pytest.raises(ValueError, match="name the class yourself"):
        make_agent(run, game)
    with pytest.raises(ValueError, match="--trust"):
        resume(run)
    assert not code.with_suffix(".ran").exists()
    before = Player("mine", f"{run}@policy={named}", game).fingerprint
    code.write_text(tiny.POLICY_CODE + "# An edit.\n")
    assert Player("mine", f"{run}@policy={named}", game).fingerprint != before
    observations, masks = game.observe(game.start(0, np.arange(9)))
    assert masks[range(9), make_agent(run, game, policy=named).act(observations, masks)].all()


def test_training_ends_with_its_seeds_beside_the_baselines(tmp_path, capsys):
    config = tiny.write(tmp_path, tiny.KARGO, {"evaluation.opponent": "greedy", "env.players": 3})
    with pytest.raises(SystemExit, match="0"):
        main(["train", str(config), "--seeds", "0,1", "--out", str(tmp_path / "run"), "--json"])
    report = json.loads(capsys.readouterr().out)
    *baselines, run = report["results"]
    assert [row["agent"] for row in baselines] == ["random", "greedy", "heuristic"]
    assert len(set(run["seed_means"])) == 2
    assert (report["opponents"], report["options"]["players"]) == (["greedy"], 3)
