"""What a report says that its figures do not show."""

import csv
import html

import numpy as np
import pytest

from golf_envs import evaluate, make_agent, tournament
from golf_envs.evaluation import ratings
from golf_envs.evaluation.reports.printing import read_results
from golf_envs.games.golf.analysis import regret
from golf_envs.games.golf.analysis.best_play import most_solved
from golf_envs.games.golf.solvers.exact import TooLarge
from golf_envs.games.registry import make_game

SMALL = {"columns": 4, "depth": 3, "stock_size": 6}


def noted(note, game="kargo", **options):
    agent = make_agent("greedy", make_game(game, **options))
    agent.notes = (note,)
    return agent


@pytest.mark.parametrize(
    ("agent", "game", "options"),
    [
        ("king_aware", "golf-solved-v1", {"episodes": 100}),
        ("greedy", "golf", {"episodes": 4}),
        ("greedy", "golf", {"deals": range(2001, 2005), "shuffle_stock": True}),
        ("clairvoyant", "golf", {"episodes": 100, **SMALL}),
        ("greedy", "Kargo-v1", {"episodes": 4}),
    ],
)
def test_a_clean_run_has_none(agent, game, options):
    report = evaluate(agent, game, **options)
    assert report.notes == []
    assert "Note:" not in str(report)


@pytest.mark.parametrize("kind", ["benchmark", "round_robin", "drive"])
def test_a_note_is_stored_and_shown_as_text_in_every_output(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(ratings, "RESAMPLES", 5)
    agents = {"=a": noted('It saw <b>, "all"\x1b[2J\nof it.'), "b": "greedy"}
    if kind == "benchmark":
        report = evaluate(agents, "kargo", episodes=2, out=tmp_path)
    else:
        report = tournament(agents, format=kind, episodes=2, out=tmp_path)
    shown = r'=a: It saw <b>, "all"\x1b[2J\nof it.'
    assert read_results(tmp_path / "results.json").notes == report.notes != []
    assert f"Note: {shown}" in str(report)
    texts = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
    assert shown in html.unescape(texts["report.html"])
    assert "Note: =a: It saw &lt;b&gt;" in texts["tables.md"]
    assert r"Note: =a: It saw \textless{}b" in texts["tables.tex"]
    first, *rest = csv.DictReader(texts["episodes.csv"].splitlines())
    assert (first["notes"], {row["notes"] for row in rest}) == (f"'{shown}", {""})
    assert not any("\x1b" in text or "<b>" in texts["report.html"] for text in texts.values())


def test_every_seed_opponent_and_partner_is_heard():
    options = {"players": 4, "partners": "own_ball"}
    one, two, three, four, five = (noted(f"{n}.", **options) for n in (1, 2, 3, 4, 4))
    company = {"opponents": {"a": two}, "partner": {"p": three}}
    agents = {"a": [one, "greedy"], "b": [four, five]}
    report = evaluate(agents, "kargo", episodes=2, **company, **options)
    assert report.notes == ["a/0: 1.", "b: 4.", "a: 2.", "p: 3."]


@pytest.mark.parametrize(
    ("agent", "options", "words"),
    [
        ("greedy", {"episodes": 10_000, **SMALL}, "no gap, since solving these episodes"),
        ("greedy", {"depth": 4, "episodes": 2000}, "no gap, since solving these episodes"),
        ("greedy", {"deals": [1, 2]}, "with shuffle_stock"),
        ("greedy", {"deals": [1, 1801], "shuffle_stock": True}, "only for deals 1 to 1,800"),
        ("greedy", {"deals": range(2001, 2008), "holes": 3}, "the last 1 of the list's 7 unplayed"),
        ("greedy", {"env": "golf_match", "deals": [1, 2, 3]}, "takes 18 deals and the list has 3"),
        ({"m": ["greedy", "greedy"]}, {"episodes": 2}, "m has one agent more than once"),
        ({"m": lambda observation, mask: 9}, {"episodes": 2}, "forfeited by m count"),
        (["greedy", "clairvoyant"], {"episodes": 2, "regret": 2, **SMALL}, "has no regret"),
    ],
)
def test_what_a_figure_lacks_is_said(agent, options, words):
    report = evaluate(agent, bound_episodes=0, **options)
    (note,) = report.notes
    assert words in note
    assert not (note.startswith("There is no gap") and report.results[0].gap)


def test_the_episodes_that_a_note_advises_do_give_a_gap(monkeypatch):
    monkeypatch.setattr("golf_envs.games.golf.analysis.best_play.SOLVING_SECONDS", 0.02)
    most = most_solved(make_game("golf", **SMALL))
    assert f"at most {most} episodes" in evaluate("greedy", episodes=most + 1, **SMALL).notes[0]
    report = evaluate("greedy", episodes=most, **SMALL)
    assert report["greedy"].gap
    assert not report.notes


def test_regret_says_what_it_left_out(monkeypatch):
    move_costs = regret.move_costs

    def all_but_the_first(game, seed, visits):
        if visits[0].states["episode"][0] == 0:
            raise TooLarge
        return move_costs(game, seed, visits)

    monkeypatch.setattr(regret, "move_costs", all_but_the_first)
    assert "leaves out 1 of 3 deals" in evaluate("greedy", episodes=3, regret=3, **SMALL).notes[0]


def test_an_agent_that_rehearsed_the_stock_orders_is_not_called_fair():
    options, moves = {"rules": "wrap", "columns": 5, "depth": 3, "stock_size": 10}, {}
    seed = evaluate("greedy", episodes=1, **options).env_seed
    hidden, seen = make_game("golf", **options), make_game("golf", open_stock=True, **options)
    teacher, states = make_agent("clairvoyant", seen), seen.start(seed, np.arange(300))
    while len(states := states[~states["over"]]):
        actions = teacher.act(*seen.observe(states))
        moves.update(zip(map(bytes, hidden.observe(states)[0]), actions, strict=True))
        seen.step(states, actions)

    def rehearsed(observation, mask):
        return moves.get(bytes(observation), mask.argmax())

    (note,) = evaluate(rehearsed, episodes=300, **options).notes
    assert note.startswith("rehearsed has a gap clearly below zero")


@pytest.mark.parametrize(
    ("options", "differs"),
    [
        ({"rules": "wrap"}, True),
        ({"deals": [5, 6], "shuffle_stock": True, "deal_order": "listed"}, False),
        ({"reward": "win", "observation": "floats"}, False),
    ],
)
def test_an_agent_that_was_opened_under_other_rules_says_so(options, differs):
    opened = {
        "made": make_agent("king_aware", make_game("golf", **SMALL)),
        "function": make_agent(lambda observation, mask: mask.argmax(), make_game("golf", **SMALL)),
        "named": "king_aware",
    }
    report = evaluate(opened, "golf", episodes=2, bound_episodes=0, **SMALL, **options)
    notes = [note for note in report.notes if "opened on" in note]
    assert [note.split(",")[0] for note in notes] == differs * [
        "made: It was opened on an env that differs in rules"
    ]
