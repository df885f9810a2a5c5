"""Board text, as PySol and black-hole-solver write it.

Their `Talon` is our stock, first card drawn first, and their `Foundations` is our pile.
"""

import re
from dataclasses import dataclass

import numpy as np

from golf_envs.core.checks import shown
from golf_envs.core.files import MAX_TEXT_BYTES
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, HOLE, PACK, RANKS, STOCK

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"

# Phones add U+FE0F after a suit symbol, and editors add a byte-order mark.
_PLAIN = str.maketrans("♣♦♥♠♧♢♡♤,", SUIT_LETTERS * 2 + " ", "\ufe0e\ufe0f\ufeff\u200b")
_LABEL = re.compile(r"(TALON|FOUNDATIONS?)\s*:(.*)")


def card_code(card: int) -> str:
    """As board text has it: `TH`."""
    return RANK_LETTERS[card // 4] + SUIT_LETTERS[card % 4]


def card_face(card: int) -> str:
    """As people read it: `10♥`."""
    return RANK_LETTERS[card // 4].replace("T", "10") + SUIT_SYMBOLS[card % 4]


_CARDS = {card_code(card): card for card in range(PACK)}


@dataclass(frozen=True)
class Board:
    """A position with its suits and stock. Each column has its exposed card last."""

    columns: tuple[tuple[int, ...], ...]
    top: int
    stock: tuple[int, ...]

    @classmethod
    def of(cls, hole: np.void) -> "Board":
        cards = hole["cards"].tolist()
        columns = tuple(
            tuple(reversed(cards[column * DEPTH + taken : (column + 1) * DEPTH]))
            for column, taken in enumerate(hole["taken"].tolist())
        )
        stock = cards[PACK - int(hole["view"]["stock_left"]) :]
        return cls(columns, int(hole["top_card"]), tuple(stock))

    def hole(self) -> np.ndarray:
        """The position as an array of one `HOLE` record."""
        holes = np.zeros(1, HOLE)
        hole, view = holes[0], holes[0]["view"]
        for column, cards in enumerate(self.columns):
            inward = np.array(cards[::-1], int)
            hole["taken"][column] = DEPTH - len(cards)
            hole["cards"][(column + 1) * DEPTH - len(cards) : (column + 1) * DEPTH] = inward
            view["columns"][column, : len(cards)] = inward // 4 + 1
        hole["cards"][PACK - len(self.stock) :] = self.stock
        hole["top_card"], view["top"] = self.top, self.top // 4 + 1
        hole["cards_left"] = sum(map(len, self.columns))
        view["unseen"] = np.bincount(np.array(self.stock, int) // 4, minlength=RANKS)
        view["stock_left"] = len(self.stock)
        return holes

    def text(self) -> str:
        lines = [
            " ".join(["Talon:", *map(card_code, self.stock)]),
            f"Foundations: {card_code(self.top)}",
            *(" ".join(map(card_code, cards)) or ":" for cards in self.columns),
        ]
        return "\n".join(lines) + "\n"


def parse_board(text: str, source: object = "board") -> Board:
    """Read board text. `source` names it in errors."""
    if not isinstance(text, str):
        raise TypeError(f"{source} must be board text, not {shown(text)}")
    if len(text) > MAX_TEXT_BYTES:
        raise ValueError(f"{source}: is longer than the limit of {MAX_TEXT_BYTES:,} characters")
    labelled: dict[str, tuple[int, ...]] = {}
    columns: list[tuple[int, ...]] = []
    seen: dict[int, int] = {}
    for number, raw in enumerate(text.translate(_PLAIN).upper().splitlines(), 1):
        line, place = raw.partition("#")[0].strip(), f"{source}, line {number}"
        if not line:
            continue
        label = _LABEL.fullmatch(line)
        cards = _read_cards(label[2] if label else line.removeprefix(":"), place, number, seen)
        if label:
            name = "Talon" if label[1] == "TALON" else "Foundations"
            if name in labelled:
                raise ValueError(f"{place}: a second '{name}:' line; a board has one")
            labelled[name] = cards
            if name == "Talon" and len(cards) > STOCK:
                raise ValueError(f"{place}: the Talon has {len(cards)} cards; the most is {STOCK}")
            if name == "Foundations" and len(cards) != 1:
                raise ValueError(
                    f"{place}: 'Foundations:' takes just the pile's top card, not {len(cards)}"
                )
        elif len(cards) > DEPTH:
            raise ValueError(
                f"{place}: a column has at most {DEPTH} cards, not {len(cards)}; "
                "write one column a line, and start the stock's line with 'Talon:'"
            )
        else:
            columns.append(cards)
    for name, meaning in (("Talon", "the stock"), ("Foundations", "the pile's top card")):
        if name not in labelled:
            raise ValueError(f"{source}: the '{name}:' line is missing; it gives {meaning}")
    if len(columns) != COLUMNS:
        raise ValueError(
            f"{source}: found {len(columns)} column lines, not {COLUMNS}; "
            "write ':' for an empty column"
        )
    return Board(tuple(columns), labelled["Foundations"][0], labelled["Talon"])


def _read_cards(words: str, place: str, line: int, seen: dict[int, int]) -> tuple[int, ...]:
    cards = []
    for word in words.split():
        card = _CARDS.get(word.replace("10", "T"))
        if card is None:
            raise ValueError(
                f"{place}: unknown card {shown(word)}; write rank then suit, like AS, 7D or 10H"
            )
        if card in seen:
            raise ValueError(f"{place}: {card_code(card)} is repeated from line {seen[card]}")
        seen[card] = line
        cards.append(card)
    return tuple(cards)
