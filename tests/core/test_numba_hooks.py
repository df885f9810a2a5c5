"""If one of these fails after an upgrade, Numba has changed what core/numba_hooks.py relies on."""

import errno
import gc
import sys
import time

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from golf_envs.core import jit
from golf_envs.core.jit import INTERPRETED, compiled, hooks, kernel

pytestmark = pytest.mark.skipif(INTERPRETED or not hooks, reason="the hooks are not in use")


def seven():
    return 7


def test_numba_still_compares_our_stamp_before_it_trusts_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def found_in_cache(stamp):
        dispatcher = numba.njit(seven, cache=True)
        hooks.stamp_cache(dispatcher, stamp)
        dispatcher()
        return bool(dispatcher.stats.cache_hits)

    found = [found_in_cache(stamp) for stamp in ("old", "old", "new")]
    assert found == [False, True, False], "an edited rule would leave stale compiled code"


def test_numba_still_lets_us_turn_reference_counting_off():
    def counts_references(allocates):
        same = numba.njit(lambda array: array, _nrt=allocates)
        same(np.zeros(1))
        return same.overloads[same.signatures[0]].target_context.enable_nrt

    assert [counts_references(True), counts_references(False)] == [True, False]


@pytest.fixture
def from_cache(tmp_path, monkeypatch):
    """Runs a kernel as a new process would, and says whether it was found on disk."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "", raising=False)

    def run(stamp=None):
        dispatcher = kernel(seven)
        hooks.stamp_cache(dispatcher, stamp)
        assert dispatcher() == 7
        return bool(dispatcher.stats.cache_hits)

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_and_mended(from_cache, tmp_path, suffix):
    from_cache()
    (path,) = tmp_path.rglob(f"*.{suffix}")
    whole = path.read_bytes()
    half = len(whole) // 2
    for damaged in (b"", whole[:half], whole[:half] + bytes(20) + whole[half + 20 :]):
        path.write_bytes(damaged)
        assert [from_cache(), from_cache()] == [False, True]


def test_a_full_disk_costs_only_the_cache_and_revives_no_old_code(from_cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    from_cache("old")
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", full)
    assert [from_cache("new"), from_cache("new")] == [False, False]


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_compile_says_so_once_and_only_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr(jit, "NOTICE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    jit._say_compiling.cache_clear()
    for _ in range(2):
        with jit._compiling():
            while not jit._say_compiling.cache_info().currsize:
                time.sleep(0.001)
    assert capsys.readouterr().err.count("compiling") == terminal
    assert gc.isenabled()


@compiled
def halved(number: int) -> int:
    return number >> 1


def test_numba_still_lets_us_compile_a_rule_once_and_only_inside_its_kernel():
    both = numba.njit(lambda small: halved(small[0]) + halved(10))
    assert both(np.array([-6], np.int8)) == 2
    (version,) = halved.overloads.values()
    assert version.library.get_pointer_to_function(version.fndesc.llvm_func_name) == 0
