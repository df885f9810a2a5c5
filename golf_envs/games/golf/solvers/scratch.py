"""Working memory that one solve hands to the next: fresh pages can cost a third of a solve."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

import numpy as np

from golf_envs.games.golf.solvers.lanes import ROW_BYTES, zero_rows

_SMALL_ROWS = 2**24 // ROW_BYTES
# Room for any deal, where untouched pages cost nothing. Windows commits them all at once.
_AMPLE_ROWS = 0 if sys.platform == "win32" else 2**32 // ROW_BYTES
_SECONDS_HELD = 5.0

_spare: dict[str, tuple[np.ndarray, Timer]] = {}


@contextmanager
def scratch_rows(count: int) -> Iterator[np.ndarray]:
    """Rows of lanes that may hold anything. They are freed unless another solve soon follows."""
    if count < _SMALL_ROWS:
        yield zero_rows(count)
        return
    rows = _take_spare()
    if rows is None or len(rows) < count:
        del rows
        try:
            rows = zero_rows(max(count, _AMPLE_ROWS))
        except MemoryError:
            rows = zero_rows(count)
    yield rows[:count]
    timer = Timer(_SECONDS_HELD, _spare.clear)
    timer.daemon = True
    _spare["rows"] = rows, timer
    timer.start()


def _take_spare() -> np.ndarray | None:
    rows, timer = _spare.pop("rows", (None, None))
    if timer:
        timer.cancel()
    return rows
