"""An agent is known by what it is, and not by its name."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

from golf_envs import evaluate, plot
from golf_envs.games.golf.agents.search import Optimal, Planner
from golf_envs.games.golf.solvers.exact import TooLarge

SAMPLES = Path(__file__).parents[1] / "samples"
FIRST, LAST = "m.argmax()", "m.nonzero()[0][-1]"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("caddie", "tuned"):
        sys.modules.pop(name, None)


def played(agents, **arguments):
    return evaluate(agents, "golf", episodes=8, bound_episodes=0, **arguments)


def means(agents):
    return [row.mean for row in played(agents).results]


@pytest.mark.parametrize(
    "code",
    [
        "from caddie import pick\ndef act(o, m): return pick(m)",
        "def act(o, m):\n    import caddie\n    return caddie.pick(m)",
    ],
)
def test_each_agent_has_its_own_neighbours_as_they_are_now(code):
    first, last = means([lambda o, m: m.argmax(), lambda o, m: m.nonzero()[0][-1]])
    for folder, move in ((Path("a"), FIRST), (Path("b"), LAST)):
        folder.mkdir()
        (folder / "agent.py").write_text(code)
        (folder / "caddie.py").write_text(f"def pick(m): return {move}")
    assert means(["a/agent.py:act", "b/agent.py:act"]) == [first, last] != [first, first]
    Path("a/caddie.py").write_text(f"def pick(m): return {LAST}")
    assert means("a/agent.py:act") == [last]


def test_workers_do_not_measure_a_module_as_it_was_on_disk():
    Path("tuned.py").write_text(f"LATE = False\ndef act(o, m): return {LAST} if LATE else {FIRST}")
    tuned = importlib.import_module("tuned")
    on_disk = played(tuned.act).mean
    tuned.LATE = True
    shared = played(tuned.act, jobs=2)
    assert shared.mean == played(tuned.act).mean != on_disk
    assert not shared.notes


def test_one_run_is_not_two_seeds_however_it_is_named():
    for name in ("run", "copy"):
        shutil.copytree(SAMPLES / "run", name)
    for twin in ("./run/", "run/agent.yaml", "copy", "copy@weights=run/best.safetensors"):
        assert "more than once" in played({"method": ["run", twin]}).notes[0]
    assert not played({"method": ["run", str(SAMPLES / "run_dqn")]}).notes


def test_a_log_of_several_seeds_is_not_one_curve():
    Path("log.csv").write_text("Seed,steps,eval/mean\n0,0,20\n0,200,12\n1,210,18\n0,400,10\n")
    with pytest.raises(ValueError, match="'Seed' shows that it holds more than one run"):
        plot("log.csv")


@pytest.mark.filterwarnings("ignore:the optimal agent")
def test_a_report_says_when_optimal_ran_out_of_memory(monkeypatch):
    def too_large(*_):
        raise TooLarge("no room")

    monkeypatch.setattr(Optimal.__base__, "_decide", too_large)
    monkeypatch.setattr(Planner, "_decide", lambda *asked: asked[-1].argmax())
    (note,) = played("optimal", out="out").notes
    assert note.startswith("optimal: It played the planner's moves")
