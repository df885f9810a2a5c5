"""The examples whose libraries are not in the dev extra. `make frameworks` runs this file."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("name", ["tianshou_dqn", "rllib_ppo"])
def test_another_library_trains_with_masks(name, tmp_path):
    """Their envs raise at a masked-out action. In a process, since Ray changes global settings."""
    command = [sys.executable, EXAMPLES / f"{name}.py", "--steps=4096", "--episodes=50"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert name in done.stdout
    assert "forfeit" not in done.stdout
