"""Running independent parts of a job on local cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import joblib

from golf_envs.core.checks import require_extra, whole_number

MAX_JOBS = 1024
CONNECT_SECONDS = 10
PARTS_IN_FLIGHT = 1024
"""On a cluster. Its size now is no guide, since workers may still be in a batch queue."""

Part = TypeVar("Part")
Result = TypeVar("Result")

_log = logging.getLogger(__name__)


class OnlyInCaller(Exception):
    """A worker cannot do this part as the calling process would, so that does it."""


def run_parts(
    function: Callable[[Part], Result],
    parts: Iterable[Part],
    jobs: int | None = 1,
    cluster: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `function(part)` for each part, in order, as they finish. `parts` is read lazily.

    `jobs` is the number of local processes: 1 is this process, and None or -1 one for each core.
    `cluster` is a Dask scheduler's address. Dask runs a lost worker's parts again elsewhere, so
    `function` should do nothing but return its result.
    """
    processes = process_count(jobs, cluster)
    sent: deque[Part] = deque()

    def calls() -> Iterator[partial[Result | OnlyInCaller]]:
        for part in parts:
            sent.append(part)
            yield partial(_attempt, function, part)

    def completed(results: Generator[Any, None, None]) -> Generator[Result, None, None]:
        told = set()
        with closing(results):
            for result in results:
                part, refused = sent.popleft(), isinstance(result, OnlyInCaller)
                if refused and str(result) not in told:
                    told.add(str(result))
                    _log.warning("%s, so it is played in this process.", result)
                yield function(part) if refused else result

    return completed(
        _on_cores(calls(), processes) if cluster is None else _on_cluster(calls(), cluster)
    )


def _attempt(function: Callable[[Part], Result], part: Part) -> Result | OnlyInCaller:
    try:
        return function(part)
    except OnlyInCaller as refusal:
        return refusal


def process_count(jobs: int | None, cluster: str | None = None) -> int:
    if cluster is not None and jobs not in (None, 1):
        raise ValueError("jobs counts local processes, and a cluster has its own; give just one")
    return joblib.cpu_count() if jobs in (None, -1) else whole_number("jobs", jobs, 1, MAX_JOBS)


def _on_cores(calls: Iterator[partial[Result]], processes: int) -> Generator[Result, None, None]:
    # A worker that holds a solver's table looks to the pool like a leak. It is replaced unharmed.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
    # Workers are kept between calls unless these differ, and old ones would import from elsewhere.
    watch = {"initializer": _end_with_parent, "initargs": (os.getpid(), Path.cwd(), *sys.path)}
    pool = joblib.Parallel(processes, return_as="generator", batch_size=1, max_nbytes=None, **watch)
    results = pool(joblib.delayed(call)() for call in calls)
    try:
        for result in results:  # noqa: UP028 - `yield from` would close it too early.
            yield result
    except BrokenExecutor:
        raise OSError("a worker process died, perhaps for lack of memory; try fewer jobs") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # That unread parts were cancelled.
            results.close()


def _end_with_parent(parent: int, *_: object) -> None:
    """A worker would otherwise outlive a run that was killed."""

    def watch() -> None:
        # Windows keeps a dead parent's id, and only there does joblib give workers a handle on it.
        if os.name == "nt" and (process := multiprocessing.parent_process()):
            process.join()
        else:
            while os.getppid() == parent:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(calls: Iterator[partial[Result]], address: str) -> Generator[Result, None, None]:
    """Not through joblib's Dask backend, which hangs when Dask gives up on a part, and keeps all
    the work in this process if the cluster starts with one worker."""
    require_extra("cluster")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            _log.warning("The cluster at %s has no workers yet; waiting for one.", address)
        futures = (client.submit(call, pure=False) for call in calls)
        try:
            waiting = deque(islice(futures, PARTS_IN_FLIGHT))
            while waiting:
                yield waiting.popleft().result()
                waiting.extend(islice(futures, 1))
        except KilledWorker:
            raise OSError(
                "one part killed every worker that tried it, perhaps for lack of memory; "
                "see the workers' logs"
            ) from None
        except (CancelledError, ClosedClientError):
            raise OSError(f"lost the Dask scheduler at {address}") from None
        except (ImportError, RuntimeError) as error:
            raise OSError(
                f"the cluster at {address} could not run a part; its scheduler and workers need "
                f"the same packages as this process: {error}"
            ) from error
