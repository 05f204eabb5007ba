"""Forced signals: their mark, their count, and the menu that forces and releases one."""

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from cnc_bridge.plant import Value
from plantsim.snapshots.source import Forcer
from plantsim.viewer.panels import faults, number_field, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_MENU = "force menu"
_BUTTON = 64.0


def mark(state: ViewState, name: str, area: Area) -> bool:
    """Colour what shows a signal, if that is forced."""
    if forced := name in state.snapshot.unforced:
        widgets.fill(Area(area.x, area.y + 1, area.width, area.height - 2), theme.FORCED, 3)
    return forced


def remark(state: ViewState, name: str) -> str:
    if (behind := state.snapshot.unforced.get(name)) is None:
        return ""
    return f"Forced. Otherwise it would be {wording.with_unit(behind, state.signals[name])}"


def badge(state: ViewState, x: float, area: Area) -> float:
    """The count, in the top bar. Gives the x at which the bar goes on."""
    if not (count := len(state.snapshot.unforced)):
        return x
    clicked, x = widgets.plate("forced", f"{icons.ICON_FA_LOCK}  {count:,} FORCED", x, area, theme.FORCED)
    widgets.tip("List the forced signals")
    if clicked:
        state.tab, state.side_open, state.only_forced = "Signals", True, True
    return x


def lock(state: ViewState, name: str, row: Area, place: Area) -> bool:
    """A row's lock, which opens the menu as a right click does. Says whether it is drawn."""
    forcer, forced, pointed = state.forcer, name in state.snapshot.unforced, widgets.hovered(row)
    if forcer:
        if widgets.spot("lock", place) or (pointed and imgui.is_mouse_clicked(1)):
            imgui.open_popup(_MENU)
        widgets.tip("Force or release")
        if imgui.is_popup_open(_MENU):  # clear of the row, on the side that has more room
            above = row.y > imgui.get_io().display_size.y / 2
            imgui.set_next_window_pos(ImVec2(row.x, row.y if above else row.bottom), pivot=ImVec2(0, above))
        if imgui.begin_popup(_MENU):
            _menu(state, forcer, name)
            imgui.end_popup()
    if shown := forced or bool(forcer and pointed):
        widgets.write(icons.ICON_FA_LOCK if forced else icons.ICON_FA_LOCK_OPEN, place, align=0.3)
    return shown


def _menu(state: ViewState, forcer: Forcer, name: str) -> None:
    signal, value, forced = state.signals[name], state.snapshot.values[name], name in state.snapshot.unforced
    widgets.paragraph(f"Force {name} to", theme.TEXT, 320)
    chosen: Value | None = None
    if signal.type == "bool":
        for word, each in (("On", True), ("Off", False)):
            chosen = each if widgets.button(word, on=forced and value == each, width=_BUTTON) else chosen
            imgui.same_line()
    else:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        chosen = number_field.for_signal(state, signal, f"{value:.10g}")
        imgui.same_line()
        widgets.paragraph(signal.unit, wrap=-1)
        imgui.same_line()
    imgui.begin_disabled(not forced)
    if released := imgui.button("Release"):
        forcer.release(name)
    imgui.end_disabled()
    if faults.kinds_of(state, name):
        imgui.same_line()
        if imgui.button(f"{faults.SYMBOL}  Fault"):
            state.fault_targets = (name,)
    if forced:
        widgets.paragraph(remark(state, name), wrap=320)
    if chosen is not None:
        forcer.force(name, chosen)
    if released or state.fault_targets or chosen is not None or imgui.is_key_pressed(imgui.Key.escape):
        imgui.close_current_popup()
