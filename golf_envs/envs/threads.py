"""Sharing a kernel's rows among threads. Games are independent, so results are the same."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numpy as np

MAX_THREADS = 256

ROWS_A_THREAD = 2048
"""With fewer, waking a thread costs more than it saves."""


@cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Kept by process, because a fork's copy of a pool has no threads."""
    return ThreadPoolExecutor(workers, "golf-envs")


def sum_in_threads(
    threads: int, kernel: Callable[..., int], shared: tuple, by_row: Sequence[np.ndarray]
) -> int:
    """`kernel(*shared, *by_row)`, summed over slices of the rows."""
    rows = len(by_row[0])
    parts = min(threads, rows // ROWS_A_THREAD)
    if parts < 2:
        return kernel(*shared, *by_row)
    size, pool = -(-rows // parts), _pool(os.getpid(), threads - 1)
    own, *others = ([each[at : at + size] for each in by_row] for at in range(0, rows, size))
    futures = [pool.submit(kernel, *shared, *arrays) for arrays in others]
    try:
        return kernel(*shared, *own) + sum(future.result() for future in futures)
    except BaseException:
        wait(futures)  # No thread may still be writing when the caller next looks.
        raise
