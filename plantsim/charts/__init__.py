"""The look of every plot, and how one is saved. Matplotlib is imported only when a chart is drawn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnc_bridge.errors import printable
from plantsim.atomic import whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# These stay apart for colour-blind readers. Even so, colour is never all that tells two things apart.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
INK, GREY = "#22262b", "#8a9099"

_STYLE: dict[Any, Any] = {
    "figure.dpi": 130,
    "figure.titleweight": "bold",
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's name is a $
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e3e6ea",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
}


def label(text: str, most: int = 80) -> str:
    """A user's text, fit for a title, an axis or a legend, which would drop an entry that starts with `_`."""
    text = printable(text if len(text) <= most else text[: most - 3] + "...")
    return f" {text}" if text.startswith("_") else text


@contextmanager
def chart(path: Path, width: float = 8.0, height: float = 5.0) -> Iterator["Figure"]:
    """A figure of that many inches, which replaces `path` if the block ends well. The suffix names the format.

    It needs no display, and neither reads nor changes the style of a program's own plots.
    """
    from cycler import cycler
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context([_STYLE | {"axes.prop_cycle": cycler(color=SERIES)}], after_reset=True):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        with whole_file(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure.savefig(file, format=path.suffix[1:].lower() or "png")
