"""The faces of Kargo's cards, drawn from their names so that any pack has pictures."""

from functools import lru_cache

from PIL import Image

from golf_envs.games.kargo.render import scenery
from golf_envs.games.kargo.render.scenery import FAIRWAY, GREEN, ROUGH, SKY, WHITE
from golf_envs.render.drawing import GOLD, INK, NAVY, PAPER, RED, Sketch, blank_card, fitted, smooth

LARGE = (84, 118)
SMALL = (57, 80)

_WINDOW = (4, 28, 80, 96)
_HORIZON = 62
_WOODS = {"drive": "#5b3418", "brassie": "#8a4f1d", "spoon": "#b4742f"}
_IRON_LOFTS = {"iron": 3, "mashie": 4, "mashie-niblick": 5, "niblick": 6}
_WOOD, _IRON, _PUTTING = "#7a4a21", NAVY, "#1f7a4a"

# What the top of each other card says, short enough to read when cards overlap, and its colour.
_HEADINGS = {
    "putt": ("PUTT", _PUTTING),
    "sunk putt": ("SUNK", "#a87800"),
    "holed approach": ("HOLED", "#a87800"),
    "missed putt": ("MISS", RED),
    "stymie": ("STYMIE", "#74398f"),
    "bunker": ("SAND", RED),
    "bad bunker": ("DEEP", RED),
    "sliced to rough": ("SLICE", RED),
    "pulled to rough": ("PULL", RED),
    "stream": ("WATER", RED),
    "lost ball": ("LOST", RED),
    "out of bounds": ("OUT", RED),
}


def _ground(scene: Sketch, colour: str) -> None:
    scene.box(_WINDOW, SKY)
    for x, y, radius in ((60, 39, 4), (65, 37, 5), (70, 39.5, 3.5)):
        scene.disc((x, y), radius, WHITE)
    scene.oval((-20, _HORIZON - 8, 50, _HORIZON + 20), "#8fbf94")
    scene.oval((35, _HORIZON - 5, 110, _HORIZON + 20), "#79b083")
    scene.box((0, _HORIZON, 84, 100), colour)


def _club(scene: Sketch, club: str) -> None:
    loft = _IRON_LOFTS.get(club) or list(_WOODS).index(club)
    _ground(scene, FAIRWAY)
    scenery.dotted(scene, [(52, 78), (64 - loft, 54 - 5 * loft), (79, 56 - loft)], INK)
    scene.line([(10, 26), (22, 78)], "#4b5560", 2)
    if club in _WOODS:
        head = [(19, 70), (24, 76), (43, 71 + loft), (44, 90), (20, 90)]
        scene.shape(smooth(head), _WOODS[club], INK)
        scene.box((28, 80, 38, 86), GOLD if club == "brassie" else "#e9dcc0", 1.5)
    else:
        head = [(20, 73), (23, 82), (36, 79 - loft), (43, 77 - loft), (44, 90), (21, 90), (20, 84)]
        scene.shape(smooth(head), "#dbe2ea", INK)
        for y in (81, 83.5, 86):
            scene.line([(29, y), (39, y)], "#6d7885", 0.5)
    if club == "drive":
        scene.shape([(47.5, 85), (52.5, 85), (50, 93)], RED)
    scenery.ball(scene, (50, 82 if club == "drive" else 85), 4)


def _green(scene: Sketch, name: str) -> None:
    _ground(scene, FAIRWAY)
    scene.oval((-6, 65, 90, 104), GREEN)
    if name == "sunk putt":
        scenery.dotted(scene, [(8, 92), (22, 76), (38, 79)], _PUTTING)
        scenery.cup(scene, (50, 82), 12)
        scenery.ball(scene, (50, 81), 5)
        for x, y in ((-13, -13), (-5, -17), (5, -17), (13, -13)):
            scene.line([(50 + x * 0.7, 80 + y * 0.6), (50 + x * 1.2, 80 + y * 1.2)], "#e09b00", 2)
        return
    scenery.flag(scene, (56, 76), 34)
    if name == "putt":
        scene.line([(9, 26), (14, 86)], "#4b5560", 1.75)
        scene.box((12, 84, 28, 90), "#dbe2ea", 1.5, INK, 0.5)
        scenery.dotted(scene, [(39, 85), (47, 82), (52, 79)], _PUTTING)
        scenery.ball(scene, (33, 87))
    elif name == "holed approach":
        scenery.dotted(scene, [(5, 62), (22, 22), (44, 36), (53, 70)], INK)
        scenery.ball(scene, (54, 73), 3)
    elif name == "missed putt":
        scenery.dotted(scene, [(10, 91), (36, 77), (56, 81), (66, 87)], RED)
        scenery.ball(scene, (70, 88))
    else:
        scenery.dotted(scene, [(20, 88), (28, 85), (34, 83)], _PUTTING)
        scenery.ball(scene, (15, 89), 4.5)
        scene.disc((39, 81), 4.5, _HEADINGS["stymie"][1], INK, 0.5)


