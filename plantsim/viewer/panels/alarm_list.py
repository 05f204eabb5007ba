"""The list of alarms: the newest first, but a recording's in their order."""

from bisect import bisect_left
from collections.abc import Sequence

from imgui_bundle import imgui

from plantsim.snapshots.source import Alarm
from plantsim.viewer.panels import fonts, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_HEIGHT = 62.0


def draw(state: ViewState) -> None:
    alarms, raised = state.source.alarms(), state.raised()
    if not alarms:
        widgets.paragraph("No alarms.")
        return
    replay = state.source.timeline is not None
    widgets.write(f"Click one to {'go to it' if replay else 'select its nodes'}.", widgets.line(26), theme.DIM)
    imgui.begin_child("alarms")
    for position, area in widgets.rows(len(alarms), _HEIGHT):
        index = position if replay else len(alarms) - 1 - position
        with widgets.scope(f"alarm {index}"):
            _row(state, alarms[index], Area(area.x, area.y, area.width, area.height - 4), to_come=index >= raised)
    imgui.end_child()


def mark(alarms: Sequence[Alarm], start: float, end: float, area: Area, alpha: float = 1.0) -> None:
    """Lines across a time axis: one for each point of its width, however many alarms fall on that."""
    per_point, time, index = max(end - start, 1e-9) / area.width, start, -1
    while (index := bisect_left(alarms, time, index + 1, key=lambda alarm: alarm.elapsed)) < len(alarms):
        if alarms[index].elapsed > end:
            break
        at = int((alarms[index].elapsed - start) / per_point)
        widgets.fill(Area(round(area.x) + at - 1, area.y, 2, area.height), theme.ALARM, alpha=alpha)
        time = start + (at + 1) * per_point


def _row(state: ViewState, alarm: Alarm, area: Area, *, to_come: bool) -> None:
    event = alarm.event
    if widgets.row(area, chosen=alarm == state.chosen_alarm):
        state.visit(alarm)
    widgets.tip(event.message, ", ".join(event.nodes))
    tint = theme.DIM if to_come else theme.ALARM
    widgets.fill(Area(area.x, area.y, 3, area.height), theme.FAINT if to_come else tint)
    head = Area(area.x + 10, area.y + 1, area.width - 16, theme.ROW)
    widgets.write(wording.seconds(alarm.elapsed, state.layout.cycle), head, theme.DIM, 1)
    with widgets.strong():
        widgets.write(event.kind.replace("_", " "), Area(head.x, head.y, head.width - 80, head.height), tint)
    message = widgets.shown(event.message)
    end = imgui.get_font().calc_word_wrap_position_python(fonts.SIZE, message, head.width)
    first = message.encode()[:end].decode(errors="ignore")
    for line, text in enumerate((first, message[len(first) :].lstrip())):
        widgets.write(text, Area(head.x, head.bottom + 16 * line, head.width, 16), theme.DIM if to_come else theme.TEXT)
