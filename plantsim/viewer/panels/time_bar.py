"""The bar below the view: time, speed, and the scrub bar of a replay."""

from bisect import bisect_left

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from plantsim.snapshots.source import SPEEDS, Clock, Timeline
from plantsim.viewer.panels import alarm_list, keys, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_SQUARE = 30.0
_ACHIEVED = 112.0
_SPEED = 150.0
_SNAP = 4.0  # points from an alarm's mark, within which a click means that alarm


def draw(state: ViewState, area: Area) -> None:
    source, snapshot, cycle = state.source, state.snapshot, state.layout.cycle
    clock, timeline = source.clock, source.timeline
    left, right = area.x + 12, area.right - 10 - _ACHIEVED
    widgets.write(_achieved(state), Area(right, area.y, _ACHIEVED, area.height), theme.DIM, 1)
    if clock:
        imgui.set_cursor_screen_pos(ImVec2(area.x + 10, area.y + 8))
        _buttons(state, clock)
        left, right = imgui.get_item_rect_max().x + 12, right - _SPEED
        imgui.set_cursor_screen_pos(ImVec2(right, area.y + 8))
        _speed(state, clock)
    with widgets.strong():
        time = wording.seconds(snapshot.elapsed, cycle)
        room = widgets.width_of(wording.seconds(timeline.end, cycle) if timeline else time)
        widgets.write(time, Area(left, area.y, room, area.height), align=1)
    left += room + 6
    remarks = [f"/ {wording.seconds(timeline.end, cycle)}"] if timeline else []
    if not timeline and abs(snapshot.elapsed - snapshot.time) > cycle / 2:
        remarks.append(f"({wording.seconds(snapshot.time, cycle)} since the reset)")
    remark = " ".join(remarks)
    widgets.write(remark, Area(left, area.y, right - left, area.height), theme.DIM)
    left += widgets.width_of(remark) + 16
    if timeline:
        _scrub(state, timeline, Area(left, area.y + 4, max(right - left - 16, 10), area.height - 8))
    elif not clock and not source.ended and widgets.width_of(keys.no_clock(state)) < right - left:
        widgets.write(keys.no_clock(state), Area(left, area.y, right - left, area.height), theme.FAINT, 1)


def _achieved(state: ViewState) -> str:
    clock, achieved = state.source.clock, state.pace.achieved
    if state.source.stale and not state.source.timeline:
        return "speed unknown"
    if state.source.ended:
        return "ended"
    if clock and clock.paused:
        return "paused"
    if achieved is None:
        return "" if state.pace.moving or state.source.timeline else "standing"
    return f"running at {wording.achieved(achieved)}"


def _buttons(state: ViewState, clock: Clock) -> None:
    if state.source.timeline:
        for key, symbol in (("Home", icons.ICON_FA_BACKWARD_FAST), (",", icons.ICON_FA_BACKWARD_STEP)):
            keys.button(state, key, symbol, width=_SQUARE)
            imgui.same_line(0, 3)
    standing = clock.paused or state.source.ended
    keys.button(state, "Space", icons.ICON_FA_PLAY if standing else icons.ICON_FA_PAUSE, on=True, width=40)
    imgui.same_line(0, 3)
    keys.button(state, ".", icons.ICON_FA_FORWARD_STEP, width=_SQUARE)


def _speed(state: ViewState, clock: Clock) -> None:
    keys.button(state, "-", icons.ICON_FA_MINUS, width=26)
    imgui.same_line(0, 3)
    imgui.begin_disabled(bool(keys.no_clock(state)))
    if widgets.button(f"{wording.speed(clock.speed)}###Speed", width=_SPEED - 64):
        imgui.open_popup("speeds")
    imgui.end_disabled()
    widgets.tip("The speed asked for", keys.no_clock(state))
    corner = imgui.get_item_rect_min()
    imgui.same_line(0, 3)
    keys.button(state, "+", icons.ICON_FA_PLUS, width=26)
    if imgui.is_popup_open("speeds"):
        imgui.set_next_window_pos(ImVec2(corner.x, corner.y - 4), 0, ImVec2(0, 1))
    if imgui.begin_popup("speeds"):
        for speed in reversed(SPEEDS):
            if imgui.menu_item(wording.speed(speed), "", speed == clock.speed)[0]:
                state.set_speed(speed)
        imgui.end_popup()


def _scrub(state: ViewState, timeline: Timeline, area: Area) -> None:
    per_point = max(timeline.end, 1e-9) / area.width  # s
    middle = area.y + area.height / 2
    widgets.spot("scrub", Area(area.x - 6, area.y, area.width + 12, area.height))
    pointed = min(max(imgui.get_mouse_pos().x - area.x, 0.0), area.width) * per_point
    alarms = state.source.alarms()
    near = bisect_left(alarms, pointed - _SNAP * per_point, key=lambda alarm: alarm.elapsed)
    alarm = alarms[near] if near < len(alarms) and alarms[near].elapsed <= pointed + _SNAP * per_point else None
    if imgui.is_item_activated() and alarm:
        state.visit(alarm)
    elif imgui.is_item_activated() or (imgui.is_item_active() and imgui.is_mouse_dragging(0, 1.0)):
        state.seek(pointed)
    elif imgui.is_item_hovered() and not imgui.is_item_active():
        time = wording.seconds(alarm.elapsed if alarm else pointed, state.layout.cycle)
        widgets.tooltip(time, alarm.event.message if alarm else "")
    done = min(state.snapshot.elapsed / per_point, area.width)
    widgets.fill(Area(area.x, middle - 2, area.width, 4), theme.HOVER, 2)
    widgets.fill(Area(area.x, middle - 2, done, 4), theme.ACCENT, 2)
    alarm_list.mark(alarms, 0.0, timeline.end, Area(area.x, middle - 10, area.width, 20))
    imgui.get_window_draw_list().add_circle_filled(ImVec2(area.x + done, middle), 6, theme.packed(theme.TEXT))
