import shutil
from pathlib import Path

import pytest

from golf_envs.agents.networks.weights import WeightsHeader, read_tensors, write_tensors
from golf_envs.evaluation.matches.players import Player
from golf_envs.games.registry import make_game

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize("name", ["run", "agent_card.yaml"])
def test_new_weights_are_a_new_agent_wherever_they_lie(tmp_path, name):
    """Or an interrupted benchmark would resume with the old weights' games."""
    samples = shutil.copytree(SAMPLES, tmp_path / "samples")

    def fingerprint():
        return Player("mine", samples / name, make_game("golf")).fingerprint()

    before = fingerprint()
    assert fingerprint() == before
    for path in samples.glob("run/[bl]*st.safetensors"):
        header, tensors = read_tensors(path, WeightsHeader)
        write_tensors(path, header, {layer: -each for layer, each in tensors.items()})
    assert fingerprint() != before
