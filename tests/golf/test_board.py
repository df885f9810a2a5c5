import random

import numpy as np
import pytest

from golf_envs.core.deal_lists import deal_numbers, parse_deal_numbers
from golf_envs.games.golf.rules.board import parse_board
from golf_envs.games.golf.rules.deals import numbered_deal
from tests.reference.golf import GolfHole
from tests.tables import golf, is_over, mutations, play_randomly

DEAL_906 = """\
Talon: 6D KC KS AH AC KD 4S 8D 8H JD TC AD QH 4C JS 2C
Foundations: 5S
9D TS 5C 7D 7H
3S 6S 5D QC 7S
9S 6C 3H JC 9H
QD 7C 5H 3C QS
AS KH 2H TH TD
4H 8C 6H 2D 2S
9C 4D 8S JH 3D
"""


def test_a_numbered_deal_is_pysolfcs_and_leaves_the_global_generators_alone():
    before = random.getstate(), np.random.get_state()[1].tolist()
    env = golf()
    env.reset(options={"deal": 906})
    assert env.board_text() == DEAL_906
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@pytest.mark.parametrize("number", [1, 32_000, 32_001, 2**64, 10**20 - 1])
def test_every_range_of_deal_numbers_gives_a_whole_pack(number):
    board = numbered_deal(number)
    assert sorted([*sum(board.columns, ()), board.top, *board.stock]) == list(range(52))


def test_every_position_is_written_back_and_read_again():
    env, again, generator = golf(rules="wrap"), golf(rules="wrap"), np.random.default_rng(0)
    for seed in range(5):
        observation, _ = env.reset(seed=seed)
        while not is_over(env):
            assert (again.reset(options={"board": env.board_text()})[0] == observation).all()
            assert again.board_text() == env.board_text()
            observation = play_randomly(env, generator, 1)[0][0]


def with_symbols(text, symbols):
    return text.translate(str.maketrans(dict(zip("CDHS", symbols, strict=True))))


@pytest.mark.parametrize(
    "typed",
    [
        DEAL_906.replace("T", "10").replace("10alon", "Talon"),
        DEAL_906.lower(),
        DEAL_906.upper(),
        with_symbols(DEAL_906, "♣♦♥♠"),
        with_symbols(DEAL_906, "♧♢♡♤"),
        with_symbols(DEAL_906, [symbol + "\ufe0f" for symbol in "♣♦♥♠"]),
        "\n\n" + DEAL_906.replace("\n", "\n  \n"),
        DEAL_906.replace("\n", "\r\n"),
        DEAL_906.replace("\n", "\r"),
        "\ufeff" + DEAL_906.strip(),
        DEAL_906.replace(" ", " \t\xa0").replace("\n", "  \n  ").replace(":", " :"),
        DEAL_906.replace(" ", ", "),
        "# deal 906\n" + DEAL_906.replace("\n", "  # a note\n"),
        "\n".join(line if ":" in line else f": {line}" for line in DEAL_906.splitlines()),
    ],
    ids=range(14),
)
def test_boards_read_the_same_however_they_are_typed(typed):
    assert parse_board(typed).text() == DEAL_906


LINES = DEAL_906.splitlines()
FIRST, SECOND = LINES[2].split()[0], LINES[3].split()[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEAL_906.replace(SECOND, FIRST), f"line 4: {FIRST} is repeated from line 3"),
        (DEAL_906.replace(SECOND, "1X"), "line 4: unknown card '1X'"),
        ("\n".join(LINES[1:]), "the 'Talon:' line is missing"),
        ("\n".join(LINES[:1] + LINES[2:]), "the 'Foundations:' line is missing"),
        ("\n".join(LINES[:-1]), "found 6 column lines, not 7"),
        (DEAL_906 + ":", "found 8 column lines, not 7"),
        (DEAL_906.replace(f"\n{SECOND}", f" {SECOND}\n"), "line 3: a column has at most 5 cards"),
        (DEAL_906.replace("\nFoundations:", ""), "line 1: the Talon has 17 cards"),
        (DEAL_906.replace(f"\n{FIRST}", f" {FIRST}\n"), "line 2: 'Foundations:' takes just"),
        (DEAL_906 + "Talon:", "line 10: a second 'Talon:' line"),
        ("", "line is missing"),
        ("Talon:\nFoundations: AS\nKS" + "\n:" * 6, "already over"),
        ("Talon: 2S\nFoundations: AS" + "\n:" * 7, "already over"),
        (" " * 100_001, "limit of 100,000 characters"),
    ],
    ids=range(14),
)
def test_a_bad_board_is_refused_with_its_place_and_changes_nothing(text, message):
    env = golf()
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=message):
        env.reset(seed=1, options={"board": text})
    assert env.get_state() == before


def test_fuzzed_boards_are_refused_or_play_as_the_plain_version_does():
    spice = [*"\n\r\0\t:#,10TAKS♠ß\ud800", "Talon:", "Foundations:", "\n:\n", " AS ", "\u2028"]
    env, played = golf(), 0
    for text in mutations(DEAL_906, random.Random(0), 4000, spice):
        try:
            env.reset(options={"board": text})
        except ValueError as error:
            assert str(error).startswith("board")
            continue
        hole, played = GolfHole(env.board_text()), played + 1
        while not hole.over:
            assert np.flatnonzero(env.action_masks()).tolist() == hole.legal()
            action = hole.legal()[0]
            hole.play(action)
            assert env.step(action)[4]["score"] == hole.score
    assert played > 100


def test_the_deals_option_draws_every_hole_from_its_list(tmp_path):
    path = tmp_path / "deals.txt"
    path.write_text("\ufeff# easy ones\r\n3 - 5, 906\r\n", encoding="utf-8")
    for deals in (path, str(path), [3, 4, 5, 906], np.array([3, 4, 5, 906])):
        env, boards = golf(deals=deals), set()
        for seed in range(40):
            env.reset(seed=seed)
            boards.add(env.board_text())
        assert boards == {numbered_deal(number).text() for number in (3, 4, 5, 906)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n0", "line 2: '0' is not a deal number"),
        ("9-3", "rising range"),
        ("1.5", "not a deal number"),
        ("12,345", "could be one deal or several"),
        ("1-99999999999", "limit of 1,000,000 deals"),
    ],
)
def test_a_bad_list_of_deals_names_its_line(text, message):
    with pytest.raises(ValueError, match=message):
        parse_deal_numbers(text, "list")


@pytest.mark.parametrize("deals", [[], [0], [1.5], 906, np.array(3), range(10**12)], ids=str)
def test_bad_deals_are_refused_by_name(deals):
    with pytest.raises((TypeError, ValueError), match="deal"):
        deal_numbers(deals)
