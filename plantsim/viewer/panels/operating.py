"""Operation by hand: jogging the axes, and setting the plant's other inputs."""

from math import inf

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from cnc_bridge.plant import SignalInfo, device_of
from plantsim.snapshots.source import Hand, JogAxis
from plantsim.viewer.panels import forcing, number_field, theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_AXIS, _INPUT = 56.0, 27.0  # the heights of rows
_FIELD, _UNIT = number_field.WIDTH, 44.0


class Operating:
    def __init__(self, state: ViewState, hand: Hand) -> None:
        self._state, self._hand = state, hand
        self._percent = 25
        self._filter, self._shown = "", "Axes" if hand.axes else "Inputs"
        self._held: tuple[str, float] | None = None  # the axis whose button is down in this frame, and its way
        self._jogging: str | None = None
        self._axes, self._inputs = self._list()

    def draw(self) -> None:
        state = self._state
        paused = state.source.clock and state.source.clock.paused
        remark = (
            "The plant no longer runs." if state.source.ended else "Paused: nothing takes effect yet." if paused else ""
        )
        imgui.begin_disabled(state.source.ended)
        if (wanted := widgets.filter_field(self._filter, "Filter axes and inputs", -80)) != self._filter:
            self._filter = wanted
            self._axes, self._inputs = self._list()
        imgui.same_line()
        if widgets.button(f"{icons.ICON_FA_ROTATE_LEFT} Reset", width=-1):
            self._hand.reset()
        widgets.tip("Put the plant back to its start")
        if self._hand.axes:
            self._choices()
        imgui.begin_child(self._shown, ImVec2(0, -theme.ROW if remark else 0))
        if not (self._axes if self._shown == "Axes" else self._inputs):
            widgets.paragraph("Nothing here fits the filter." if self._filter else "This plant has no inputs.")
        elif self._shown == "Axes":
            for index, area in widgets.rows(len(self._axes), _AXIS):
                with widgets.scope(self._axes[index].device):
                    self._axis(self._axes[index], area)
        else:
            for index, area in widgets.rows(len(self._inputs), _INPUT):
                with widgets.scope(self._inputs[index].name):
                    self._input(self._inputs[index], Area(area.x, area.y, area.width - 4, imgui.get_frame_height()))
        imgui.end_child()
        imgui.end_disabled()
        if remark:
            widgets.paragraph(remark, theme.WARNING)

    def drive(self) -> None:
        """Once a frame, drawn or not, so that an axis also stops when its button goes out of sight."""
        held, self._held = self._held, None
        if self._jogging is not None and (held is None or held[0] != self._jogging):
            self._hand.jog(self._jogging, 0.0)
        self._jogging = held[0] if held else None
        if held:
            self._hand.jog(held[0], held[1] * self._percent / 100)

    def _list(self) -> tuple[list[JogAxis], list[SignalInfo]]:
        """The inputs of the axes come last, and without the setpoints, which jogging writes."""
        state, jogged = self._state, {axis.device for axis in self._hand.axes}
        inputs = [
            signal
            for signal in state.layout.inputs
            if signal.name.removesuffix(".setpoint") not in jogged
            and widgets.matches(self._filter, state.names_of(signal.name))
        ]
        inputs.sort(key=lambda signal: device_of(signal.name) in jogged)
        return [axis for axis in self._hand.axes if widgets.matches(self._filter, axis.device)], inputs

    def _choices(self) -> None:
        for name, gap in (("Axes", 2), ("Inputs", 6)):
            if widgets.button(name, on=name == self._shown, width=56):
                self._shown = name
            imgui.same_line(0, gap)
        imgui.set_next_item_width(-1)
        flags = imgui.SliderFlags_.always_clamp | imgui.SliderFlags_.no_input
        self._percent = imgui.slider_int("##override", self._percent, 1, 100, "Axis speed %d %%", flags)[1]
        widgets.tip("The share of its top speed at which an axis is jogged or sent")

    def _axis(self, axis: JogAxis, area: Area) -> None:
        position = self._state.snapshot.values[axis.position]
        head = Area(area.x, area.y, area.width - 4, theme.ROW)
        text = wording.with_unit(position, self._state.signals[axis.position])
        for name in (axis.position, f"{axis.device}.setpoint"):
            forcing.mark(self._state, name, head)
        widgets.write(text, head, align=1)
        with widgets.strong():
            widgets.label(axis.device, Area(head.x, head.y, head.width - widgets.width_of(text) - 8, head.height))
        imgui.set_cursor_screen_pos(ImVec2(area.x, head.bottom + 1))
        for way, symbol, name in ((-1, icons.ICON_FA_MINUS, "back"), (1, icons.ICON_FA_PLUS, "forward")):
            imgui.button(f"{symbol}##{name}", ImVec2(36, 0))
            if imgui.is_item_active():
                self._held = axis.device, way
            widgets.tip(f"Hold to jog {name}")
            imgui.same_line(0, 3)
        low, high = axis.limits or (-inf, inf)
        if 0 < high - low < inf:
            track = Area(area.x + 86, head.bottom + 1, head.width - 86 - _FIELD - 12, imgui.get_frame_height())
            self._travel(axis, track, (position - low) / (high - low))
        imgui.set_cursor_screen_pos(ImVec2(head.right - _FIELD, head.bottom + 1))
        if (goal := number_field.entered(self._state, axis.device, "", (low, high))) is not None:
            self._hand.move(axis.device, goal, self._percent / 100)

    def _travel(self, axis: JogAxis, area: Area, share: float) -> None:
        """Where the axis is between its limits. A click sends it elsewhere."""
        assert axis.limits
        low, high = axis.limits
        pointed = low + (high - low) * min(max((imgui.get_mouse_pos().x - area.x) / max(area.width, 1), 0), 1)
        if widgets.spot("travel", area):
            self._hand.move(axis.device, pointed, self._percent / 100)
        if imgui.is_item_hovered():
            widgets.tooltip(f"Go to {wording.with_unit(pointed, self._state.signals[axis.position])}")
        widgets.fill(Area(area.x, area.y + 10, area.width, 3), theme.HOVER)
        widgets.fill(Area(area.x + area.width * min(max(share, 0), 1) - 2, area.y + 6, 4, 11), theme.ACCENT, 1)

    def _input(self, signal: SignalInfo, area: Area) -> None:
        name, value = signal.name, self._state.snapshot.values[signal.name]
        if signal.type == "bool":
            if widgets.row(area):
                self._hand.write(name, not value)
            forcing.mark(self._state, name, area)
            switch = Area(area.right - 34, area.y + 3, 32, area.height - 6)
            widgets.fill(switch, theme.GOOD if value else theme.HOVER, 9, imgui.get_style().alpha)
            knob = Area(switch.right - 15 if value else switch.x + 2, switch.y + 2, 13, 13)
            widgets.fill(knob, theme.TEXT, 7, imgui.get_style().alpha)
            widgets.label(name, Area(area.x, area.y, area.width - 40, area.height))
            return
        forcing.mark(self._state, name, area)
        widgets.label(name, Area(area.x, area.y, area.width - _FIELD - _UNIT - 4, area.height))
        widgets.write(signal.unit, Area(area.right - _FIELD - _UNIT, area.y, _UNIT - 5, area.height), theme.DIM, 1)
        imgui.set_cursor_screen_pos(ImVec2(area.right - _FIELD, area.y))
        if (number := number_field.for_signal(self._state, signal, f"{value:.10g}")) is not None:
            self._hand.write(name, number)
