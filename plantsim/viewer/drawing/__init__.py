"""From a snapshot to pixels, on OpenGL 3.3 core. The code is the same in a window and under EGL."""

import pyglet

pyglet.options.debug_gl = False  # else an error check follows every call; it must be set before pyglet.gl is loaded

from plantsim.viewer.drawing.canvas import Canvas  # noqa: E402
from plantsim.viewer.drawing.renderer import Quality, Renderer  # noqa: E402

__all__ = ["Canvas", "Quality", "Renderer"]
