"""Drawing with no window."""

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from cnc_bridge.errors import InputError
from plantsim.viewer.drawing.objects import Target, integer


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
