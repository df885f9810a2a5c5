"""A hole seen from above: tee, fairway, green and scenery, and the balls on it."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from golf_envs.games.kargo.render import scenery
from golf_envs.games.kargo.render.scenery import FAIRWAY, GREEN, ROUGH, WHITE
from golf_envs.games.kargo.rules.cards import (
    GREEN_TENS,
    HOLED,
    IN_BAD_BUNKER,
    IN_BUNKER,
    IN_ROUGH,
    ON_GREEN,
    ON_TEE,
    STREAM,
)
from golf_envs.render.drawing import GOLD, INK, PAPER, RED, Frame, Point, Sketch, smooth, text_width

WIDTH, HEIGHT = 1024, 232

_TEE, _PIN = 62, 890
_FAIRWAY_HALF, _LANE = 60, 27
_PATCHES = {IN_ROUGH: "rough", IN_BUNKER: "bunker", IN_BAD_BUNKER: "bad bunker"}


class Ball(NamedTuple):
    spot: np.void
    marker: Image.Image
    colour: str
    stack: list[int]

    @property
    def trouble(self) -> str | None:
        return "stream" if self.stack[-1:] == [STREAM] else _PATCHES.get(int(self.spot["lie"]))


class Fairway(NamedTuple):
    """The ground of one hole. `look` picks its bends and scenery, which play no part."""

    yards: int
    look: int

    def x(self, yards_left: float) -> float:
        """The green is drawn larger than life, so that the balls on it stand apart."""
        green = 10 * GREEN_TENS
        distances = [0, green, green + 9, self.yards]
        return float(np.interp(yards_left, distances, [_PIN - 18, _PIN - 46, _PIN - 100, _TEE]))

    def y(self, x: float) -> float:
        along = (x - _TEE) / (_PIN - _TEE)
        bend = np.sin(along * np.pi * (1 + self.look % 2)) * (1 if self.look % 4 < 2 else -1)
        return HEIGHT / 2 + 4 + 15 * float(bend)

    def beside(self, x: float, offset: float) -> Point:
        return x, self.y(x) + offset


@lru_cache(maxsize=32)
def _ground(fairway: Fairway) -> Image.Image:
    sketch = Sketch(WIDTH, HEIGHT)
    chance = np.random.default_rng([fairway.yards, fairway.look])
    sketch.box((0, 0, WIDTH, HEIGHT), ROUGH)
    for x, y in chance.uniform(0, (WIDTH, HEIGHT), (170, 2)):
        scenery.tuft(sketch, (x, y), 6, "#43813e")
    _mow(sketch, fairway, chance)
    _plant(sketch, fairway, chance)
    for mark in range(100, fairway.yards - 40, 100):
        x, y = fairway.beside(fairway.x(mark), _FAIRWAY_HALF + 5)
        sketch.box((x - 14, y - 7, x + 14, y + 7), PAPER, 4)
        sketch.text((x, y), str(mark), 10.5, "#2c6a32", bold=True)
    scenery.flag(sketch, fairway.beside(_PIN, 0), 46)
    return sketch.finished()


def _mow(sketch: Sketch, fairway: Fairway, chance: np.random.Generator) -> None:
    xs = np.linspace(_TEE + 62, _PIN + 104, 12)
    halves = _FAIRWAY_HALF + chance.uniform(-7, 9, (2, len(xs)))
    halves[:, -3:-1] += 18

    def outline(margin: float) -> list[Point]:
        sides = [
            [fairway.beside(x, side * (half + margin)) for x, half in zip(xs, each, strict=True)]
            for side, each in zip((-1, 1), halves, strict=True)
        ]
        (left, upper), (right, lower) = (xs[0] - 2 * margin, sides[0]), (xs[-1] + margin, sides[1])
        ends = fairway.beside(left - 12, 0), fairway.beside(right + 8, 0)
        return smooth([ends[0], *upper, ends[1], *lower[::-1]])

    short_grass, stripes = Sketch(WIDTH, HEIGHT), Sketch(WIDTH, HEIGHT)
    sketch.shape(outline(7), "#5fa34c")
    short_grass.shape(outline(0), FAIRWAY)
    for at in range(0, WIDTH + 80, 68):
        stripes.shape([(at, 0), (at + 34, 0), (at - 26, HEIGHT), (at - 60, HEIGHT)], "#7dbf5d")
    sketch.add(stripes, within=short_grass)

    x, y = fairway.beside(_PIN, 0)
    sketch.oval((x - 80, y - 66, x + 80, y + 66), "#8acb63")
    sketch.oval((x - 72, y - 59, x + 72, y + 59), GREEN)
    sketch.oval((x - 40, y - 33, x + 40, y + 33), "#a8de7a")
    x, y = fairway.beside(_TEE, 0)
    sketch.box((x - 30, y - 60, x + 30, y + 63), "#3f7d3a", 13)
    sketch.box((x - 30, y - 61, x + 28, y + 60), "#8acb63", 12)
    for offset in (-53, 52):
        sketch.disc((x + 17, y + offset), 3, RED, WHITE, 0.75)


def _plant(sketch: Sketch, fairway: Fairway, chance: np.random.Generator) -> None:
    """Water on one side of the fairway, sand round the green, and trees wherever there is room."""
    side = 1 if fairway.y(380) < HEIGHT / 2 + 4 else -1
    water = fairway.beside(float(chance.uniform(300, 460)), side * 92)
    scenery.pond(sketch, water, 170, 46)
    traps = [(_PIN - 84, -66), (_PIN - 62, 72), (float(chance.uniform(520, 660)), -side * 76)]
    sands = [fairway.beside(*trap) for trap in traps]
    for seed, spot in enumerate(sands, fairway.look):
        scenery.bunker(sketch, spot, 74, 28, seed)
    spots = chance.uniform((-10, -8), (WIDTH + 10, HEIGHT + 8), (420, 2))
    for seed, (x, y) in enumerate(sorted(spots.tolist(), key=lambda spot: spot[1])):
        clear = all(abs(x - at[0]) > 62 or abs(y - at[1]) > 34 for at in sands)
        dry = abs(x - water[0]) > 108 or abs(y - water[1]) > 50
        if clear and dry and abs(y - fairway.y(x)) > _FAIRWAY_HALF + 38:
            scenery.tree(sketch, (x, y), float(chance.uniform(26, 42)), seed)


@cache
def _patch(kind: str) -> Image.Image:
    """The trouble that a hazard card has put under a ball."""
    sketch, middle = Sketch(68, 44), (34, 22)
    if kind == "stream":
        scenery.pond(sketch, middle, 60, 32)
    elif kind == "rough":
        sketch.shape(scenery.blob(middle, 60, 32, 2), "#3f7d3a")
        for x, y in ((13, 26), (20, 18), (22, 34), (34, 37), (47, 33), (48, 19), (56, 27)):
            scenery.tuft(sketch, (x, y), 13, "#1f5530")
    else:
        if kind == "bad bunker":
            sketch.shape(scenery.blob((34, 20), 64, 38, 1), "#5d3f20")
        scenery.bunker(sketch, middle, 54, 28 if kind == "bunker" else 23)
    return sketch.finished()


@cache
def marker(label: str, colour: str) -> Image.Image:
    """A ball in its player's colour."""
    sketch = Sketch(26, 26)
    sketch.disc((14, 14.5), 11, "#00000050")
    sketch.disc((13, 13), 11, WHITE, colour, 3)
    sketch.text((13, 13), label, 12 if len(label) == 1 else 8.5, INK, bold=True)
    return sketch.finished()


