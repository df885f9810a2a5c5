import errno
import json
import random
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from golf_envs.games.golf.rules.deals import numbered_deal
from golf_envs.games.kargo.rules.packs import standard_pack
from golf_envs.recording import History, load_game, save_game
from golf_envs.recording.saved_games import MAX_CHARACTERS, game_text
from tests.recording.games import FORMATS, kargo_hand, played

SAMPLES = Path(__file__).parents[1] / "samples"
GOLF, KARGO = ((SAMPLES / f"saved_{game}.yaml").read_text() for game in ("golf", "kargo"))


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "game.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_game(tmp_path / "game.yaml")

    return load


def assert_same(loaded, history):
    assert loaded.game.options == history.game.options
    assert loaded.players == history.players
    assert [move.action for move in loaded.moves] == [move.action for move in history.moves]
    for seat in range(history.game.players):
        assert loaded.game.text(loaded.states[0], seat, True) == history.game.text(
            history.states[0], seat, True
        )


def test_a_course_may_be_spelt_as_the_envs_take_it(load):
    history = load(KARGO.partition("moves:")[0].replace("st_andrews", "Westward Ho!") + "moves: []")
    assert history.game.options["course"] == "westward_ho"


def test_the_samples_open(load):
    golf, kargo = load(GOLF), load(KARGO)
    assert (golf.over, golf.scores, golf.players) == (True, [1], ["planner"])
    assert (kargo.over, len(kargo.moves), kargo.players) == (False, 6, ["human", "heuristic"])
    assert "160 yd, bunker" in kargo.game.text(kargo.states[0], 0)
    assert kargo.game.options["draw"] == "free"
    later = load_game(SAMPLES / "saved_kargo_v1.yaml")
    assert (later.game.options["draw"], later.game.hand_size, later.over) == (
        "no_stalling",
        5,
        True,
    )


@pytest.mark.parametrize("moves", [0, 11, 10_000])
@pytest.mark.parametrize("form", FORMATS)
def test_a_game_comes_back_as_it_was(form, moves, tmp_path):
    history = played(*FORMATS[form], seed=2**64 - 1, moves=moves, episode=3)
    save_game(history, tmp_path / "game.yaml")
    assert_same(load_game(tmp_path / "game.yaml"), history)


def test_a_game_holds_the_content_of_the_files_that_it_used(tmp_path, load):
    pack = standard_pack().description.model_dump()
    pack["clubs"]["drive"] = [300]
    files = {"cards": json.dumps(pack), "course": "yards: [120, 340]", "deals": "5-7"}
    paths = {name: tmp_path / f"{name}.yaml" for name in files}
    for name, text in files.items():
        paths[name].write_text(text)
    histories = [
        played("kargo", {"cards": paths["cards"], "course": paths["course"]}, moves=30),
        played("golf", {"deals": paths["deals"], "holes": 2}),
        played("golf", {}, set_up={"board": numbered_deal(3).text()}),
        kargo_hand([["drive 240"], ["stream"]], "drive 240, stream", pack=["putt"]),
    ]
    for path in paths.values():
        path.unlink()
    for history in histories:
        assert_same(load(game_text(history)), history)


