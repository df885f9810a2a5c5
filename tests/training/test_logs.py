import errno
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from golf_envs.training.logs import Logs
from tests.training import tiny


def test_a_resume_drops_what_was_logged_after_the_checkpoint(tmp_path):
    killed = Logs(tmp_path, 0, 0)
    for steps in (0, 10, 20, 30):
        killed.write({"steps": steps, "eval/mean": 1.0})
    Logs(tmp_path, 2, 10).write({"steps": 20, "eval/mean": 2.0})
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("eval/mean")
    assert [(event.step, event.value) for event in board] == [(0, 1), (10, 1), (20, 2)]
    assert tiny.column(tmp_path, "eval/mean") == [1, 1, 2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("pattern", ["progress.csv", "tensorboard/*"])
def test_a_full_disk_is_an_error_that_names_the_log(tmp_path, pattern):
    logs = Logs(tmp_path, 0, 0)
    (path,) = tmp_path.glob(pattern)
    path.unlink()
    path.symlink_to("/dev/full")
    with pytest.raises(OSError, match=path.name) as failure:
        logs.write({"steps": 0, "eval/mean": 1.0})
    assert failure.value.errno == errno.ENOSPC
