"""The trace beside the plant before and after the fit, and the cost of every run over each parameter."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from plantsim.calibrating.channels import Channel, Edges, Values, mean_square
from plantsim.calibrating.landscape import Landscape
from plantsim.calibrating.outcome import Calibration, Estimate
from plantsim.calibrating.parameters import Point
from plantsim.calibrating.trial import Course
from plantsim.charts import BLUE, GREEN, GREY, INK, ORANGE, chart, label
from plantsim.traces.trace import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SIGNALS = 8
_STYLES: dict[str, dict[str, Any]] = {
    "before": {"color": ORANGE, "linestyle": "--"},
    "after": {"color": BLUE, "linestyle": "-"},
}


def plot_fit(
    path: Path, title: str, land: Landscape, point: Point, before: Course | None, cycle: float, found: Calibration
) -> None:
    after, offsets = land.course(point), {"before": land.given_offset, "after": land.offset(point)}

    def interest(index: int) -> tuple[bool, float]:
        fit = found.signals[index]
        return fit.explained, -(fit.error_before or 0) / (fit.error_after + land.channels[index].floor)

    shown = sorted(sorted(range(len(land.channels)), key=interest)[:MOST_SIGNALS])
    with chart(path, 12, 1 + 2.5 * len(shown)) as figure:
        some = f" ({len(shown)} of {len(land.channels)} signals)" * (len(shown) < len(land.channels))
        figure.suptitle(label(title) + some + ("" if found.explained else ": the best fit does NOT explain the trace"))
        rows = figure.subplots(len(shown), 2, sharex=True, squeeze=False)
        for index, (left, right) in zip(shown, rows, strict=True):
            channel, fit = land.channels[index], found.signals[index]
            courses = {name: each.values[index] for name, each in (("before", before), ("after", after)) if each}
            _signal(left, channel, courses, offsets, cycle)
            _residuals(right, channel, courses, offsets)
            left.set_title(label(fit.name) + ("" if fit.explained else ": not explained"), loc="left")
        for axes in rows[-1]:
            axes.set_xlabel("time in the trace [s]")
        figure.legend(*rows[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=3, markerscale=3)


def _signal(axes: "Axes", channel: Channel, courses: dict[str, Array], offsets: dict[str, float], cycle: float) -> None:
    series, switched = channel.series, isinstance(channel, Edges)
    axes.plot(series.times, series.values, ".", color=GREY, markersize=3, label="trace")
    for name, values in courses.items():
        times = cycle * np.arange(len(values)) + offsets[name]
        axes.plot(times, values, label=name, drawstyle="steps-mid" if switched else "default", **_STYLES[name])
    for time in channel.left_out if isinstance(channel, Values) else ():
        axes.axvline(time, color=GREY, linestyle=":", linewidth=1)
    axes.set_ylabel(label(series.signal.unit))
    if switched:
        axes.set_yticks([0, 1], ["false", "true"])


def _residuals(axes: "Axes", channel: Channel, courses: dict[str, Array], offsets: dict[str, float]) -> None:
    axes.axhline(0, color=INK, linewidth=0.8)
    sizes = []
    for name, values in courses.items():
        color, mark = _STYLES[name]["color"], "x" if name == "before" else "o"
        if isinstance(channel, Edges):
            axes.plot(channel.times, 1000 * channel.lags(values, offsets[name]), mark, color=color)
        else:
            residual = channel.residual(values, offsets[name])
            axes.plot(channel.series.times, residual, mark, color=color, markersize=2)
            sizes.append(f"{mean_square(residual) ** 0.5:.3g} {name}")
    axes.set_ylabel("ms" if isinstance(channel, Edges) else label(channel.series.signal.unit))
    title = f"trace less simulation: rms {', '.join(sizes)}" if sizes else "each edge: trace less simulation"
    axes.set_title(title, loc="left")


def plot_parameters(path: Path, land: Landscape, estimates: Sequence[Estimate]) -> None:
    points, columns = land.points, min(len(estimates), 3)
    costs = np.array([land.cost(point) for point in points]) - land.cost(land.best)
    rows = -(-len(estimates) // columns)
    with chart(path, 1.5 + 4.5 * columns, 0.8 + 3.6 * rows) as figure:
        figure.suptitle("Every run: those below the line fit the trace")
        for index, (parameter, estimate) in enumerate(zip(land.parameters, estimates, strict=True)):
            axes = figure.add_subplot(rows, columns, index + 1)
            values, fits = np.array([parameter.value(point[index]) for point in points]), costs <= land.threshold
            axes.plot(values[~fits], costs[~fits], "x", color=GREY, markersize=4)
            axes.plot(values[fits], costs[fits], "o", color=BLUE, markersize=4, clip_on=False)
            axes.axhline(land.threshold, color=GREEN, linewidth=1)
            axes.set_yscale("symlog", linthresh=10)
            axes.set_ylim(0, 3 * max(costs.max(), land.threshold))
            if parameter.logarithmic and parameter.high > 30 * parameter.low:
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set_xlabel(label(parameter.name))
            axes.set_ylabel("misfit above the best [chi square]")
            axes.set_title(estimate.status.replace("_", " ") if estimate.value is None else f"{estimate.value:.12g}")
