"""Drawing with no window."""

import numpy as np
import pyglet
from numpy.typing import NDArray
from pyglet import gl

from cnc_bridge.errors import InputError
from plantsim.viewer.drawing.objects import Target, integer


def offscreen_context() -> "pyglet.window.BaseWindow":
    """A hidden window, whose context is current until it is closed. With pyglet's `headless` option it is EGL's."""
    config = gl.Config(major_version=3, minor_version=3, forward_compatible=True)  # type: ignore[abstract]
    window: pyglet.window.BaseWindow = pyglet.window.Window(16, 16, visible=False, config=config)
    return window


class Canvas(Target):
    """It is bound when it has been made."""

    def __init__(self, size: tuple[int, int]) -> None:
        if max(size) > (most := integer(gl.GL_MAX_TEXTURE_SIZE)):
            raise InputError(f"this OpenGL draws pictures of at most {most} pixels a side, not {size[0]} x {size[1]}")
        super().__init__(size, depth=False)

    def pixels(self) -> NDArray[np.uint8]:
        """Red, green and blue for each row and column, from the top left."""
        width, height = self.size
        pixels = np.empty((height, width, 4), np.uint8)
        self.bind()
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])
