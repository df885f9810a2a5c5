"""The examples whose libraries are not in the dev extra. `make frameworks` runs this file."""

import subprocess
import sys
from pathlib import Path

import pytest

import golf_envs

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["tianshou_dqn", "rllib_ppo"])
def test_another_library_trains_with_masks(name, tmp_path):
    """Their envs raise at a masked-out action. In a process, since Ray changes global settings."""
    command = [sys.executable, EXAMPLES / f"{name}.py", "--steps=4096"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "illegal" not in done.stdout
    row = golf_envs.compare(tmp_path / "runs" / name)[name, "golf-small-v1"]
    assert row.steps >= 4096
    assert 0 < row.mean < 15
