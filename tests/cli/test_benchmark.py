"""`benchmark`, `evaluate`, `tournament` and `agents`."""

import io
import json
import re
import runpy
from pathlib import Path

import pytest

from golf_envs import evaluate
from golf_envs.cli.main import main
from golf_envs.core.files import shipped

SCRIPTS = Path(__file__).parents[2] / "scripts"
MINE = """
import os, signal
print("loading")

def choose(observation, mask):
    print("thinking")
    return mask.argmax()

def writes(observation, mask):
    os.write(1, b"x")
    return mask.argmax()

def terminated(observation, mask):
    signal.raise_signal(signal.SIGTERM)

def stop(observation, mask):
    raise KeyboardInterrupt

class Always:
    def __init__(self, action=7):
        self.action = action

    def act(self, observation, mask):
        return self.action
"""


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_players.py").write_text(MINE)

    def run(line, code=0):
        with pytest.raises(SystemExit) as ending:
            main(line.split())
        printed = capsys.readouterr()
        assert (ending.value.code or 0) == code, printed.err
        return printed

    return run


def write_run(folder, card, more=""):
    Path(folder).mkdir(parents=True)
    Path(folder, "agent.yaml").write_text((shipped("agents") / f"{card}.yaml").read_text() + more)


def test_json_has_each_agents_mean_and_interval(run):
    line = "benchmark golf --agents greedy,longest_run --episodes 2000 --seed 1 --json"
    results = json.loads(run(f"{line} --bound-episodes 5").out)["results"]
    assert [row["agent"] for row in results] == ["greedy", "longest_run"]
    for row, over_100_000_deals in zip(results, (11.28, 8.77), strict=True):
        low, high = row["ci95"]
        assert 0.4 < high - low < 0.6
        assert row["mean"] == pytest.approx(over_100_000_deals, abs=high - low)


def test_the_table_shows_the_librarys_figures(run):
    printed = run("benchmark kargo --agents random,greedy --episodes 30 --set players=3").out
    report = evaluate("greedy", "kargo", episodes=30, players=3)
    row = next(line for line in printed.splitlines() if line.startswith("greedy"))
    assert f"{report.mean:+.3f} ± {report.ci95[1] - report.mean:.3f}" in row


def test_a_users_file_may_print_without_spoiling_the_json(run):
    printed = run("benchmark --agents my_players.py:choose --episodes 2 --json")
    assert json.loads(printed.out)["results"][0]["forfeits"] == 0
    assert "thinking" in printed.err


def test_a_fault_is_shown_with_everyones_results_and_fails_the_command(run):
    printed = run("benchmark --agents my_players:Always@action=0,greedy --episodes 3", code=1)
    assert "forfeits" in printed.out
    assert "\ngreedy " in printed.out
    assert "chose 0 (column 0)" in printed.err
    assert "Replay: env.reset(seed=" in printed.err


def test_writes_to_the_descriptor_do_not_spoil_the_json(tmp_path, capfd):
    (tmp_path / "mine.py").write_text(MINE)
    with pytest.raises(SystemExit):
        main(["evaluate", f"{tmp_path}/mine.py:writes", "--episodes=1", "--json"])
    printed = capfd.readouterr()
    assert json.loads(printed.out)["episodes"] == 1
    assert "xxx" in printed.err


@pytest.mark.parametrize("agent", ["stop", "terminated"])
def test_an_interrupt_says_how_to_resume(run, agent):
    printed = run(f"benchmark --agents my_players.py:{agent} --episodes 2 --out out", code=130)
    assert "Run the same command to resume" in printed.err


@pytest.mark.parametrize("line", ["benchmark kargo", "tournament --format drive --rounds 1"])
def test_saved_results_show_and_write_the_same_again(run, line):
    first = run(f"{line} --agents random,greedy --episodes 4 --out first").out
    assert run(f"{line.split()[0]} --load first --out second").out == first
    for name in ("results.json", "report.html", "tables.md", "tables.tex"):
        assert Path("second", name).read_bytes() == Path("first", name).read_bytes()


def test_output_that_cannot_hold_every_symbol_still_gets_the_figures(run, monkeypatch):
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "ascii"))
    run("benchmark kargo --agents heuristic --episodes 2")
    assert b"+0.000 ? 0.000" in output.buffer.getvalue()


