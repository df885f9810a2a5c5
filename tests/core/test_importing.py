import sys

import pytest

from golf_envs.core.importing import load_object


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "caddie.py").write_text("advice = 'draw'")
    (tmp_path / "broken.py").write_text("1 / 0")


@pytest.mark.parametrize("reference", ["caddie.py:advice", "caddie:advice"])
def test_a_file_or_module_in_the_working_folder_can_be_named(reference):
    assert load_object(reference) == "draw"


def test_our_own_modules_leave_the_import_path_alone():
    before = sys.path.copy()
    assert load_object("golf_envs.core.importing:load_object") is load_object
    assert sys.path == before


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("caddie.py", "should read my_file.py:name"),
        ("caddie.py:club", "has nothing called 'club'"),
        ("absent.py:advice", "cannot import absent.py"),
        ("broken.py:advice", "ZeroDivisionError"),
    ],
)
def test_a_bad_reference_says_why(reference, message):
    with pytest.raises(ValueError, match=message):
        load_object(reference)
