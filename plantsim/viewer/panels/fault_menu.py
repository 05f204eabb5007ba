"""The menu that injects a fault: a target, a kind, and its settings."""

from math import isfinite

from imgui_bundle import imgui

from cnc_bridge.plant import Value
from plantsim.snapshots.faults import KINDS, Fault, Setting, worded
from plantsim.viewer.panels import faults, theme, widgets
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_MENU = "fault menu"
_WIDTH, _LABEL, _FIELD = 340.0, 64.0, 84.0
_WORDS = {"true": True, "on": True, "false": False, "off": False}


class FaultMenu:
    """Any panel opens it, by setting the state's `fault_targets`."""

    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._targets: tuple[str, ...] = ()
        self._target = self._kind = self._complaint = ""
        self._typed: dict[str, str] = {}

    def draw(self) -> None:
        state = self._state
        if state.fault_targets:
            self._targets, state.fault_targets = state.fault_targets, ()
            self._choose(self._targets[0])
            imgui.open_popup(_MENU)
        if not imgui.is_popup_open(_MENU):
            return
        imgui.set_next_window_size_constraints(imgui.ImVec2(_WIDTH, 0), imgui.ImVec2(_WIDTH, 1e4))
        if imgui.begin_popup(_MENU):
            kinds = faults.kinds_of(state, self._target)
            if not kinds or self._content(kinds) or imgui.is_key_pressed(imgui.Key.escape):
                imgui.close_current_popup()
            imgui.end_popup()

    def _choose(self, target: str, kind: str = "") -> None:
        self._target, self._complaint = target, ""
        self._kind = kind or next(iter(faults.kinds_of(self._state, target)), "")
        settings = KINDS[self._kind].settings if self._kind in KINDS else ()
        self._typed = {each.name: "" if each.default is None else worded(each.default) for each in settings}

    def _content(self, kinds: tuple[str, ...]) -> bool:
        """Says whether a fault was ordered."""
        widgets.heading("Inject a fault into" if len(self._targets) > 1 else f"Inject a fault into {self._target}")
        for target in self._targets if len(self._targets) > 1 else ():
            area = widgets.line()
            with widgets.scope(target):
                if widgets.row(area, chosen=target == self._target):
                    self._choose(target)
                    kinds = faults.kinds_of(self._state, target)
            widgets.label(target, Area(area.x + 4, area.y, area.width - 8, area.height))
        for index, kind in enumerate(each for each in kinds if each in KINDS):
            if index % 4:
                imgui.same_line(0, 3)
            if widgets.button(kind, on=kind == self._kind):
                self._choose(self._target, kind)
        if self._kind not in KINDS:  # one of a newer plant
            return False
        widgets.paragraph(f"{KINDS[self._kind].about}.")
        entered = [self._field(setting) for setting in KINDS[self._kind].settings]
        ordered = widgets.button(f"{faults.SYMBOL}  Inject") or any(entered)
        if self._complaint:
            widgets.paragraph(self._complaint, theme.ALARM)
        return ordered and self._order()

    def _field(self, setting: Setting) -> bool:
        """Says whether Enter was pressed in it."""
        imgui.align_text_to_frame_padding()
        widgets.paragraph(setting.name, theme.TEXT, wrap=-1)
        imgui.same_line(_LABEL + 10)
        imgui.set_next_item_width(_FIELD)
        with widgets.scope(setting.name):
            _, self._typed[setting.name] = imgui.input_text_with_hint(
                "##setting",
                "" if setting.required else "default",
                self._typed[setting.name],
                imgui.InputTextFlags_.auto_select_all,
            )
        done = imgui.is_item_deactivated() and any(map(imgui.is_key_pressed, (imgui.Key.enter, imgui.Key.keypad_enter)))
        imgui.same_line()
        unit = self._state.layout.units if setting.unit == "length" else setting.unit
        widgets.paragraph(f"{unit}. {setting.about}" if unit else setting.about)
        return done

    def _order(self) -> bool:
        settings: dict[str, Value] = {}
        for setting in KINDS[self._kind].settings:
            text = self._typed[setting.name].strip().lower()
            if not (text or setting.required):
                continue
            if (value := _read(text, setting)) is None:
                self._complaint = f"{setting.name} takes {_wanted(setting)}."
                return False
            settings[setting.name] = value
        assert self._state.source.forcer
        self._state.source.forcer.inject(Fault(self._kind, self._target, settings))
        return True


def _read(text: str, setting: Setting) -> Value | None:
    if setting.name == "value" and text in _WORDS:
        return _WORDS[text]
    try:
        number = float(text)
    except ValueError:
        return None
    if not (isfinite(number) and setting.low <= number <= setting.high):
        return None
    return int(number) if number.is_integer() else number


def _wanted(setting: Setting) -> str:
    return "on, off or a number" if setting.name == "value" else f"a number from {setting.low:g} to {setting.high:g}"
