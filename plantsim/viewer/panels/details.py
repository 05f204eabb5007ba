"""The selected node: its pose, mass, joint, faults and signals."""

from math import degrees

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from cnc_bridge.plant import device_of
from plantsim.geometry.transform import roll_pitch_yaw
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.snapshots.faults import PARTS, Fault
from plantsim.viewer.panels import faults, keys, theme, widgets, wording
from plantsim.viewer.panels.signal_table import signal_rows
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

_LABEL, _UNIT = 58.0, 44.0


class Details:
    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._bodies = {body.name: body for body in state.layout.bodies}
        self._devices: dict[str, list[str]] = {}
        for device in state.layout.devices:
            for node in device.nodes:
                self._devices.setdefault(node, []).append(device.name)
        self._found: tuple[str | None, str, list[str]] = (None, "", [])

    def height(self, name: str) -> float:
        """That shows all of it."""
        signals = self._signals(name)[1]
        return 76 + theme.ROW * (
            max(len(self._facts(name)), 1) + len(self._faults(name)) + len(signals) + bool(signals)
        )

    def draw(self, name: str) -> None:
        state = self._state
        title = widgets.line(26)
        with widgets.strong():
            widgets.label(name, Area(title.x, title.y, title.width - 48, theme.ROW))
        below = imgui.get_cursor_screen_pos()
        if widgets.icon("deselect", icons.ICON_FA_XMARK, Area(title.right - 20, title.y, 20, theme.ROW)):
            state.select(None)
        targets = tuple(each for each in self._targets(name) if faults.kinds_of(state, each))
        bolt = Area(title.right - 44, title.y, 20, theme.ROW)
        if targets and widgets.icon("fault", faults.SYMBOL, bolt, theme.WARNING, "Inject a fault"):
            state.fault_targets = targets
        imgui.set_cursor_screen_pos(below)
        hidden, width = name in state.appearance.hidden, (title.width - 9) / 4
        for index, (key, text) in enumerate((("F", "Fit"), ("L", "Follow"), ("H", "Hide"), ("I", "Isolate"))):
            if index:
                imgui.same_line(0, 3)
            on = {"L": state.camera.following == name, "H": hidden}.get(key, False)
            keys.button(state, key, text, on=on, width=width)
        imgui.begin_child("facts")
        faults.active_rows(state, self._faults(name))
        if not (facts := self._facts(name)):
            widgets.paragraph("It is not in the plant now.")
        for caption, values, unit in facts:
            area = widgets.line()
            widgets.write(caption, area, theme.DIM)
            width = (area.width - _LABEL - _UNIT) / len(values)
            for index, value in enumerate(values):
                widgets.label(value, Area(area.x + _LABEL + index * width, area.y, width, area.height), align=1)
            widgets.write(unit, Area(area.right - _UNIT + 5, area.y, _UNIT - 5, area.height), theme.DIM)
        owner, signals = self._signals(name)
        if signals:
            widgets.heading("Signals" if owner == name else f"Signals of {owner}")
            signal_rows(state, signals)
        imgui.end_child()

    def _targets(self, name: str) -> list[str]:
        """For faults: the devices whose signals it shows, and its body."""
        nodes = self._state.nodes
        devices = self._devices.get(self._signals(name)[0], ())
        return list(dict.fromkeys((*devices, nodes[name].body if name in nodes else name)))

    def _faults(self, name: str) -> list[Fault]:
        snapshot, targets = self._state.snapshot, self._targets(name)
        targets += [PARTS] if targets[-1] in snapshot.parts else []
        return [each for each in snapshot.faults if each.target in targets or device_of(each.target) in targets]

    def _facts(self, name: str) -> list[tuple[str, list[str], str]]:
        state = self._state
        if not state.stage.has(name):
            return []
        units, to_world = state.layout.units, state.stage.pose(name)
        metres, decimals = METRES_PER_UNIT[units], wording.decimals_for(units) - 1
        facts = [
            ("Position", [wording.number(each / metres, decimals) for each in to_world[:3, 3]], units),
            ("Rotation", [wording.number(degrees(angle), 2) for angle in roll_pitch_yaw(to_world)], "deg"),
        ]
        owner = state.nodes[name].body if name in state.nodes else name
        body, part = self._bodies.get(owner), state.snapshot.parts.get(owner)
        weighed = (part.form if part else None) or body
        if weighed is None:
            return [*facts, ("Body", ["fixed"], "")]
        if owner != name:
            facts.append(("Body", [owner], ""))
        facts.append(("Mass" if owner == name else "Its mass", [f"{weighed.mass:.6g}"], "kg"))
        if body and body.joint and owner in state.snapshot.joints:
            position = state.snapshot.joints[owner]
            value, unit = (degrees(position), "deg") if body.joint.type == "revolute" else (position / metres, units)
            facts.append((f"{body.joint.type.capitalize()} joint", [wording.reading(value, "float", unit)], unit))
        return facts

    def _signals(self, name: str) -> tuple[str, list[str]]:
        """Those of the node's devices, or else of the nearest node above it that has any, and that node."""
        if self._found[0] != name:
            nodes, owner = self._state.nodes, name
            while owner not in self._devices and owner in nodes and (parent := nodes[owner].parent) is not None:
                owner = parent
            starts = tuple(f"{device}." for device in self._devices.get(owner, ()))
            self._found = name, owner, sorted(signal for signal in self._state.signals if signal.startswith(starts))
        return self._found[1:]
