"""An env that is passed in: its wrappers and attributes are honoured or refused."""

import csv
from contextlib import closing
from functools import partial

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium import wrappers
from pettingzoo.utils import BaseWrapper, OrderEnforcingWrapper

from golf_envs import KargoAEC, MaskInObservation, evaluate, make_agent, tournament
from golf_envs.envs.single import GolfEnv, KargoEnv

golf = partial(gym.make, "golf_envs:GolfSolitaire-v0")
QUICK = {"episodes": 4, "bound_episodes": 0}


class Counts(gym.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        return super().step(action)


class Shapes(gym.Wrapper):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward - 0.1 * (action == 7), *rest


class Hides(MaskInObservation):
    def observation(self, observation):
        return super().observation(observation * 0)


class Blinds(BaseWrapper):
    def observe(self, agent):
        return None


class EndsEarly(gym.Wrapper):
    def step(self, action):
        observation, reward, over, truncated, info = super().step(action)
        return observation, reward, over or info["score"] <= 8, truncated, info


class Monitor(EndsEarly):
    """It only shares a harmless wrapper's name."""


class Narrows(gym.Wrapper):
    def action_masks(self):
        return np.arange(8) == 7


class OneDeal(GolfEnv):
    def reset(self, **arguments):
        return super().reset(options={"deal": 1})


def halved(env):
    return wrappers.TransformObservation(env, lambda observation: observation // 2, None)


@pytest.mark.parametrize(
    ("make", "wrapper"),
    [
        (lambda: halved(golf()), "TransformObservation"),
        (lambda: wrappers.RecordEpisodeStatistics(halved(golf())), "TransformObservation"),
        (lambda: wrappers.FrameStackObservation(golf(), 2), "FrameStackObservation"),
        (lambda: wrappers.ClipReward(golf(), 0, 5), "ClipReward"),
        (lambda: golf(max_episode_steps=50), "TimeLimit"),
        (lambda: Hides(golf()), "Hides"),
        (lambda: gym.vector.SyncVectorEnv([lambda: halved(golf())]), "TransformObservation"),
        (lambda: wrappers.vector.NormalizeReward(gym.make_vec(golf().spec.id)), "NormalizeReward"),
    ],
)
def test_a_wrapper_that_changes_play_is_refused_with_what_to_do(make, wrapper):
    with pytest.raises(ValueError, match=f"inside {wrapper}.*make_agent"):
        evaluate("greedy", make(), **QUICK)


@pytest.mark.parametrize(
    "wrap",
    [
        MaskInObservation,
        wrappers.RecordEpisodeStatistics,
        partial(wrappers.TimeLimit, max_episode_steps=51),
        lambda env: gym.vector.SyncVectorEnv([lambda: env]),
    ],
)
def test_a_harmless_wrapper_passes_without_a_word(wrap):
    report = evaluate("greedy", wrap(golf(rules="wrap")), **QUICK)
    assert report.mean == evaluate("greedy", rules="wrap", **QUICK).mean
    assert not report.notes


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: Counts(golf()), "Counts"),
        (lambda: Shapes(golf()), "Shapes"),
        (lambda: MaskInObservation(EndsEarly(golf())), "EndsEarly"),
        (lambda: Monitor(golf()), "Monitor"),
        (lambda: Narrows(golf()), "Narrows"),
        (OneDeal, "OneDeal"),
        (lambda: Blinds(KargoAEC(holes=1)), "Blinds"),
        (lambda: wrappers.TimeLimit(KargoEnv(holes=1), 200), "TimeLimit, of 200 steps,"),
        (lambda: gym.vector.SyncVectorEnv([lambda: Counts(golf())] * 2), "Counts"),
    ],
)
def test_what_cannot_be_judged_is_named_and_never_stepped(make, name):
    env = make()
    report = evaluate("greedy", env, **QUICK)
    assert [note.partition(" was left out")[0] for note in report.notes] == [name]
    assert report.mean == evaluate("greedy", report.game, **report.options, **QUICK).mean
    assert not getattr(env, "steps", 0)


def test_wrappers_in_other_processes_are_named():
    for make, words in ((lambda: Counts(golf()), "Counts was"), (GolfEnv, "only their game's")):
        with closing(gym.vector.AsyncVectorEnv([make])) as env:
            assert words in evaluate("greedy", env, **QUICK).notes[0]


def test_an_envs_own_limit_on_steps_is_refused():
    vector = gym.make_vec("golf_envs:GolfSolitaire-v0", 2, max_episode_steps=3)
    for env in (vector, pettingzoo.make("parallel", "golf_envs/kargo-v1", max_cycles=3)):
        with pytest.raises(ValueError, match="plays every game to its end"):
            evaluate("greedy", env, **QUICK)


def test_the_other_forms_of_env_pass():
    vector = MaskInObservation(gym.make_vec("golf_envs:GolfSolitaire-v0", 2, rules="wrap"))
    assert evaluate("greedy", vector, **QUICK).options["rules"] == "wrap"
    parallel = pettingzoo.make("parallel", "golf_envs/kargo-v1", holes=1)
    assert evaluate("greedy", parallel, **QUICK).options["holes"] == 1
    assert evaluate("greedy", OrderEnforcingWrapper(KargoAEC(holes=1)), **QUICK).game == "kargo"


@pytest.mark.parametrize(
    "options",
    [
        {"seat": 1, "opponents": "greedy"},
        {
            "seat": 2,
            "players": 4,
            "partners": "own_ball",
            "opponents": ["greedy", "random", "heuristic"],
        },
    ],
)
def test_an_envs_seat_opponents_and_partner_are_those_played(tmp_path, options):
    env = KargoEnv(holes=1, **options)
    report = evaluate("heuristic", env, episodes=12, out=tmp_path)
    agent, returns = make_agent("heuristic", env), np.zeros(12)
    for episode in range(12):
        (observation, info), over = env.reset(seed=report.env_seed, options={"episode": episode}), 0
        while not over:
            observation, reward, over, _, info = env.step(
                agent.act(observation, info["action_mask"])
            )
            returns[episode] += reward
    with (tmp_path / "episodes.csv").open() as file:
        games = [(int(row["seat"]), float(row["value"])) for row in csv.DictReader(file)]
    assert games == [(options["seat"], value) for value in returns]
    assert f"seat {options['seat']} only" in str(report)
    with pytest.raises(ValueError, match="seats its own agents"):
        tournament(["greedy", "random"], env)


def test_an_env_that_raises_on_an_illegal_move_still_does():
    with pytest.raises(ValueError, match="chose 0"):
        evaluate(lambda observation, mask: 0, golf(on_illegal="raise"), **QUICK)


def test_an_objects_batch_limit_is_kept():
    class Few:
        batch_limit = 3

        def act(self, observations, masks, keys):
            assert len(masks) <= 3
            return masks.argmax(axis=1)

    assert not evaluate(Few(), episodes=128, bound_episodes=0).faults


def test_a_report_says_which_form_each_agent_got():
    agents = {"mine": make_agent(lambda _, mask: mask.argmax(), golf(), observation="floats")}
    report = evaluate(agents | {"ppo": "ppo"}, **QUICK)
    assert report.forms == {"mine": {"observation": "floats", "recall": "counts"}}
    assert "Shown observation=floats, recall=counts: mine." in str(report)
