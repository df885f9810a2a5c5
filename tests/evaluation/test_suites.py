from pathlib import Path

import numpy as np
import pytest

from golf_envs import evaluate
from golf_envs.core.files import shipped
from golf_envs.core.streams import MAX_SEED, derive_seed
from golf_envs.evaluation.settings import open_setting
from golf_envs.evaluation.suites import shipped_suites

SAMPLE = Path(__file__).parents[1] / "samples" / "suite.yaml"

# Deals, and the mean of `random` on the first 64. If these change, the suite needs a new name.
FROZEN = {
    "golf-medium-v1": (40_000, 20.9375),
    "golf-medium-validation-v1": (5_000, 21.3594),
    "golf-small-v1": (20_000, 16.2812),
    "golf-small-validation-v1": (5_000, 15.6719),
    "golf-solved-validation-v1": (3_000, 23.3438),
    "golf-queens-v1": (10_000, 22.3594),
    "golf-solved-v1": (18_000, 24.1094),
    "golf-strict-v1": (10_000, 23.8594),
    "golf-wrap-v1": (10_000, 22.2656),
    "kargo-2p-v1": (5_000, -0.6328),
    "kargo-3p-v1": (5_000, -0.3359),
    "kargo-4p-v1": (5_000, -0.1927),
    "kargo-alternate-v1": (5_000, -0.8203),
    "kargo-own-ball-v1": (5_000, -0.6719),
    "kargo-2p-v2": (5_000, -0.7656),
    "kargo-3p-v2": (5_000, -0.3021),
    "kargo-4p-v2": (5_000, -0.2122),
    "kargo-alternate-v2": (5_000, -0.7266),
    "kargo-own-ball-v2": (5_000, -0.6094),
}


def edited(folder, old, new):
    text = SAMPLE.read_text()
    assert old in text
    (folder / "suite.yaml").write_text(text.replace(old, new))
    return folder / "suite.yaml"


@pytest.mark.parametrize("name", shipped_suites())
def test_a_shipped_suite_never_changes(name):
    report = evaluate("random", name, episodes=64, bound_episodes=0)
    assert (open_setting(name, {}, None, None).episodes, round(report.mean, 4)) == FROZEN[name]
    assert report.title.startswith(f"Part of {name}: ")


def test_training_cannot_draw_a_suites_deals():
    def quarters(game, seed):
        seeds = np.uint64(seed) + np.arange(64, dtype=np.uint64)  # As a vector env spreads it.
        return set(game.start(seeds, np.arange(64) ** 5)["key"] // np.uint64(MAX_SEED // 4 + 1))

    for name in shipped_suites():
        setting = open_setting(name, {}, None, None)
        assert quarters(setting.game, setting.env_seed) == {3}
        assert quarters(setting.game, derive_seed("training", setting.seed)) == {1}
        assert quarters(setting.game, derive_seed("validation", setting.seed)) == {2}


def test_the_sample_suite_plays_what_it_says():
    options = {"players": 3, "course": "westward_ho", "holes": 2}
    opponents = ["heuristic", "greedy"]
    by_hand = evaluate("random", "kargo", opponents=opponents, seed=7, episodes=20, **options)
    report = evaluate("random", SAMPLE)
    assert (report.suite, report.results) == ("links-v1", by_hand.results)


def test_letter_case_spaces_and_windows_text_make_no_difference(tmp_path):
    text = "\ufeff" + SAMPLE.read_text().upper().replace("\n", "  \r\n\r\n")
    (tmp_path / "suite.yaml").write_bytes(text.encode())
    assert evaluate("random", tmp_path / "suite.yaml").results == evaluate("random", SAMPLE).results


def test_a_suites_files_are_found_beside_it(tmp_path):
    (tmp_path / "rival.yaml").write_bytes((shipped("agents") / "kargo/greedy.yaml").read_bytes())
    report = evaluate("random", edited(tmp_path, "- greedy", "- rival.yaml"))
    assert report.opponents == ["heuristic", "rival.yaml"]
    assert report.results == evaluate("random", SAMPLE).results

    (tmp_path / "course.yaml").write_text("yards: [150, 300]")
    setting = open_setting(edited(tmp_path, "Westward Ho!", "course.yaml"), {}, None, None)
    assert setting.game.options["course"] == [150, 300]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("episodes", "episode", "line 13: episode: unknown key; did you mean 'episodes'"),
        ("seed: 7", "seed: 7\nseed: 8", "line 13: .*duplicate key"),
        ("format: 1", "format: 2", "reads format 1, not 2"),
        ("players: 3", "players: 5", "options: players must be from 1 to 4"),
        ("players: 3", "players: 1", "a game for one has none"),
        ("- greedy", "- evil.py:run", "line 9: opponents: evil.py:run names code"),
        ("- greedy", '- card.yaml@ policy="os\\x3agetcwd"', "names code"),
    ],
)
def test_a_bad_suite_is_refused_with_its_place(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=rf"suite\.yaml.*{message}"):
        evaluate("random", edited(tmp_path, old, new))


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"players": 3}, {"episodes": 5001}, {"opponents": "random"}]
)
def test_a_suite_cannot_be_altered_under_its_name(change):
    with pytest.raises(ValueError, match="suite kargo-2p-v1 fixes"):
        evaluate("random", "kargo-2p-v1", **change)


def test_an_optional_key_may_be_left_blank(tmp_path):
    path = tmp_path / "suite.yaml"
    path.write_text(
        "name: a\ndescription:\ngame: kargo\noptions:\nopponents:\nseed: 7\nepisodes: 2"
    )
    assert open_setting(path, {}, None, None).suite.description == ""
