import csv

import numpy as np
import pytest

from golf_envs import KargoAEC, evaluate, make_agent
from golf_envs.evaluation import drive, ratings
from golf_envs.evaluation.api import tournament
from golf_envs.evaluation.drive import move_winners_up

AGENTS = ["random", "greedy", "heuristic"]
FORMATS = [
    {"players": 2},
    {"players": 3},
    {"players": 4},
    {"players": 4, "partners": "own_ball"},
    {"players": 4, "partners": "alternate"},
    {"players": 2, "scoring": "turns"},
]


@pytest.fixture(autouse=True)
def quick_ratings(monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 50)


@pytest.mark.parametrize("options", FORMATS, ids=str)
def test_the_cross_table_holds_each_pairs_benchmark(options):
    report = tournament(["random", "heuristic"], episodes=40, **options)
    assert [row.agent for row in report.results] == ["heuristic", "random"]
    assert len(report.pairings) == 2
    for cell in report.pairings:
        alone = evaluate(cell.agent, "kargo", opponents=cell.against, episodes=40, **options)
        assert cell.ci95 == pytest.approx(alone.ci95)
        assert report[cell.agent].win_rate == pytest.approx(alone[cell.agent].win_rate)


@pytest.mark.parametrize(
    ("game", "ladder"), [("kargo", AGENTS), ("golf", ["random", "greedy", "king_aware"])]
)
def test_ratings_rank_agents_of_known_strength(game, ladder):
    best, middle, worst = tournament(ladder, game, episodes=150, holes=1).results
    assert [worst.agent, middle.agent, best.agent] == ladder
    assert worst.rating_ci95[1] < middle.rating < best.rating_ci95[0]


def test_twins_have_equal_ratings():
    report = tournament(["greedy", "greedy"], episodes=10)
    assert {row.agent: row.rating for row in report.results} == {"greedy": 1500, "greedy (2)": 1500}


@pytest.mark.parametrize("form", ["round_robin", "drive"])
def test_results_are_the_same_for_any_batch_size_and_a_fault_is_its_owners(form):
    def run(batch_size):
        agents = {"greedy": "greedy", "random": "random", "putter": lambda observation, mask: 5}
        return tournament(agents, format=form, episodes=3, holes=1, batch_size=batch_size)

    report = run(1)
    assert report == run(100)
    assert [row.agent for row in report.results if row.forfeits] == ["putter"]
    assert {fault.agent for fault in report.faults} == {"putter"}
    assert report.results[-1].agent == "putter"


def test_winners_move_up_and_losers_stay():
    tables = np.array([[[0, 1], [2, 3], [4, 5]]])
    assert move_winners_up(tables, np.array([[0, 1, 0]])).tolist() == [[[3, 1], [2, 4], [0, 5]]]


@pytest.mark.parametrize("options", [{"players": 3}, {"players": 4, "partners": "alternate"}])
def test_a_drive_replays_round_by_round_in_the_aec_env(tmp_path, monkeypatch, options):
    seatings = []
    monkeypatch.setattr(
        drive, "move_winners_up", lambda *a: seatings.append(a[0][0]) or move_winners_up(*a)
    )
    names = ["greedy", "heuristic"]
    report = tournament(
        names, format="drive", episodes=1, tables=4, rounds=3, out=tmp_path, **options
    )
    env = KargoAEC(**report.options)
    agents, holes_won = [make_agent(name, env) for name in names], np.zeros(seatings[0].size)
    for number, table in np.ndindex(3, 4):
        entries, won = seatings[number][table], np.zeros(len(seatings[0][0]))
        env.reset(seed=report.env_seed, options={"episode": 4 * number + table})
        for player in env.agent_iter():
            observation, _, over, _, info = env.last()
            side = env.possible_agents.index(player) % len(entries)
            won[side] = info["score"]
            env.step(None if over else agents[entries[side] % 2].act(observation))
        holes_won[entries] += won
        if number < 2:
            (mover,) = set(entries) - set(seatings[number + 1][table])
            assert won[list(entries).index(mover)] == won.max()
            assert mover in seatings[number + 1][table - 1]

    with (tmp_path / "episodes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for index, name in enumerate(names):
        own, top = holes_won[index::2], holes_won == holes_won.max()
        assert [int(row["score"]) for row in rows if row["agent"] == name] == own.tolist()
        assert report[name].mean == pytest.approx(own.mean())
        assert report[name].win_rate == pytest.approx(top[index::2].sum() / top.sum())


def test_a_drive_favours_no_entry():
    report = tournament(["greedy"] * 3, format="drive", episodes=200, rounds=2)
    assert (report.tables, report.entries) == (3, 2)
    assert sum(row.win_rate for row in report.results) == pytest.approx(1)
    assert all(abs(row.win_rate - 1 / 3) < 0.1 for row in report.results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": ["greedy"]}, "two or more agents"),
        ({"players": 1}, "a game for two or more"),
        ({"format": "swiss"}, "Choose from: round_robin, drive"),
        ({"tables": 2}, "belong to a drive"),
        ({"episodes": 10**6 + 1}, "from 1 to 1,000,000,"),
        ({"format": "drive", "tables": 4}, "choose a multiple of 3 tables"),
        ({"format": "drive", "tables": 66}, "tables must be from 2 to 64"),
        ({"format": "drive", "rounds": 101}, "rounds must be from 1 to 100"),
        ({"format": "drive", "scoring": "strokes"}, "needs scoring=holes"),
    ],
)
def test_an_impossible_tournament_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tournament(**{"agents": AGENTS} | arguments)
