"""Whether the parameters are making up for a trace that is early or late."""

from collections.abc import Sequence

import numpy as np

from plantsim.calibrating.channels import Values, mean_square
from plantsim.calibrating.descent import slopes_at
from plantsim.calibrating.intervals import Interval
from plantsim.calibrating.landscape import Landscape, Steps
from plantsim.calibrating.parameters import OFFSET, Point

_WIDTH = 0.01  # of the stencil, as a share of the range


def hidden_lag(land: Landscape, point: Point, intervals: Sequence[Interval], cycle: float) -> Steps[float | None]:
    """The offset, roughly, with which a signal fits twice as well and a parameter leaves its interval."""
    if land.parameters[-1].name == OFFSET:
        return None
    slopes = yield from slopes_at(land, point, range(land.size), [_WIDTH] * land.size)
    residual = land.residual(point)
    drift = (land.residual(point, cycle) - land.residual(point, -cycle)) / (2 * cycle)
    model = np.column_stack([slopes, drift])
    step = -np.linalg.lstsq(model, residual, rcond=None)[0]
    parts = zip(land.channels, land.by_channel(residual), land.by_channel(residual + model @ step), strict=True)
    better = any(isinstance(each, Values) and mean_square(new) < mean_square(old) / 2 for each, old, new in parts)
    leaves = any(
        (interval.low is not None and share < interval.low) or (interval.high is not None and share > interval.high)
        for interval, share in zip(intervals, point + step[:-1], strict=True)
    )
    return land.given_offset + float(step[-1]) if better and leaves and abs(step[-1]) > cycle / 2 else None
