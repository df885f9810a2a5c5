"""The faces of the 52 playing cards."""

from functools import cache

from PIL import Image

from golf_envs.games.golf.rules.board import card_face
from golf_envs.render.drawing import GOLD, INK, NAVY, PAPER, RED, Point, Sketch, blank_card, smooth

WIDTH, HEIGHT = 92, 128

_MIDDLE = WIDTH / 2
_CLUBS, _DIAMONDS, _HEARTS, _SPADES = range(4)
_JACK, _QUEEN, _KING = 11, 12, 13
_SKIN = "#fbe0c0"
_ROBES = {_CLUBS: "#1f6b4a", _DIAMONDS: "#d9622b", _HEARTS: RED, _SPADES: NAVY}
_TRIMS = {_CLUBS: RED, _DIAMONDS: NAVY, _HEARTS: NAVY, _SPADES: RED}

# The right half of each outline, from top to bottom, in a square from -1 to 1.
_HEART = smooth([(0, -0.45), (0.14, -1), (0.92, -1), (1, -0.12), (0.3, 0.5), (0, 1)], closed=False)
_SPADE = smooth([(0, -1), (0.3, -0.55), (1, -0.05), (0.85, 0.68), (0.2, 0.66), (0, 0.2)], False)
_DIAMOND = smooth([(0, -1.05), (0.34, -0.46), (0.82, 0)], closed=False)
_DIAMOND += [(x, -y) for x, y in reversed(_DIAMOND)]
_STEM = smooth([(0.05, 0), (0.08, 0.72), (0.4, 1)], closed=False)

# Pips above the middle, which are repeated upside down, and those that are not: (across, down).
_CORNERS, _SIDES, _INNER = [(-1, -1), (1, -1)], [(-1, 0), (1, 0)], [(-1, -1 / 3), (1, -1 / 3)]
_PIPS: dict[int, tuple[list, list]] = {
    2: ([(0, -1)], []),
    3: ([(0, -1)], [(0, 0)]),
    4: (_CORNERS, []),
    5: (_CORNERS, [(0, 0)]),
    6: (_CORNERS, _SIDES),
    7: (_CORNERS, [*_SIDES, (0, -0.5)]),
    8: ([*_CORNERS, (0, -0.5)], _SIDES),
    9: (_CORNERS + _INNER, [(0, 0)]),
    10: ([*_CORNERS, *_INNER, (0, -2 / 3)], []),
}


def _both_sides(half: list, at: Point = (_MIDDLE, 0), size: float = 1) -> list[Point]:
    whole = [*half, *((-x, y) for x, y in reversed(half))]
    return [(at[0] + x * size, at[1] + y * size) for x, y in whole]


def _colour(suit: int) -> str:
    return RED if suit in (_DIAMONDS, _HEARTS) else INK


def _pip(sketch: Sketch, suit: int, at: Point, size: float) -> None:
    outlines = {_DIAMONDS: [_DIAMOND], _HEARTS: [_HEART], _SPADES: [_SPADE, _STEM]}
    for outline in outlines.get(suit, [_STEM]):
        sketch.shape(_both_sides(outline, at, size), _colour(suit))
    if suit == _CLUBS:
        for x, y, radius in ((0, -0.55, 0.45), (-0.5, 0.2, 0.45), (0.5, 0.2, 0.45), (0, 0, 0.25)):
            sketch.disc((at[0] + x * size, at[1] + y * size), radius * size, INK)


def _robe(sketch: Sketch, suit: int) -> None:
    shoulders = smooth([(0, 45), (9, 45), (21, 50), (22.5, 64)], closed=False)
    sketch.shape(_both_sides(shoulders), _ROBES[suit], INK)
    sketch.shape(_both_sides([(12, 47), (5.5, 64)]), GOLD, INK)
    sketch.shape(_both_sides([(7.5, 46), (2.5, 64)]), _TRIMS[suit], INK)
    for y in (56, 60.5):
        sketch.disc((_MIDDLE, y), 1, GOLD)
    for x, y in _both_sides([(14.5, 54), (18, 59.5), (12, 60.5)]):
        sketch.shape(_both_sides(_DIAMOND, (x, y), 2), PAPER)


