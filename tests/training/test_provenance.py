"""What a run or a model met is known, refused or said."""

import os
import shutil
import signal

import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from golf_envs import evaluate, make_agent, plot
from golf_envs.agents.provenance import read_card
from golf_envs.training import resume
from golf_envs.training.stopping import Stopped
from tests.tables import golf
from tests.training import tiny

SHORT = {"ppo.total_timesteps": 32, "ppo.n_envs": 2, "ppo.batch_size": 32, "evaluation.episodes": 4}
LONGER = {"ppo.total_timesteps": 64}


def first(_, mask):
    return mask.argmax()


def last(_, mask):
    return mask.nonzero()[0][-1]


def floats(**options):
    return golf(observation="floats", **options)


def model_in(env):
    return MaskablePPO("MlpPolicy", env, n_steps=16, batch_size=16, n_epochs=1, seed=0).learn(16)


def test_opponents_given_in_python_are_told_apart(tmp_path):
    one = tiny.trained(tmp_path, tiny.KARGO, SHORT, "one", opponents=[first])
    judged = SHORT | {"evaluation.opponent": "greedy"}
    other = tiny.trained(tmp_path, tiny.KARGO, judged, "other", opponents=[last])
    assert "against greedy" in read_card(other / "agent.yaml").result
    with pytest.raises(ValueError, match="opponents in training have changed"):
        resume(one, LONGER, opponents=[last])
    resume(one, LONGER, opponents=[lambda _, mask: mask.argmax()])
    assert "not all face the same" in plot([one, other], y="time/steps_per_second").get_supxlabel()
    evaluate([one, other], episodes=2, out=tmp_path / "report")
    page = (tmp_path / "report/report.html").read_text()
    assert page.count('aria-label="Learning curves"') == 2
    assert "against greedy: reward a hole on 4 validation deals" in page

    shutil.copytree(one, rival := tmp_path / "rival")
    run = tiny.trained(tmp_path, tiny.KARGO, SHORT | {"opponents": str(rival), "self_play": {}})
    title = plot(run, y="time/steps_per_second").axes[0].get_title()
    assert "against itself and its snapshots (50%)" in " ".join(title.split())
    resume(run)
    shutil.copy(run / "last.safetensors", rival / "best.safetensors")
    with pytest.raises(ValueError, match="opponents in training have changed"):
        resume(run, LONGER)


def test_weights_bring_their_own_card_which_says_if_the_run_is_unfinished(tmp_path):
    plain, run = tiny.trained(tmp_path, settings=SHORT, out="plain"), tmp_path / "run"
    own = {"env.recall": "none", "policy.network": "mlp", "evaluation.env.deals": [5, 6]}
    with pytest.raises(Stopped):
        tiny.trained(
            tmp_path,
            settings=SHORT | LONGER | own,
            progress=lambda *_: os.kill(os.getpid(), signal.SIGINT),
        )
    agent = make_agent(plain, golf(), weights=run / "best.safetensors")
    assert agent.game.form.recall == "none"
    assert agent.notes == ("Its run is unfinished, at 32 steps.",)
    assert make_agent(resume(run), golf()).notes == ()
    assert "drawn at random from a list of 2" in read_card(run / "agent.yaml").result
    loose = shutil.copy(run / "best.safetensors", tmp_path)
    assert "no card beside them" in make_agent(plain, golf(), weights=loose).notes[0]


def test_a_models_own_mask_is_named_only_if_it_is_not_the_games():
    def no_early_draw(env):
        mask = env.unwrapped.action_masks().copy()
        mask[7] &= not mask[:7].any()
        return mask

    same = ActionMasker(floats(), lambda env: env.unwrapped.action_masks())
    assert make_agent(model_in(same), golf()).notes == ()
    (note,) = make_agent(model_in(ActionMasker(floats(), no_early_draw)), golf()).notes
    assert "action_masks of its own, which is left out" in note


def test_statistics_follow_the_model_and_an_env_given_later_is_no_witness(tmp_path):
    model = model_in(VecNormalize(DummyVecEnv([floats])))
    agent, env = make_agent(model, floats()), floats()
    model.learn(64, reset_num_timesteps=False).save(tmp_path / "model")
    observation, info = env.reset(seed=0)
    now = make_agent(model, env).probabilities(observation, [1] * len(info["action_mask"]))
    assert (agent.probabilities(observation, [1] * len(now)) == now).all()
    loaded = MaskablePPO.load(tmp_path / "model", env=VecNormalize(DummyVecEnv([floats])))
    statistics, recall = make_agent(loaded, env).notes
    assert "recall=counts is assumed" in recall
    assert "has seen 0 observations, and the model 80" in statistics