def _trouble(scene: Sketch, name: str) -> None:
    _ground(scene, ROUGH if name.endswith("rough") or name == "lost ball" else FAIRWAY)
    if name == "bunker":
        scenery.bunker(scene, (42, 80), 66, 24)
        scenery.ball(scene, (42, 80))
    elif name == "bad bunker":
        scene.oval((7, 57, 77, 94), "#6d4a26", "#3f7d3a", 2)
        for y in (60, 64, 68):
            scene.oval((9, y + 1, 75, 92), None, "#4d3217", 0.75)
        scene.oval((14, 75, 70, 92), scenery.SAND)
        scenery.ball(scene, (42, 80))
        scene.oval((35, 80, 49, 86), scenery.SAND)
    elif name == "stream":
        banks = [(52, 62), (30, 72), (40, 80), (0, 100), (66, 100), (70, 78), (46, 71), (60, 62)]
        scene.shape(smooth(banks, closed=False), scenery.WATER, "#3b7fae", 1)
        scene.oval((38, 83, 58, 90), None, WHITE, 0.75)
        scenery.ball(scene, (48, 84))
        scenery.ripple(scene, (28, 92))
    elif name == "lost ball":
        for seed, spot in enumerate(((16, 72), (68, 73), (42, 80))):
            scenery.tree(scene, spot, 32, seed)
        scene.text((40, 46), "?", 30, RED, bold=True)
    elif name == "out of bounds":
        scenery.dotted(scene, [(6, 60), (30, 24), (56, 44), (61, 62)], INK)
        scenery.ball(scene, (62, 67), 3)
        scene.box((0, 77, 84, 79.5), WHITE)
        for x in range(10, 80, 15):
            scene.box((x, 71, x + 4, 91), WHITE, 1, INK, 0.5)
    else:
        side = 1 if name.startswith("sliced") else -1
        flight = [(42 - 28 * side, 66), (42 - 22 * side, 26), (42 + 16 * side, 36)]
        scenery.dotted(scene, [*flight, (42 + 20 * side, 74)], INK)
        scenery.ball(scene, (42 + 20 * side, 80), 4.5)
        for place, x in enumerate(range(8, 84, 9)):
            scenery.tuft(scene, (x, 95 if place % 2 == 0 else 76), 16 - place % 2 * 5, "#245c2c")


@lru_cache(maxsize=256)
def face(name: str, size: tuple[int, int] = LARGE) -> Image.Image:
    width, height = LARGE
    sketch, window, scene = blank_card(*LARGE), Sketch(*LARGE), Sketch(*LARGE)
    if name in _HEADINGS:
        (heading, colour), caption, lettering = _HEADINGS[name], name, 15
        on_green = name.endswith("putt") or name in ("holed approach", "stymie")
        (_green if on_green else _trouble)(scene, name)
    else:
        caption, _, heading = name.rpartition(" ")
        colour, lettering = _WOOD if caption in _WOODS else _IRON, 20
        _club(scene, caption)
    sketch.box((4, 4, width - 4, 34), colour, 4)
    sketch.text((8, 16.5), heading, lettering, PAPER, "lm", bold=True)
    if heading.isdigit():
        sketch.text((width - 8, 19), "yd", 11, PAPER, "rm")
    window.box(_WINDOW, SKY)
    sketch.add(scene, within=window)
    sketch.text((width / 2, height - 12), caption, fitted(caption, 14, width - 9), INK, bold=True)
    return sketch.image.resize(size, Image.Resampling.LANCZOS)