def test_the_longest_round_fits_the_limits(load):
    history = History("golf_match", {"players": 8, "holes": 18, "rules": "wrap"})
    while not history.over:
        history.play(history.legal_actions()[0])
    assert len(history.moves) > 6_000
    assert load(game_text(history)).scores == history.scores


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n\n").rstrip(),
        lambda text: text.upper(),
        lambda text: text.replace(", ", "\n- "),
        lambda text: text.replace(", ", " ,  ") + "- ','\n",
        lambda text: text.replace("moves:\n-", "moves:").replace("st_andrews", "St. Andrews"),
        lambda text: text.replace("\n- human\n- heuristic", " Human, heuristic"),
    ],
)
def test_a_retyped_file_is_the_same_game(load, retype):
    loaded = load(retype(KARGO))
    loaded.players[1] = loaded.players[1].lower()  # It could be a path, so it keeps its case.
    assert_same(loaded, load(KARGO))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "line 2: format: this release reads format 1, not 2"),
        ("game: kargo", "game: chess", "line 3: game: unknown game 'chess'"),
        ("seed: 1", "seed: 1\nseed: 2", 'line 13: not valid YAML: found duplicate key "seed"'),
        ("seed: 1", "sead: 1", "line 12: sead: unknown key; did you mean 'seed'"),
        ("seed: 1", "seed: -1", "seed must be from 0"),
        ("holes: 2", "holes: 19", "holes must be from 1 to 18"),
        ("holes: 2", "hols: 2", "did you mean 'holes'"),
        ("- heuristic", "", "players needs 2 names"),
        ("iron 150", "iron 140", "line 19: move 3: 'iron 140' is not a legal move here"),
        ("cards: null", "cards: pack.yaml", "cannot name another file"),
        ("st_andrews", "course.yaml", "cannot name another file"),
        ("seed: 1", "seed: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("set_up: {}", "set_up: " + "[" * 50 + "]" * 50, "limit of 20 levels"),
        ("set_up: {}", "#" * MAX_CHARACTERS, "limit of 200,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(load, old, new, message):
    with pytest.raises(ValueError, match=r"game\.yaml") as fault:
        load(KARGO.replace(old, new))
    assert message in str(fault.value)


def test_a_move_after_the_end_is_refused(load):
    with pytest.raises(ValueError, match="move 51: the game is over"):
        load(GOLF + "- draw\n")


def outcome(load, text):
    try:
        load(text)
    except ValueError as error:
        assert "game.yaml" in str(error)
        return "refused"
    return "read"


def test_a_damaged_file_is_read_or_refused(load):
    chance, outcomes = random.Random(0), set()
    pieces = [b"", b"\x00", b"\xff", b"\n", b"\t", b"- ", b": ", b"*a", b"&a ", b"[", b"9" * 30]
    for _ in range(150):
        text = chance.choice([GOLF, KARGO]).encode()
        start = chance.randrange(len(text))
        end = start + chance.choice([0, 1, 5, len(text)])
        outcomes.add(outcome(load, text[:start] + chance.choice(pieces) + text[end:]))
    assert outcomes == {"read", "refused"}


def test_a_value_of_any_type_is_read_or_refused(load):
    chance, outcomes = random.Random(0), set()
    oddities = [None, True, -1, 0, 3, 2**70, 1.5, "", "x", [], [[]], [1], ["x"], {}, {"a": {}}]
    more = {"options": ["deals"], "set_up": ["board", "dealer", "hands", "pack"]}
    samples = [json.dumps(YAML().load(text)) for text in (GOLF, KARGO)]
    for _ in range(200):
        values = json.loads(chance.choice(samples))
        part = chance.choice([None, *more])
        place = values[part] if part else values
        place[chance.choice([*place, *more.get(part, [])])] = chance.choice(oddities)
        outcomes.add(outcome(load, json.dumps(values)))
    assert outcomes == {"read", "refused"}


def test_a_full_disk_leaves_the_last_save(tmp_path, monkeypatch):
    history, path = played("golf", {}, moves=5), tmp_path / "game.yaml"
    save_game(history, path)

    def half_written(file, content):
        file.write_text(content[:40].decode())
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half_written)
    history.play("draw")
    with pytest.raises(OSError, match=r"No space left on device: .*game\.yaml"):
        save_game(history, path)
    assert len(load_game(path).moves) == 5
    assert list(tmp_path.iterdir()) == [path]


def test_a_game_too_long_to_read_is_not_written(tmp_path):
    history = History("golf", players=["x" * MAX_CHARACTERS])
    with pytest.raises(ValueError, match="not saved"):
        save_game(history, tmp_path / "game.yaml")
    assert not list(tmp_path.iterdir())
