"""The plots of a grid: where it passes, the limits, and the measures."""

from collections.abc import Sequence
from itertools import pairwise
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from plantsim.charts import BLUE, GREY, INK, ORANGE, SERIES, chart, label
from plantsim.sweeping.limits import changing, grouped, limited_setting
from plantsim.sweeping.marks import LOOKS, Scale, finish, mark, panels
from plantsim.sweeping.result import STATUSES, Limit, Run, Sweep
from plantsim.sweeping.values import described, shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 12
_BOUNDARY = "boundary, drawn halfway"  # between two runs, of which nothing more is known
_NOTES = {
    "all_pass": "all pass",
    "all_fail": "all fail",
    "not_monotonic": "no single\nlimit",
    "incomplete": "not\nknown",
}


def _roles(sweep: Sweep) -> tuple[str, list[str]]:
    """The setting whose limit is sought, and the others."""
    names = changing(sweep.runs) or list(sweep.varied[-1:])
    main = limited_setting(sweep.runs) or names[-1]
    return main, [name for name in names if name != main]


def _facets(sweep: Sweep, names: Sequence[str]) -> tuple[list[list[Run]], str]:
    groups = grouped(sweep.runs, names)
    return groups[:MOST_PANELS], f" (the first {MOST_PANELS} of {len(groups)})" * (len(groups) > MOST_PANELS)


