"""A model's figure by two routes, and what is refused or noted when its inputs are not known."""

import base64
import json
import os
import pickle
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, FrameStackObservation
from gymnasium.wrappers.vector import DictInfoToList
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize

from golf_envs import MaskInObservation, evaluate, make_agent
from golf_envs.agents.networks.catalogue import make_network
from golf_envs.training import MaskableDQN, MaskableRecurrentPPO, SB3VecEnv
from golf_envs.training.policies import build_policy, load_weights, weights_of
from golf_envs.training.ppo import NetworkPolicy
from tests.tables import golf, kargo, random_actions
from tests.training.test_sb3_agents import FLOATS, shaken

BRIEF = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "seed": 0}
REPLAYS = {"buffer_size": 32, "learning_starts": 99, "seed": 0}
ALGORITHMS = (
    (MaskablePPO, "MlpPolicy", BRIEF, {}),
    (MaskableDQN, "MlpPolicy", REPLAYS, {}),
    (MaskableRecurrentPPO, "MlpLstmPolicy", BRIEF, {"lstm_hidden_size": 16}),
)
WRAPPERS = {
    "flat": FlattenObservation,
    "frames": lambda env: FrameStackObservation(env, 3),
    "one_frame": lambda env: FrameStackObservation(env, 1),
    "zero_frames": lambda env: FrameStackObservation(env, 2, padding_type="zero"),
    "vec": lambda env: DummyVecEnv([lambda: env]),
    "stack": lambda envs: VecFrameStack(envs, 3),
    "normalise": VecNormalize,
    "rewards": lambda envs: VecNormalize(envs, norm_obs=False),
}
CHAINS = [
    ("codes", "vec"),
    ("codes", "frames vec"),
    ("codes", "frames flat vec normalise"),
    ("codes", "flat vec normalise stack"),
    ("codes", "flat vec stack normalise"),
    ("codes", "flat zero_frames vec"),
    ("floats", "one_frame vec"),
    ("floats", "vec rewards"),
    ("floats", "vec rewards normalise"),
    ("floats", "frames flat vec"),
    ("floats", "vec normalise stack"),
    ("floats", "vec stack normalise"),
]

DEALS = (11, 12, 13)


def brief(algorithm, envs, steps=8, **arguments):
    settings = REPLAYS if issubclass(algorithm, DQN) else BRIEF
    sizes = {"net_arch": [8], **arguments}
    return algorithm("MlpPolicy", envs, policy_kwargs=sizes, **settings).learn(steps)


def saved(model, folder):
    model.save(folder / "model.zip")
    return folder / "model.zip"


@pytest.mark.parametrize("case", range(2 * len(CHAINS)))
def test_a_model_and_its_zip_score_in_evaluate_as_in_its_own_env(case, tmp_path):
    (observation, chain), lap = CHAINS[case % len(CHAINS)], case // len(CHAINS)
    algorithm, policy, settings, sizes = ALGORITHMS[(case + lap) % 3]
    if "normalise stack" in chain and algorithm is MaskableDQN:  # SB3's replay buffer cannot.
        algorithm, policy, settings, sizes = ALGORITHMS[0]
    recall = ("counts", "none")[(case + lap) % 2]
    envs = bare = golf(observation=observation, recall=recall)
    options = {}
    for name in chain.split():
        envs = WRAPPERS[name](envs)
        normaliser = envs if name == "normalise" else options.get("vec_normalize")
        options = {"vec_normalize": normaliser} if normaliser else {}
    model = algorithm(policy, envs, policy_kwargs={"net_arch": [16], **sizes}, **settings)
    path = saved(shaken(model.learn(24)), tmp_path)
    if normaliser:
        normaliser.training = False
        normaliser.save(tmp_path / "statistics.pkl")
        options = {"vec_normalize": tmp_path / "statistics.pkl"}
    notes = " ".join(make_agent(path, golf(), **options).notes)  # They ask for what a zip lacks.
    if "had no counts" in notes:
        options["recall"] = recall
    if "frame_padding" in notes:
        options["frame_padding"] = "reset" if "frames" in chain.split() else "zero"
    agents = [make_agent(model, golf()), make_agent(path, golf(), **options)]
    assert [agent.notes for agent in agents] == [(), ()]

    scores, moves = [], []
    for deal in DEALS:
        envs.set_options({"deal": deal})
        inputs, state, dones = envs.reset(), None, [False]
        while not dones[0]:
            masks = bare.unwrapped.action_masks()[None]
            actions, state = model.predict(inputs, state, deterministic=True, action_masks=masks)
            inputs, _, dones, infos = envs.step(actions)
            moves.append(int(actions[0]))
        scores.append(infos[0]["score"])
    for agent in agents:
        played, choose = [], agent.choose

        def spied(*question, choose=choose, played=played):
            answer = choose(*question)
            played.extend((answer[0] if isinstance(answer, tuple) else answer).tolist())
            return answer

        agent.choose = spied
        env = golf(deals=list(DEALS), deal_order="listed")
        report = evaluate(agent, env, episodes=3, bound_episodes=0, batch_size=1)
        assert report.results[0].mean == pytest.approx(np.mean(scores))
        assert played[-len(moves) :] == moves


