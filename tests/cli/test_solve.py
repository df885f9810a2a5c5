import csv
import io
import itertools
import json
import re
from pathlib import Path

import gymnasium as gym
import pytest

from golf_envs import optimal_values, solve
from golf_envs.cli.main import main
from golf_envs.core.deal_lists import deal_numbers
from golf_envs.games.golf.analysis import solving
from golf_envs.games.golf.rules.deals import numbered_deal
from tests.reference.golf import DRAW
from tests.reference.golf_search import board_text, replay, small_board

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", code=0):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ending:
            main(["solve", *arguments])
        printed = capsys.readouterr()
        assert (ending.value.code or 0) == code, printed.err
        return printed.err if code else printed.out

    return run


def actions_in(printed):
    moves = re.findall(r"^draw|\(\d\)", printed.partition("card(column)")[2], re.MULTILINE)
    return [DRAW if move == "draw" else int(move[1]) for move in moves]


def test_the_printed_line_replays_to_the_printed_score(run):
    printed = run("906")
    hole = replay(numbered_deal(906).text(), actions_in(printed))
    assert hole.over
    assert f"Best score: {hole.score}\n" in printed


def test_a_board_comes_from_a_file_or_standard_input(run, tmp_path):
    saved = ("\ufeff" + numbered_deal(4).text().replace("\n", "\r\n")).encode()
    (tmp_path / "board.txt").write_bytes(saved)
    expected = json.loads(run("4", "--rules", "wrap", "--json")) | {"deal": None}
    assert expected["actions"] == solve(4, "wrap").actions
    for source in (["board.txt"], ["-"], []):
        assert json.loads(run(*source, "--rules", "wrap", "--json", stdin=saved)) == expected


@pytest.mark.parametrize("objective", ["score", "win"])
def test_hidden_gives_values_and_a_whole_line(run, objective):
    board = small_board(1, cards=12, stock=7)
    options = ["--hidden", "--stock-bonus", "--objective", objective]
    result = json.loads(run(*options, "--json", stdin=board.encode()))
    assert result["value"] == optimal_values(board, stock_bonus=True, objective=objective).value
    hole = replay(board, result["actions"], stock_bonus=True)
    assert hole.over
    assert hole.score == result["score"]
    printed = run(*options, stdin=board.encode())
    assert actions_in(printed) == result["actions"]
    assert "Stock: 7   " in printed


def test_a_finished_board_has_a_score_and_no_line(run):
    board = board_text([["KC"], *[[]] * 6], "5C", []).encode()
    assert run(stdin=board).endswith("Best score: 1\n")
    assert run("--hidden", stdin=board).endswith("scores 1\n")


def test_winnable_deals_feed_the_envs_and_the_command(run):
    printed = run("1-20", "--winnable", "winnable.txt", "--csv", "-")
    rows = list(csv.DictReader(printed.splitlines()))
    assert [int(row["score"]) for row in rows] == [solve(deal).score for deal in range(1, 21)]
    winnable = tuple(int(row["deal"]) for row in rows if row["score"] == "0")
    assert deal_numbers("winnable.txt") == winnable
    assert json.loads(run("winnable.txt", "--json"))["winnable"] == len(winnable)

    env = gym.make("golf_envs:GolfSolitaire-v0", deals="winnable.txt")
    starts = {env.reset(options={"deal": deal})[0].tobytes() for deal in winnable}
    assert {env.reset(seed=seed)[0].tobytes() for seed in range(20)} <= starts


def test_files_of_format_1_are_still_written_and_read(run):
    saved = list(csv.DictReader((SAMPLES / "solved-deals-1.csv").read_text().splitlines()))
    made = list(csv.DictReader(run("1-5", "--csv", "-").splitlines()))
    for old, new in zip(saved, made, strict=True):
        assert old | {"actions": ""} == new | {"actions": ""}  # Any best line will do.
    assert deal_numbers(SAMPLES / "deal-list-1.txt") == (2, 5)


def test_ctrl_c_keeps_the_deals_solved_and_the_old_file(run, monkeypatch, tmp_path):
    solve_deals = solving.solve_deals

    def interrupted(*arguments):
        yield from itertools.islice(solve_deals(*arguments), 3)
        raise KeyboardInterrupt

    expected = run("1-3", "--csv", "-")
    (tmp_path / "scores.csv").write_text("old")
    monkeypatch.setattr(solving, "solve_deals", interrupted)
    assert "3 deals solved are in scores.csv.partial" in run("1-9", "--csv", "scores.csv", code=130)
    assert (tmp_path / "scores.csv.partial").read_text() == expected
    assert (tmp_path / "scores.csv").read_text() == "old"


def test_processes_do_not_change_the_results(run):
    arguments = ("1-260", "--rules", "wrap", "--csv", "-")
    assert run(*arguments, "--jobs", "2") == run(*arguments, "--jobs", "1")


def test_a_deal_too_large_is_named_and_the_rest_are_kept(run):
    printed = run("1", "2", "--hidden", "--objective", "win", "--memory-gb", "0.45", "-j", "1")
    assert re.search(r"Chance to win, stock hidden +0\.00%\n", printed)
    assert "left out with the stock hidden: 2\n" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0"], "not a deal number"),
        (["9-1"], "rising range"),
        (["1-2000000"], "limit"),
        (["board.txt"], "board.txt: cannot be read"),
        ([], "has no board and no deal numbers"),
        (["1", "--rules", "warp"], "did you mean 'wrap'"),
        (["1", "--objective", "win"], "needs --hidden"),
        (["1-9", "--csv", "no/such.csv"], "folder that exists"),
        (["1-9", "--csv", "same", "--winnable", "same"], "uses it already"),
        (["1-9", "--csv", "-", "--json"], "standard output"),
    ],
)
def test_mistakes_get_one_clear_line(run, arguments, message):
    assert message in run(*arguments, code=1)
