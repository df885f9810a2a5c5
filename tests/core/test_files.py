import errno
import os

import pytest

from golf_envs.core.files import read_text, replacing, write_file


def test_an_unreadable_file_is_named_with_the_cause(tmp_path):
    (tmp_path / "wide").write_text("putt", encoding="utf-16")
    for name, cause in (("wide", "save it as UTF-8"), ("none", "No such file"), ("", "directory")):
        with pytest.raises(ValueError, match=f"{tmp_path / name}: .*{cause}"):
            read_text(tmp_path / name)


def test_a_failed_write_names_the_file_and_leaves_what_was_there(tmp_path):
    path = tmp_path / "results.json"
    write_file(path, "old")
    with pytest.raises(OSError, match=f"Disk full: '{path}'"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "Disk full")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("name", ["missing/file", "x" * 300, "."], ids=range(3))
def test_an_unwritable_place_is_named(name, tmp_path):
    with pytest.raises(OSError) as raised:
        write_file(tmp_path / name, "text")
    assert raised.value.filename == str(tmp_path / name)


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "text")
    assert (tmp_path / "real").read_text() == "text"


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_file(tmp_path / "pipe", "text")
        assert reader.read() == "text"