@cache
def _dot(colour: str) -> Image.Image:
    sketch = Sketch(4, 4)
    sketch.disc((2, 2), 1.7, colour)
    return sketch.finished()


def draw_hole(frame: Frame, top: int, fairway: Fairway, balls: list[Ball]) -> None:
    frame.put(_ground(fairway), 0, top)
    places = []
    for number, ball in enumerate(balls):
        lie, lane = ball.spot["lie"], top + _LANE * (number - (len(balls) - 1) / 2)
        x = _TEE if lie == ON_TEE else fairway.x(10 * int(ball.spot["tens"]))
        x = _PIN - 18 if lie == HOLED else x
        for behind in range(_TEE, round(x) - 10, 10):
            frame.centre(_dot(ball.colour), *fairway.beside(behind, lane))
        places.append(fairway.beside(_PIN + 42 if lie == HOLED else x, lane))
        if ball.trouble:
            frame.centre(_patch(ball.trouble), *places[-1])
    for ball, place in zip(balls, places, strict=True):
        frame.centre(ball.marker, *place)
        _tag(frame, ball.spot, place, 34 if ball.trouble else 16)


def _tag(frame: Frame, spot: np.void, at: Point, gap: int) -> None:
    (x, y), yards, holed = at, 10 * int(spot["tens"]), spot["lie"] == HOLED
    text = "Holed!" if holed else f"{yards} yd" if yards else "pin-high"
    if spot["lie"] == ON_GREEN and spot["stymied"]:
        text += ", stymied"
    width = round(text_width(text, 13)) + 14
    left = x + gap if holed or x < _TEE + 130 else x - gap - width
    frame.panel((left, y - 10, left + width, y + 10), GOLD if holed else "#10261ad0", 10)
    frame.label((left + width / 2, y), text, 13, INK if holed else PAPER, bold=holed)
