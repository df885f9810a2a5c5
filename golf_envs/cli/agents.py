"""`golf-envs agents`."""

from golf_envs.cli.options import GameOrAll, Json
from golf_envs.cli.terminal import console, print_json


def command(game: GameOrAll = None, as_json: Json = False) -> None:
    """List the shipped agents.

    Example: golf-envs agents kargo
    """
    from rich import box
    from rich.table import Table

    from golf_envs.agents.cards import shipped_cards
    from golf_envs.games.registry import GAMES, find_game

    games = GAMES.values() if game is None else [GAMES[find_game(game)[0].name]]
    families = dict.fromkeys(listing.family for listing in games)
    cards = [card for family in families for card in shipped_cards(family).values()]
    if as_json:
        print_json({"agents": [card.model_dump(mode="json") for card in cards]})
        return
    table = Table("game", "agent", "what it does", box=box.SIMPLE_HEAD, show_edge=False)
    for card in cards:
        purpose = f"Built for {card.purpose()}." if card.built_for else None
        about = " ".join(filter(None, (card.description, purpose, card.result)))
        table.add_row(card.game, card.name, about)
    console().print(table)
