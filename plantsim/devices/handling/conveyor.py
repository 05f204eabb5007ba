"""What roller ways, belts and chains share: surfaces that ramp to one speed."""

from collections.abc import Sequence

from plantsim.devices.device import Device, Rig
from plantsim.engines.bodies import JointState
from plantsim.scene.fields import Settings, Size, setting
from plantsim.scene.model import DeviceSpec, Node

_FASTEST = 100.0  # m/s


class ConveyorSettings(Settings):
    speed: Size = setting("The start value of the input", 0.5, unit="length/s")
    acceleration: Size = setting("Of every start and stop, an emergency stop included", 1.0, unit="length/s²")


class Conveyor(Device):
    stoppable = True

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: ConveyorSettings, driven: bool = True) -> None:
        super().__init__(spec, rig)
        self._acceleration, self._driven = settings.acceleration, driven
        self._surfaces: list[JointState] = []
        self._ratios: list[tuple[JointState, float]] = []  # each with the m that it runs for each m or rad
        unit = rig.board.length.per_second()
        if driven:
            about = "Cleared when the controller goes. After a safety stop it takes a new rising edge"
            self._run = self.add_input("run", False, about=about)
            self._speed = self.add_input("speed", settings.speed, unit, limits=(-_FASTEST, _FASTEST), about="Signed")
            self._running = self.add_output("running", False, about="The commanded speed is not 0, ramps included")
        about = "The speed of its fastest surface; in physics mode up to 10 ms old"
        self._velocity = self.add_output("velocity", 0.0, unit, about=about)
        self._command = self._wanted = 0.0  # surface speeds
        self._told_to_run = self._started = False

    def claim_surfaces(self, nodes: Sequence[Node], key: str) -> None:
        if not nodes:
            raise self.error(key, "the list is empty")
        self._surfaces = [self.claim(node, key) for node in nodes]
        self._ratios = [(joint, joint.surface) for joint in self._surfaces]
        for joint in self._surfaces:
            if fault := self._fault_of(joint):
                raise self.error(key, f"{joint.child.name!r} {fault}")
        self._drive()

    def _fault_of(self, joint: JointState) -> str:
        """Why the joint cannot be one of its surfaces."""
        if not joint.spec.endless:
            return "needs a prismatic joint with 'endless: true'"
        return "" if any(frame.shapes for frame in joint.child.frames) else "has no shapes to carry a part"

    def _force_of(self, joint: JointState) -> float:
        return joint.spec.max_force

    def start_cycle(self) -> None:
        if not self._driven:
            return
        run = bool(self._run.value)
        self._started = run and not self.inhibited and (self._started or not self._told_to_run)
        self._told_to_run = run
        self._wanted = self._speed.value if self._started else 0.0
        self.stepping = self._command != self._wanted

    def before_step(self) -> None:
        if self._command != self._wanted:
            change = self._acceleration * self.rig.dt
            self._command = min(max(self._wanted, self._command - change), self._command + change)
            self.set_busy(True)
            self._drive()
        self.stepping = self._command != self._wanted

    def _drive(self) -> None:
        speed, force_of = self._command, self._force_of
        self.rig.commands.drive_all({joint: (speed / surface, force_of(joint)) for joint, surface in self._ratios})

    def _at_work(self) -> bool:
        return self._command != 0

    def end_cycle(self) -> bool:
        awake = [joint.velocity * surface for joint, surface in self._ratios if joint.awake]
        self._velocity.set(max(awake, key=abs, default=0.0))
        if self._driven:
            self._running.set(self._command != 0)
            self.set_busy(self._at_work())
        return bool(awake) or self._command != self._wanted

    def halt(self) -> None:
        if self._driven:
            self._run.put(False)
            self._told_to_run = bool(self._run.value)  # a forced one is no fresh command
            self.wake()
