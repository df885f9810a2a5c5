"""If one of these fails after an upgrade, Numba has changed what core/numba_hooks.py relies on."""

import numba
import numpy as np
import pytest
from numba.extending import lower_builtin

from golf_envs.core.jit import INTERPRETED
from golf_envs.core.numba_hooks import declare_signature, lean_options, stamp_cache

pytestmark = pytest.mark.skipif(INTERPRETED, reason="nothing is compiled")


def doubled(number):
    raise AssertionError("compiled code must not run this")


def seven():
    return 7


def test_numba_still_compares_our_stamp_before_it_trusts_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def found_in_cache(stamp):
        dispatcher = numba.njit(seven, cache=True)
        stamp_cache(dispatcher, stamp)
        dispatcher()
        return bool(dispatcher.stats.cache_hits)

    found = [found_in_cache(stamp) for stamp in ("old", "old", "new")]
    assert found == [False, True, False], "an edited rule would leave stale compiled code"


def test_numba_still_lets_us_turn_reference_counting_off():
    def counts_references(allocates):
        same = numba.njit(lambda array: array, **lean_options(allocates, called_from_python=True))
        same(np.zeros(1))
        return same.overloads[same.signatures[0]].target_context.enable_nrt

    assert [counts_references(True), counts_references(False)] == [True, False]


def test_numba_still_lets_us_give_a_python_function_its_own_machine_code():
    declare_signature(doubled, numba.int64(numba.int64))
    lower_builtin(doubled, numba.int64)(lambda _, builder, __, values: builder.add(*values * 2))
    assert numba.njit(lambda: doubled(21))() == 42
