"""The output folder: resuming from it, and a disk that fills."""

import errno
import os
from pathlib import Path

import pytest

from golf_envs import evaluate
from golf_envs.evaluation.jobs.folder import PARTS
from golf_envs.evaluation.reports.printing import read_results

FILES = ["episodes.csv", "report.html", "results.json", "tables.md", "tables.tex"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def choose(observation, mask):\n    return mask.argmax()\n")

    def run(out="out", **changes):
        arguments = {"episodes": 32, "bound_episodes": 0, "out": out} | changes
        return evaluate(["mine.py:choose", "greedy"], **arguments)

    return run


def interrupt(run, parts):
    def progress(done, total, calls=iter(range(1, parts + 1))):  # noqa: B008
        if next(calls) == parts:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(progress=progress)


def assert_as_if_never_stopped(run, report):
    assert report.results == run("fresh").results
    assert Path("out/episodes.csv").read_bytes() == Path("fresh/episodes.csv").read_bytes()
    assert sorted(path.name for path in Path("out").iterdir()) == FILES


def test_an_interrupted_run_plays_only_what_is_left(run, monkeypatch):
    from golf_envs.evaluation.jobs.tasks import Matchup

    interrupt(run, 20)
    played, play = [], Matchup.play
    monkeypatch.setattr(Matchup, "play", lambda *part: played.append(part) or play(*part))
    report = run(batch_size=1)
    assert (report.resumed_parts, len(played)) == (20, 12)
    assert_as_if_never_stopped(run, report)


def test_a_cut_off_part_is_played_again(run):
    interrupt(run, 5)
    part = next(Path("out", PARTS).glob("*.npz"))
    part.write_bytes(part.read_bytes()[:-9])
    report = run()
    assert report.resumed_parts == 4
    assert_as_if_never_stopped(run, report)


def test_the_parts_of_an_edited_agent_are_not_reused(run):
    interrupt(run, 20)
    Path("mine.py").write_text("def choose(observation, mask):\n    return mask.nonzero()[0][-1]\n")
    report = run()
    assert report.resumed_parts == 4  # Those of greedy.
    assert report.mean > 25
    assert_as_if_never_stopped(run, report)


@pytest.mark.parametrize("change", [{"seed": 1}, {"rules": "wrap"}])
def test_the_parts_of_another_setting_are_not_reused(run, change):
    interrupt(run, 5)
    assert run(**change).resumed_parts == 0


@pytest.mark.parametrize("victim", ["-16-18.npz", "results.json"])
def test_a_full_disk_keeps_the_old_results_and_the_finished_parts(run, monkeypatch, victim):
    earlier, write_bytes = run(seed=9), Path.write_bytes

    def fill_up(path, content):
        if not path.name.endswith(victim):
            return write_bytes(path, content)
        write_bytes(path, content[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(OSError, match=f"No space left.*{victim}"):
            run()
    assert read_results("out/results.json") == earlier
    report = run()
    assert report.resumed_parts >= 8
    assert_as_if_never_stopped(run, report)


def test_a_folder_that_cannot_be_made_is_named_before_any_play(run):
    with pytest.raises(OSError, match=r"mine\.py.out'"):
        run("mine.py/out", progress=lambda done, total: pytest.fail("played"))


def test_a_second_run_is_kept_out_of_a_folder_in_use(run):
    def meanwhile(done, total):
        with pytest.raises(ValueError, match="another run is writing here"):
            evaluate("random", episodes=1, bound_episodes=0, out="out")

    assert_as_if_never_stopped(run, run(progress=meanwhile))


def test_an_agent_that_changes_folder_moves_nothing(run, tmp_path):
    Path("mine.py").write_text(
        "import os\ndef choose(observation, mask):\n    os.chdir(os.sep)\n    return mask.argmax()"
    )
    assert not run().faults
    assert Path.cwd() == tmp_path
    assert sorted(path.name for path in Path("out").iterdir()) == FILES
