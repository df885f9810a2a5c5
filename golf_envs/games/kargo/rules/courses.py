"""The booklet's eight courses, and users' own."""

import csv
import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from golf_envs.core.checks import is_list, shown, suggest, whole_number
from golf_envs.core.game import MAX_HOLES
from golf_envs.core.schemas import FormatVersion, Schema, WholeNumber, read_yaml
from golf_envs.games.kargo.rules.cards import GREEN_TENS, MAX_HOLE_TENS


def _hole_yards(yards: Any, name: str = "a hole's yards") -> int:
    yards = whole_number(name, yards, 10 * (GREEN_TENS + 1), 10 * MAX_HOLE_TENS)
    if yards % 10:
        raise ValueError(f"{name} must be a multiple of 10, not {yards}; round it")
    return yards


class CourseFile(Schema):
    format: FormatVersion = 1
    name: str = ""
    yards: list[Annotated[WholeNumber, AfterValidator(_hole_yards)]] = Field(
        min_length=1, max_length=MAX_HOLES
    )


@cache
def booklet_courses() -> dict[str, list[int]]:
    with (Path(__file__).with_name("data") / "courses.csv").open() as file:
        holes = list(csv.DictReader(file))
    return {name: [int(hole[name]) for hole in holes] for name in holes[0] if name != "hole"}


def open_course(course: Any) -> str | list[int]:
    """The `course` option as one of our names, `random`, or a list of yards."""
    if isinstance(course, str):
        names = [*booklet_courses(), "random"]
        for name in names:
            if _letters(name) == _letters(course):
                return name
        if not re.search(r"[/\\]|\.ya?ml$", course) and not os.path.isfile(course):  # noqa: PTH113
            raise ValueError(f"unknown course {shown(course)}; {suggest(course, names)}")
    if isinstance(course, str | os.PathLike):
        return read_yaml(CourseFile, course).yards
    if not is_list(course):
        raise TypeError(f"course must be a name, a list of yards or a file, not {shown(course)}")
    if not 1 <= len(course[: MAX_HOLES + 1]) <= MAX_HOLES:
        raise ValueError(f"course must have from 1 to {MAX_HOLES} holes, not {shown(course)}")
    return [
        _hole_yards(yards, f"course: the yards of hole {number}")
        for number, yards in enumerate(course, 1)
    ]


def course_yards(course: str | list[int]) -> list[list[int]]:
    """Every course that the option may draw."""
    if isinstance(course, list):
        return [course]
    courses = booklet_courses()
    return list(courses.values()) if course == "random" else [courses[course]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