def _size(count: int) -> tuple[float, float]:
    return (8.0, 5.5) if count == 1 else (4.6 * min(count, 3), 1 + 3.8 * -(-count // 3))


def _edges(places: Sequence[float]) -> list[float]:
    if len(places) == 1:
        return [places[0] - 0.5, places[0] + 0.5]
    middles = [(low + high) / 2 for low, high in pairwise(places)]
    return [2 * places[0] - middles[0], *middles, 2 * places[-1] - middles[-1]]


def draw_map(sweep: Sweep, path: Path) -> None:
    main, others = _roles(sweep)
    x, y = (Scale(sweep.runs, others[-1]), Scale(sweep.runs, main)) if others else (Scale(sweep.runs, main), None)
    facets, note = _facets(sweep, others[:-1])
    with chart(path, *(_size(len(facets)) if y else (8.0, 2.4))) as figure:
        for axes, runs in zip(panels(figure, len(facets), 3), facets, strict=True):
            _cells(axes, runs, x, y)
            mark(axes, runs, x, y or (lambda _: 0))
            x.name_axis(axes.xaxis, every_value=True)
            if y:
                y.name_axis(axes.yaxis, every_value=True)
            else:
                axes.set_yticks([])
            axes.set_title(label(described({name: runs[0].settings[name] for name in others[:-1]}), 50))
        finish(figure, sweep.scenario + note)


def _cells(axes: "Axes", runs: Sequence[Run], x: Scale, y: Scale | None) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.colors import ListedColormap

    columns, rows = ({place: i for i, place in enumerate(places)} for places in (x.places, y.places if y else [0]))
    across, up = _edges(list(columns)), _edges(list(rows))
    codes = np.zeros((len(rows), len(columns)), int)
    for run in runs:
        codes[rows[y(run) if y else 0], columns[x(run)]] = STATUSES.index(run.status)
    colours = ListedColormap([LOOKS[status]["color"] for status in STATUSES])
    axes.grid(False)
    axes.pcolormesh(across, up, codes, cmap=colours, vmin=0, vmax=len(STATUSES), alpha=0.16)
    # Only between a pass (0) and a fail (1): beside a run without a verdict, the boundary is not known.
    lines = [[(across[c], up[r + 1]), (across[c + 1], up[r + 1])] for r, c in np.argwhere(codes[1:] + codes[:-1] == 1)]
    beside = np.argwhere(codes[:, 1:] + codes[:, :-1] == 1)
    lines += [[(across[c + 1], up[r]), (across[c + 1], up[r + 1])] for r, c in beside]
    if lines:
        axes.add_collection(LineCollection(lines, color=INK, linewidth=2, capstyle="round", label=_BOUNDARY))


def draw_limits(sweep: Sweep, path: Path) -> None:
    main, others = _roles(sweep)
    x, y = Scale(sweep.runs, others[-1]), Scale(sweep.runs, main)
    facets, note = _facets(sweep, others[:-1])
    with chart(path, *_size(len(facets))) as figure:
        for axes, runs in zip(panels(figure, len(facets), 3), facets, strict=True):
            fixed = {name: runs[0].settings[name] for name in others[:-1]}
            limits = [limit for limit in sweep.limits if all(limit.where[name] == fixed[name] for name in fixed)]
            _brackets(axes, sorted(limits, key=lambda limit: x.at(limit.where[x.name])), x, y)
            x.name_axis(axes.xaxis, every_value=True)
            y.name_axis(axes.yaxis)
            axes.set_title(label(described(fixed), 50))
        finish(figure, f"The limit of {main}{note}")


def _brackets(axes: "Axes", limits: Sequence[Limit], x: Scale, y: Scale) -> None:
    """The limit is drawn only where there is one. Elsewhere a column shows what passed, and says why."""
    places = [x.at(limit.where[x.name]) for limit in limits]
    low, high, edges = y.places[0], y.places[-1], _edges(x.places)
    for kind in {limit.kind for limit in limits} & {"upper", "lower"}:
        passes = [y.at(limit.passes) if limit.kind == kind else nan for limit in limits]
        fails = [y.at(limit.fails) if limit.kind == kind else nan for limit in limits]
        joined = "-" if x.numeric else ""
        axes.plot(places, passes, f"o{joined}", color=BLUE, label="nearest pass", zorder=3)
        axes.plot(places, fails, "x", color=ORANGE, label="nearest fail", zorder=3)
        axes.vlines(places, passes, fails, color=GREY, linewidth=2, label="the limit lies between")
    placed, extra = list(zip(places, limits, strict=True)), 0.003 * (high - low)  # so that a single value shows too
    spans = [(place, span) for place, limit in placed for span in limit.spans if span.status == "passed"]
    if bars := [(place, y.at(span.low) - extra, y.at(span.high) + extra) for place, span in spans]:
        axes.vlines(*np.transpose(bars), color=BLUE, linewidth=7, alpha=0.2, capstyle="round", label="passes")
    for place, limit in placed:
        if limit.kind in _NOTES and len(limits) <= 2 * MOST_PANELS:
            axes.text(place, high + 0.03 * (high - low), _NOTES[limit.kind], ha="center", va="bottom", size=8)
        elif limit.passes is not None and len(limits) <= MOST_PANELS:
            spot = place, y.at(limit.passes)
            axes.annotate(shown(limit.passes), spot, (8, -11), textcoords="offset points", color=BLUE)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(low - 0.05 * (high - low), high + 0.13 * (high - low)))


def draw_measures(sweep: Sweep, names: Sequence[str], path: Path) -> None:
    from matplotlib import colormaps

    main, others = _roles(sweep)
    x, lines, names = Scale(sweep.runs, main), grouped(sweep.runs, others), names[:MOST_PANELS]
    few = len(lines) <= MOST_PANELS
    shades = SERIES if len(lines) <= len(SERIES) else colormaps["viridis"](np.linspace(0, 0.9, len(lines)))
    with chart(path, *_size(len(names))) as figure:
        for axes, name in zip(panels(figure, len(names), 3), names, strict=True):
            for runs, shade in zip((sorted(runs, key=x) for runs in lines if few), shades, strict=False):
                heights = [nan if (value := run.measures.get(name)) is None else value for run in runs]
                text = label(described({other: runs[0].settings[other] for other in others}), 50)
                axes.plot([*map(x, runs)], heights, "-" if x.numeric else ":", color=shade, label=text or None)
            measured = [run for run in sweep.runs if run.measures.get(name) is not None]
            mark(axes, measured, x, lambda run, name=name: run.measures[name], INK if few else None)  # type: ignore[misc]
            x.name_axis(axes.xaxis)
            axes.set_ylabel(label(name, 40))
        finish(figure, sweep.scenario)
