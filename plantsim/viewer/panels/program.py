"""The program's text round the present line, and the figures of the cut."""

from math import degrees

from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from plantsim.cutting.tool import Tool
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.snapshots.source import Alarm
from plantsim.viewer.listing import Line, Listing, alarm_line, listing_of, present_line
from plantsim.viewer.panels import theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_ROW = 18.0
_LABEL, _BAR = 48.0, 10.0
_NOTCH = 3  # lines, for one notch of the wheel


class ProgramPanel:
    """It scrolls by whole lines of its own, since ImGui's floats cannot tell apart the rows of a million."""

    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._files = state.layout.program.files if state.layout.program else ()
        self._alarmed: tuple[object, dict[Line, Alarm]] = None, {}

    def draw(self, area: Area) -> None:
        state = self._state
        present = present_line(state.layout, state.snapshot)
        file, middle = state.held_line or present or (0, 1)
        listing = listing_of(self._files[file]) if file < len(self._files) else None
        x, width = area.x + 12, area.width - 22
        self._title(Area(x, area.y + 2, width, 28), file, present, listing)
        y = area.y + 32
        for caption, text in self._figures():
            widgets.write(caption, Area(x, y, _LABEL, 20), theme.DIM)
            widgets.label(text, Area(x + _LABEL, y, width - _LABEL, 20), align=1)
            y += 20
        text_area = Area(area.x + 6, y + 8, area.width - 12, max(area.bottom - y - 14, _ROW))
        widgets.fill(text_area, theme.WELL, 4)
        if listing:
            self._text(text_area, listing, (file, min(middle, len(listing))), present)
        else:
            why = "Its text is not at hand" if self._files else "The program is in the controller"
            widgets.write(why, Area(text_area.x, text_area.y, text_area.width, 40), theme.DIM, 0.5)

    def _title(self, area: Area, file: int, present: Line | None, listing: Listing | None) -> None:
        where = f"line {present[1]:,}" if present and present[0] == file else ""
        where += f" of {len(listing):,}" if where and listing else ""
        widgets.write(where, area, theme.DIM, 1)
        with widgets.strong():
            name = self._files[file].name if file < len(self._files) else "Program"
            widgets.label(name, Area(area.x, area.y, area.width - widgets.width_of(where) - 4, area.height))

    def _figures(self) -> list[tuple[str, str]]:
        """The spindle's are the plant's own, whatever is forced."""
        layout, snapshot, place = self._state.layout, self._state.snapshot, self._state.snapshot.place
        unit = "inch" if layout.units == "inch" else "mm"
        feed = []
        if place:
            feed.append(("Feed", f"{place.feed * 60 / METRES_PER_UNIT[unit]:,.{int(unit == 'inch')}f} {unit}/min"))
        if (mill := layout.mill) is None:
            return [("Tool", f"T{place.tool}" if place and place.tool else "none"), *feed]
        values = snapshot.actual(layout.outputs)
        number, speed, force, power = (
            values.get(f"{mill.device}.{key}", 0) for key in ("loaded_tool", "actual_speed", "force", "power")
        )
        tool = mill.setup.tools.get(int(number))
        return [
            ("Tool", f"T{int(number)}  {_described(tool)}" if tool else "none"),
            *feed,
            ("Speed", f"{abs(speed):,.0f} rpm{', reverse' * (speed < 0)}"),
            ("Force", f"{wording.number(force, 1)} N"),
            ("Power", f"{wording.number(power / 1e3, 3)} kW"),
        ]

    def _text(self, area: Area, listing: Listing, middle: Line, present: Line | None) -> None:
        state, file, count = self._state, middle[0], max(int((area.height - 8) // _ROW), 1)
        last_top = max(len(listing) - count + 1, 1)
        top = min(max(middle[1] - count // 3, 1), last_top)
        gutter, alarmed = widgets.width_of("0" * len(str(len(listing)))) + 12, self._alarmed_lines()
        for number in range(top, min(top + count, len(listing) + 1)):
            row = Area(area.x, area.y + 4 + (number - top) * _ROW, area.width - _BAR, _ROW)
            alarm = alarmed.get((file, number))
            if state.alarm_line == (file, number):
                widgets.fill(row, theme.ALARM_FILL)
            elif present == (file, number):
                widgets.fill(row, theme.CHOSEN)
            lit = (file, number) in (present, state.alarm_line)
            widgets.write(
                str(number),
                Area(row.x, row.y, gutter - 4, _ROW),
                theme.TEXT if lit else theme.ALARM if alarm else theme.FAINT,
                1,
            )
            text = listing.line(number)
            tint = theme.DIM if not lit and text.lstrip()[:1] in ("(", ";", "%") else theme.TEXT
            whole = _write_start(text, Area(row.x + gutter + 6, row.y, row.width - gutter - 8, _ROW), tint)
            if (alarm or not whole) and widgets.hovered(row):
                widgets.tooltip(text, alarm.event.message if alarm else "")
        wanted = top - round(_NOTCH * imgui.get_io().mouse_wheel) if widgets.hovered(area) else top
        if last_top > 1:
            wanted = self._scrollbar(Area(area.right - _BAR, area.y, _BAR, area.height), top, last_top) or wanted
        if (wanted := min(max(wanted, 1), last_top)) != top:
            state.held_line = file, wanted + count // 3
        if state.held_line:
            back = Area(area.x + area.width / 2 - 80, area.bottom - 32, 160, 24)
            widgets.fill(back, theme.HOVER, 4)
            widgets.write(f"{icons.ICON_FA_CROSSHAIRS}  Follow the program", back, align=0.5)
            if widgets.spot("follow the program", back):
                state.held_line = state.alarm_line = None

    def _scrollbar(self, area: Area, top: int, last_top: int) -> int | None:
        """Gives the top line while it is dragged."""
        widgets.spot("scroll the program", area)
        travel = max(area.height - 24, 1)
        widgets.fill(Area(area.x + 2, area.y + travel * (top - 1) / (last_top - 1), area.width - 4, 24), theme.HOVER, 3)
        if not imgui.is_item_active():
            return None
        return max(round(1 + (last_top - 1) * (imgui.get_mouse_pos().y - area.y - 12) / travel), 1)

    def _alarmed_lines(self) -> dict[Line, Alarm]:
        """The first alarm of each."""
        alarms = self._state.source.alarms()
        if self._alarmed[0] != (seen := (len(alarms), alarms[-1:])):
            lines = ((alarm_line(self._state.layout, alarm.event, alarm.line), alarm) for alarm in reversed(alarms))
            self._alarmed = seen, {line: alarm for line, alarm in lines if line}
        return self._alarmed[1]


def _write_start(text: str, area: Area, tint: ImVec4) -> bool:
    """As `widgets.write`, but it leaves out the end: without its middle, a block would read as another."""
    if (width := widgets.width_of(text)) <= area.width:
        return widgets.write(text, area, tint)
    keep = max(int(len(text) * area.width / width), 0)
    while keep and widgets.width_of(f"{text[:keep]}\N{HORIZONTAL ELLIPSIS}") > area.width:
        keep -= 1
    widgets.write(f"{text[:keep]}\N{HORIZONTAL ELLIPSIS}", area, tint)
    return False


def _described(tool: Tool) -> str:
    corner = f" R{tool.corner_radius * 1e3:.4g}" if tool.kind == "bull" else ""
    point = f" {degrees(tool.point_angle):.4g}\N{DEGREE SIGN}" if tool.kind in ("drill", "chamfer") else ""
    return f"{tool.kind}, \N{LATIN CAPITAL LETTER O WITH STROKE}{tool.diameter * 1e3:.5g}{corner} mm{point}"
