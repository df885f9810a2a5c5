"""Keeping games: as text files that can be replayed, as animations, and as datasets."""

from golf_envs.recording.animation import write_gif
from golf_envs.recording.history import History
from golf_envs.recording.saved_games import load_game, save_game

__all__ = ["History", "load_game", "save_game", "write_gif"]
