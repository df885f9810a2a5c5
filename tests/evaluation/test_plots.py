import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from golf_envs import evaluate, plot
from golf_envs.cli.main import main
from golf_envs.evaluation.curves import over_seeds

SAMPLES = Path(__file__).parents[1] / "samples"


def write_run(folder, means, replace=("", "")):
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text((SAMPLES / "run/config.yaml").read_text().replace(*replace))
    rows = [f"{100 * n},{2 * n},{mean}\n" for n, mean in enumerate(means)]
    (folder / "progress.csv").write_text(
        "".join(["steps,seconds,eval/mean\n0,0,30\n", *rows, "9,9"])
    )


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_a_folder_of_seeds_is_a_mean_with_a_band_and_the_optimum(tmp_path):
    means = np.array([[24, 12, 9], [22, 13, 8], [23, 11, 10]])
    for seed, own in enumerate(means):
        write_run(tmp_path / "ppo" / f"seed-{seed}", [*own, 5][: 3 + (seed == 0)])
    (axes,) = plot([tmp_path / "ppo", SAMPLES / "run"], x="seconds").axes
    assert axes.lines[0].get_xydata().tolist() == [[0, 23], [2, 12], [4, 9]]
    low, high = stats.ttest_1samp(means, 0).confidence_interval()
    (band,) = axes.collections
    edge = set(band.get_paths()[0].vertices[:, 1].round(6))
    assert edge == {*low.round(6), *high.round(6)}
    assert legend(axes)[:2] == ["ppo (3 seeds)", "run"]
    assert axes.lines[-1].get_ydata()[0] == pytest.approx(4.5, abs=0.4)


def test_other_rules_get_their_own_panel_and_no_optimum(tmp_path):
    write_run(tmp_path / "wrap", [20, 5], ("strict", "wrap"))
    _, wrap = plot([SAMPLES / "run", tmp_path / "wrap"]).axes
    assert (wrap.get_title(), legend(wrap)) == ("Golf, rules=wrap", ["wrap"])
    with pytest.raises(ValueError, match="measured on different games"):
        plot({"both": [SAMPLES / "run", tmp_path / "wrap"]})


def test_seeds_measured_at_different_times_are_interpolated():
    band = over_seeds([np.array([[0, 0], [10, 10]]), np.array([[2, 4], [6, 4], [12, 4]])], "range")
    assert np.array(band).tolist() == [[2, 6, 10], [3, 5, 7], [2, 4, 4], [4, 6, 10]]


def test_a_users_own_numbers_and_logs_are_drawn_with_labels_as_text(tmp_path):
    log = tmp_path / "sb3.csv"
    log.write_text("time/total_timesteps,eval/mean_reward\r\n5,1\r\n9,2", encoding="utf-8-sig")
    methods = {"_$\\x$": [[(0, 1), (4, 2)], [(0, 3), (2, 3), (4, 4)]], "sb3": log}
    (axes,) = plot(methods, tmp_path / "a.svg", optimum=0.0).axes
    assert legend(axes) == ["_$\\x$ (2 seeds)", "sb3", "optimum"]
    assert axes.lines[1].get_xydata().tolist() == [[5, 1], [9, 2]]


def test_results_are_drawn_as_gaps_where_those_are_known():
    report = evaluate(["greedy", "random"], columns=3, depth=2, stock_size=4, episodes=20)
    axes = plot(report).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["random", "greedy"]
    assert axes.lines[0].get_xdata().tolist() == [row.gap.mean for row in report.results[::-1]]


@pytest.mark.parametrize("sources", ["a=b=x a=b=x/progress.csv x", "results_drive.json"])
def test_the_command_writes_a_pdf(tmp_path, monkeypatch, sources):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / "x", [20, 10])
    shutil.copy(SAMPLES / "results_drive.json", tmp_path)
    with pytest.raises(SystemExit) as ending:
        main(["plot", *sources.split()])
    assert not ending.value.code
    assert b"/Type3" not in (content := Path("figure.pdf").read_bytes())
    assert content.startswith(b"%PDF")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("nowhere", {}, "nowhere: is not a run folder"),
        (SAMPLES / "run", {"y": "eval/men"}, "no row has numbers under both"),
        (SAMPLES / "run", {"out": "a.jpg"}, "ends in .pdf"),
        (SAMPLES / "results_drive.json", {"x": "seconds"}, "are for learning curves"),
        ({"a": [1, 2, 3]}, {}, "rows of two finite numbers"),
        ({"a": []}, {}, "nothing to draw"),
        ({"a": [[(0, 1)], [(5, 1)]]}, {}, "no stretch in common"),
    ],
)
def test_a_mistake_is_refused(source, options, message):
    with pytest.raises(ValueError, match=message):
        plot(source, **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed,steps,eval/mean\n0,0,20\n0,100,6\n1,0,22\n1,100,12\n", "more than one run"),
        ("steps,eval/mean\n0,20\n0,22\n100,6\n100,12\n", "more than one run"),
        ("steps,eval/mean\n0,20\n1,000,9.5\n", "line 3: has 3 cells under 2"),
        ("steps,eval/mean,Eval/Mean\n0,20,3\n", "two columns called 'eval/mean'"),
        ("steps,eval/mean\n0,20\n,3\n", "line 3: '' is not a plain number"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, text, message):
    (log := tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        plot(log)


def test_a_whole_last_row_needs_no_line_end(tmp_path):
    (log := tmp_path / "progress.csv").write_text("eval/mean,steps\n20,0\n6,100")
    assert plot(log).axes[0].lines[0].get_xydata().tolist() == [[0, 20], [100, 6]]


def test_other_quantities_and_deals_are_kept_apart_or_named(tmp_path):
    (log := tmp_path / "sb3.csv").write_text("time/total_timesteps,eval/mean_reward\n5,1\n")
    write_run(
        tmp_path / "listed", [20, 5], ("episodes: 50", "episodes: 50\n  env: {deals: [7, 8]}")
    )
    write_run(tmp_path / "more", [20, 5], ("episodes: 50", "episodes: 60"))
    others = {"sb3": log, "listed": tmp_path / "listed", "more": tmp_path / "more"}
    drawn = plot({"run": SAMPLES / "run", **others, "rows": [(0, 1), (5, 2)]}, optimum=False)
    assert [legend(axes) for axes in drawn.axes] == [["run", "more", "rows"], ["sb3"], ["listed"]]
    assert drawn.axes[1].get_ylabel() == "eval/mean_reward"
    assert drawn.axes[2].get_title() == "Golf, deals=7-8"
    assert "as the rest: rows" in drawn.get_supxlabel()
    assert "50 or 60" in drawn.get_supxlabel()
    for other in others.values():
        with pytest.raises(ValueError, match="label them apart"):
            plot({"both": [SAMPLES / "run", other]})


def test_a_figure_repeats_the_notes_of_its_results():
    report = evaluate("greedy", columns=3, depth=2, stock_size=4, episodes=20)
    assert plot(report.model_copy(update={"notes": ["Take care."]})).get_supxlabel() == "Take care."


def test_a_cell_that_is_no_number_is_named(tmp_path):
    (log := tmp_path / "a.csv").write_text('Steps , Eval/Mean\n5,1\n7,\n"1,000",2\n')
    with pytest.raises(ValueError, match=r"a\.csv, line 4: '1,000' is not a plain number"):
        plot(log)
