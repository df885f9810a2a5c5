"""What a config can bend: its algorithm, form, starting weights, callbacks and validation."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from golf_envs import evaluate, make_agent
from golf_envs.agents.networks.weights import read_tensors, write_tensors
from golf_envs.games.registry import make_game
from golf_envs.training import resume, train
from golf_envs.training.checkpoints import RunState
from golf_envs.training.config_files import open_config
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.trainer import Trainer
from tests.training import tiny
from tests.training.tiny import trained

DQN = {"ppo": False, "dqn": {"total_timesteps": 1024, "n_envs": 32, "learning_starts": 128}}
DQN["dqn"] |= {"batch_size": 32, "train_freq": 4}
RECURRENT = {"ppo": False, "recurrent_ppo": tiny.GOLF["ppo"] | {"total_timesteps": 1024}}
RECURRENT["policy.network"] = "lstm"
CALLBACK = """
from stable_baselines3.common.callbacks import BaseCallback

class Counts(BaseCallback):
    def __init__(self, until):
        super().__init__()
        self.until, self.starts = until, 0

    def _on_training_start(self):
        self.starts += 1

    def _on_step(self):
        self.logger.record("mine/starts", self.starts)
        return self.num_timesteps < self.until
"""


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("dqn", DQN | {"env.recall": "history"}),
        ("recurrent_ppo", RECURRENT | {"env.observation": "floats", "env.recall": "none"}),
    ],
)
def test_each_algorithm_has_self_play_resumes_and_plays_on_numpy(tmp_path, key, settings):
    settings = settings | {"self_play.snapshot_every": 512, "evaluation.episodes": 10}
    run = resume(trained(tmp_path, tiny.KARGO, settings), {f"{key}.total_timesteps": 1536})
    assert (tiny.column(run, "steps")[-1], tiny.column(run, "self_play/pool_size")[-1]) == (1536, 3)
    assert not any(tiny.column(run, "rollout/illegal_moves"))
    learner = Trainer(RunFolder(run, open_config(run / "config.yaml"))).agent
    agent = make_agent(run, make_game("kargo"), weights=run / "last.safetensors")
    assert agent.game.form == learner.game.form
    assert hasattr(agent, "probabilities") == (key != "dqn")
    ours, theirs = evaluate([agent, learner], "kargo", episodes=20).results
    assert ours.mean == theirs.mean


@pytest.mark.parametrize(
    ("key", "network", "section"),
    [
        ("dqn", "mlp", {"train_freq": 1, "target_update_interval": 512, "learning_rate": 0.01}),
        ("recurrent_ppo", "lstm", {"n_steps": 8, "batch_size": 512, "learning_rate": 0.02}),
    ],
)
def test_each_algorithm_nears_the_optimum_of_a_small_golf(tmp_path, key, network, section):
    section = section | {"total_timesteps": 16_384, "n_envs": 128}
    settings = {"ppo": False, key: section, "policy": {"network": network, "hidden": [32]}}
    settings |= {"env": tiny.SMALL, "evaluation": {"episodes": 200, "every": 10**6}}
    untrained, learnt = tiny.column(trained(tmp_path, settings=settings), "eval/gap")
    assert learnt < 0.75 < 3 < untrained


def test_the_lstm_recalls_alike_by_steps_in_numpy_and_by_sequences_in_torch(tmp_path):
    run = trained(tmp_path, settings=RECURRENT)
    policy, game = (
        Trainer(RunFolder(run, open_config(run / "config.yaml"))).policy,
        make_game("golf"),
    )
    agent = make_agent(run, game, weights=run / "last.safetensors")
    states, memory, seen, logits = game.start(0, np.arange(3)), agent.initial_memory(3), [], []
    for _ in range(5):
        observations, masks = game.observe(states)
        scores, memory = agent.logits(observations, masks, memory)
        game.step(states, np.full(3, 7))
        seen.append(observations)
        logits.append(scores)
    start = policy.backend.array(agent.initial_memory(3))
    sequences = np.stack(seen, 1).reshape(15, -1)
    theirs, _, after = policy.network.step(policy.backend, sequences, start)
    np.testing.assert_allclose(np.stack(logits, 1).reshape(15, -1), theirs.detach(), atol=1e-5)
    np.testing.assert_allclose(memory, after.detach(), atol=1e-5)


def test_a_resumed_dqn_refills_its_buffer_before_it_learns(tmp_path):
    run = trained(tmp_path, settings=DQN | {"dqn.learning_starts": 256})
    before = tiny.column(run, "train/n_updates")
    resume(run, {"dqn.total_timesteps": 1408})
    assert tiny.column(run, "train/n_updates") == [*before, 1]


def test_init_starts_from_an_agent_that_a_resume_no_longer_needs(tmp_path):
    settings = {"policy": {"init": "ppo"}, "env.rules": "wrap", "ppo.learning_rate": 0}
    first = trained(tmp_path, settings=settings | {"ppo.total_timesteps": 1}, out="first")
    run = trained(tmp_path, settings=DQN | {"policy": {"init": str(first)}, "dqn.learning_rate": 0})
    first.rename(tmp_path / "gone")
    resume(run, {"dqn.total_timesteps": 1152})
    shipped = make_agent("ppo", make_game("golf")).files[0]
    np.testing.assert_equal(load_file(run / "last.safetensors"), load_file(shipped))


def test_a_callback_sees_one_run_logs_its_own_metric_and_can_stop_it(tmp_path):
    (tmp_path / "code.py").write_text(CALLBACK)
    named = f"{tmp_path}/code.py:Counts@until=1200"
    run = trained(tmp_path, settings={"callbacks": [named], "ppo.target_kl": 9}, trust=[named])
    assert tiny.column(run, "steps") == [0, 512, 1024, 1216]
    assert tiny.column(run, "mine/starts") == [1, 1, 1]
    assert len(tiny.column(run, "eval/mean")) == 3


def test_validation_plays_its_own_deals(tmp_path):
    held_out = {"env.deals": [2001, 2002], "evaluation.env.deals": [3001]}
    run = trained(tmp_path, settings=held_out | {"ppo.total_timesteps": 1})
    assert min(tiny.column(run, "eval/mean")) == evaluate(run, deals=[3001], episodes=2).mean


def test_opponents_may_be_objects_and_one_that_fails_in_validation_is_an_error(tmp_path):
    def fails(observation, mask):
        raise RuntimeError("no idea")

    config = tiny.write(tmp_path, tiny.KARGO, {"ppo.total_timesteps": 1, "evaluation.episodes": 5})
    with pytest.raises(ValueError, match=r"validation cannot go on.*no idea"):
        train(config, out=tmp_path / "failed", opponents=[fails])
    run = train(config, out=tmp_path / "run", opponents=[lambda _, mask: int(mask.argmax())])
    with pytest.raises(ValueError, match="pass opponents= again"):
        resume(run)


def test_a_learner_without_counts_is_taught_by_a_teacher_with_them(tmp_path):
    settings = {"env.recall": "none", "policy.network": "mlp", "ppo": False}
    imitation = {"teacher": "king_aware", "player": "greedy", "every_top": True, "episodes": 5}
    run = trained(tmp_path, settings=settings | {"imitation": imitation | {"epochs": 1}})
    shown = load_file(run / "lessons/00000.safetensors")["observations"]
    assert len(shown) > 50
    assert not make_game("golf").layout.decode(shown).unseen.any()


def test_tensors_keep_their_values_whatever_their_strides_and_damage_is_refused(tmp_path):
    path, tensors = tmp_path / "a.safetensors", {"a": np.arange(600.0).reshape(20, 30).T}
    write_tensors(path, RunState(), tensors)
    np.testing.assert_equal(read_tensors(path, RunState)[1], tensors)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    with pytest.raises(ValueError, match="damaged"):
        read_tensors(path, RunState)


def test_a_transposed_parameter_resumes_with_its_adam_state(tmp_path):
    config = open_config(tiny.write(tmp_path, settings={"policy.network": "mlp"}))
    first = Trainer(RunFolder(tmp_path, config))
    next(first.work())
    first.save()
    second = Trainer(RunFolder(tmp_path, config))
    before, after = (
        each.policy.optimizer.state[each.policy.value_0_weight]["exp_avg"]
        for each in (first, second)
    )
    assert not before.is_contiguous()
    assert before.equal(after)
    assert before.stride() == after.stride()
