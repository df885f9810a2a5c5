"""Kargo drawn in text, from one seat's view."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from golf_envs.games.kargo.rules.arranging import hand_of, pile_of
from golf_envs.games.kargo.rules.cards import FIRST_CLUB, HOLED, LIES, ON_GREEN
from golf_envs.games.kargo.rules.courses import booklet_courses, course_yards
from golf_envs.games.kargo.rules.packs import Pack
from golf_envs.games.kargo.rules.state import REPLYING

_WIDTH = 80


def course_title(state: np.void, options: Mapping[str, Any]) -> str:
    course = options["course"]
    if course == "random":
        course = list(booklet_courses())[state["course"]]
    return course.replace("_", " ").title() if isinstance(course, str) else "Own course"


def ball_text(ball: np.void) -> str:
    spot = ball["spot"]
    yards, lie, putts = 10 * int(spot["tens"]), int(spot["lie"]), int(spot["putts_left"])
    if lie == HOLED:
        return "holed"
    notes = [f"{yards} yd, {LIES[lie]}" if yards else "pin-high"]
    if lie == ON_GREEN:
        notes.append(f"{putts} putt{'s' * (putts > 1)}")
    if spot["stymied"]:
        notes.append("stymied")
    if ball["turns_to_miss"]:
        notes.append(f"misses {ball['turns_to_miss']}")
    return ", ".join(notes)


def table_text(
    state: np.void, options: Mapping[str, Any], pack: Pack, seat: int, reveal: bool
) -> str:
    hole, table = state["hole"], state["hole"]["table"]
    lines = [
        f"{course_title(state, options)}, hole {state['hole_index'] + 1}: "
        f"{10 * int(table['length'])} yards   Pack: {table['pack_size']}   {_status(state)}",
        "",
        f"{'':20}{'ball':36}{'strokes':>8}{'turns':>7}{'cards':>7}",
    ]
    for player in range(options["players"]):
        ball = table["balls"][player % 2 if options["partners"] == "alternate" else player]
        name = f"{'>' if player == seat else ' '} player_{player}"
        name += " (dealer)" if player == table["dealer"] else ""
        lines.append(
            f"{name:20}{ball_text(ball):36}{ball['strokes']:>8}{ball['turns']:>7}"
            f"{table['hand_sizes'][player]:>7}"
        )
    lines.append("")
    for player in range(options["players"]) if reveal else [seat]:
        # Clubs first and longest first, as a player would fan them.
        cards = sorted(
            hand_of(hole, player), key=lambda card: -card if card >= FIRST_CLUB else card
        )
        lines.append(_listed(f"player_{player} holds", cards, pack))
    if reveal:
        lines.append(_listed("Pack, from the top", pile_of(hole), pack))
    return "\n".join([*lines, "", *_scorecard(state, options)]) + "\n"


def _status(state: np.void) -> str:
    mover = f"player_{state['to_move']}"
    if state["over"]:
        return f"{mover} forfeited" if state["illegal"] else "Finished"
    return f"{mover} {'may reply' if state['hole']['table']['phase'] == REPLYING else 'to play'}"


def _listed(label: str, cards: list[int], pack: Pack) -> str:
    names = ", ".join(pack.names[card].replace(" ", "_") for card in cards) or "nothing"
    wrapped = textwrap.fill(
        names,
        _WIDTH,
        initial_indent=" " * (len(label) + 2),
        subsequent_indent="  ",
        break_on_hyphens=False,
    )
    return f"{label}: {wrapped.lstrip().replace('_', ' ')}"


def _scorecard(state: np.void, options: Mapping[str, Any]) -> list[str]:
    """Scored by holes, W is a hole won, = one halved, and . neither."""
    course = course_yards(options["course"])[state["course"]]
    index = options["holes"] - 1 - int(state["holes_left"])
    played = index + int(state["over"] and not state["illegal"])
    first = int(state["hole_index"]) - index
    sides = 2 if options["partners"] else options["players"]
    numbers = [(first + step) % len(course) + 1 for step in range(options["holes"])]
    total = "won" if options["scoring"] == "holes" else options["scoring"]
    lines = [f"{'hole':12}" + "".join(f"{number:>3}" for number in numbers) + f"{total:>9}"]
    for side in range(sides):
        marks = [_mark(counts[:sides], side, options) for counts in state["scorecard"][:played]]
        name = f"players {side}+{side + 2}" if options["partners"] else f"player_{side}"
        row = "".join(f"{mark:>3}" for mark in marks).ljust(3 * len(numbers))
        lines.append(f"{name:12}{row}{state['totals'][side]:>9}")
    return lines


def _mark(counts: np.ndarray, side: int, options: Mapping[str, Any]) -> str:
    if options["scoring"] != "holes":
        return str(counts[side])
    return "." if counts[side] else "W" if np.count_nonzero(counts == 0) == 1 else "="