def test_evaluate_plays_the_format_that_a_run_was_built_for(run):
    for seed in range(2):
        write_run(f"run/seed-{seed}", "kargo/greedy", "built_for: {players: 3}\n")
    report = json.loads(run("evaluate run --episodes 5 --json").out)
    assert (report["game"], report["options"]["players"]) == ("kargo", 3)
    assert len(report["results"][0]["seed_means"]) == 2
    assert json.loads(run("evaluate heuristic --episodes 2 --json").out)["game"] == "kargo"


def test_evaluate_adds_regret_to_one_json_object(run):
    small = "--set columns=5 --set depth=3 --set stock_size=8"
    report = json.loads(run(f"evaluate random --episodes 2 --regret-holes 5 {small} --json").out)
    assert report["regret"]["per_hole"] == report["results"][0]["regret"]["mean"]
    assert report["regret"]["holes"] == 5
    assert report["regret"]["per_hole"] > 1


def test_the_evaluate_script_is_the_command(run, monkeypatch, capsys):
    expected = json.loads(run("evaluate greedy --episodes 3 --json").out)["results"]
    monkeypatch.setattr("sys.argv", ["evaluate.py", "greedy", "--episodes", "3", "--json"])
    with pytest.raises(SystemExit):
        runpy.run_path(SCRIPTS / "evaluate.py", run_name="__main__")
    assert json.loads(capsys.readouterr().out)["results"] == expected


def test_agents_lists_every_card(run):
    cards = json.loads(run("agents --json").out)["agents"]
    assert len(cards) == len(list(shipped("agents").glob("*/*.yaml")))
    printed = run("agents Kargo").out
    assert "ismcts" in printed
    assert "longest_run" not in printed


def test_the_leaderboard_is_written_from_its_rows_and_plays_only_those_asked_for(run, capsys):
    script, docs = runpy.run_path(SCRIPTS / "leaderboard.py"), SCRIPTS.parent / "docs"
    stored = (docs / "leaderboard.json").read_text("utf-8")
    page = (docs / "leaderboard.md").read_text("utf-8")
    written = script["page_of"](json.loads(stored)["tables"])
    assert re.findall(r"(?m)^\|.*", written) == re.findall(r"(?m)^\|.*", page)

    Path("page.json").write_text(stored, "utf-8")
    script["main"](["kargo-3p-v1"], again=["greedy"], page=Path("page.md"), jobs=1)
    assert capsys.readouterr().out == "kargo-3p-v1: greedy\n"
    before, after = (
        json.loads(text)["tables"]["kargo-3p-v1"]["greedy"]
        for text in (stored, Path("page.json").read_text("utf-8"))
    )
    assert before["reward a hole"] == after["reward a hole"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("benchmark --agents nowhere.py:f", "cannot import nowhere.py"),
        ("benchmark --agents my_players:choice", "has nothing called 'choice'"),
        ("benchmark golf-strict", "did you mean 'golf-strict-v1'"),
        ("benchmark --set holes", "--set takes key=value"),
        ("benchmark --set seed=3", "use --seed"),
        ("benchmark --set agents=3", "agents is not an env option"),
        ("benchmark --set env=3", "env is not an env option"),
        ("benchmark --out my_players.py/out", "my_players.py/out: Not a directory"),
        ("benchmark --load my_players.py", "my_players.py: is cut off or damaged"),
        ("evaluate heuristic --regret", "Golf only"),
        ("evaluate greedy --regret-holes 0", "holes for regret"),
        ("benchmark kargo --load x --seed 0 --set holes=1", "cannot take GAME, --seed, --set"),
        ("tournament --load x --format drive", "cannot take --format"),
        ("evaluate greedy --opponents random", "taken to be golf; --game names it"),
        ("evaluate .", "has no agent.yaml"),
        ("tournament --agents greedy", "two or more agents"),
        ("agents chess", "unknown game 'chess'"),
    ],
)
def test_a_mistake_is_one_line(run, line, message):
    printed = run(line, code=1)
    (error,) = printed.err.removeprefix("loading\n").splitlines()
    assert message in error
    assert not printed.out


@pytest.mark.parametrize("code", ["def choose(observation, mask): broken()", "broken()"])
def test_debug_shows_the_users_own_frames(code, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(f"def broken(): 1 / 0\n{code}")
    for debug in (True, False):
        with pytest.raises(SystemExit):
            main(["evaluate", f"{tmp_path}/mine.py:choose", "--episodes=1", *["--debug"] * debug])
        assert ('mine.py", line 2' in capsys.readouterr().err) == debug
