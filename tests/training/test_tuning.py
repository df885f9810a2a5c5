import json

import optuna
import pytest

from golf_envs.cli.main import main
from golf_envs.training import train, tune
from golf_envs.training.config_files import open_config
from tests.training import tiny

SPACE = {
    "ppo.learning_rate.start": {"low": 1e-4, "high": 1e-2, "log": True},
    "ppo.n_epochs": {"low": 1, "high": 2},
    "policy.hidden": {"choices": [[8], [8, 4]]},
}


def test_tune_writes_a_config_that_trains_to_the_best_value(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    config = tiny.write(tmp_path, settings={"tune": {"trials": 3, "space": SPACE}})
    with pytest.raises(SystemExit, match="0"):
        main(["tune", str(config), "--json"])
    summary = json.loads(capsys.readouterr().out)
    study = optuna.load_study(study_name="tiny", storage="sqlite:///studies/tiny/study.db")
    assert summary["best"]["mean"] == min(trial.value for trial in study.trials)
    assert open_config(tmp_path / summary["config"]).tune is None
    assert tiny.column(train(summary["config"]), "eval/mean")[-1] == summary["best"]["mean"]


def test_two_workers_share_a_study_and_a_hopeless_trial_is_pruned(tmp_path):
    space = {"ppo.learning_rate": {"choices": [0.002, 0]}}  # At 0 nothing is learnt.
    settings = {"tune.space": space, "evaluation.every": 512, "policy.hidden": [4]}
    config = tiny.write(tmp_path, settings=settings)
    storage = f"sqlite:///{tmp_path}/shared.db"
    study = optuna.create_study(storage=storage, study_name="tiny")
    for rate in ("0.002", "0.002", "0.002", "0"):
        study.enqueue_trial({"ppo.learning_rate": rate})
    tune(config, out=tmp_path / "one", storage=storage, trials=3)
    tune(config, out=tmp_path / "two", storage=storage, trials=4)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 3 + ["PRUNED"]
    assert open_config(tmp_path / "two/best.yaml").ppo.learning_rate.start == 0.002
    with pytest.raises(ValueError, match="another config"):
        tune(config, {"env.rules": "wrap"}, out=tmp_path / "one", storage=storage)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"ppo.gama": {"low": 0.5, "high": 1.0}}, "did you mean 'gamma'"),
        ({"ppo.gamma": {"low": 0.5, "high": 1.5}}, "less than or equal to 1"),
        ({"ppo.gamma": {"low": 0.5}}, "either low and high, or choices"),
        ({"policy.network": {"choices": ["mlp", "evil.py:Policy"]}}, "--trust"),
    ],
)
def test_a_bad_space_is_refused_before_any_trial(tmp_path, space, message):
    with pytest.raises(ValueError, match=message):
        tune(tiny.write(tmp_path, settings={"tune.space": space}), out=tmp_path / "study")
    assert not (tmp_path / "study").exists()


def test_unusable_storage_is_one_error(tmp_path):
    with pytest.raises(ValueError, match="cannot use the study's storage"):
        tune(tiny.write(tmp_path, settings={"tune.space": SPACE}), out=tmp_path, storage="a shelf")


def test_a_range_takes_its_kind_of_number_from_the_key(tmp_path):
    space = {
        "dqn.total_timesteps": {"low": 1e2, "high": 5e2},
        "dqn.gamma": {"low": 0, "high": 1},
        "dqn.learning_rate": {"low": 0, "high": 1},
    }
    settings = {"tune.space": space, "ppo": False, "dqn": {}}
    study = tune(tiny.write(tmp_path, settings=settings), out=tmp_path, trials=1)
    assert [type(study.best_params[key]) for key in space] == [int, float, float]


def test_a_failed_trial_says_why_and_the_study_goes_on(tmp_path, caplog):
    space = {"ppo.batch_size": {"low": 64, "high": 128}}
    storage = f"sqlite:///{tmp_path}/shared.db"
    study = optuna.create_study(storage=storage, study_name="tiny")
    for size in (100, 64):
        study.enqueue_trial({"ppo.batch_size": size})
    config = tiny.write(tmp_path, settings={"tune.space": space})
    tune(config, out=tmp_path, storage=storage, trials=1)
    assert [trial.state.name for trial in study.trials] == ["FAIL", "COMPLETE"]
    assert any("batch_size (100) must divide" in message for message in caplog.messages)


def test_the_study_lies_in_its_folder_whatever_that_is_called(tmp_path):
    folder = tmp_path / "top%20ten"
    tune(tiny.write(tmp_path, settings={"tune.space": SPACE}), out=folder, trials=1)
    assert (folder / "study.db").is_file()


@pytest.mark.parametrize("key", ["env.holes", "evaluation.episodes"])
def test_a_space_that_changes_the_validation_games_is_refused(tmp_path, key):
    config = tiny.write(tmp_path, tiny.GOLF | {"tune": {"space": {key: {"low": 1, "high": 3}}}})
    with pytest.raises(ValueError, match="trials could not be compared"):
        tune(config, out=tmp_path / "study")


def test_a_study_refuses_a_changed_file_of_deals(tmp_path):
    (deals := tmp_path / "deals.txt").write_text("1-5")
    base = tiny.GOLF | {"tune": {"trials": 1, "space": {"ppo.n_epochs": {"low": 1, "high": 2}}}}
    config = tiny.write(
        tmp_path, base, {"evaluation.env.deals": str(deals), "ppo.total_timesteps": 1}
    )
    tune(config, out=tmp_path / "study")
    deals.write_text("6-10")
    with pytest.raises(ValueError, match="has changed since the study"):
        tune(config, out=tmp_path / "study")
