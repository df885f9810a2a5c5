"""The window of `render_mode="human"`."""

import os

import numpy as np

from golf_envs.render.frames import RENDER_FPS

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame


class Window:
    """Shows frames at the envs' frame rate. With no display, SDL draws off screen.

    Each env has a window of its own. Once the user closes it, play goes on at full speed.
    """

    def __init__(self, title: str) -> None:
        self._title = title
        self._window: pygame.Window | None = None
        self._closed = False
        self._clock = pygame.time.Clock()

    def show(self, frame: np.ndarray) -> None:
        if self._closed:
            return
        picture = pygame.surfarray.make_surface(frame.swapaxes(0, 1))
        if self._window is None:
            pygame.display.init()
            self._window = pygame.Window(self._title, picture.get_size())
        self._window.get_surface().blit(picture, (0, 0))
        self._window.flip()
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self._window:
                self.close()
            elif event.type == pygame.WINDOWCLOSE and event.window is not None:
                pygame.event.post(event)  # Another env's window will want it.
        self._clock.tick(RENDER_FPS)

    def close(self) -> None:
        self._closed = True
        if self._window is not None:
            self._window.destroy()
            self._window = None
