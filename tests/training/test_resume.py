import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from golf_envs import make_agent
from golf_envs.cli.main import main
from golf_envs.games.registry import make_game
from golf_envs.training import SB3VecEnv, resume, train
from golf_envs.training.checkpoints import Checkpoint, optimizer_tensors
from golf_envs.training.config_files import open_config
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.stopping import Stopped
from golf_envs.training.trainer import Trainer
from tests.training import tiny

SAMPLE = Path(__file__).parents[1] / "samples" / "run"
SELF_PLAY = tiny.KARGO | {"self_play": {"snapshot_every": 512, "pool_size": 3}}


def saved(run):
    return Checkpoint.read(run / "checkpoint.safetensors")


def signal_at(stage, done, number=signal.SIGINT):
    return lambda _, update: (
        (update.stage, update.done) == (stage, done) and signal.raise_signal(number)
    )


def run_until(steps, run, *arguments):
    command = [sys.executable, "-m", "golf_envs.cli.main", "train", *map(str, arguments)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while not (run / "agent.yaml").exists() or saved(run).run_state.steps < steps:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    return process


def test_a_real_process_goes_on_after_a_kill_and_after_sigterm(tmp_path):
    # It saves after every update, so the kill is likely to land in the middle of a save.
    settings = {"ppo.total_timesteps": 10**9, "checkpoint_seconds": 0, "ppo.learning_rate": 1e-3}
    run, config = tmp_path / "run", tiny.write(tmp_path, SELF_PLAY, settings)
    with run_until(1536, run, config, "--out", run) as process:
        try:
            with pytest.raises(ValueError, match="another process"):
                resume(run)
        finally:
            process.kill()
    killed = saved(run)
    make_agent(run, make_game("kargo"))
    with run_until(killed.run_state.steps + 1024, run, "--resume", run) as process:
        process.terminate()
        assert f"--resume {run}" in process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM
    stopped = saved(run)
    assert tiny.column(run, "steps") == list(range(0, stopped.run_state.steps + 1, 512))
    assert stopped.optimizer["0/step"] == stopped.run_state.steps / 128
    assert stopped.run_state.best_mean == max(tiny.column(run, "eval/mean"))
    assert tiny.column(run, "self_play/pool_size")[:5] == [1, 2, 3, 3, 3]


def test_a_resumed_run_has_all_that_it_had_and_new_deals(tmp_path, monkeypatch):
    first_deals, reset = [], SB3VecEnv.reset
    monkeypatch.setattr(
        SB3VecEnv, "reset", lambda env: first_deals.append(reset(env)) or first_deals[-1]
    )
    schedule = {"ppo.learning_rate": {"start": 0.004, "end": 0}}
    run, config = tmp_path / "run", tiny.write(tmp_path, SELF_PLAY, schedule)
    with pytest.raises(Stopped, match="--resume"):
        train(config, out=run, progress=signal_at("ppo", 1024))
    before, trainer = saved(run), Trainer(RunFolder(run, open_config(run / "config.yaml")))
    assert (before.run_state.steps, len(before.pool)) == (1024, 2)
    np.testing.assert_equal(optimizer_tensors(trainer.policy.optimizer), before.optimizer)
    np.testing.assert_equal(trainer.opponents.snapshots(), before.pool)
    resume(run)
    assert tiny.column(run, "train/learning_rate") == [0.004, 0.003, 0.002, 0.001]
    assert not {row.tobytes() for row in first_deals[0]} & {row.tobytes() for row in first_deals[1]}


@pytest.mark.parametrize(("stage", "done"), [("teacher", 50), ("imitation", 1)])
def test_stopping_during_imitation_changes_nothing(tmp_path, stage, done):
    imitation = {"teacher": "greedy", "episodes": 120, "epochs": 2}
    config = tiny.write(tmp_path, settings={"imitation": imitation})
    with pytest.raises(Stopped):
        train(config, out=tmp_path / "stopped", progress=signal_at(stage, done))
    np.testing.assert_equal(
        saved(resume(tmp_path / "stopped")).policy,
        saved(train(config, out=tmp_path / "whole")).policy,
    )


def test_several_seeds_resume_together_and_can_be_lengthened(tmp_path):
    with pytest.raises(Stopped):
        train(
            tiny.write(tmp_path), out=tmp_path / "run", seeds=[3, 4], progress=signal_at("ppo", 512)
        )
    with pytest.raises(ValueError, match="cannot change seed"):
        resume(tmp_path / "run", {"seed": 1})
    resume(tmp_path / "run", {"ppo.total_timesteps": 2560})
    assert [saved(tmp_path / f"run/seed-{seed}").run_state.steps for seed in (3, 4)] == [2560] * 2


def test_a_full_disk_is_one_line_and_keeps_the_last_checkpoint(tmp_path, monkeypatch, capsys):
    run = train(tiny.write(tmp_path), out=tmp_path / "run")
    sync = os.fsync

    def full(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="1"):
        patch.setattr(os, "fsync", full)
        main(["train", "--resume", str(run), "--set", "ppo.total_timesteps=2560"])
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert last_line == f"error: {run}/checkpoint.safetensors: No space left on device"
    assert saved(run).run_state.steps == 2048
    assert tiny.column(resume(run), "steps") == [0, 512, 1024, 1536, 2048, 2560]


def test_a_cut_off_checkpoint_is_named_and_the_agent_still_opens(tmp_path):
    run = train(tiny.write(tmp_path), out=tmp_path / "run")
    os.truncate(run / "checkpoint.safetensors", 3000)
    with pytest.raises(ValueError, match=r"checkpoint\.safetensors: is cut short"):
        resume(run)
    make_agent(run, make_game("golf"))


def test_the_sample_run_folder_plays_and_resumes(tmp_path):
    run = shutil.copytree(SAMPLE, tmp_path / "run")
    game = make_game("golf")
    actions = make_agent(run, game).act(*game.observe(game.start(0, np.arange(12))))
    assert actions.tolist() == [2, 7, 0, 7, 5, 1, 2, 4, 1, 0, 4, 0]
    resume(run, {"ppo.total_timesteps": 2560})
    assert tiny.column(run, "steps")[-3:] == [1536, 2048, 2560]


def test_the_sample_dqn_run_plays_and_resumes(tmp_path):
    run = shutil.copytree(SAMPLE.with_name("run_dqn"), tmp_path / "run")
    game = make_game("golf")
    actions = make_agent(run, game).act(*game.observe(game.start(0, np.arange(12))))
    assert actions.tolist() == [2, 7, 7, 7, 5, 7, 2, 4, 7, 0, 7, 0]
    resume(run, {"dqn.total_timesteps": 384})
    assert tiny.column(run, "steps") == [0, 128, 256, 384]


def test_a_stop_leaves_no_seed_without_the_new_length(tmp_path):
    run = train(
        tiny.write(tmp_path), {"ppo.total_timesteps": 1}, out=tmp_path / "a b", seeds=[0, 1]
    )
    with pytest.raises(Stopped) as stop:
        resume(run, {"ppo.total_timesteps": 1536}, progress=signal_at("ppo", 1024))
    resume(shlex.split(str(stop.value))[-1])
    assert [saved(run / f"seed-{seed}").run_state.steps for seed in (0, 1)] == [1536] * 2


def test_weights_without_their_checkpoint_are_not_replaced(tmp_path):
    run = shutil.copytree(SAMPLE, tmp_path / "run")
    (run / "checkpoint.safetensors").unlink()
    with pytest.raises(ValueError, match=r"checkpoint\.safetensors: is missing"):
        resume(run, {"ppo.total_timesteps": 2560})
    for name in ("best.safetensors", "config.yaml", "progress.csv"):
        assert (run / name).read_bytes() == (SAMPLE / name).read_bytes()


def test_a_folder_that_only_has_a_config_is_left_alone(tmp_path):
    config = tiny.write(tmp_path).rename(tmp_path / "config.yaml")
    with pytest.raises(ValueError, match="not a run folder"):
        resume(tmp_path)
    assert list(tmp_path.iterdir()) == [config]


def test_only_half_written_files_are_cleared_away(tmp_path):
    run = shutil.copytree(SAMPLE, tmp_path / "run")
    for name in (".77.best.safetensors", ".2026.notes"):
        (run / name).touch()
    assert [path.name for path in resume(run).glob(".[0-9]*")] == [".2026.notes"]
