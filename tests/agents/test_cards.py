"""Agent cards written for format 1 keep opening."""

from pathlib import Path

import numpy as np
import pytest

from golf_envs import make_agent
from golf_envs.envs.learners import make_game

SAMPLES = Path(__file__).parents[1] / "samples"


def test_the_sample_card_finds_its_weights_and_keeps_to_its_format(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = make_game("golf")
    seen = game.observe(game.start(0, np.arange(50)))
    card, run = (make_agent(SAMPLES / name, game) for name in ("agent_card.yaml", "run"))
    assert card.act(*seen).tolist() == run.act(*seen).tolist()
    with pytest.raises(ValueError, match=r"'sample' was built for \(rules='strict'\)"):
        make_agent(SAMPLES / "agent_card.yaml", make_game("golf", rules="wrap"))
