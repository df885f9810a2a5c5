from typing import Literal

import pytest

from golf_envs.core.schemas import Schema, parse_yaml, read_yaml, write_yaml


class Inner(Schema):
    rate: float = 0.1
    steps: int = 1


class Outer(Schema):
    game: Literal["golf", "kargo"] = "golf"
    note: str = ""
    inner: Inner = Inner()


def read(folder, text):
    (folder / "form.yaml").write_text(text, encoding="utf-8")
    return read_yaml(Outer, folder / "form.yaml")


def test_values_read_as_in_yaml_1_2():
    assert parse_yaml("[3e-4, 1e6, no, 010]", "text") == [0.0003, 1_000_000, "no", 10]


def test_keys_and_choices_ignore_case_but_text_keeps_it(tmp_path):
    form = read(tmp_path, "GAME: ' Kargo'\nNote: Été\ninner:\n  Steps: 1e6\n")
    assert form == Outer(game="kargo", note="Été", inner=Inner(steps=1_000_000))
    write_yaml(form, tmp_path / "again.yaml")
    assert read_yaml(Outer, tmp_path / "again.yaml") == form


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game: golf\n\ngame: kargo", 'line 3: .*duplicate key "game"'),
        ("game: golf\nGame: kargo", "'game' is given twice"),
        ("inner:\n  rate: 1\n  stpes: 2", "line 3: inner.stpes: unknown key; did you mean 'steps'"),
        ("inner:\n  steps: true", "line 2: inner.steps: needs a number"),
        ("inner: {rate: .nan}", "line 1: inner.rate: should be a finite number"),
        ("note: a\ngame: chess", "line 2: game: should be 'golf' or 'kargo', not 'chess'"),
        ("note: [a\ngame: golf", "line 2: not valid YAML"),
        ("note: !!python/object/apply:os.getcwd []", "line 1: not valid YAML"),
        ('note: "\\U99999999"', "not usable YAML"),
        ("", "found nothing"),
        ("note: " + "[" * 100, "limit of 20 levels"),
        (BOMB, "20,000 values"),
        ("note: &a [*a]", "20,000 values"),
        ("#" * 100_001, "limit of 100,000 characters"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_refused_with_its_name_and_place(text, message, tmp_path):
    with pytest.raises(ValueError, match=f"form.yaml.*{message}"):
        read(tmp_path, text)
