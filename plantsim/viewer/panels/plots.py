"""Plots of the chosen signals over one time axis: a chart for each unit, and a lane for each boolean."""

from math import inf

import numpy as np
from imgui_bundle import ImVec2, imgui, implot
from imgui_bundle import icons_fontawesome_6 as icons

from plantsim.viewer.panels import alarm_list, curves, forcing, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.time_range import TimeRange
from plantsim.viewer.panels.traces import Traces
from plantsim.viewer.panels.widgets import Area

_LINE, _CHART, _FOOT, _GAP = 20.0, 44.0, 26.0, 4.0  # heights; a chart's is its least
_SCALE = 52.0  # the width of the numbers beside a chart
_SPANS = (("1 s", 1.0), ("10 s", 10.0), ("1 min", 60.0))
_BARE = implot.Flags_.canvas_only | implot.Flags_.no_inputs | implot.Flags_.no_frame


class Plots:
    def __init__(self, state: ViewState) -> None:
        self._state = state
        self.range = TimeRange(state)
        self.traces = Traces(state.source)
        self._colors: dict[str, int] = {}
        self._pointed: float | None = None  # the time under the mouse

    def height(self, room: float) -> float:
        """That shows every chart well, and leaves most of the room to the view."""
        least = sum(self._least(group) + _GAP + 16 * (not self._is_lane(group)) for group in self._groups())
        return min(max(least + _FOOT + 12, room * 0.22 if self._state.plots else 60.0), room * 0.42)

    def draw(self, area: Area) -> None:
        state = self._state
        self._forget()
        if not (groups := self._groups()):
            widgets.write("Click a signal in the Signals tab to plot it here.", area, theme.DIM, 0.5)
            return
        self.range.keep_up()
        imgui.begin_child("charts", ImVec2(0, area.height - _FOOT - 8))
        origin, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        legend = round(min(max(max(map(widgets.width_of, state.plots)) + 130, 200), room.x * 0.46, 420))
        charts = Area(origin.x + legend + _SCALE, origin.y, max(room.x - legend - _SCALE, 20.0), room.y)
        spare = max(room.y - sum(self._least(group) + _GAP for group in groups), 0.0)
        share = spare // max(sum(not self._is_lane(group) for group in groups), 1)
        heights = [self._least(group) + share * (not self._is_lane(group)) for group in groups]
        charts = Area(charts.x, charts.y, charts.width, sum(heights) + _GAP * (len(groups) - 1))
        self._pointed = self.range.steer(charts)
        ticks = wording.ticks(self.range.start, self.range.end, charts.width / 70)
        y = origin.y
        for group, height in zip(groups, heights, strict=True):
            with widgets.scope(group[0]):
                self._chart(group, Area(charts.x, y, charts.width, height), [time for time, _ in ticks])
            for index, name in enumerate(group):
                with widgets.scope(name):
                    self._key(name, Area(origin.x, y + index * _LINE, legend, _LINE))
            y += height + _GAP
        alarm_list.mark(state.source.alarms(), self.range.start, self.range.end, charts, 0.5)
        for time, tint in (
            (self._pointed, theme.DIM),
            (state.snapshot.elapsed if state.source.timeline else None, theme.TEXT),
        ):
            if time is not None and self.range.start <= time <= self.range.end:
                widgets.fill(Area(round(self.range.x(time, charts)), charts.y, 1, charts.height), tint)
        imgui.end_child()
        self._foot(Area(origin.x, area.bottom - _FOOT, charts.right - origin.x, _FOOT - 3), charts, ticks)

    def _forget(self) -> None:
        """A signal keeps its colour for as long as it is plotted."""
        plots = self._state.plots
        self.traces.keep(plots)
        self._colors = {name: tint for name, tint in self._colors.items() if name in plots}
        for group in self._groups():
            for name in (name for name in group if name not in self._colors):
                beside, used = [self._colors.get(other) for other in group], list(self._colors.values())
                self._colors[name] = min(range(len(theme.CURVES)), key=lambda k: (beside.count(k), used.count(k)))

    def _groups(self) -> list[list[str]]:
        groups: dict[tuple[bool, str, str], list[str]] = {}
        for name in self._state.plots:
            signal = self._state.signals[name]
            groups.setdefault((signal.type == "bool", signal.unit, "" if signal.unit else name), []).append(name)
        return sorted(groups.values(), key=self._is_lane)

    def _is_lane(self, group: list[str]) -> bool:
        return self._state.signals[group[0]].type == "bool"

    def _least(self, group: list[str]) -> float:
        return _LINE if self._is_lane(group) else max(_CHART, len(group) * _LINE)

    def _chart(self, group: list[str], area: Area, times: list[float]) -> None:
        columns = max(round(area.width * imgui.get_io().display_framebuffer_scale.x), 1)
        wanted = self.range.start, min(self.range.end, self.range.known)
        drawn = [self.traces.read(name, *wanted, columns) for name in group]
        lane = self._is_lane(group)
        low, high = (-0.15, 1.2) if lane else curves.bounds([curve.ys for curve in drawn])
        widgets.fill(area, theme.WELL)
        for time in times:
            widgets.fill(Area(round(self.range.x(time, area)), area.y, 1, area.height), theme.LINE, alpha=0.6)
        whole = self._state.signals[group[0]].type == "int"
        for value, text in () if lane else wording.scale(low, high, area.height / 18, whole=whole):
            y = round(area.bottom - (value - low) / (high - low) * area.height)
            widgets.fill(Area(area.x, y, area.width, 1), theme.LINE, alpha=0.6)
            y = min(max(y - 6, round(area.y)), round(area.bottom) - 12)
            with widgets.small():
                widgets.write(text, Area(area.x - _SCALE, y, _SCALE - 4, 12), theme.DIM, 1)
        for start, end in {gap for curve in drawn for gap in curves.gaps(curve.xs, curve.ys) if gap[1] > gap[0]}:
            left, right = self.range.x(start, area), self.range.x(end, area)
            widgets.fill(gap := Area(left, area.y, max(right - left, 1), area.height), theme.WARNING, alpha=0.22)
            if gap.width > 60:
                widgets.write("no data", gap, theme.WARNING, 0.5)
        if (share := min(curve.share for curve in drawn)) < 1:
            widgets.write(f"reading {int(share * 100)} %", area, theme.WARNING, 0.5)
        imgui.set_cursor_screen_pos(ImVec2(area.x, area.y))
        if not implot.begin_plot("##chart", ImVec2(area.width, area.height), _BARE):
            return
        implot.setup_axes("", "", implot.AxisFlags_.no_decorations, implot.AxisFlags_.no_decorations)
        implot.setup_axes_limits(self.range.start, self.range.end, low, high, implot.Cond_.always)
        for index, (name, curve) in enumerate(zip(group, drawn, strict=True)):
            tint = theme.CURVES[self._colors[name]]
            if lane and len(curve.xs):
                shade = implot.Spec(fill_color=tint, fill_alpha=0.3)
                implot.plot_shaded("##lit", curve.xs, np.nan_to_num(curve.ys), 0.0, shade)
            if len(curve.xs):
                implot.plot_line(f"##{index}", curve.xs, curve.ys, implot.Spec(line_color=tint, line_weight=1.5))
        implot.end_plot()

    def _key(self, name: str, area: Area) -> None:
        state, curve = self._state, self.traces.latest[name]
        signal, value = state.signals[name], state.snapshot.values.get(name)
        if self._pointed is not None:
            value = curves.value_at(curve.times, curve.values, self._pointed)
        else:
            forcing.mark(state, name, area)
        text = wording.with_unit(value, signal)
        widgets.write(text, Area(area.x, area.y, area.width - 6, area.height), align=1)
        room = Area(area.x + 20, area.y, area.width - 34 - widgets.width_of(text), area.height)
        widgets.label(name, room, theme.CURVES[self._colors[name]])
        if widgets.icon("remove", icons.ICON_FA_XMARK, Area(area.x, area.y, 16, area.height), theme.FAINT, "Remove"):
            state.toggle_plot(name)

    def _foot(self, area: Area, charts: Area, ticks: list[tuple[float, str]]) -> None:
        with widgets.small():
            pointed = inf if self._pointed is None else min(self.range.x(self._pointed, charts), charts.right - 36)
            for time, text in ticks:
                x, half = self.range.x(time, charts), widgets.width_of(f"{text} s") / 2
                if abs(x - pointed) > 40 + half:
                    widgets.write(f"{text} s", Area(min(x - half, charts.right - 2 * half), area.y, 99, 16), theme.DIM)
            if self._pointed is not None:
                label = Area(pointed - 36, area.y, 72, 16)
                widgets.fill(label, theme.HOVER, 3)
                widgets.write(wording.seconds(self._pointed, self._state.layout.cycle), label, align=0.5)
            imgui.set_cursor_screen_pos(ImVec2(area.x, area.y))
            for text, span in (*_SPANS, ("All", None)):
                if widgets.button(text, on=self.range.span == span):
                    self.range.choose(span)
                imgui.same_line(0, 2)
            if self.range.left_behind and widgets.button("Now", on=True):
                self.range.catch_up()
