"""Stepping through a saved game."""

import sys

from golf_envs.cli.play.screen import Screen
from golf_envs.recording.history import HUMAN

_HELP = "Enter: next. b: back. A number: go to that move. play: take over. q: quit."


def step_through(screen: Screen) -> bool:
    """Show each position. True if the user takes over, with the game rewound to that point.

    With no terminal to ask, it shows the whole game.
    """
    history, count = screen.history, 0
    last, asks = len(history.moves), sys.stdin.isatty()
    if asks:
        screen.say(_HELP)
    while True:
        _show(screen, count)
        target = _next_stop(screen, count) if asks else count + 1
        if target is None:
            history.rewind(count)
            history.players[history.to_move] = HUMAN
            return True
        if target > last:
            return False
        count = target


def _show(screen: Screen, count: int) -> None:
    history = screen.history
    states = history.moves[count - 1].after if count else history.first
    mover, people = int(states["to_move"][0]), screen.people
    viewer = mover if mover in people else (people or [0])[0]
    if count:
        screen.tell(history.moves[count - 1], viewer)
        screen.close_hole(count, viewer)
    if states["over"][0]:
        screen.result()
    else:
        screen.table(states, viewer)


def _next_stop(screen: Screen, count: int) -> int | None:
    """How many moves to show next: more than there are to leave, or None to take over."""
    last = len(screen.history.moves)
    while True:
        try:
            answer = screen.ask(f"move {count} of {last}").lower()
        except (EOFError, KeyboardInterrupt):
            screen.say()
            answer = "quit"
        if answer in ("", "n", "next"):
            return count + 1
        if answer in ("b", "back"):
            return max(count - 1, 0)
        if answer in ("q", "quit", "exit"):
            return last + 1
        if answer in ("p", "play") and not (count == last and screen.history.over):
            return None
        if answer in map(str, range(last + 1)):
            return int(answer)
        screen.say(_HELP, "yellow")
