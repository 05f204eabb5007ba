"""Chains on a lift, which take parts sideways off a roller way or lay them on it."""

from plantsim.devices.device import Rig
from plantsim.devices.handling.chain_conveyor import ChainConveyor, ChainConveyorSettings
from plantsim.devices.handling.stroke import Stroke
from plantsim.devices.restart import Restart
from plantsim.scene.fields import JointName, Size, setting
from plantsim.scene.model import DeviceSpec


class CrossTransferSettings(ChainConveyorSettings):
    lift: JointName = setting("A prismatic joint that carries the chains. Its upper limit is raised")
    lift_speed: Size = setting("Up and down", 0.05, unit="length/s")
    lift_acceleration: Size = setting("Of the lift's ramps", 0.5, unit="length/s²")


class CrossTransfer(ChainConveyor):
    """A `chain_conveyor` on a lift. Raised, its strands take parts off rollers or skids; lowered, they set them down.

    The lift has its joint's `max_force`, and stalls under a load that is too heavy. It keeps its command when the
    controller goes. Nothing interlocks the chains with the lift: that is the controller's job. Further chain
    conveyors, and dogs that parts run against, may be mounted on the same lift.
    """

    settings_type = CrossTransferSettings
    example = """
nodes:
  - name: skid_$i
    repeat: {count: 2, step: [2400, 0, 0]}
    position: [-200, 1000, -25]
    shapes: [{box: [60, 2000, 50]}]
  - name: frame
    position: [0, 1000, -45]
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 50], max_force: 20000}
    mass: 200
    children:
      - name: strand_$i
        repeat: {count: 2, step: [2000, 0, 0]}
        joint: {type: prismatic, axis: [0, 1, 0], endless: true, max_force: 5000}
        shapes: [{box: [60, 2000, 50]}]
  - {name: bar, free: true, position: [1000, 200, 25], shapes: [{box: [3000, 150, 50]}]}
devices:
  - {name: cross, type: cross_transfer, lift: frame, chains: strand_*, speed: 200}
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: CrossTransferSettings) -> None:
        super().__init__(spec, rig, settings)
        stroke = self._stroke = Stroke(self, settings.lift, "lift", "lift")
        if stroke.joint.spec.type != "prismatic":
            raise self.error("lift", f"the joint {settings.lift.name!r} must be prismatic")
        for strand in self._surfaces:
            if strand.child not in stroke.joint.bodies:
                raise self.error("chains", f"{strand.child.name!r} is not mounted on the lift {settings.lift.name!r}")
        stroke.speed, stroke.acceleration = settings.lift_speed, settings.lift_acceleration
        stroke.command(0.0, stroke.force)
        self._lift = self.add_input("lift", stroke.at_upper, about="It starts true if the joint starts raised")
        self._restart = Restart(self)
        self._up = self.add_output("up", stroke.at_upper, about="Within 0.5 mm of the upper limit")
        self._down = self.add_output("down", stroke.at_lower, about="As near to the lower limit")

    def start_cycle(self) -> None:
        super().start_cycle()
        lift = bool(self._lift.value)
        self._stroke.aim(lift if self._restart.allows(lift) else None)
        self.stepping = True

    def before_step(self) -> None:
        super().before_step()
        self._stroke.step()
        if self._stroke.under_way:
            self.stepping = True
            self.set_busy(True)

    def holds_still(self, moving: object) -> bool:
        return self._command == self._wanted and self._stroke.steady and (self._busy or not self._stroke.velocity)

    def _at_work(self) -> bool:
        return super()._at_work() or self._stroke.velocity != 0

    def end_cycle(self) -> bool:
        self._up.set(self._stroke.at_upper)
        self._down.set(self._stroke.at_lower)
        return super().end_cycle() or self._stroke.joint.awake
