"""Local processes, and a real Dask scheduler with two worker processes."""

import os
import pickle
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import LocalCluster

from golf_envs import evaluate
from golf_envs.evaluation.api import tournament
from golf_envs.evaluation.jobs import pools, work
from golf_envs.evaluation.jobs.pools import run_parts

AGENT = """
import itertools, os, pathlib

moves = itertools.count()

def choose(observation, mask):
    if os.environ.get("DOOMED") == "1" and next(moves) == 150:
        os._exit(9)
    if "DOOMED" in os.environ:
        pathlib.Path(__file__).with_name("pid-" + str(os.getpid())).touch()
    return mask.argmax()
"""
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}


def start_worker(address, doomed, stack):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    environment = os.environ | {"DOOMED": str(int(doomed))}
    worker = stack.enter_context(
        subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
    )
    stack.callback(worker.kill)
    return worker


def test_a_cluster_gives_the_same_results_though_a_worker_dies_midway(tmp_path, monkeypatch):
    with LocalCluster(n_workers=0, **LOCAL) as cluster, ExitStack() as stack:
        address = cluster.scheduler_address
        doomed, survivor = (start_worker(address, fate, stack) for fate in (True, False))
        cluster.wait_for_workers(2, timeout=300)
        monkeypatch.chdir(tmp_path)  # The workers are elsewhere, and must still find the agent.
        Path("mine.py").write_text(AGENT)

        def run(out, **how):
            agents = ["mine.py:choose", "greedy"]
            report = evaluate(agents, episodes=32, bound_episodes=0, out=out, **how)
            return report.results, Path(out, "episodes.csv").read_bytes()

        assert run("there", cluster=address) == run("here")
        assert doomed.wait(timeout=60) == 9
        assert {path.name for path in Path().glob("pid-*")} == {
            f"pid-{worker.pid}" for worker in (doomed, survivor)
        }

        # One worker is enough to take the work, and a function can be sent to it.
        assert set(run_parts(lambda part: os.getpid(), range(3), cluster=address)) == {survivor.pid}
        agents = ["greedy", lambda observation, mask: mask.argmax()]
        assert tournament(agents, "golf", holes=1, episodes=4, cluster=address) == tournament(
            agents, "golf", holes=1, episodes=4
        )

        with pytest.raises(OSError, match=r"need the same packages.*no_such_package"):
            list(run_parts(__import__, ["no_such_package"], cluster=address))

        cluster.scheduler.allowed_failures = 0
        with pytest.raises(OSError, match="killed every worker"):
            list(run_parts(os._exit, [1], cluster=address))


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(pools, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:  # Bound, so that nothing else can listen there.
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(OSError, match=f"no Dask scheduler answers at {address}"):
            list(run_parts(abs, [1], cluster=address))


def test_local_processes_keep_the_order_and_report_a_death():
    assert list(run_parts(abs, range(0, -20, -1), jobs=2)) == list(range(20))
    with pytest.raises(OSError, match="a worker process died"):
        list(run_parts(os._exit, [1], jobs=2))


def test_a_task_never_changes_once_it_is_handed_out(tmp_path, monkeypatch):
    """The pool pickles it in another thread, which fails if it changes meanwhile."""
    sent = []

    def spy(function, parts, **_):
        sent.extend((part, pickle.dumps(part)) for part in parts)
        yield from (function(part) for part, _ in sent)

    monkeypatch.setattr(work, "run_parts", spy)
    evaluate(["random", "greedy"], "golf", episodes=4, bound_episodes=0, out=tmp_path, jobs=2)
    assert sent
    assert all(pickle.dumps(part) == before for part, before in sent)


@pytest.mark.skipif(sys.platform == "win32", reason="A process there keeps its dead parent's id.")
def test_workers_end_when_their_parent_is_killed():
    code = (
        "import os, time; from golf_envs.evaluation.jobs.pools import run_parts\n"
        "list(run_parts(lambda _: (print('working', flush=True), time.sleep(100)), [1, 2], 2))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        assert parent.stdout.readline().startswith(b"working")
        parent.kill()
        parent.communicate(timeout=60)  # The pipe closes only when the last worker has gone.
