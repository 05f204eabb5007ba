"""What a spindle and a saw share: a motor that takes time to run up, and a tool that cuts while it runs."""

from plantsim.devices.device import Device, Rig
from plantsim.machining.cutter import Cutter
from plantsim.machining.tool import Tool
from plantsim.scene.fields import NodeName, NotNegative, Settings, setting
from plantsim.scene.model import DeviceSpec

STOPPED = "A tool that is not turning is fed 0.1 mm into material. It then cuts nothing until it is clear of the part"


class ToolDriveSettings(Settings):
    node: NodeName = setting("The node that carries the tool")
    run_up: NotNegative = setting("From rest to full speed, and back. It cuts from half speed on", 0.5, unit="s")


class ToolDrive(Device):
    stoppable = True

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: ToolDriveSettings, tool: Tool) -> None:
        super().__init__(spec, rig)
        self._change_per_cycle = rig.cycle / settings.run_up if settings.run_up else 1.0
        self._share = 0.0  # of full speed
        self._tripped = False  # by a safety device, until `run` has been false
        self._run = self.add_input(
            "run", False, about="It keeps its value when the controller goes. After a safety stop it must rise anew"
        )
        self._at_speed = self.add_output("at_speed", False, about="The motor has run up")
        self._cutting = self.add_output("cutting", False, about="It turns at the end of its cut, with material ahead")
        self._in_part = self.add_output("in_part", False, about="It touches a part, or stands in a hole or a cut")
        self.cutter = Cutter(rig.world, rig.workshop, self.mount(settings.node), tool, self.name, rig.alarm)
        self.cutter.on_change = self.wake
        self.wake()

    @property
    def turns(self) -> bool:
        return self._share > 0

    @property
    def _driven(self) -> bool:
        return bool(self._run.value) and not (self._tripped or self.cutter.changing)

    def start_cycle(self) -> None:
        self._tripped = self.inhibited or (self._tripped and bool(self._run.value))
        change = self._change_per_cycle if self._driven else -self._change_per_cycle
        self._share = min(max(round(self._share + change, 9), 0.0), 1.0)
        self.cutter.turning = self._share >= 0.5 and not self.cutter.changing

    def end_cycle(self) -> bool:
        cutter = self.cutter
        self._at_speed.set(self._share == 1)
        self._cutting.set(cutter.turning and cutter.cutting)
        self._in_part.set(cutter.engaged)
        self.set_busy((cutter.turning and cutter.engaged) or (cutter.changing and not self.inhibited))
        return self._share != float(self._driven)