@pytest.mark.parametrize(
    ("make", "name"), [(golf, "mlp"), (golf, "runs"), (kargo, "mlp"), (kargo, "routes")]
)
def test_bfloat16_gives_the_probabilities_and_gradients_of_float32(make, name):
    game, generator = make().unwrapped.game, np.random.default_rng(0)
    states, network = game.start(0, np.arange(64)), make_network(name, game, [32, 32])
    for _ in range(3):
        game.step(states, random_actions(game.observe(states)[1], generator))
    observations, masks = game.observe(states[~states["over"]])
    actions = torch.as_tensor(random_actions(masks, generator))
    torch.manual_seed(0)
    policies = [
        build_policy(game, (NetworkPolicy, {"network": network, "precision": precision}))
        for precision in ("float32", "bfloat16")
    ]
    weights = {
        n: each * (100 if "_out_" in n else 1) for n, each in weights_of(policies[0]).items()
    }
    results = []
    for policy in policies:
        load_weights(policy, weights, "test")
        values, log_probs, _ = policy.evaluate_actions(
            torch.as_tensor(observations), actions, masks
        )
        (values.square().mean() - log_probs.mean()).backward()
        gradient = torch.cat([each.grad.ravel() for each in policy.parameters()])
        results.append((values, log_probs, gradient))
    for single, half in zip(*results, strict=True):
        assert 0 < (single - half).norm() / single.norm() < 0.1


class Shifted(gym.ObservationWrapper):
    def observation(self, observation):
        return observation - 0.5


class Reversed(gym.ObservationWrapper):
    def observation(self, observation):
        return observation[::-1].copy()


class OtherActions(gym.ActionWrapper):
    def action(self, action):
        return 7 - action


class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, reward + 1, *rest


@pytest.mark.parametrize("wrapper", [Shifted, Reversed, OtherActions])
def test_a_wrapper_that_changes_what_the_model_sees_or_does_is_refused(wrapper):
    model = PPO("MlpPolicy", wrapper(golf(**FLOATS)), **BRIEF)
    with pytest.raises(ValueError, match=wrapper.__name__):
        make_agent(model, golf())
    assert "are assumed" in make_agent(model.policy, golf()).notes[0]


def test_a_zip_shows_by_its_last_inputs_that_a_wrapper_changed_them(tmp_path):
    with pytest.raises(ValueError, match=r"from -0\.5 to 0\.5"):
        make_agent(saved(brief(DQN, Shifted(golf(**FLOATS))), tmp_path), golf())
    agent = make_agent(saved(brief(PPO, Reversed(golf(**FLOATS))), tmp_path), golf())
    assert "never gives" in agent.notes[0]


def test_a_wrapper_that_is_not_known_is_named_in_this_process_or_another():
    for envs in (
        DummyVecEnv([lambda: Bonus(golf())]),
        SubprocVecEnv([lambda: Bonus(golf())], "fork"),
    ):
        (note,) = make_agent(PPO("MlpPolicy", envs, **BRIEF), golf()).notes
        envs.close()
        assert note.startswith("Its env has Bonus, which")


@pytest.mark.parametrize("algorithm", [MaskablePPO, MaskableDQN])
def test_statistics_are_needed_if_and_only_if_it_was_trained_with_them(algorithm, tmp_path):
    envs = SB3VecEnv(gym.make_vec("golf_envs:GolfSolitaire-v0", 4, **FLOATS))
    normaliser = VecNormalize(envs)
    path = saved(brief(algorithm, normaliser), tmp_path)
    for model in (path, algorithm.load(path)):
        with pytest.raises(ValueError, match="vec_normalize=FILE"):
            make_agent(model, golf())
    if algorithm is MaskablePPO:
        assert "VecNormalize" in make_agent(algorithm.load(path, envs), golf()).notes[0]
    path = saved(brief(algorithm, envs), tmp_path)
    assert "were not" in make_agent(path, golf(), vec_normalize=normaliser).notes[0]
    agent = make_agent(path, golf(recall="none"))
    assert (agent.game.form, agent.notes) == (("floats", "counts"), ())


class Makes:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def with_entry(path, name, pickled):
    with zipfile.ZipFile(path) as archive:
        files = {each: archive.read(each) for each in archive.namelist()}
    entry = {":serialized:": base64.b64encode(pickled).decode()}
    files["data"] = json.dumps(json.loads(files["data"]) | {name: entry})
    with zipfile.ZipFile(edited := path.with_name("edited.zip"), "w") as archive:
        for each, content in files.items():
            archive.writestr(each, content)
    return edited


def test_what_play_does_not_need_is_not_read_from_a_zip(tmp_path):
    path, mark = saved(brief(MaskablePPO, golf(**FLOATS)), tmp_path), tmp_path / "ran"
    for unread in (pickle.dumps(Makes(mark)), b"crl_zoo3.utils\nSimpleLinearSchedule\n(tR."):
        assert not make_agent(with_entry(path, "lr_schedule", unread), golf()).notes
    assert not mark.exists()


def test_a_scripts_own_class_comes_from_the_zip(tmp_path):
    class Own(FlattenExtractor):
        __module__ = "__main__"

        def forward(self, observations):
            return super().forward(observations) * np.float32(2)

    model = brief(MaskablePPO, golf(), features_extractor_class=Own, activation_fn=torch.nn.ELU)
    path = saved(model, tmp_path)
    assert type(make_agent(path, golf()).policy.features_extractor).__name__ == "Own"


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_masks_join_the_observation_when_infos_are_a_list(mode):
    def made():
        return gym.make_vec("golf_envs:GolfSolitaire-v0", 3, autoreset_mode=mode)

    listed, plain = MaskInObservation(DictInfoToList(made())), MaskInObservation(made())
    seen, generator, ends = plain.reset(seed=0)[0], np.random.default_rng(0), 0
    np.testing.assert_equal(listed.reset(seed=0)[0], seen)
    for _ in range(60):
        actions = random_actions(seen["action_mask"], generator)
        (ours, *_, infos), (seen, _, over, _, info) = listed.step(actions), plain.step(actions)
        np.testing.assert_equal(ours, seen)
        for env in np.flatnonzero(info.get("_final_obs", ())):
            np.testing.assert_equal(infos[env]["final_obs"], info["final_obs"][env])
        ends += over.sum()
    assert ends
