"""Pictures of the games, and the window that shows them. They need the [render] extra."""
