"""Pack files, and the pack that one describes."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from golf_envs.core.checks import one_of, shown
from golf_envs.core.records import dtype_of
from golf_envs.core.schemas import FormatVersion, Schema, WholeNumber, at_key, read_yaml, validate
from golf_envs.games.kargo.rules.cards import (
    CLUB_LIES,
    FIRST_CLUB,
    MAX_CARDS,
    MAX_CLUB_TENS,
    MAX_KINDS,
    OTHER_CARDS,
    PackRecord,
)

MIN_CARDS = 5


def plain_name(name: str) -> str:
    """A card's name as we write it, whatever its case, spacing and hyphens."""
    spaced = " ".join(re.sub(r"[-_]", " ", name.lower()).split())
    return spaced.replace("mashie niblick", "mashie-niblick")


def _club_yards(yards: int) -> int:
    if yards % 10 or not 10 <= yards <= 10 * MAX_CLUB_TENS:
        raise ValueError(
            f"yards must be a multiple of 10 up to {10 * MAX_CLUB_TENS}, not {shown(yards)}"
        )
    return yards


class PackFile(Schema):
    format: FormatVersion = 1
    clubs: dict[str, list[Annotated[WholeNumber, AfterValidator(_club_yards)]]]
    """The yards of each card, by club."""
    cards: dict[str, Annotated[WholeNumber, Field(ge=0, le=MAX_CARDS)]]
    """How many there are of each other card."""

    @field_validator("clubs", "cards")
    @classmethod
    def _known_names(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        kind, names = ("club", CLUB_LIES) if info.field_name == "clubs" else ("card", OTHER_CARDS)
        found: dict[str, Any] = {}
        for spelling, value in given.items():
            with at_key(spelling):
                name = one_of(kind, plain_name(spelling), names)
                if name in found:
                    raise ValueError(f"{name!r} is listed twice; keep one line for it")
            found[name] = sorted(value) if kind == "club" else value
        return {name: found[name] for name in names if found.get(name)}

    @model_validator(mode="after")
    def _playable(self) -> Self:
        size = sum(map(len, self.clubs.values())) + sum(self.cards.values())
        if not MIN_CARDS <= size <= MAX_CARDS:
            raise ValueError(f"a pack has from {MIN_CARDS} to {MAX_CARDS} cards, not {size}")
        clubs, most = sum(len(set(yards)) for yards in self.clubs.values()), MAX_KINDS - FIRST_CLUB
        if not 1 <= clubs <= most:
            raise ValueError(f"a pack has from 1 to {most} different club cards, not {clubs}")
        return self


class Pack:
    def __init__(self, description: PackFile) -> None:
        self.description = description
        order = list(CLUB_LIES)
        copies = Counter(
            (yards, order.index(club)) for club, each in description.clubs.items() for yards in each
        )
        clubs = sorted(copies)
        self.names = (*OTHER_CARDS, *(f"{order[club]} {yards}" for yards, club in clubs))
        self.counts = (
            *(description.cards.get(name, 0) for name in OTHER_CARDS),
            *(copies[club] for club in clubs),
        )
        self.size = sum(self.counts)
        self.action_names = ("draw", "stymie 1", "stymie 2", "stymie 3", *self.names[1:])
        self.records = np.zeros(1, dtype_of(PackRecord))
        record = self.records[0]
        record["kinds"], record["size"] = len(self.names), self.size
        record["counts"][: len(self.names)] = self.counts
        record["cards"][: self.size] = np.repeat(range(len(self.names)), self.counts)
        for card, (yards, club) in enumerate(clubs, FIRST_CLUB):
            record["tens"][card] = yards // 10
            record["covering"][yards // 10] |= 1 << card
            record["nearer_from"][yards // 20 + 1 :] |= 1 << card
            record["playable_from"][list(CLUB_LIES[order[club]])] |= 1 << card


@cache
def standard_pack() -> Pack:
    return Pack(read_yaml(PackFile, Path(__file__).with_name("data") / "pack.yaml"))


def open_pack(cards: Any) -> Pack:
    """The `cards` option: None, a pack file, or a mapping with such a file's keys."""
    if cards is None:
        return standard_pack()
    if isinstance(cards, Mapping):
        return Pack(validate(PackFile, cards, "cards"))
    if isinstance(cards, str | os.PathLike):
        return Pack(read_yaml(PackFile, cards))
    raise TypeError(f"cards must be the path of a pack file, not {shown(cards)}")
