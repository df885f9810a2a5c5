"""The real command, typed into through a terminal, and what its screen then shows."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import pexpect
import pyte
import pytest

from golf_envs.recording import load_game, save_game
from tests.recording.games import kargo_hand

SAMPLE = Path(__file__).parents[1] / "samples" / "saved_golf.yaml"


class Terminal:
    def __init__(self, folder, *arguments):
        self.screen = pyte.Screen(80, 100)
        self._stream = pyte.Stream(self.screen)
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "golf_envs.cli.main", "play", *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"TERM": "xterm", "XDG_CONFIG_HOME": str(folder), "NO_COLOR": ""},
            encoding="utf-8",
            dimensions=(100, 80),
            timeout=300,
            # A test run started in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.process.delaybeforesend = None
        self.wait()

    def wait(self):
        """Read on to the next prompt or the end, and give the screen's text."""
        ended = self.process.expect([r"\w> ", pexpect.EOF])
        self._stream.feed(self.process.before + ("" if ended else self.process.after))
        return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def type(self, line):
        self.process.sendline(line)
        return self.wait()

    def close(self):
        self.process.close()


pytestmark = pytest.mark.filterwarnings("ignore:.*forkpty:DeprecationWarning")


def test_golf_with_a_slip_a_hint_an_undo_and_ctrl_c(tmp_path):
    with closing(Terminal(tmp_path, "golf", "--deal", 906, "--save", "a.yaml")) as terminal:
        assert "[0] column 0 (7♥)  [1] column 1 (7♠)  [d] draw" in terminal.type("d")
        assert "9♥ does not go on 6♦" in terminal.type("9h")
        assert terminal.type("hint").count("best") == 1
        assert "Pile: 7♥" in terminal.type("7h")
        assert "Took back: column 0." in terminal.type("undo")
        assert "plays column 1 (7♠)" in terminal.type("0\x7f1")  # With a backspace.
        assert len(load_game(tmp_path / "a.yaml").moves) == 2
        terminal.process.sendintr()
        assert terminal.wait().endswith("Continue it with:\n  golf-envs play a.yaml")
    assert terminal.process.exitstatus == 0


def test_people_at_one_keyboard_never_see_each_others_cards(tmp_path):
    hands = [["holed approach", "iron 150"], ["niblick 40"]]
    save_game(kargo_hand(hands, pack=["stymie", "stream"], course=[150]), tmp_path / "a.yaml")
    with closing(Terminal(tmp_path, "a.yaml")) as terminal:
        first = terminal.type("") + terminal.type("d")
        assert "iron 150" in first and "draws stymie" in first and "niblick" not in first
        assert terminal.type("") == "Pass the keyboard to player_1, and press Enter>"
        second = terminal.type("")
        assert "niblick 40" in second and "player_0 draws a card" in second
        assert "iron" not in second and "stymie" not in second
        for line in ("40", "", "", "holed approach", "", ""):
            terminal.type(line)
        assert "Game over. player_0 won." in terminal.type("d")
    assert terminal.process.exitstatus == 0


def test_stepping_through_a_replay_and_taking_over(tmp_path):
    with closing(Terminal(tmp_path, SAMPLE, "--replay", "--save", "mine.yaml")) as terminal:
        for line, place in (("", 1), ("40", 40), ("b", 39), ("51", 39), ("1", 1)):
            assert terminal.type(line).endswith(f"move {place} of 50>")
        assert terminal.type("play").endswith("player_0>")
        terminal.type("7h")
        terminal.process.sendeof()
        terminal.wait()
    mine = load_game(tmp_path / "mine.yaml")
    assert (mine.players, [move.action for move in mine.moves]) == (["human"], [7, 0])
