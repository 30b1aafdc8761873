"""The window of the `human` render mode."""

import pygame

from dicefootball.envs.rendering.picture import SIZE, Picture


class Window:
    def __init__(self, fps: int) -> None:
        pygame.display.init()
        self._window: pygame.Window | None = pygame.Window("dicefootball", SIZE)
        self._fps, self._clock = fps, pygame.time.Clock()

    def show(self, picture: Picture) -> None:
        """Once the user has closed the window, play goes on without it."""
        if self._window is None:
            return
        self._window.get_surface().blit(pygame.image.frombuffer(picture.tobytes(), SIZE, "RGB"))
        self._window.flip()
        self._clock.tick(self._fps)
        if any(event.type == pygame.WINDOWCLOSE for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None
