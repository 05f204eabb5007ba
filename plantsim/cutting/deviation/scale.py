"""The one colour scale of the viewer, the report and the coloured file.

It has steps, so that a colour can be read off as a number. Orange against blue, each darker with depth, holds for all
common kinds of colour blindness.
"""

from dataclasses import dataclass
from math import floor, log10

import numpy as np
from numpy.typing import NDArray

GOUGE = ("#fdc171", "#f58a2c", "#d1490f", "#8c1c08")  # shallow to deep
WITHIN = "#dcdedc"
LEFTOVER = ("#9ccbee", "#519fdb", "#2468b8", "#173a82")  # thin to thick
_ROUND = (1.0, 2.0, 5.0, 10.0)


@dataclass(frozen=True)
class Scale:
    steps: tuple[float, ...]  # mm, rising from the tolerance; one for each colour of a side

    def bands(self, values: NDArray[np.floating]) -> NDArray[np.int64]:
        """Indices into `palette`."""
        return np.asarray(len(GOUGE) + np.searchsorted(self.steps, np.abs(values)) * np.sign(values), np.int64)

    @property
    def palette(self) -> NDArray[np.uint8]:
        """Red, green and blue, from the deepest gouge to the thickest leftover."""
        return np.array([list(bytes.fromhex(color[1:])) for color in (*GOUGE[::-1], WITHIN, *LEFTOVER)], np.uint8)

    def legend(self) -> list[tuple[str, str]]:
        """Text and #rrggbb, in the order of `palette`."""
        spans = [f"{low:g} to {high:g}" for low, high in zip(self.steps, self.steps[1:], strict=False)]
        spans.append(f"over {self.steps[-1]:g}")
        gouges = [(f"gouge {span} mm", color) for span, color in zip(spans, GOUGE, strict=True)]
        leftovers = [(f"leftover {span} mm", color) for span, color in zip(spans, LEFTOVER, strict=True)]
        return [*gouges[::-1], (f"within {self.steps[0]:g} mm", WITHIN), *leftovers]


def scale_for(tolerance: float, worst: float) -> Scale:
    """Round steps of about equal ratio, of which the last lies below the worst value if there is room."""
    ratio = max((worst / tolerance) ** (1 / len(GOUGE)), 2.0)
    steps = [tolerance]
    for k in range(1, len(GOUGE)):
        wanted = tolerance * ratio**k
        decade = 10.0 ** floor(log10(wanted))
        choices = [each * decade for each in (*_ROUND, 20.0, 50.0) if each * decade > 1.3 * steps[-1]]
        steps.append(float(f"{min(choices, key=lambda each: abs(log10(each / wanted))):.3g}"))
    return Scale(tuple(steps))
