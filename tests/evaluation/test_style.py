"""Kargo's measures of play, and partners, against games played one move at a time."""

from collections import Counter

import numpy as np
import pytest

from golf_envs import KargoAEC, evaluate, make_agent, tournament
from golf_envs.core.streams import move_keys
from golf_envs.games.kargo.rules.cards import HOLED

HAZARDS = ("missed putt", "bunker", "rough", "stream", "lost ball", "out of bounds", "stymie")


def always_draws(observation, mask):
    return mask.argmax()


def play_by_hand(report, lineup, episode, seat):
    """The figures of the side at `seat`, when the lineup sits from there to the left."""
    table = KargoAEC(**report.options)
    table.reset(seed=report.env_seed, options={"episode": episode})
    game, counts, struck = table.game, Counter(), False
    has_partners = bool(game.options["partners"])
    agents, states = (
        [make_agent(name, table) for name in lineup],
        game.start(report.env_seed, episode),
    )
    while not states["over"][0]:
        mover, before = int(states["to_move"][0]), states.copy()
        observation = table.last()[0]
        action = agents[(mover - seat) % game.players].act(observation, keys=move_keys(states))
        name, own = game.action_names[action], game.sides[mover] == game.sides[seat]
        is_hazard = any(hazard in name for hazard in HAZARDS)
        is_stroke = "stymie" in name or not (is_hazard or name == "draw")
        replying = before["hole"]["table"]["phase"][0] == 1
        counts.update(hazards=own * is_hazard, strokes=own * is_stroke)
        counts.update(draws=own and name == "draw" and not replying)
        struck |= is_stroke
        table.step(action)
        rewards = game.step(states, np.array([action]))[0]
        counts["reward"] += rewards[seat]
        if states["over"][0] or states["holes_left"][0] != before["holes_left"][0]:
            table_then = game.finished_hole(before, action)["hole"]["table"]
            holed = (table_then["balls"]["spot"]["lie"] == HOLED).sum()
            needed = 2 if game.options["partners"] == "alternate" else game.players
            needed = 1 if game.options["scoring"] == "holes" else needed
            counts.update(unfinished=int(holed < needed), none_holed=not holed)
            counts.update(halved=int((rewards == rewards.max()).sum() > 1 + has_partners))
            counts.update(no_stroke=not struck)
            struck = False
    return {name: count / game.holes for name, count in counts.items()}


@pytest.mark.parametrize(
    ("lineup", "options"),
    [
        (["random", "heuristic"], {"holes": 3}),
        ([always_draws, always_draws], {}),
        (["random", "greedy", "greedy"], {"players": 3, "holes": 2}),
        (["random", "greedy", "heuristic", "greedy"], {"players": 4, "partners": "own_ball"}),
        (["heuristic", "greedy", "random", "heuristic"], {"players": 4, "partners": "alternate"}),
        (["heuristic"] * 3, {"players": 3, "holes": 2, "scoring": "strokes"}),
        (["random"] * 4, {"players": 4, "partners": "own_ball", "scoring": "turns"}),
        (["random"] * 4, {"players": 4, "partners": "alternate", "scoring": "strokes"}),
    ],
)
def test_figures_are_those_of_games_played_by_hand(lineup, options):
    if "partners" in options:
        company = {"partner": lineup[2], "opponents": [lineup[1], lineup[3]]}
    else:
        company = {"opponents": lineup[1:]}
    report = evaluate(lineup[0], "kargo", episodes=4, **company, **options)
    games = [play_by_hand(report, lineup, *game) for game in np.ndindex(4, len(lineup))]
    found = {name: each.mean for name, each in report.results[0].style.items()}
    for name, mean in (found | {"reward": report.mean}).items():
        assert mean == pytest.approx(np.mean([game[name] for game in games])), name
    assert found["no_stroke"] == (lineup[0] is always_draws)
    assert "How it was played" in str(report)


@pytest.mark.parametrize(("players", "share"), [(2, 0.14), (3, 0.40), (4, 0.70)])
def test_by_strokes_unfinished_is_the_rules_pages_share(players, share):
    report = evaluate("heuristic", "Kargo-v1", players=players, scoring="strokes", episodes=1000)
    style = report["heuristic"].style
    assert style["unfinished"].mean == pytest.approx(share, abs=0.04)
    assert style["none_holed"].mean < 0.04
    assert "at least one ball at the table was not holed" in str(report)


def test_a_copy_as_partner_is_the_default():
    options = {"players": 4, "partners": "own_ball", "episodes": 20}
    beside = evaluate("greedy", "kargo", partner="greedy", **options)
    assert beside.ci95 == pytest.approx(evaluate("greedy", "kargo", **options).ci95)
    assert "beside greedy" in str(beside)


@pytest.mark.parametrize("form", ["round_robin", "drive"])
def test_tournaments_show_who_never_played(form):
    report = tournament([always_draws, "greedy"], format=form, episodes=2)
    assert report["always_draws"].style["strokes"].mean == 0
    assert 1 < report["greedy"].style["strokes"].mean < 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env": "golf", "partner": "greedy"}, "needs a game with partners"),
        ({"env": "kargo", "players": 4, "partner": "greedy"}, "needs a game with partners"),
        ({"env": "kargo-own-ball-v2", "partner": ["greedy", "random"]}, "one partner, not 2"),
    ],
)
def test_an_impossible_partner_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate("greedy", **arguments)
