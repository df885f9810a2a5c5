"""What a report on Golf must say of its deals."""

from collections.abc import Iterator

from golf_envs.games.golf.analysis.best_play import most_solved, shipped_suite, solved_deals
from golf_envs.games.golf.rules.game import Golf, GolfGame
from golf_envs.games.golf.rules.size import FULL_SIZE


def deal_notes(game: GolfGame, episodes: int) -> Iterator[str]:
    if game.distinct_episodes:
        listed, each = len(game.packs), game.holes * int(game.settings["packs_a_hole"][0])
        if listed < each:
            yield f"An episode takes {each} deals and the list has {listed}, so it repeats some."
        elif listed % each and episodes >= game.distinct_episodes:
            yield (
                f"An episode takes {each} deals, which leaves the last {listed % each} of the "
                f"list's {listed:,} unplayed."
            )
    if isinstance(game, Golf) and not game.open_stock and (reason := _why_no_gap(game, episodes)):
        yield f"There is no gap, since {reason}."


def _why_no_gap(game: Golf, episodes: int) -> str | None:
    """None if there is one, or if nothing suggests it: a full-size deal takes seconds to solve."""
    if shipped_suite(game):
        return None
    if game.size != FULL_SIZE:
        if episodes <= (most := most_solved(game)):
            return None
        fewer = f"play at most {most:,} episodes, or " * bool(most)
        return f"solving these episodes would take too long; {fewer}ask for regret"
    deals, solved = game.options.get("deals"), len(solved_deals())
    if not deals or (min if game.shuffle_stock else max)(deals) > solved:
        return None
    return (
        f"optima are shipped only for deals 1 to {solved:,}, played as one strict hole with "
        "shuffle_stock and no stock_bonus"
    )
