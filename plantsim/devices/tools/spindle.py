"""A spindle for drills and end mills, with its tool changer."""

from math import ceil
from typing import ClassVar

from plantsim.devices.device import Rig
from plantsim.devices.tools.tool_drive import STOPPED, ToolDrive, ToolDriveSettings
from plantsim.geometry.convex import Cylinder
from plantsim.scene.fields import NotNegative, Size, setting
from plantsim.scene.model import DeviceSpec

_DIAMETERS = (0.0005, 1.0)  # m


class SpindleSettings(ToolDriveSettings):
    diameter: Size = setting("Of the drill at the start", 0.018, unit="length")
    length: Size = setting("Of every tool", 0.15, unit="length")
    change_time: NotNegative = setting("What a tool change takes", 0.0, unit="s")


class Spindle(ToolDrive):
    """A flat-ended drill or end mill. Its tip is at the node's origin, and it is fed along the node's -z. An end mill
    also cuts sideways.

    A new `diameter` or `mill` starts a tool change, and another one during the change starts it anew. The motor runs
    down meanwhile, and up again afterwards if `run` is true. With no `change_time` the tool is changed at once, at
    full speed. A safety stop halts a change until `run` rises or another tool is asked for.

    Give the node `contact: false` if it has shapes, or they will push the part away. The spindle counts as busy while
    it turns in a part or changes its tool. See [how tools cut](machining.md#how-tools-cut).
    """

    settings_type = SpindleSettings
    example = """
nodes:
  - name: head
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 400], start: 300, max_force: 5000}
    mass: 40
devices:
  - {name: drill, type: spindle, node: head, diameter: 22, change_time: 4}
  - {name: feed, type: axis, joint: head}
"""
    alarms: ClassVar[dict[str, str]] = {
        "tool_stopped": STOPPED,
        "tool_crash": "A drill and a part meet sideways, or a tool starts inside a part or meets one while it is being "
        "changed; the effect is the same. Or a tool is to be changed while `in_part`; the change then waits",
    }

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: SpindleSettings) -> None:
        super().__init__(spec, rig, settings, Cylinder(settings.diameter / 2, settings.length))
        diameter, length = settings.diameter, rig.board.length
        self._diameter = self.add_input(
            "diameter", diameter, length, limits=_DIAMETERS, about="Of the tool to load, from 0.5 to 1,000 mm"
        )
        self._mill = self.add_input("mill", False, about="The tool to load is an end mill, not a drill")
        self._tool_diameter = self.add_output("tool_diameter", diameter, length, about="Of the tool that is loaded")
        self._tool_is_mill = self.add_output("tool_is_mill", False, about="The tool that is loaded is an end mill")
        self._changing = self.add_output("changing", False, about="A tool change is under way")
        self._length = settings.length
        self._change_cycles = ceil(round(settings.change_time / rig.cycle, 6))
        self._cycles_left = 0
        self._loaded = self._wanted = (diameter, False)
        self._refused = False
        self._halted = False  # the changer, by a safety device
        self._was_run = False
        tip, top = (0.0, 0.0, 0.0), (0.0, 0.0, settings.length)
        self.show("tool", self.cutter.frame, tip, top, radius=diameter / 2, active="at_speed", size="tool_diameter")

    @property
    def loaded_diameter(self) -> float:
        return self._loaded[0]

    def start_cycle(self) -> None:
        wanted, run = (self._diameter.value, bool(self._mill.value)), bool(self._run.value)
        fresh = wanted != self._wanted or (run and not self._was_run)
        self._halted = self.inhibited or (self._halted and not fresh)
        if wanted != self._wanted:
            self._cycles_left = self._change_cycles
        self._wanted, self._was_run = wanted, run
        due = wanted != self._loaded and not (self.cutter.changing or self._halted)
        refused = due and self.cutter.engaged
        if refused and not self._refused:
            self.rig.alarm("tool_crash", f"{self.name} was told to change its drill while that was in a part")
        self._refused = refused
        if due and not refused:
            self.cutter.changing = True
            if not self._change_cycles:
                self._load()
        super().start_cycle()

    def end_cycle(self) -> bool:
        if self.cutter.changing and not (self._halted or self.cutter.engaged):
            self._cycles_left -= 1
            if self._cycles_left <= 0:
                self._load()
        self._changing.set(self.cutter.changing)
        return super().end_cycle() or self._refused or (self.cutter.changing and not self._halted)

    def _load(self) -> None:
        diameter, is_mill = self._loaded = self._wanted
        self.cutter.change(Cylinder(diameter / 2, self._length), is_mill)
        self._tool_diameter.set(diameter)
        self._tool_is_mill.set(is_mill)
        self.rig.workshop.has_milled |= is_mill
