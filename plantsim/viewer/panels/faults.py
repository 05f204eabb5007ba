"""Faults: their marks, their count, and their tab."""

from collections.abc import Iterable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from cnc_bridge.plant import device_of
from plantsim.snapshots.faults import ON_SIGNALS, PARTS, Fault
from plantsim.viewer.panels import theme, widgets, wording
from plantsim.viewer.panels.state import ViewState
from plantsim.viewer.panels.widgets import Area

SYMBOL = icons.ICON_FA_BOLT


def kinds_of(state: ViewState, target: str) -> tuple[str, ...]:
    """Those that this window can inject there now."""
    if not state.forcer:
        return ()
    possible = state.source.possible_faults
    as_part = possible.get(PARTS, ()) if target in state.snapshot.parts else ()
    return tuple(dict.fromkeys((*possible.get(target, ()), *as_part)))


def _on_signal(state: ViewState, name: str) -> list[Fault]:
    targets = name, device_of(name)
    return [fault for fault in state.snapshot.faults if fault.kind in ON_SIGNALS and fault.target in targets]


def mark(state: ViewState, name: str, area: Area) -> bool:
    """Colour what shows a signal, if it or its sensor has a fault."""
    if faulty := bool(state.snapshot.faults and _on_signal(state, name)):
        widgets.fill(Area(area.x, area.y + 1, area.width, area.height - 2), theme.FAULTY, 3)
    return faulty


def remark(state: ViewState, name: str) -> str:
    texts = [f"Fault: {fault}." for fault in _on_signal(state, name)]
    if (value := state.snapshot.at_device.get(name)) is not None:
        reading = wording.with_unit(value, state.signals[name])
        texts.append(f"The device {'gets' if name in state.inputs else 'gives'} {reading}.")
    return " ".join(texts)


def badge(state: ViewState, x: float, area: Area) -> float:
    """The count, in the top bar. Gives the x at which the bar goes on."""
    if not (count := len(state.snapshot.faults)):
        return x
    clicked, x = widgets.plate("faulty", f"{SYMBOL}  {count:,} FAULT{'S' * (count > 1)}", x, area, theme.FAULTY)
    widgets.tip("List the faults", *map(str, state.snapshot.faults[:10]))
    if clicked:
        state.tab, state.side_open = "Faults", True
    return x


def active_rows(state: ViewState, faults: Iterable[Fault]) -> None:
    forcer = state.forcer
    for fault in faults:
        area = widgets.line()
        widgets.fill(Area(area.x, area.y + 1, area.width, area.height - 2), theme.FAULTY, 3)
        widgets.label(str(fault), Area(area.x + 6, area.y, area.width - 30, area.height))
        if forcer:
            with widgets.scope(str(fault)):
                cross = Area(area.right - 22, area.y, 20, area.height - imgui.get_style().item_spacing.y)
                if widgets.spot("clear", cross):
                    forcer.clear(fault)
                widgets.tip("Clear this fault")
            widgets.write(icons.ICON_FA_XMARK, Area(cross.x, area.y, cross.width, area.height), align=0.5)


class FaultList:
    def __init__(self, state: ViewState) -> None:
        self._state, self._filter = state, ""

    def draw(self) -> None:
        state, active = self._state, self._state.snapshot.faults
        forcer = state.forcer
        if forcer and state.source.possible_faults:
            height = min(max(len(active), 1) * theme.ROW, imgui.get_content_region_avail().y * 0.4)
        else:
            height = 0
        imgui.begin_child("active", imgui.ImVec2(0, height))
        active_rows(state, active)
        if not active:
            widgets.write("No fault is active.", widgets.line(), theme.DIM)
        imgui.end_child()
        if forcer and height:
            self._filter = widgets.filter_field(self._filter, "Inject into", -80)
            imgui.same_line()
            imgui.begin_disabled(not active)
            if imgui.button("Clear all", imgui.ImVec2(-1, 0)):
                forcer.clear(None)
            imgui.end_disabled()
            self._targets()

    def _targets(self) -> None:
        """Signals and nodes are many, so only a filter lists them."""
        state, possible = self._state, self._state.source.possible_faults
        names = dict.fromkeys((*state.snapshot.parts, *possible))
        devices = {device.name for device in state.layout.devices}
        nodes = state.nodes.keys() - state.snapshot.parts.keys()
        listed = [
            name
            for name in names
            if widgets.matches(self._filter, state.names_of(name))
            and (self._filter or name in devices or not (name in state.signals or name in nodes))
            and kinds_of(state, name)
        ]
        listed.sort(key=lambda name: (name in devices or name in state.signals or name in nodes, name))
        imgui.begin_child("targets")
        for index, area in widgets.rows(len(listed)):
            name = listed[index]
            with widgets.scope(name):
                if widgets.row(area):
                    state.fault_targets = (name,)
            width = min(widgets.width_of(name) + 12, area.width - 4)
            widgets.label(name, Area(area.x + 4, area.y, width, area.height))
            kinds = ", ".join(kinds_of(state, name))
            if (room := area.width - width - 8) > 40:
                widgets.write(kinds, Area(area.x + 4 + width, area.y, room, area.height), theme.FAINT, 1)
        imgui.end_child()
