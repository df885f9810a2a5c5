"""Turning Ctrl-C and SIGTERM into a request, so that a run stops where it can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from golf_envs.core.files import quoted

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Stopped(KeyboardInterrupt):
    """A signal stopped a run, which was saved first."""

    def __init__(self, folder: Path, number: int) -> None:
        super().__init__(
            f"stopped and saved; go on with: golf-envs train --resume {quoted(folder)}"
        )
        self.exit_status = 128 + number


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """A list that gains each signal. A second Ctrl-C stops at once, without saving."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, note) for number in _SIGNALS if in_main_thread}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
