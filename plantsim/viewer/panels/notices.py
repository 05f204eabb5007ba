"""What lies over the 3D view: new alarms, the source's status, the legend and the hint."""

from collections.abc import Sequence

from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from plantsim.viewer.panels import fonts, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_MARGIN = 10.0
_HINTS = ("Drag: orbit     Right drag: pan     Wheel: zoom     F1: all keys", "F1: keys")


def draw(state: ViewState, view: Area, legend: Sequence[tuple[str, str]], *, meshing: bool) -> float:
    """Gives the y below the banners."""
    source, y = state.source, view.y
    dead = state.outdated
    if source.stale:
        widgets.fill(view, theme.PANEL, alpha=0.45)
    if alarms := state.new_alarms():
        more = f"   (and {len(alarms) - 1:,} more)" if len(alarms) > 1 else ""
        first = alarms[0]  # which is most often the cause of the others
        text = f"{wording.seconds(first.elapsed, state.layout.cycle)}   {first.event.message}{more}"
        banner = _banner(view, y, icons.ICON_FA_TRIANGLE_EXCLAMATION, text, theme.ALARM_FILL, theme.TEXT)
        if widgets.spot("new alarm", Area(banner.x, y, banner.width - 36, banner.height)):
            state.visit(first)
            state.tab, state.side_open = "Alarms", True
        if widgets.icon("dismiss", icons.ICON_FA_XMARK, Area(view.right - 36, y, 36, 32), theme.TEXT, "Dismiss (D)"):
            state.dismiss_alarms()
        y = banner.bottom
    if status := source.status or ("The plant no longer runs" if dead else ""):
        colors = (theme.WARNING, theme.WELL) if dead else (theme.RAISED, theme.TEXT)
        y = _banner(view, y, icons.ICON_FA_CIRCLE_INFO, status[:1].upper() + status[1:], *colors).bottom
    if dead:
        corners = ImVec2(view.x + 1, y - 1), ImVec2(view.right - 1, view.bottom - 1)
        imgui.get_window_draw_list().add_rect(*corners, theme.packed(theme.WARNING), thickness=3)
    _chips(state, Area(view.x + _MARGIN, y + _MARGIN, view.width / 2, 24), meshing=meshing)
    with widgets.small():
        _legend(view, legend)
        hint = _HINTS[widgets.width_of(_HINTS[0]) + 130 > view.width]
        _plate(hint, view.right - _MARGIN, view.bottom - _MARGIN - 22, 1.0, theme.DIM, view.width, 22)
    if state.note:
        _plate(state.note, view.x + view.width / 2, view.bottom - 76, 0.5, theme.TEXT, view.width - 2 * _MARGIN, 30)
    return y


def _banner(view: Area, y: float, symbol: str, text: str, ground: ImVec4, tint: ImVec4) -> Area:
    """Up to four lines."""
    room, text = max(view.width - 76, 40), widgets.shown(text)
    height = imgui.calc_text_size(text, False, room).y
    area = Area(view.x, y, view.width, min(height, 4 * fonts.SIZE) + 17)
    widgets.fill(area, ground)
    widgets.write(symbol, Area(area.x + 8, y, 24, 32), tint, 0.5)
    clip = ImVec4(area.x, y, area.right, area.bottom - 8)
    draw_list, at = imgui.get_window_draw_list(), ImVec2(area.x + 36, y + 8)
    draw_list.add_text(imgui.get_font(), fonts.SIZE, at, theme.packed(tint), text, room, clip)
    return area


def _plate(text: str, x: float, y: float, align: float, tint: ImVec4, most: float, height: float) -> Area:
    width = min(widgets.width_of(text) + 20, most)
    area = Area(round(x - width * align), y, width, height)
    widgets.fill(area, theme.WELL, 4, 0.88)
    widgets.write(text, Area(area.x + 10, y, width - 20, height), tint)
    return area


def _chips(state: ViewState, place: Area, *, meshing: bool) -> None:
    """Say why the picture is not simply the plant as it stands."""
    y, close = place.y, icons.ICON_FA_XMARK
    if (name := state.camera.following) is not None:
        text = f"Following {name}" if state.stage.has(name) else f"Waiting to follow {name}"
        if widgets.spot("stop following", _plate(f"{text}   {close}", place.x, y, 0, theme.TEXT, place.width, 24)):
            state.camera.follow(None)
        y += 28
    if hidden := sum(name in state.nodes or name in state.snapshot.parts for name in state.appearance.hidden):
        if widgets.spot(
            "unhide", _plate(f"{hidden:,} hidden   {close}", place.x, y, 0, theme.WARNING, place.width, 24)
        ):
            state.show_all()
        y += 28
    if meshing:
        _plate("Cuts are still being drawn", place.x, y, 0, theme.WARNING, place.width, 24)


def _legend(view: Area, legend: Sequence[tuple[str, str]]) -> None:
    width, height = max((widgets.width_of(text) for _, text in legend), default=0) + 34, 17 * len(legend) + 8
    if not legend or width * height > view.width * view.height / 4:  # it would hide what it explains
        return
    area = Area(view.right - _MARGIN - width, view.bottom - _MARGIN - 26 - height, width, height)
    widgets.fill(area, theme.WELL, 4, 0.88)
    for index, (code, text) in enumerate(legend):
        y = area.y + 4 + 17 * index
        widgets.fill(Area(area.x + 8, y + 4, 10, 10), theme.color(code), 2)
        widgets.write(text, Area(area.x + 25, y, width, 17))
