"""Things found on a golf course, for the cards and the fairway alike."""

import numpy as np

from golf_envs.render.drawing import INK, RED, Point, Sketch, smooth

SKY = "#cfe9f5"
ROUGH = "#4b8f45"
FAIRWAY = "#74b755"
GREEN = "#9fd870"
SAND = "#efdca4"
WATER = "#5aaede"
WHITE = "#ffffff"


def blob(at: Point, width: float, height: float, seed: int) -> list[Point]:
    """An uneven oval. The same seed gives the same shape at any size."""
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    reach = np.random.default_rng(seed).uniform(0.8, 1.2, len(angles)) / 2
    xs, ys = at[0] + width * reach * np.cos(angles), at[1] + height * reach * np.sin(angles)
    return smooth(list(zip(xs, ys, strict=True)))


def bunker(sketch: Sketch, at: Point, width: float, height: float, seed: int = 1) -> None:
    sketch.shape(blob(at, width + 4, height + 4, seed), "#3f7d3a")
    sketch.shape(blob(at, width, height, seed), "#c9ad6b")
    sketch.shape(blob((at[0] + 0.5, at[1] + height / 16), width - 2, height * 0.85, seed), SAND)


def pond(sketch: Sketch, at: Point, width: float, height: float) -> None:
    sketch.shape(blob(at, width, height, 4), WATER, "#3b7fae", 1.25)
    for across, down in ((-0.24, -0.08), (0.22, 0.1), (-0.04, 0.24), (0.1, -0.22)):
        ripple(sketch, (at[0] + across * width, at[1] + down * height))


def ripple(sketch: Sketch, at: Point) -> None:
    x, y = at
    wave = [(x - 4, y), (x - 2, y - 2), (x + 2, y + 2), (x + 4, y)]
    sketch.line(smooth(wave, closed=False), "#d9f1fc", 0.75)


def tuft(sketch: Sketch, at: Point, height: float, colour: str = "#2c6a32") -> None:
    x, y = at
    for lean in (-0.55, -0.2, 0.15, 0.5):
        root, tip = x + lean * height / 3, (x + lean * height, y - height * (1 - abs(lean) / 2))
        sketch.shape([(root - height / 10, y), tip, (root + height / 10, y)], colour)


def tree(sketch: Sketch, at: Point, size: float, seed: int) -> None:
    x, y = at
    sketch.shape(blob((x + size / 6, y + size / 5), size * 1.1, size, seed), "#37733a")
    leaves = ("#1f5530", "#2a6b39", "#3d8748")
    for layer, colour in enumerate(leaves):
        middle, reach = layer * size / 13, size * (0.3 - 0.075 * layer)
        for angle in np.linspace(0, 2 * np.pi, 6, endpoint=False) + seed + layer:
            spot = (x - middle + reach * np.cos(angle), y - middle + reach * np.sin(angle))
            sketch.disc(spot, size * (0.24 - 0.04 * layer), colour)
        sketch.disc((x - middle, y - middle), reach, colour)


def cup(sketch: Sketch, at: Point, radius: float) -> None:
    x, y = at
    sketch.oval((x - radius, y - radius / 2, x + radius, y + radius / 2), "#22301f", WHITE, 0.5)


def flag(sketch: Sketch, at: Point, height: float) -> None:
    x, y = at
    top = y - height
    cup(sketch, at, height / 7)
    sketch.line([(x, y), (x, top)], WHITE, 1.5)
    sketch.shape([(x + 0.7, top), (x + height / 2, top + height / 6), (x, top + height / 3)], RED)


def ball(sketch: Sketch, at: Point, radius: float = 3.5) -> None:
    sketch.disc(at, radius, WHITE, INK, 0.5)


def dotted(sketch: Sketch, path: list[Point], colour: str) -> None:
    """Evenly spaced dots along a smooth curve that the points guide."""
    xs, ys = np.array(smooth(path, closed=False)).T
    covered = np.append(0, np.hypot(np.diff(xs), np.diff(ys)).cumsum())
    for distance in np.arange(0, covered[-1], 4):
        spot = float(np.interp(distance, covered, xs)), float(np.interp(distance, covered, ys))
        sketch.disc(spot, 0.9, colour)
