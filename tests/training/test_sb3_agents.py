"""SB3's models as agents, against their own `predict` in SB3's own wrappers."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, FrameStackObservation, NormalizeObservation
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from golf_envs import MaskInObservation, evaluate, make_agent
from golf_envs.agents.base import has_memory
from golf_envs.cli.main import main
from tests.tables import golf, kargo

SMALL = {"policy_kwargs": {"net_arch": [16]}, "seed": 0}
REPLAYS = {**SMALL, "buffer_size": 10}
LSTM = {"policy_kwargs": {"net_arch": [], "lstm_hidden_size": 32, "n_lstm_layers": 2}, "seed": 0}
FLOATS = {"observation": "floats"}


def plain(env):
    return DummyVecEnv([lambda: env])


def stacked(env):
    return VecFrameStack(plain(env), 3)


def flattened_stack(env):
    return plain(FlattenObservation(FrameStackObservation(env, 4)))


def normalised(envs):
    envs = VecNormalize(envs)
    for _ in range(5):
        envs.reset()
    envs.training = False
    return envs


def shaken(model):
    """An untrained policy's logits are too near each other to tell a fault from rounding."""
    with torch.no_grad():
        for parameter in model.policy.parameters():
            parameter.normal_(std=0.3 * (parameter.ndim > 1))
    return model


CASES = {
    "PPO on codes": (PPO, SMALL, {}, plain),
    "A2C, flattened": (A2C, SMALL, {}, lambda env: plain(FlattenObservation(env))),
    "DQN": (DQN, REPLAYS, FLOATS, plain),
    "QRDQN": (QRDQN, REPLAYS, FLOATS, plain),
    "TRPO, with a dict": (TRPO, SMALL, FLOATS, lambda env: plain(MaskInObservation(env))),
    "ARS": (ARS, SMALL, FLOATS, plain),
    "MaskablePPO, stacked": (MaskablePPO, SMALL, FLOATS | {"recall": "none"}, stacked),
    "Gymnasium's stack": (PPO, SMALL, FLOATS, lambda env: plain(FrameStackObservation(env, 3))),
    "Gymnasium's stack, flattened": (PPO, SMALL, FLOATS, flattened_stack),
    "stacked, normalised": (PPO, SMALL, FLOATS, lambda env: normalised(stacked(env))),
    "normalised, stacked": (PPO, SMALL, FLOATS, lambda e: VecFrameStack(normalised(plain(e)), 2)),
    "RecurrentPPO": (RecurrentPPO, LSTM, {}, plain),
    "RecurrentPPO, stacked": (RecurrentPPO, LSTM, FLOATS, stacked),
}


@pytest.mark.parametrize("case", CASES)
def test_with_every_action_allowed_a_model_and_its_file_act_as_predict_does(case, tmp_path):
    algorithm, settings, form, wrap = CASES[case]
    env, twin = golf(**form), golf(recall=form.get("recall", "counts"))
    envs = wrap(env)
    kinds = algorithm.policy_aliases
    is_dict = isinstance(envs.observation_space, gym.spaces.Dict)
    policy = "MultiInputPolicy" if is_dict else next(name for name in kinds if "Mlp" in name)
    model = shaken(algorithm(policy, envs, **copy.deepcopy(settings)))
    model.save(tmp_path / "model.zip")
    saved = {"frame_padding": "reset"} if wrap is flattened_stack else {}
    if statistics := model.get_vec_normalize_env():
        statistics.save(tmp_path / "statistics.pkl")
        saved["vec_normalize"] = tmp_path / "statistics.pkl"
    agents = [make_agent(model, twin), make_agent(tmp_path / "model.zip", twin, **saved)]
    memories = [agent.initial_memory(1) if has_memory(agent) else None for agent in agents]
    envs.seed(3)
    inputs, state, chosen = envs.reset(), None, set()
    observation, info = twin.reset(seed=3)
    for _ in range(15):
        mask = np.ones(8, np.int8)
        if is_dict:
            inputs["action_mask"][:] = mask
        expected, state = model.predict(inputs, state, deterministic=True)
        for index, agent in enumerate(agents):
            action = agent.act(observation, mask, memory=memories[index])
            action, memories[index] = action if has_memory(agent) else (action, None)
            assert action == expected[0]
        chosen.add(action)
        move = int(info["action_mask"].argmax())
        inputs, (observation, _, _, _, info) = envs.step(np.array([move]))[0], twin.step(move)
    assert len(chosen) > 1, "one constant action would prove nothing"


def test_a_model_trained_without_masks_keeps_to_them_at_any_batch_size():
    model = shaken(RecurrentPPO("MlpLstmPolicy", kargo(recall="history", **FLOATS), **LSTM))
    one, many = (evaluate(model, "kargo", episodes=3, batch_size=size) for size in (1, 64))
    assert not one.faults
    assert one.results == many.results
    assert kargo(opponents=model, seat=1).reset(seed=0, options={"dealer": 0})


def test_a_model_that_has_its_env_keeps_the_recall_that_it_was_trained_with():
    model = PPO("MlpPolicy", stacked(golf(recall="none", **FLOATS)), **SMALL)
    assert make_agent(model, golf()).game.form == ("floats", "none")


def test_a_model_behind_a_wrapper_that_we_cannot_redo_is_refused():
    model = PPO("MlpPolicy", NormalizeObservation(golf(**FLOATS)), **SMALL)
    with pytest.raises(ValueError, match="no form of this env"):
        make_agent(model, golf())


def test_a_model_whose_envs_are_closed_is_not_asked_about_them():
    model = PPO("MlpPolicy", golf(**FLOATS), **SMALL)
    model.env.closed, model.env.has_attr = True, None
    assert make_agent(model, golf()).game.form.observation == "floats"


def test_a_zip_plays_from_the_command_line_and_leaves_torchs_seed_alone(tmp_path, capsys):
    DQN("MlpPolicy", golf(**FLOATS), **REPLAYS).save(tmp_path / "dqn")
    before = torch.get_rng_state()
    with pytest.raises(SystemExit) as ending:
        main(["evaluate", str(tmp_path / "dqn.zip"), "--episodes=5", "--bound-episodes=0"])
    assert (ending.value.code, "dqn.zip" in capsys.readouterr().out) == (0, True)
    assert torch.equal(before, torch.get_rng_state())
    agent = make_agent(tmp_path / "dqn.zip", golf())
    assert not hasattr(agent, "probabilities")
    for spec, env, problem in (
        ("dqn.zip@sample=true", golf(), "action values"),
        ("dqn.zip", kargo(), "another game"),
        ("dqn.zip", golf(open_stock=True), "no form of this env"),
        ("dqn.zip@observation=codes", golf(), "no form of this env"),
        ("dqn", golf(), r"did you mean .*dqn\.zip"),
    ):
        with pytest.raises(ValueError, match=problem):
            make_agent(f"{tmp_path}/{spec}", env)


def test_a_suite_cannot_bring_in_a_model_and_a_damaged_one_is_named(tmp_path):
    (tmp_path / "model.zip").write_text("not a model")
    suite = tmp_path / "suite.yaml"
    suite.write_text("name: s\ngame: kargo\nopponents: model.zip\nseed: 1\nepisodes: 1")
    with pytest.raises(ValueError, match="a suite cannot run"):
        evaluate("random", suite)
    with pytest.raises(ValueError, match=r"model\.zip: cannot be opened"):
        make_agent(tmp_path / "model.zip", golf())
