"""What stops, pushers and cylinders share: a rod that is either out or in."""

from math import radians
from typing import ClassVar

from plantsim.devices.device import Device, Rig, mean_force
from plantsim.devices.handling.stroke import Stroke
from plantsim.devices.restart import Restart
from plantsim.engines.bodies import Role
from plantsim.scene.fields import JointName, Positive, Settings, setting
from plantsim.scene.model import DeviceSpec, Node

_DEFAULTS = {"prismatic": (0.2, 2.0), "revolute": (radians(90), radians(900))}  # speed and acceleration, in SI
_STANDING = 0.4  # end windows per s, which is 0.2 mm/s or 0.1°/s


class Actuator(Device):
    stoppable = True

    def __init__(self, spec: DeviceSpec, rig: Rig, node: Node, role: Role) -> None:
        super().__init__(spec, rig)
        stroke = self._stroke = Stroke(self, node, "joint", role)
        joint, board = stroke.joint, rig.board
        self._extend = self.add_input("extend", stroke.at_upper, about="It starts true if the joint starts extended")
        self._restart = Restart(self)
        self._last_position = joint.position
        unit = board.position_unit(joint.spec)
        self._position = self.add_output("position", joint.position, unit, about="Of the joint", quantity="position")
        about = "The signed mean over the cycle; 0 in kinematics mode"
        self._force = self.add_output("force", 0.0, board.force_unit(joint.spec), about=about, quantity="force")

    def end_cycle(self) -> bool:
        stroke = self._stroke
        self._position.set(stroke.joint.position)
        self._force.set(mean_force(stroke.joint, self.rig.steps_per_cycle))
        # By its travel, for a rod that stands pressing on a part is still told to go. To be pushed back is no work.
        travel, self._last_position = stroke.joint.position - self._last_position, stroke.joint.position
        moving = abs(travel) > stroke.window * _STANDING * self.rig.cycle and travel * stroke.velocity >= 0
        self.set_busy(moving)
        return stroke.joint.awake or moving


class DrivenSettings(Settings):
    joint: JointName = setting("Its `limits` are the stroke, and the upper one is extended")
    speed: Positive | None = setting("Both ways", None, unit="position/s", shown="200 mm/s, 90°/s")
    acceleration: Positive | None = setting("Of its ramps", None, unit="position/s²", shown="2,000 mm/s², 900°/s²")
    force: Positive | None = setting(
        "The most with which it moves and holds", None, unit="force", shown="the joint's `max_force`"
    )


class DrivenActuator(Actuator):
    """One with a set speed and force."""

    settings_type = DrivenSettings
    role: ClassVar[Role]

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: DrivenSettings) -> None:
        super().__init__(spec, rig, settings.joint, self.role)
        stroke = self._stroke
        if settings.force and settings.force > stroke.force:
            raise self.error("force", f"this is more than the joint's max_force of {stroke.force:g}")
        scale, (speed, acceleration) = self.joint_scale(stroke.joint), _DEFAULTS[stroke.joint.spec.type]
        stroke.speed = settings.speed * scale if settings.speed else speed
        stroke.acceleration = settings.acceleration * scale if settings.acceleration else acceleration
        stroke.force = settings.force or stroke.force
        stroke.command(0.0, stroke.force)
        self._extended = self.add_output("extended", stroke.at_upper, about="Within 0.5 mm or 0.25° of the upper limit")
        self._retracted = self.add_output("retracted", stroke.at_lower, about="As near to the lower limit")

    def start_cycle(self) -> None:
        extend = bool(self._extend.value)
        self._stroke.aim(extend if self._restart.allows(extend) else None)
        self.stepping = True

    def before_step(self) -> None:
        self._stroke.step()
        self.stepping = self._stroke.under_way

    def holds_still(self, moving: object) -> bool:
        return self._stroke.steady

    def end_cycle(self) -> bool:
        self._extended.set(self._stroke.at_upper)
        self._retracted.set(self._stroke.at_lower)
        return super().end_cycle()
