"""Each agent is shown its own form, and one with memory has its own for each seat of each game."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import golf_envs
from golf_envs import evaluate, make_agent
from golf_envs.games.registry import make_game
from golf_envs.recording import History
from tests.agents.test_protocol import positions
from tests.tables import golf, kargo

ONE_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}


class Watcher:
    """Takes its last legal action, and keeps all that it is shown."""

    def __init__(self):
        self.seen = []

    def act(self, observations, masks, keys):
        self.seen.append(observations)
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class CountsItsTurns:
    """Kargo's observation counts a ball's turns too, missed ones included."""

    def __init__(self, game):
        self.layout, self.most = game.layout, 0

    def initial_memory(self, rows):
        return np.zeros((rows, 2), np.int64)

    def act(self, observations, masks, keys, memory):
        view = self.layout.decode(observations)
        asked, hand = memory.T
        first = (view.turns[:, 0] == 0) & (view.phase == 0)
        assert (first == (asked == 0)).all(), "memory is fresh at a seat's first turn alone"
        assert (first | (view.hand_size[:, 0] == hand)).all(), "memory is this seat's own"
        self.most = max(self.most, len(masks))
        actions = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        drawn = (actions == 0) & (view.pack_size > 0) & (view.phase == 0)
        spent = (actions > 0) * 1 + np.isin(actions, (1, 2, 3, 4))
        return actions, np.c_[asked + 1, view.hand_size[:, 0] + drawn - spent]


def test_each_agent_of_a_benchmark_gets_the_form_that_it_asked_for():
    env, (plain, floats, forgetful) = golf(recall="none"), (Watcher() for _ in range(3))
    agents = {
        "plain": make_agent(plain, env, recall="counts"),
        "floats": make_agent(floats, env, observation="floats", recall="counts"),
        "forgetful": forgetful,
        "king_aware": "king_aware",
    }
    report = evaluate(agents, env, episodes=32, bound_episodes=0)
    codes, shown = np.vstack(plain.seen), golf(observation="floats").unwrapped
    assert np.array_equal(shown.game.codes_of(np.vstack(floats.seen)), codes)
    assert env.unwrapped.decode(codes).unseen.any()
    assert not env.unwrapped.decode(np.vstack(forgetful.seen)).unseen.any()
    assert report["king_aware"].mean == evaluate("king_aware", episodes=32, bound_episodes=0).mean


def test_an_opponent_and_a_recorded_player_get_their_own_form():
    watcher = Watcher()
    agent = make_agent(watcher, kargo(), observation="floats", recall="history")
    env = kargo(opponents=agent, recall="none", seat=1)
    env.reset(seed=0, options={"dealer": 0})
    History("kargo").ask(agent)
    space = kargo(observation="floats", recall="history").observation_space
    assert [space.contains(seen[0]) for seen in watcher.seen] == [True, True]


@pytest.mark.parametrize("name", ["heuristic", "ppo", "random", "ismcts@budget=5"])
def test_a_shipped_agent_acts_alike_on_floats_and_history(name):
    plain, rich = (
        make_game("kargo", holes=1),
        make_game("kargo", holes=1, observation="floats", recall="history"),
    )
    expected = make_agent(name, plain).act(*positions(plain, 2))
    assert np.array_equal(make_agent(name, rich).act(*positions(rich, 2)), expected)


def test_an_agent_that_needs_the_counts_is_never_silently_shown_none():
    env = kargo(recall="none")
    observation, info = env.reset(seed=0)
    assert info["action_mask"][make_agent("random", env).act(observation, info["action_mask"])]
    with pytest.raises(ValueError, match="needs recall='counts'"):
        make_agent("heuristic", env).act(observation, info["action_mask"])
    with pytest.raises(ValueError, match="was built for recall='counts'"):
        make_agent("heuristic@recall=none", kargo())


@pytest.mark.parametrize("options", [{}, {"players": 4, "partners": "own_ball"}])
def test_memory_is_a_seats_own_in_full_batches(options):
    agent = CountsItsTurns(make_game("kargo", **options))
    report = golf_envs.tournament([agent, "greedy"], episodes=160, **ONE_HOLE, **options)
    assert not report.faults
    assert agent.most > 1


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_an_opponents_memory_is_fresh_after_a_restart_or_a_reset(mode):
    agent = CountsItsTurns(make_game("kargo"))
    envs = gym.make_vec("Kargo-v0", 8, opponents=agent, players=3, holes=1, autoreset_mode=mode)
    player, ended = make_agent("greedy", envs), 0
    for steps in (3, 40):
        observations, info = envs.reset(seed=0)
        for _ in range(steps):
            actions = player.act(observations, info["action_mask"])
            observations, _, terminated, _, info = envs.step(actions)
            ended += terminated.sum()
    assert ended > 8
    with pytest.raises(ValueError, match="deepcopy"):
        envs.get_state()
    copy.deepcopy(envs).step(player.act(observations, info["action_mask"]))


def test_a_recorded_player_catches_up_after_a_rewind():
    history = History("kargo", {"holes": 1}, seed=4)
    agent = history.open_agent(CountsItsTurns(history.game))
    history.play_out([agent, agent])
    moves = [move.action for move in history.moves]
    history.rewind(5)
    history.play_out([agent, agent])
    assert [move.action for move in history.moves] == moves


def test_act_insists_on_memory_where_there_is_some():
    env = kargo(seat=0)
    observation, info = env.reset(seed=0, options={"dealer": 0})
    agent = make_agent(CountsItsTurns(env.unwrapped.game), env)
    action, memory = agent.act(observation, info["action_mask"], memory=agent.initial_memory(1))
    assert (type(action), memory[0, 0]) == (int, 1)
    with pytest.raises(TypeError, match="initial_memory"):
        agent.act(observation, info["action_mask"])
    with pytest.raises(TypeError, match="takes no memory"):
        make_agent("greedy", env).act(observation, info["action_mask"], memory=memory)


@pytest.mark.parametrize("spoil", [lambda memory: memory + 0.5, lambda memory: memory[:, :1]])
def test_memory_that_would_be_cut_or_broadcast_is_a_fault(spoil):
    class Spoils(CountsItsTurns):
        def act(self, observations, masks, keys, memory):
            return masks.argmax(axis=1), spoil(memory)

    report = evaluate(Spoils(make_game("kargo")), "kargo", episodes=1)
    assert "must return memory like" in report.faults[0].problem


class Lopsided:
    def probabilities(self, observations, masks):
        weights = masks * np.arange(1, masks.shape[1] + 1)
        return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("agent", ["random", "greedy", "ppo@sample=true", Lopsided()])
def test_an_agent_plays_by_its_probabilities(agent):
    game = make_game("golf")
    observations, masks = positions(game)
    opened = make_agent(agent, game)
    probabilities = opened.probabilities(observations, masks)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert not probabilities[masks == 0].any()
    row, draws = probabilities.max(axis=1).argmin(), 2000
    same = (each[[row] * draws] for each in (observations, masks))
    counts = np.bincount(opened.act(*same, np.arange(draws)), minlength=8)
    likely = probabilities[row] > 0.005
    assert likely.sum() > 1
    expected = probabilities[row, likely] / probabilities[row, likely].sum() * counts[likely].sum()
    assert stats.chisquare(counts[likely], expected).pvalue > 0.001


def test_a_network_takes_its_likeliest_action_and_a_function_has_no_probabilities():
    game = make_game("golf")
    agent, seen = make_agent("ppo", game), positions(game)
    probabilities = agent.probabilities(*seen)
    taken = probabilities[np.arange(len(probabilities)), agent.act(*seen)]
    assert np.allclose(taken, probabilities.max(axis=1))
    assert not agent.probabilities(seen[0][:1], 0 * seen[1][:1]).any()
    assert not hasattr(make_agent(Watcher(), game), "probabilities")


def test_probabilities_on_an_illegal_action_are_refused():
    class Unmasked:
        def probabilities(self, observations, masks):
            return np.full(masks.shape, 1 / 8)

    game = make_game("golf")
    with pytest.raises(ValueError, match="add up to 1 over the legal actions"):
        make_agent(Unmasked(), game).act(*positions(game))