def _head(sketch: Sketch, rank: int) -> None:
    hair = {_JACK: "#8a4b25", _QUEEN: "#e0a030", _KING: "#e4e2dc"}[rank]
    length = 54 if rank == _QUEEN else 46
    locks = [(9.5, 22), (11, 35), (14.5, length - 1), (6, length)]
    sketch.shape(smooth(_both_sides(locks)), hair, INK)
    sketch.shape(smooth(_both_sides([(3.5, 38), (3.5, 45), (6.5, 48), (1, 53)])), _SKIN, INK)
    sketch.shape(smooth(_both_sides([(8, 23), (8, 38), (3.5, 45)])), _SKIN, INK)
    if rank == _KING:
        beard = [(0, 39), (5, 39), (8.5, 34), (8, 46), (1, 54)]
        sketch.shape(smooth(_both_sides(beard)), hair, INK)
    for x, y in _both_sides([(3.2, 33.2)]):
        sketch.disc((x, y), 0.9, INK)
        sketch.line([(x - 1.7, y - 1.7), (x, y - 2.3), (x + 1.7, y - 1.7)], INK, 0.5)
        if rank != _KING:
            sketch.disc((x + (x - _MIDDLE) * 0.35, y + 4), 1.5, "#f5b5a0")
    sketch.line([(_MIDDLE, 34), (_MIDDLE - 0.9, 37.4), (_MIDDLE + 0.6, 37.6)], "#a5694a", 0.5)
    sketch.oval((_MIDDLE - 2, 40, _MIDDLE + 2, 41.5), RED)


def _headgear(sketch: Sketch, rank: int, suit: int) -> None:
    if rank == _JACK:
        sketch.shape(smooth([(50, 25), (52, 14), (66, 12), (61, 20)]), PAPER, INK)
        sketch.line([(52, 23), (62, 14.5)], INK, 0.5)
        sketch.shape(smooth([(35, 29), (29, 20), (48, 15), (59, 22), (56, 29)]), _ROBES[suit], INK)
    else:
        peak = 14.5 if rank == _KING else 17
        points = [(0, peak), (3, 22), (6, peak + 1), (7.5, 22), (12, peak + 2), (9, 27)]
        sketch.shape(_both_sides(points), GOLD, INK)
        for tip in _both_sides(points[::2]):
            sketch.disc(tip, 1.5, _TRIMS[suit] if rank == _KING else PAPER, INK, 0.5)
    sketch.box((_MIDDLE - 10, 25.5, _MIDDLE + 10, 29.5), GOLD, 1, INK, 0.5)
    for across in (-6, 0, 6):
        sketch.disc((_MIDDLE + across, 27.5), 1.1, _TRIMS[suit])


def _emblem(sketch: Sketch, rank: int) -> None:
    """The King's sword, the Queen's rose or the Jack's golf club."""
    if rank == _KING:
        sketch.shape([(63.5, 18), (65.3, 22), (65, 48), (62, 48), (61.7, 22)], "#dfe6ee", INK)
        sketch.box((59, 47.5, 68, 50.3), GOLD, 1, INK, 0.5)
    elif rank == _QUEEN:
        sketch.line([(63.5, 53), (64, 38)], _ROBES[_CLUBS], 1)
        for x, y in ((0, -2.3), (2.2, -0.7), (1.4, 1.9), (-1.4, 1.9), (-2.2, -0.7)):
            sketch.disc((63.7 + x, 37 + y), 1.9, RED)
        sketch.disc((63.7, 37), 1.2, GOLD)
    else:
        sketch.line([(63, 55), (66, 30)], "#6b4423", 1.25)
        sketch.shape(smooth([(67, 33), (67.5, 28), (59, 26), (59, 32)]), "#aab4c0", INK)
    sketch.oval((60.5, 50.5, 66.5, 56), _SKIN, INK, 0.5)


@cache
def face(card: int) -> Image.Image:
    rank, suit = card // 4 + 1, card % 4
    sketch, half = blank_card(WIDTH, HEIGHT), Sketch(WIDTH, HEIGHT)
    index = card_face(card)[:-1]
    for place, letter in enumerate(index):  # Letter by letter, to keep the 10 narrow.
        x = 12 if len(index) == 1 else 6.5 + 9 * place
        half.text((x, 13), letter, 20 if len(index) == 1 else 18, _colour(suit), bold=True)
    _pip(half, suit, (12, 30), 5.8)
    if rank == 1:
        sketch.disc((_MIDDLE, HEIGHT / 2), 29, None, GOLD, 1)
        _pip(sketch, suit, (_MIDDLE, HEIGHT / 2), 19)
    elif rank in _PIPS:
        for target, pips in zip((half, sketch), _PIPS[rank], strict=True):
            for across, down in pips:
                _pip(target, suit, (_MIDDLE + 15 * across, HEIGHT / 2 + 41 * down), 7.7)
    else:
        sketch.box((23, 10, WIDTH - 23, HEIGHT - 10), "#faf0d2", 2, _ROBES[suit], 0.75)
        _robe(half, suit)
        _head(half, rank)
        _headgear(half, rank, suit)
        _emblem(half, rank)
    sketch.add(half)
    sketch.add_upside_down(half)
    return sketch.finished()
