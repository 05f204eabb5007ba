"""The plots of random draws."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations, product
from pathlib import Path

from plantsim.charts import chart, label
from plantsim.sweeping.marks import Scale, finish, mark, panels
from plantsim.sweeping.result import STATUSES, Run, Sweep

_MOST_SETTINGS, _MOST_MEASURES = 6, 6


def _scales(sweep: Sweep) -> tuple[list[Scale], str]:
    note = f" (the first {_MOST_SETTINGS} settings)" * (len(sweep.varied) > _MOST_SETTINGS)
    return [Scale(sweep.runs, name, drawn=True) for name in sweep.varied[:_MOST_SETTINGS]], sweep.scenario + note


def draw_map(sweep: Sweep, path: Path) -> None:
    """Each pair of settings; or the only one against the status."""
    scales, title = _scales(sweep)
    pairs: list[tuple[Scale, Scale | None]] = [*combinations(scales, 2)] or [(scales[0], None)]
    size = (8.0, 5.5 if scales[1:] else 3.0) if len(pairs) == 1 else (13.0, 1 + 3.6 * -(-len(pairs) // 3))
    with chart(path, *size) as figure:
        for axes, (x, y) in zip(panels(figure, len(pairs), 3), pairs, strict=True):
            mark(axes, sweep.runs, x, y or (lambda run: STATUSES.index(run.status)))
            x.name_axis(axes.xaxis)
            if y:
                y.name_axis(axes.yaxis)
            else:
                axes.set_yticks([])
                axes.margins(y=0.4)
        finish(figure, title)


def draw_measures(sweep: Sweep, names: Sequence[str], path: Path) -> None:
    """A row for each measure, and a column for each setting."""
    (scales, title), names = _scales(sweep), names[:_MOST_MEASURES]
    cells = list(product(names, scales))
    with chart(path, max(8.0, 3.8 * len(scales)), 1.4 + 3 * len(names)) as figure:
        for axes, (name, x) in zip(panels(figure, len(cells), len(scales)), cells, strict=True):
            mark(axes, [run for run in sweep.runs if _measure(name, run) is not None], x, partial(_measure, name))
            x.name_axis(axes.xaxis)
            axes.set_ylabel(label(name, 40))
        finish(figure, title)


def _measure(name: str, run: Run) -> float | None:
    return run.measures.get(name)
