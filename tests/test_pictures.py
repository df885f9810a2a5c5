"""The pictures of both games, and the ways in which the envs give them."""

import os
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pygame
import pytest
from moviepy import VideoFileClip
from pettingzoo.test import render_test
from PIL import ImageColor

from golf_envs import GolfMatchAEC, KargoAEC, make_agent
from golf_envs.core.game import take
from golf_envs.games.golf.render import card_art as golf_art
from golf_envs.games.kargo.render import card_art as kargo_art
from golf_envs.games.kargo.render.picture import COLOURS
from golf_envs.games.kargo.rules.packs import standard_pack
from golf_envs.recording import History
from golf_envs.render.drawing import GOLD
from golf_envs.render.frames import picture as picture_of
from tests.recording.games import FORMATS, kargo_hand, played

IDS = {"GolfSolitaire-v0": {}, "Kargo-v0": {"holes": 1}}


def picture(history, seat=0):
    return picture_of(history.game, history.states[0], seat)


def where(pixels, colour):
    """The rows and columns that have exactly this colour."""
    return np.nonzero((pixels == ImageColor.getrgb(colour)).all(axis=-1))


@pytest.mark.parametrize("form", FORMATS)
def test_hidden_cards_show_only_on_request(form):
    history = played(*FORMATS[form], seed=2)
    game, shapes = history.game, set()
    for count in (0, 9, len(history.moves) // 2 + 3, len(history.moves) - 2):
        states, seat = history.moves[count].before, count % game.players
        redealt = take(states, [0])
        game.resample(redealt, seat, key=count)
        frame = picture_of(game, states[0], seat)
        assert np.array_equal(frame, picture_of(game, redealt[0], seat))
        if count == 9:
            revealed = (picture_of(game, each[0], seat, reveal=True) for each in (states, redealt))
            assert not np.array_equal(*revealed)
        shapes.add((frame.shape, frame.dtype.name))
    ((height, width, channels), dtype), *others = shapes
    assert not others and picture(history).shape == (height, width, 3)
    assert (height % 2, width % 2, channels, dtype) == (0, 0, 3, "uint8")  # H.264 needs even sides.


def test_every_card_has_a_face_of_its_own():
    names = standard_pack().names
    assert len({golf_art.face(card).tobytes() for card in range(52)}) == 52
    assert len({kargo_art.face(name).tobytes() for name in names}) == len(names)


def test_golf_marks_the_playable_columns():
    history = played("golf", {}, seed=1, moves=30)
    for move in history.moves[::3]:
        tableau = picture_of(history.game, move.before[0], 0)[84:390]
        rims = [where(column, GOLD)[0].size > 600 for column in np.split(tableau[:, 18:781], 7, 1)]
        assert rims == history.game.observe(move.before)[1][0, :7].astype(bool).tolist()


def test_kargo_marks_playable_cards_on_ones_turn_only():
    history = kargo_hand([["drive 240", "putt"], ["drive 230", "putt"]])
    own, other = (where(picture(history, seat)[470:612], GOLD)[1] for seat in (0, 1))
    assert own.size > 600 and own.max() < 120  # The first card, and not the putt beside it.
    assert other.size == 0


def test_a_ball_moves_up_the_fairway_and_back_when_lost():
    history, places = kargo_hand([["iron 150", "iron 140"], ["lost ball"]]), []
    for move in ("iron 150", "draw", "iron 140", "lost ball"):
        history.play(move)
        places.append(where(picture(history)[49:281], COLOURS[0])[1].max())
    first, after_draw, second, returned = places
    assert 300 < first == after_draw == returned < second - 200


def test_a_hoarded_hand_is_drawn_whole():
    history = History("kargo", {"players": 1})
    frames = set()
    for drawn in range(45):
        history.play("draw")
        if drawn % 11 == 0:
            frames.add(picture(history)[470:612, :890].tobytes())
    assert len(frames) == 5


@pytest.mark.parametrize("env_id", IDS)
def test_record_video(env_id, tmp_path):
    env = gym.make(f"golf_envs:{env_id}", render_mode="rgb_array", **IDS[env_id])
    agent = make_agent("greedy", env)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "video"), video_length=4)
    observation, info = env.reset(seed=0)
    first = env.unwrapped.render()
    for _ in range(4):
        observation, *_, info = env.step(agent.act(observation, info["action_mask"]))
    env.close()
    with VideoFileClip(tmp_path / "video" / "rl-video-episode-0.mp4") as clip:
        assert clip.duration > 1
        assert np.abs(clip.get_frame(0).astype(int) - first).mean() < 6


@pytest.mark.parametrize("env_id", IDS)
def test_a_vector_env_draws_what_single_envs_do(env_id):
    options = {"render_mode": "rgb_array", "render_hidden": True}
    envs, env = gym.make_vec(env_id, 2, **options), gym.make(env_id, **options)
    envs.reset(seed=3)
    env.reset(seed=4)
    assert np.array_equal(envs.render()[1], env.render())


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("golf_envs.render.window.RENDER_FPS", 0)


@pytest.mark.parametrize("env_class", [KargoAEC, GolfMatchAEC])
def test_pettingzoos_render_test(env_class, no_waiting):
    render_test(env_class)


def test_each_window_shows_its_own_env_until_closed(no_waiting):
    golf, kargo = (gym.make(env_id, render_mode="human") for env_id in IDS)
    for env in (golf, kargo):
        env.reset(seed=1)
        twin = gym.make(env.spec.id, render_mode="rgb_array")
        twin.reset(seed=1)
        shown = pygame.surfarray.array3d(env._window._window.get_surface())
        assert np.array_equal(shown.swapaxes(0, 1), twin.render())
    pygame.event.post(pygame.Event(pygame.WINDOWCLOSE, window=golf._window._window))
    kargo.render()
    golf.step(7)
    golf.step(7)
    assert golf._window._window is None and kargo._window._window is not None
    golf.close()
    kargo.close()


def test_human_rendering_needs_no_display():
    script = (
        "import gymnasium; env = gymnasium.make('golf_envs:GolfSolitaire-v0', render_mode='human');"
        "env.reset(); env.step(7); env.close(); print('played')"
    )
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    done = subprocess.run([sys.executable, "-c", script], env=bare, capture_output=True, text=True)
    assert done.stdout == "played\n", done.stderr
