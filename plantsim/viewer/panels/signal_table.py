"""The table of signals. Only the rows in sight cost anything."""

from collections.abc import Sequence

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from plantsim.viewer.panels import faults, forcing, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_DIRECTION, _VALUE, _UNIT = 28.0, 58.0, 44.0


class SignalTable:
    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._filter, self._direction = "", "All"
        self._names = self._list()

    def draw(self) -> None:
        before = self._filter, self._direction
        self._filter = widgets.filter_field(self._filter, "Filter signals", -118)
        for index, direction in enumerate(("All", "In", "Out")):
            imgui.same_line(0, 2 if index else 6)
            if widgets.button(direction, on=direction == self._direction, width=36):
                self._direction = direction
        if changed := before != (self._filter, self._direction):
            self._names = self._list()
        changed |= self._forces()
        state, names = self._state, self._names
        if state.only_forced:
            names = [name for name in names if name in state.snapshot.unforced]
        hint = "Click: plot. Right click: force." if state.source.forcer else "Click one to plot it."
        widgets.write(f"{len(names):,} of {len(state.signals):,} signals. {hint}", widgets.line(), theme.DIM)
        imgui.begin_child("signals")
        if changed:
            imgui.set_scroll_y(0)
        signal_rows(state, names)
        imgui.end_child()

    def _forces(self) -> bool:
        """Says whether the filter was switched. It keeps its line when nothing is forced, so that rows keep still."""
        state, count = self._state, len(self._state.snapshot.unforced)
        if not (count or state.only_forced or state.source.forcer):
            return False
        switched = widgets.button(f"{icons.ICON_FA_LOCK}  Only forced", on=state.only_forced)
        state.only_forced ^= switched
        if state.source.forcer:
            imgui.same_line()
            imgui.begin_disabled(not (count and state.forcer))
            if imgui.button("Release all"):
                state.source.forcer.release(None)
                state.only_forced = False
            imgui.end_disabled()
        return switched

    def _list(self) -> list[str]:
        state = self._state
        return sorted(
            name
            for name in state.signals
            if self._direction in ("All", "In" if name in state.inputs else "Out")
            and widgets.matches(self._filter, state.names_of(name))
        )


def signal_rows(state: ViewState, names: Sequence[str]) -> None:
    for index, area in widgets.rows(len(names)):
        with widgets.scope(names[index]):
            _row(state, names[index], area)


def _row(state: ViewState, name: str, area: Area) -> None:
    signal, value, aliases = state.signals[name], state.snapshot.values.get(name), state.aliases.get(name, ())
    is_input, plotted = name in state.inputs, name in state.plots
    if widgets.row(area):
        state.toggle_plot(name)
    if imgui.is_item_hovered():
        kind = f"{'Input' if is_input else 'Output'} of the plant, {signal.type}: {value} {signal.unit}"
        widgets.tip(
            name,
            kind,
            f"Also called {', '.join(aliases)}" if aliases else "",
            forcing.remark(state, name),
            faults.remark(state, name),
        )
    y, height = area.y, area.height
    faulty = faults.mark(state, name, area)
    forced, corner = forcing.mark(state, name, area), Area(area.x + 3, y, _DIRECTION - 3, height)
    faint = theme.TEXT if forced or faulty else theme.DIM
    if not forcing.lock(state, name, area, corner):
        symbol = icons.ICON_FA_CHART_LINE if plotted else "in" if is_input else "out"
        widgets.write(symbol, corner, theme.ACCENT if plotted else theme.TEXT if faulty else theme.FAINT)
    text = wording.reading(value, signal.type, signal.unit)
    width = widgets.width_of(text)
    shown = Area(area.right - _UNIT - width, y, width, height)
    lit = signal.type == "bool" and bool(value)
    tint = faint if signal.type == "bool" or state.outdated else theme.TEXT
    widgets.write(text, shown, theme.GOOD if lit else tint)
    if signal.type == "bool":
        widgets.fill(Area(shown.right + 6, y + height / 2 - 4, 8, 8), theme.GOOD if lit else theme.HOVER, 4)
    widgets.write(signal.unit, Area(shown.right + 5, y, _UNIT - 5, height), faint)
    taken = _DIRECTION + _UNIT + max(width + 8, _VALUE if signal.type == "float" else 30)
    room = Area(area.x + _DIRECTION, y, area.width - taken, height)
    widgets.write(name, room, theme.ACCENT if plotted else theme.TEXT)
    if aliases and (left := room.width - widgets.width_of(name) - 8) > 24:
        widgets.write(", ".join(aliases), Area(room.right - left, y, left, height), faint)
