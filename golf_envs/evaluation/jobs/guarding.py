"""Keeping a run safe from its agents' prints, changes of folder and endless loops."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path

from golf_envs.agents.seated import ASKING

_LOOKS = 10
"""At the clock, within one time limit."""


class _OutOfTime(BaseException):
    """Not an `Exception`, which an agent might catch, and which would forfeit just one game."""


@contextmanager
def guarded(time_limit: float | None) -> Iterator[None]:
    alone = threading.current_thread() is threading.main_thread()
    if time_limit and not (alone and hasattr(signal, "setitimer")):
        raise ValueError(
            "time_limit needs alarm signals, which Windows, threads and cluster workers lack; "
            "leave it out"
        )
    if not alone:  # A Dask worker's threads share a stream and a folder, and not the command's.
        yield
        return
    with redirect_stdout(sys.stderr), chdir(Path.cwd()), _watched(time_limit):
        yield


@contextmanager
def _watched(limit: float | None) -> Iterator[None]:
    """Stop the run if an alarm finds one call of an agent still going after `limit` seconds."""
    if not limit:
        yield
        return

    def look(number: int, frame: object) -> None:
        if (asking := ASKING.get()) and time.monotonic() - asking[1] > limit:
            raise _OutOfTime(asking[0])

    handler = signal.signal(signal.SIGALRM, look)
    timer = signal.setitimer(signal.ITIMER_REAL, limit / _LOOKS, limit / _LOOKS)
    try:
        yield
    except _OutOfTime as late:
        raise TimeoutError(
            f"{late} gave no answer within the time limit of {limit:g} s, which is for one batch "
            "of games; raise the limit, or lower the batch size"
        ) from late
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
