"""The screenshot that a key saves."""

from itertools import count
from pathlib import Path

from PIL import Image
from pyglet import gl

from cnc_bridge.errors import InputError
from plantsim.atomic import whole_file


def save_screenshot(size: tuple[int, int]) -> Path:
    """Of the bound framebuffer, under the first free name in the working folder."""
    pixels = (gl.GLubyte * (4 * size[0] * size[1]))()
    gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    picture = Image.frombytes("RGB", size, bytes(pixels), "raw", "RGBX", 0, -1)
    path = _claim()
    try:
        with whole_file(path) as file:
            picture.save(file, "PNG")
    except InputError:
        path.unlink(missing_ok=True)
        raise
    return path.absolute()


def _claim() -> Path:
    """Making the file is what takes its name, so two windows never pick the same."""
    numbers = count(1)
    while True:
        path = Path(f"plantsim-{next(numbers):03}.png")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", path) from None
        return path
