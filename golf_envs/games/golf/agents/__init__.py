"""Golf's agents and networks."""
