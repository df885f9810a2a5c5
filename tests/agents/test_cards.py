"""Agent cards written for format 1 keep opening."""

from pathlib import Path

import numpy as np
import pytest

from golf_envs import make_agent
from golf_envs.games.registry import make_game

SAMPLES = Path(__file__).parents[1] / "samples"


def test_the_sample_card_finds_its_weights_and_keeps_to_its_format(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game = make_game("golf")
    seen = game.observe(game.start(0, np.arange(50)))
    card, run = (make_agent(SAMPLES / name, game) for name in ("agent_card.yaml", "run"))
    assert card.act(*seen).tolist() == run.act(*seen).tolist()
    with pytest.raises(ValueError, match=r"'sample' was built for \(rules='strict'\)"):
        make_agent(SAMPLES / "agent_card.yaml", make_game("golf", rules="wrap"))


def card(tmp_path, lines):
    (tmp_path / "mine.yaml").write_text(f"name: mine\ngame: golf\n{lines}")
    return tmp_path / "mine.yaml"


def test_a_card_reads_the_same_however_it_was_typed(tmp_path):
    path = card(tmp_path, "Kind: Greedy\nOptions:\nBuilt_for:\n  Rules: Wrap\n")
    assert type(make_agent(path, make_game("golf", rules="wrap"))).__name__ == "Greedy"
    with pytest.raises(ValueError, match=r"built for \(rules='wrap'\)"):
        make_agent(path, make_game("golf"))


def test_an_option_given_twice_is_named_with_its_file(tmp_path):
    path = card(tmp_path, "kind: planner\noptions: {objective: win, Objective: score}")
    with pytest.raises(ValueError, match=r"mine\.yaml, line 4: options: 'objective' is given"):
        make_agent(path, make_game("golf"))
