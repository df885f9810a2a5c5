import csv
import itertools
import re
import tracemalloc
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import golf_envs
from golf_envs import Agent, evaluate, make_agent
from golf_envs.core.files import shipped
from golf_envs.evaluation.jobs import work

GOLF = "golf_envs:GolfSolitaire-v0"
ANY_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}


def games_in(folder, agent):
    with (folder / "episodes.csv").open(newline="") as file:
        return [row for row in csv.DictReader(file) if row["agent"] == agent]


def column(games, name, sides=1):
    return np.array([float(game[name]) for game in games]).reshape(-1, sides)


def t_interval(values):
    return pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def figures(report):
    return report.model_dump(exclude={"seconds_per_decision"})


def write_run(folder, kind):
    folder.mkdir(parents=True)
    (folder / "agent.yaml").write_bytes((shipped("agents") / "golf" / f"{kind}.yaml").read_bytes())
    (folder / "progress.csv").write_text("steps,seconds,eval/mean\n10,1,\n20,2,15.5\n40,3,9\n50,4")


@pytest.mark.parametrize("options", [{}, {"rules": "wrap", "holes": 2, "stock_bonus": True}])
def test_golf_scores_are_those_of_the_gymnasium_env(tmp_path, options):
    report = evaluate("longest_run", episodes=12, bound_episodes=0, out=tmp_path, **options)
    env = gym.make(GOLF, **options)
    agent, scores = make_agent("longest_run", env), []
    for episode in range(12):
        observation, info = env.reset(seed=report.env_seed, options={"episode": episode})
        over = False
        while not over:
            observation, _, over, _, info = env.step(agent.act(observation, info["action_mask"]))
        scores.append(info["score"])
    assert column(games_in(tmp_path, "longest_run"), "score").ravel().tolist() == scores
    assert report.mean == pytest.approx(np.mean(scores))
    assert report.ci95 == t_interval(scores)


@pytest.mark.parametrize(
    ("game", "options", "lineup"),
    [
        ("kargo", {"players": 3}, ["greedy", "heuristic", "greedy"]),
        ("kargo", {"players": 4, "partners": "own_ball"}, ["greedy", "heuristic"]),
        ("kargo", {"players": 4, "partners": "alternate", "holes": 2}, ["greedy", "heuristic"]),
        ("golf_match", {"holes": 2}, ["king_aware", "longest_run"]),
    ],
)
def test_each_deal_is_played_from_every_side_as_in_the_aec_env(tmp_path, game, options, lineup):
    options = ANY_HOLE | options if game == "kargo" else options
    report = evaluate(lineup[0], game, opponents=lineup[1:], episodes=6, out=tmp_path, **options)
    table = (golf_envs.KargoAEC if game == "kargo" else golf_envs.GolfMatchAEC)(**options)
    agents, sides = [make_agent(name, table) for name in lineup], len(lineup)
    rewards = np.zeros((6, sides))
    for episode, side in np.ndindex(rewards.shape):
        table.reset(seed=report.env_seed, options={"episode": episode})
        for player in table.agent_iter():
            observation, reward, over, _, _ = table.last()
            seat = table.possible_agents.index(player)
            rewards[episode, side] += reward / options["holes"] * (seat == side)
            table.step(None if over else agents[(seat - side) % sides].act(observation))
    assert column(games_in(tmp_path, lineup[0]), "value", sides) == pytest.approx(rewards)
    assert report.ci95 == t_interval(rewards.mean(axis=1))


def test_an_agent_among_its_own_copies_scores_exactly_nothing():
    report = evaluate("random", "kargo", opponents="random", players=3, episodes=40)
    assert report.ci95 == pytest.approx((0, 0), abs=1e-9)


def test_differences_and_the_bound_are_paired_by_deal(tmp_path):
    report = evaluate(["greedy", "longest_run"], episodes=60, bound_episodes=10, out=tmp_path)
    greedy, longest = (column(games_in(tmp_path, row.agent), "value") for row in report.results)
    assert report["greedy"].difference.ci95 == t_interval((greedy - longest).ravel())
    assert report["longest_run"].difference is None

    env, best = gym.make(GOLF).unwrapped, []
    for episode in range(10):
        env.reset(seed=report.env_seed, options={"episode": episode})
        best.append(golf_envs.solve(env.board_text()).score)
    assert report.bound.mean == pytest.approx(np.mean(best))
    assert report["greedy"].above_bound.ci95 == t_interval(greedy[:10, 0] - best)


def test_an_agent_that_sees_the_stock_is_labelled_a_bound():
    report = evaluate(["greedy", "clairvoyant"], episodes=4)
    assert [row.is_bound for row in report.results] == [False, True]
    assert "clairvoyant (bound)" in str(report)
    assert not evaluate("clairvoyant", episodes=2, open_stock=True).results[0].is_bound


def test_a_users_class_is_not_taken_for_its_shipped_namesake():
    class Clairvoyant(Agent):
        def choose(self, observations, masks, keys):
            return np.full(len(masks), 7) if masks[:, 7].all() else masks.argmax(axis=1)

    assert evaluate(Clairvoyant, episodes=4, bound_episodes=0).mean > 25


