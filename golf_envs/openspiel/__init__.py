"""Kargo and Golf as OpenSpiel games, and agents carried both ways. It needs the [openspiel] extra.

Importing it registers `python_kargo` and `python_golf_solitaire`.
"""

from golf_envs.core.checks import require_extra

require_extra("openspiel")

from golf_envs.openspiel import golf, kargo  # noqa: E402, F401 - they register the games.
from golf_envs.openspiel.agents import to_agent, to_bot, to_policy  # noqa: E402

__all__ = ["to_agent", "to_bot", "to_policy"]
