"""A folder a game, and the registry through which shared code finds them."""
