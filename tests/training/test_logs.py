import errno
from contextlib import closing
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from golf_envs.experiments.logs import Logs
from tests.training import tiny


def test_a_resume_drops_what_was_logged_after_the_checkpoint(tmp_path):
    killed = Logs(tmp_path)
    for steps in (0, 10, 20, 30):
        killed.write({"steps": steps, "eval/mean": 1.0})
    killed.close()
    with closing(Logs(tmp_path, rows=2)) as resumed:
        resumed.write({"steps": 20, "eval/mean": 2.0})
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("eval/mean")
    assert [(event.step, event.value) for event in board] == [(0, 1), (10, 1), (20, 2)]
    assert tiny.column(tmp_path, "eval/mean") == [1, 1, 2]


def test_tensorboard_has_all_of_the_table_after_a_resume(tmp_path):
    first = Logs(tmp_path)
    first.write({"steps": 0, "eval/mean": 9.0})
    for epoch in (1, 2):
        first.write({"steps": 0, "imitation/epoch": epoch, "eval/mean": 9.0 - epoch})
    first.close()
    with closing(Logs(tmp_path, rows=3)) as resumed:
        resumed.write({"steps": 10, "eval/mean": 5.0, "mine/own": 0.5})
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    curves = {
        tag: [(event.step, event.value) for event in board.Scalars(tag)]
        for tag in board.Tags()["scalars"]
    }
    assert curves == {
        "eval/mean": [(0, 9), (10, 5)],
        "imitation/eval/mean": [(1, 8), (2, 7)],
        "mine/own": [(10, 0.5)],
    }
    assert tiny.column(tmp_path, "eval/mean") == [9, 8, 7, 5]
    assert tiny.column(tmp_path, "mine/own") == [0.5]


def test_a_log_that_a_spreadsheet_has_mangled_is_refused_and_kept(tmp_path):
    (table := tmp_path / "progress.csv").write_text("steps;eval/mean\n0;9\n")
    with pytest.raises(ValueError, match="line 2: is not as training wrote it"):
        Logs(tmp_path, rows=1)
    assert table.read_text() == "steps;eval/mean\n0;9\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_that_names_the_log(tmp_path):
    logs, path = Logs(tmp_path, ["steps", "eval/mean"]), tmp_path / "progress.csv"
    path.unlink()
    path.symlink_to("/dev/full")
    with pytest.raises(OSError, match=path.name) as failure:
        logs.write({"steps": 0, "eval/mean": 1.0})
    assert failure.value.errno == errno.ENOSPC
