import inspect
from pathlib import Path

import pytest

from golf_envs.core.files import shipped
from golf_envs.training.algorithm import REFUSED_ARGUMENTS, Schedule
from golf_envs.training.config import Config
from golf_envs.training.config_files import find_config, open_config
from golf_envs.training.dqn import Dqn
from golf_envs.training.ppo import Ppo
from golf_envs.training.recurrent_ppo import RecurrentPpo
from tests.training import tiny


def opened(tmp_path, text, **arguments):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return open_config(tmp_path / "mine.yaml", **arguments)


@pytest.mark.parametrize("path", sorted(shipped("configs").glob("*.yaml")), ids=lambda p: p.stem)
def test_shipped_configs_open_by_name(path):
    assert find_config(path.stem) == path
    assert open_config(path).game.lower().startswith(path.stem.split("_")[0])


def test_exponents_are_numbers(tmp_path):
    ppo = opened(tmp_path, "game: golf\nppo: {total_timesteps: 1e6, learning_rate: 3e-4}").ppo
    assert ppo.total_timesteps == 1_000_000
    assert ppo.learning_rate.at(0) == ppo.learning_rate.at(0.7) == 0.0003


def test_a_config_reads_the_same_however_it_was_saved(tmp_path):
    clean = "game: golf\nenv:\n  rules: wrap\npolicy:\n  network: mlp\nppo:\n  n_envs: 64\n"
    typed = (
        "\ufeffGame:  GOLF \r\n\r\nEnv:\r\n  Rules: Wrap\r\n"
        "POLICY:\r\n  Network: MLP\r\nPPO:\r\n  N_envs : 64  \r\n"
    )
    assert opened(tmp_path, typed) == opened(tmp_path, clean)


def test_a_section_with_nothing_in_it_has_the_defaults(tmp_path):
    config = opened(tmp_path, "game: kargo\npolicy:\n  options:\nself_play:\nppo:\ntune: false")
    assert config == opened(tmp_path, "game: kargo\nself_play: {}\nppo: {}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game: golf\nppo:\n  lerning_rate: 1", "line 3: ppo.lerning_rate.*'learning_rate'"),
        ("game: golf\nppo:\n  gamma: 1\n  gamma: 0.9", "line 4.*duplicate key"),
        ("game: golf\nppo:\n  n_envs: lots", "line 3: ppo.n_envs: should be a valid integer"),
        ("game: golf\nppo:\n  batch_size: 1000", r"line 2: ppo: batch_size \(1000\) must divide"),
        ("game: golf\nppo:\n  n_steps: 1e6", "the limit is"),
        ("game: golf\nppo:\n  learning_rate: fast", "line 3: ppo.learning_rate: .*number"),
        ("game: golf\nppo:\n  clip_range: 1e300", "line 3: ppo.clip_range: should be less"),
        ("game: golf\nppo: {}\npolicy: {hidden: [true]}", "line 3: .*not a flag"),
        ("game: golf\nppo: {}\ndqn: {}", "ppo and dqn are both given"),
        ("game: golf\nppo:\n  target_kl: -1", "line 3: ppo.target_kl: should be greater"),
        ("game: golf\ndqn:\n  seed: 1", "line 3: dqn.seed: .*top of the config"),
        ("game: golf\ndqn: {buffer_size: 500}", "must hold learning_starts"),
        ("game: golf\ndqn: {}\nimitation: {teacher: greedy}", "use policy.init"),
        ("game: golf\nppo: {}\npolicy: {network: lstm}", "line 3: .*only with each other"),
        ("game: golf\nppo: {}\nenv: {recall: none}", "such as mlp"),
        ("game: golf\nppo: {}\npolicy: {init: greedy}", "line 3: policy.init: .*no weights"),
        ("game: golf\nppo: {}\npolicy: {init: ppo, hidden: [9]}", "remove policy.hidden"),
        ("game: golf\nppo: {}\nevaluation: {env: {recall: none}}", "line 3: .*must keep"),
        ("game: golf\nppo: {}\nevaluation: {opponent: greedy}", "line 3: .*has no opponent"),
        ("game: golf", "nothing to train"),
        ("game: golf\nppo: {}\nopponents: greedy", "played alone"),
        ("game: chess\nppo: {}", "line 1: game: unknown game"),
        ("game: golf\nppo: {}\nenv: {rule: wrap}", "line 3: env: .*did you mean 'rules'"),
        ("game: kargo\nppo: {}\nenv: {players: 5}", "line 3: env: players must be"),
        ("game: golf\nppo: {}\npolicy: {network: routes}", "line 3: .*Choose from: runs"),
        ("game: golf\nppo: {}\npolicy: {options: {a: 1}}", "line 3: .*optimizer_kwargs"),
        ("game: golf\nppo: {}\nself_play: {}", "line 3: .*two players"),
        ("game: kargo\nppo: {}\nenv: {players: 1}\nself_play: {}", "line 4: .*two players"),
        ("game: kargo\nppo: {}\nopponents:\n- greedy\n- heurstic", "line 5: .*'heuristic'"),
        ("game: golf\nimitation: {teacher: clairvoyant}", "line 2: .*open_stock"),
        ("game: golf\nimitation: {teacher: greedy, temperature: 1}", "line 2: .*must be 0"),
        ("game: golf\nimitation: {teacher: greedy, share: 0.5}", "line 2: .*need a 'player:'"),
        ("game: golf\nimitation: {teacher: greedy, player: gredy}", "line 2: .*'greedy'"),
        ("game: kargo\nimitation: {teacher: greedy, player: random, every_top: true}", "has no"),
    ],
)
def test_a_bad_config_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"mine.yaml.*{message}"):
        opened(tmp_path, text)


