"""Running independent parts of a job on local cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import joblib

from golf_envs.core.checks import require_extra, whole_number

MAX_JOBS = 1024
CONNECT_SECONDS = 10
PARTS_IN_FLIGHT = 512
"""On a cluster. Its size now is no guide, since workers may still be in a batch queue."""

Part = TypeVar("Part")
Result = TypeVar("Result")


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
    processes = -1 if jobs in (None, -1) else whole_number("jobs", jobs, 1, MAX_JOBS)
    # joblib would scatter a large argument to one Dask worker, and it would die with that worker.
    calls = (joblib.delayed(partial(function, part))() for part in parts)
    with _pool(processes, cluster) as pool:
        results = pool(calls)
        try:
            for result in results:  # noqa: UP028 - `yield from` would close it too early.
                yield result
        except BrokenExecutor:
            raise OSError(
                "a worker process died, perhaps for lack of memory; try fewer jobs"
            ) from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # That unread parts were cancelled.
                results.close()


@contextmanager
def _pool(processes: int, cluster: str | None) -> Iterator[joblib.Parallel]:
    pool = partial(joblib.Parallel, return_as="generator", batch_size=1)
    if cluster is None:
        yield pool(processes, max_nbytes=None)
        return
    require_extra("cluster")
    from distributed import Client

    try:
        client = Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"no Dask scheduler answers at {cluster}: {error}") from None
    with client, joblib.parallel_config(backend="dask", client=client):
        yield pool(-1, pre_dispatch=PARTS_IN_FLIGHT)
