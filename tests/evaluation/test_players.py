import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from golf_envs.agents.networks.weights import WeightsHeader, read_tensors, write_tensors
from golf_envs.evaluation.matches.players import Player
from golf_envs.games.registry import make_game

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize("name", ["run", "agent_card.yaml"])
def test_new_weights_are_a_new_agent_wherever_they_lie(tmp_path, name):
    """Or an interrupted benchmark would resume with the old weights' games."""
    samples = shutil.copytree(SAMPLES, tmp_path / "samples")

    def fingerprint():
        return Player("mine", samples / name, make_game("golf")).fingerprint

    before = fingerprint()
    assert fingerprint() == before
    for path in samples.glob("run/[bl]*st.safetensors"):
        header, tensors = read_tensors(path, WeightsHeader)
        write_tensors(path, header, {layer: -each for layer, each in tensors.items()})
    assert fingerprint() != before


# `SETTING` matters only in a position that no trial meets, so moves cannot reveal a change.
MOVE = "mask.argmax() + {} * (observation[0] == 99)"
USERS_AGENTS = {
    "decorated": "@np.errstate(all='ignore')\ndef choose(observation, mask): return "
    + MOVE.format("helper.SETTING"),
    "partial": "choose = functools.partial(helper.choose, extra=0)",
    "imported": "from helper import choose",
    "late import": "def choose(observation, mask):\n from helper import SETTING\n return "
    + MOVE.format("SETTING"),
    "inherited": "class choose(helper.Base): pass",
    "weights": "W = load_file(folder + 'w.safe' + suffix)['w']\n"
    "def choose(observation, mask): return " + MOVE.format("int(W[0])"),
    "late weights": "class choose:\n w = None\n def act(self, observation, mask):\n"
    "  self.w = self.w or int(load_file(folder + 'w.safe' + suffix)['w'][0])\n"
    "  return " + MOVE.format("self.w"),
    "read at each move": "def choose(observation, mask): return "
    + MOVE.format("int(load_file('w.safetensors')['w'][0])"),
    "variable": "S = int(os.environ['GOLF_SETTING'])\ndef choose(observation, mask): return "
    + MOVE.format("S"),
}
HELPER = f"""
SETTING = {{}}
def choose(observation, mask, extra=0): return {MOVE.format("SETTING")}
class Base:
    def act(self, observation, mask): return choose(observation, mask)
"""
IMPORTS = """
import functools, os, threading
import numpy as np
from safetensors.numpy import load_file
folder, suffix = './', 'tensors'
"""


@pytest.fixture
def fingerprint(tmp_path, monkeypatch):
    """That of an agent's code, as a new process would find it under some setting."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def fingerprint(code, setting):
        Path("mine.py").write_text(IMPORTS + "import helper\n" * ("helper." in code) + code)
        Path("helper.py").write_text(HELPER.format(setting))
        save_file({"w": np.array([setting])}, "w.safetensors")
        monkeypatch.setenv("GOLF_SETTING", str(setting))
        try:
            return Player("mine", "mine.py:choose", make_game("golf")).fingerprint
        finally:
            sys.modules.pop("helper", None)

    return fingerprint


@pytest.mark.parametrize("kind", USERS_AGENTS)
def test_a_change_to_anything_that_an_agent_uses_is_noticed(fingerprint, kind):
    first, again, changed = (fingerprint(USERS_AGENTS[kind], setting) for setting in (1, 1, 2))
    assert first == again != changed


def test_an_agent_that_cannot_be_read_is_always_played_again(fingerprint):
    code = (
        "lock = threading.Lock()\ndef choose(observation, mask):\n with lock: return mask.argmax()"
    )
    assert fingerprint(code, 1) != fingerprint(code, 1)
