import numba
import pytest

from golf_envs.cli import warm_up
from golf_envs.cli.main import main
from golf_envs.games.kargo import engine as kargo_engine
from golf_envs.games.kargo.rules import chance, history


def test_it_compiles_the_envs_and_the_simulator(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["warm-up", "kargo"])
    assert capsys.readouterr().out.startswith("Kargo: ready in")
    assert all(k.overloads for k in (kargo_engine._step, chance._deal_all, history.write_histories))


def test_it_notices_that_nothing_can_be_cached(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "", raising=False)
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile.save", lambda *_: None)
    assert not warm_up._cache_works()
