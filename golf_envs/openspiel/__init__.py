"""Kargo and Golf as OpenSpiel games, and agents carried both ways. It needs the [openspiel] extra.

Importing it registers `python_kargo` and `python_golf_solitaire`.
"""

from golf_envs.core.checks import require_extra
from golf_envs.games.registry import GAMES

require_extra("openspiel")

from golf_envs.openspiel.agents import to_agent, to_bot, to_policy  # noqa: E402

__all__ = ["to_agent", "to_bot", "to_policy"]

for _listing in GAMES.values():
    _listing.plugin.register_in_openspiel()
