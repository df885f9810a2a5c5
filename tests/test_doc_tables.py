import inspect

import pytest

from golf_envs.games.golf.rules.game import Golf, GolfMatch
from golf_envs.games.kargo.rules.game import Kargo
from scripts.doc_tables import DOCS, PAGES, filled, tables


def test_the_docs_hold_every_table_as_the_code_has_it():
    pages = [path.read_text(encoding="utf-8") for path in PAGES]
    assert [filled(page) for page in pages] == pages, "run python scripts/doc_tables.py"
    assert [name for name, table in tables().items() if table not in "".join(pages)] == []


@pytest.mark.parametrize(("game", "page"), [(Golf, "golf"), (GolfMatch, "golf"), (Kargo, "kargo")])
def test_every_option_has_a_row_on_its_games_page(game, page):
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    options = [*inspect.signature(game).parameters, *game.set_up_options]
    assert [name for name in options if f"\n| `{name}` |" not in text] == []
