"""`golf-envs warm-up`."""

import time
from typing import TYPE_CHECKING

from golf_envs.cli.options import GameOrAll

if TYPE_CHECKING:
    from golf_envs.games.registry import Listing

_MOVES_FROM_THE_END = 4
"""Agents are asked late in a game, where even an exact solver has little to do."""


def command(game: GameOrAll = None) -> None:
    """Compile the envs, the simulator and the shipped agents, and cache them on disk.

    Run it when you build a container, or before you start many workers.
    NUMBA_CACHE_DIR chooses the folder.

    Example: golf-envs warm-up kargo
    """
    from golf_envs.games.registry import GAMES, find_game

    games = GAMES.values() if game is None else [GAMES[find_game(game)[0].name]]
    for listing in games:
        start = time.perf_counter()
        _use_envs(listing)
        for name in listing.gymnasium_ids or [listing.name]:
            _use_simulator_and_agents(listing, name)
        print(f"{listing.plugin.title}: ready in {time.perf_counter() - start:.1f} s", flush=True)
    if not _cache_works():
        raise OSError("nothing could be cached; set NUMBA_CACHE_DIR to a folder with room in it")


def _nothing() -> None:
    pass


def _cache_works() -> bool:
    """Whether what one kernel saves, a second finds."""
    from golf_envs.core.jit import INTERPRETED, kernel

    first, second = kernel(_nothing), kernel(_nothing)
    first(), second()
    return not INTERPRETED and bool(second.stats.cache_hits)


def _use_envs(listing: "Listing") -> None:
    from golf_envs.envs.aec import TurnBasedEnv
    from golf_envs.envs.vector import VectorEnv

    if listing.gymnasium_ids:
        env = VectorEnv(game=listing.name)
        env.step(env.reset(seed=0)[1]["action_mask"].argmax(axis=1))
    if listing.pettingzoo_ids:
        table = TurnBasedEnv(game=listing.name)  # type: ignore[call-arg]
        table.reset(seed=0)
        table.state()
        table.resample(seed=0)


def _use_simulator_and_agents(listing: "Listing", name: str) -> None:
    from golf_envs.agents.cards import shipped_cards
    from golf_envs.agents.loading import make_agent
    from golf_envs.envs.simulator import Simulator
    from golf_envs.games.registry import with_options

    sim = Simulator(name, observation="floats", holes=1)
    positions, player = [sim.start(1, seed=0)], make_agent("random", sim)
    while not positions[-1].over.all():
        positions.append(positions[-1][:])
        sim.step(positions[-1], player.act(*sim.observe(positions[-1]), positions[-1].move_keys))
    late = positions[-_MOVES_FROM_THE_END:][0]
    sim.scores(late)
    sim.imagine(sim.observe(late)[0], 0)
    for path, card in shipped_cards(listing.family).items():
        if not card.misfits(sim.game):
            player = make_agent(path, sim)
            shows = listing.plugin.revealing_options if player.needs_open_stock else {}
            game = with_options(sim.game, shows)
            make_agent(path, game).act(*game.observe(late._records))
