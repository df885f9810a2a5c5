"""Showing a game in the terminal, and reading a line from it."""

import sys
from contextlib import suppress

import numpy as np
from rich.text import Text

from golf_envs.cli.terminal import console
from golf_envs.games.registry import plugin_of
from golf_envs.recording.history import HUMAN, History, Move

_STYLES = {
    r"(10|[2-9AJQK])[♥♦]": "red",
    r"\[(10|[2-9AJQK])[♣♦♥♠]\]": "bold underline",
    r"\AHole .*": "bold",
}
_WIPE_SCROLLBACK = "\x1b[3J"


class Screen:
    def __init__(self, history: History, reveal: bool) -> None:
        self.history, self.reveal = history, reveal
        self.guide = plugin_of(history.game).guide(history)
        self._console = console()
        if sys.stdin.isatty():
            with suppress(ImportError):  # It gives `input` line editing, which Windows has anyway.
                import readline  # noqa: F401

    @property
    def people(self) -> list[int]:
        return [seat for seat, who in enumerate(self.history.players) if who == HUMAN]

    def say(self, words: str | Text = "", style: str = "") -> None:
        text = Text(words, style) if isinstance(words, str) else words
        # A saved game's names could hold the terminal's control codes.
        text.plain = "".join(c if c.isprintable() or c == "\n" else "?" for c in text.plain)
        for pattern, pattern_style in _STYLES.items():
            text.highlight_regex(pattern, pattern_style)
        self._console.print(text)

    def ask(self, prompt: str) -> str:
        """A line less its outer spaces. Raises EOFError when there are no more."""
        answer = input(f"{prompt}> ").strip()
        if not sys.stdin.isatty():
            self.say(answer)
        return answer

    def wipe(self) -> None:
        self._console.clear()
        if self._console.is_terminal:
            print(_WIPE_SCROLLBACK, end="", file=self._console.file, flush=True)

    def table(self, states: np.ndarray, viewer: int) -> None:
        self.say()
        self._console.rule(style="dim")
        self.say(self.history.game.text(states[0], viewer, self.reveal))

    def who(self, seat: int) -> str:
        player = self.history.players[seat]
        return f"player_{seat}" + ("" if player == HUMAN else f" ({player})")

    def tell(self, move: Move, viewer: int) -> None:
        if deed := self.guide.describe(move, None if self.reveal else viewer):
            self.say(f"{self.who(move.seat)} {deed}", "dim" if move.seat == viewer else "cyan")

    def close_hole(self, count: int, viewer: int) -> bool:
        """If the game's first `count` moves end with a hole, show its end and say so."""
        moves = self.history.moves[:count]
        ending = moves[-1].finished_hole
        if ending is None:
            return False
        start = count - 1
        while start and moves[start - 1].finished_hole is None:
            start -= 1
        self.table(ending, viewer)
        reviewed = self.people or list(range(self.history.game.players))
        for line in self.guide.hole_report(moves[start:], reviewed):
            self.say(line)
        return True

    def result(self) -> None:
        history = self.history
        scores, wins = (values[0].tolist() for values in history.game.results(history.states))
        self.say()
        if len(scores) == 1:
            self.say(f"Game over. Final score: {scores[0]}.", "bold")
            return
        winners = [self.who(seat) for seat, won in enumerate(wins) if won]
        verdict = f"{' and '.join(winners)} won" if winners else "It is a tie"
        listed = ", ".join(f"player_{seat} {score}" for seat, score in enumerate(scores))
        self.say(f"Game over. {verdict}. Final scores: {listed}.", "bold")
