"""What is written on a picture that has no panels: the simulated time, and the legend."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cnc_bridge.errors import printable
from plantsim.viewer.video import Pixels

_LINES = 36  # that would fill the frame's height
_SMALLEST = 10  # pixels
_PLATE, _INK = (24, 27, 32), (240, 242, 245)


def stamped(pixels: Pixels, elapsed: float, speed: float, remark: str = "") -> Pixels:
    """In slow motion the time has a digit more. The plate is sized for noughts, so that it does not flicker."""
    pace = "" if speed == 1 else f"{speed:g}x" if speed > 1 or (1 / speed) % 1 else f"1/{1 / speed:g}x"
    text = "    ".join(filter(None, (f"{elapsed:.{2 if speed >= 1 else 3}f} s", pace, printable(remark))))
    height, width, _ = pixels.shape
    size = max(_SMALLEST, height // _LINES)
    font, margin = _font(size), size // 2
    length = font.getlength("".join("0" if letter.isdigit() else letter for letter in text))
    plate = Image.new("RGB", (min(int(length) + 2 * margin, width - 2 * margin), size + margin), _PLATE)
    ImageDraw.Draw(plate).text((margin, plate.height / 2), text, _INK, font, anchor="lm")
    frame = pixels.copy()
    frame[-margin - plate.height : -margin, -margin - plate.width : -margin] = np.asarray(plate)
    return frame


def with_legend(pixels: Pixels, legend: Sequence[tuple[str, str]]) -> Pixels:
    """At the top left, a line for each colour and its meaning."""
    size = max(_SMALLEST, len(pixels) // _LINES * 3 // 4)
    font, margin, line = _font(size), size // 2, size * 3 // 2
    picture = Image.fromarray(pixels)
    pen = ImageDraw.Draw(picture)
    for index, (color, meaning) in enumerate(legend):
        text, top = printable(meaning), margin + index * line
        pen.rectangle((margin, top, 2 * margin + line + font.getlength(text), top + line), _PLATE)
        pen.rectangle((2 * margin, top + margin, line, top + line - margin), color)
        pen.text((margin + line, top + line / 2), text, _INK, font, anchor="lm")
    return np.array(picture)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