def test_settings_replace_values_and_are_checked(tmp_path):
    path = tiny.write(tmp_path)
    config = open_config(path, {"ppo.learning_rate.end": 1e-4, "env.rules": "wrap"})
    assert (config.ppo.learning_rate.end, config.env["rules"]) == (1e-4, "wrap")
    assert config.ppo.n_envs == 32
    with pytest.raises(ValueError, match="did you mean 'n_envs'"):
        open_config(path, {"ppo.nenvs": 4})
    with pytest.raises(ValueError, match="seed is a value"):
        open_config(path, {"seed.low": 4})


@pytest.mark.parametrize(
    "key",
    [
        "policy.network",
        "policy.init",
        "callbacks",
        "ppo.rollout_buffer_class",
        "imitation.teacher",
        "imitation.player",
        "opponents",
        "evaluation.opponent",
    ],
)
@pytest.mark.parametrize("form", ["{}:Small", "{}:Small@width=1", "ppo@ policy={}:Small"])
def test_code_that_only_the_config_names_is_not_run(tmp_path, key, form):
    code = tmp_path / "code.py"
    code.write_text(tiny.POLICY_CODE)
    settings = {"imitation.teacher": "greedy"} | {key: form.format(code)}
    with pytest.raises(ValueError, match="--trust"):
        open_config(tiny.write(tmp_path, tiny.KARGO, settings))
    assert not code.with_suffix(".ran").exists()


@pytest.mark.parametrize("section", [Ppo, Dqn, RecurrentPpo])
def test_every_argument_of_the_sb3_class_is_a_key_or_has_a_reason_not_to_be(section):
    classes = section.sb3_class.__mro__[:2] if section is Dqn else [section.sb3_class]
    arguments = {name for each in classes for name in inspect.signature(each).parameters}
    keys = section.model_fields.keys() - {"total_timesteps", "n_envs"}
    assert arguments - REFUSED_ARGUMENTS.keys() - {"args", "kwargs", "_init_setup_model"} == keys


def test_sizes_that_a_custom_policy_would_ignore_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"use policy\.options"):
        open_config(tiny.write(tmp_path), {"policy.network": "a.py:Mine"}, ["a.py:Mine"])


def test_schedules():
    linear, cosine = (Schedule(start=3, end=1, shape=shape) for shape in ("linear", "cosine"))
    assert [linear.at(done) for done in (0, 0.25, 1)] == [3, 2.5, 1]
    assert [cosine.at(done) for done in (0, 1 / 3, 1)] == pytest.approx([3, 2.5, 1])


def test_the_manual_explains_every_key_and_metric():
    from golf_envs.training.journals import COLUMNS

    page = "".join(map(Path.read_text, shipped("configs").parent.glob("docs/training*.md")))
    schema = Config.model_json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part["properties"]}
    assert [name for name in (*keys, *COLUMNS) if f"`{name}`" not in page] == []