@pytest.mark.parametrize(
    ("game", "options"), [("golf", {"bound_episodes": 5}), ("kargo", {"players": 3})]
)
def test_results_are_the_same_for_any_jobs_and_batch_size(tmp_path, game, options):
    def run(name, **how):
        agents, out = ["random", "greedy"], tmp_path / name
        report = evaluate(agents, game, episodes=130, seed=1, out=out, **options, **how)
        return figures(report), (out / "episodes.csv").read_bytes()

    assert run("usual") == run("small", batch_size=3) == run("shared", jobs=2)


def test_a_longer_run_starts_with_the_deals_of_a_shorter(tmp_path):
    for episodes in (5, 300):
        evaluate("random", episodes=episodes, bound_episodes=0, out=tmp_path / str(episodes))
    assert games_in(tmp_path / "5", "random") == games_in(tmp_path / "300", "random")[:5]


def test_memory_does_not_grow_with_the_deals(monkeypatch):
    monkeypatch.setattr(work, "BLOCK", 2048)
    monkeypatch.setattr(work.Task, "part_size", 2048)

    def peak(episodes):
        tracemalloc.start()
        report = evaluate("greedy", episodes=episodes, bound_episodes=0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert sum(games for _, games in report.distributions["greedy"]) == episodes
        return most

    assert peak(60_000) < peak(6_000) + 200_000  # Keeping one float a deal would add 432,000.


def test_training_seeds_are_one_method_with_a_wider_interval(tmp_path):
    for seed, kind in enumerate(["greedy", "longest_run", "king_aware"]):
        write_run(tmp_path / "run" / f"seed-{seed}", kind)
    agents = {"method": tmp_path / "run", "a": "greedy", "b": "longest_run", "c": "king_aware"}
    report = evaluate(agents, episodes=100, bound_episodes=0)
    method, *alone = report.results
    assert method.seed_means == pytest.approx([row.mean for row in alone])
    assert method.mean == pytest.approx(np.mean(method.seed_means))
    low, high = stats.ttest_1samp(method.seed_means, 0).confidence_interval()
    assert method.ci95[0] < low < high < method.ci95[1]
    # The unmeasured row and the half-written last line are left out.
    assert [(c.agent, c.points) for c in report.curves] == [("method", [(20, 15.5), (40, 9)])] * 3


def test_a_folder_of_seeds_cannot_name_code(tmp_path):
    write_run(tmp_path / "seed-0", "greedy")
    (tmp_path / "seed-1.py").write_text("raise AssertionError")
    (tmp_path / "seed-1.py:a").mkdir()
    assert not evaluate(tmp_path, episodes=2, bound_episodes=0).results[0].seed_means


def test_an_env_brings_its_options_and_opponents():
    env = gym.make("golf_envs:Kargo-v0", players=3, opponents="greedy", **ANY_HOLE)
    by_name = evaluate("random", "kargo", players=3, opponents="greedy", episodes=10)
    assert figures(evaluate("random", env, episodes=10)) == figures(by_name)


def test_the_time_a_move_leaves_out_only_the_first_part(monkeypatch):
    clock, calls = [0.0], itertools.count()
    monkeypatch.setattr("time.thread_time", lambda: clock[0])

    def slow_to_start(observation, mask):
        clock[0] += 0.002 if next(calls) else 60
        return mask.argmax()

    report = evaluate(slow_to_start, episodes=4, bound_episodes=0)
    assert report.seconds_per_decision == {"slow_to_start": pytest.approx(0.002)}


def test_the_heuristics_in_the_docs_are_short_legal_and_beat_greedy():
    page = (Path(__file__).parents[2] / "docs" / "benchmarking.md").read_text(encoding="utf-8")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:2]:
        assert len([line for line in block.splitlines() if line]) <= 20
        exec(block, names)
    golf, kargo = names["golf_report"], names["kargo_report"]
    assert not golf.faults
    assert not kargo.faults
    assert golf["look_ahead"].difference.ci95[1] < 0
    assert kargo.opponents == ["greedy"]
    assert kargo.ci95[0] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": "gredy"}, "did you mean 'greedy'"),
        ({"agents": []}, "from 1 to 64 agents, not 0"),
        ({"agents": ["greedy"] * 65}, "from 1 to 64 agents, not 65"),
        ({"episodes": 0}, "episodes must be from 1"),
        ({"episodes": 10**9 + 1}, "episodes must be from 1 to 1,000,000,000"),
        ({"seed": -1}, "seed must be from 0"),
        ({"jobs": 0}, "jobs must be from 1"),
        ({"batch_size": 10**6}, "batch_size must be from 1 to 16,384"),
        ({"env": "kargo", "bound_episodes": 5}, "Kargo has no bound"),
        ({"jobs": 2, "cluster": "inproc://unused"}, "give just one"),
        ({"time_limit": 5, "cluster": "inproc://unused"}, "cannot keep a time_limit"),
        ({"time_limit": float("nan")}, "time_limit must be from"),
        ({"rule": "wrap"}, "did you mean 'rules'"),
        ({"env": "cargo"}, "did you mean 'kargo'"),
        ({"opponents": "greedy"}, "a game for one has no opponents"),
        ({"env": "kargo", "opponents": ["greedy", "random"]}, "one opponent for all or one for"),
        ({"env": "golf_match", "agents": "clairvoyant"}, "only with the option open_stock"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tmp_path, arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"agents": "greedy"} | arguments, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
