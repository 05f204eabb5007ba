"""A jaw that is pressed against a part with a set force. Whatever it holds, it holds by friction."""

from collections.abc import Container
from math import radians
from typing import Annotated, ClassVar, Literal

from plantsim.devices.device import MAX_WIRE_NUMBER, Device, Rig, mean_force
from plantsim.devices.drives.servo import acceleration_of, closing_speed
from plantsim.devices.restart import Restart
from plantsim.engines.bodies import JointState, Part
from plantsim.geometry.distance import gap
from plantsim.scene.fields import JointName, Lower, Positive, Settings, setting
from plantsim.scene.model import DeviceSpec

_TOUCHING = 0.0003  # m between the jaw and a part
_SETTLING = 0.03  # s that a jaw must stand before it reports
# The default speed, the window round an end of the stroke, and the speed that counts as standing, in SI.
_DEFAULTS = {"prismatic": (0.2, 1e-4, 5e-4), "revolute": (radians(90), radians(0.05), radians(0.25))}


class ClampSettings(Settings):
    joint: JointName = setting("The jaw. Its joint needs `limits`, which are the stroke")
    force: Positive | None = setting("At most the joint's", None, unit="force", shown="the joint's `max_force`")
    speed: Positive | None = setting("Of closing and opening", None, unit="position/s", shown="200 mm/s, 90°/s")
    closes: Annotated[Literal["upper", "lower"], Lower] = setting("The limit towards which it closes", "upper")
    report_loss: bool = setting("It is an alarm if a part gets out of the closed jaws", False)


class Clamp(Device):
    """A jaw that closes at a set speed and presses with a set force. It holds by friction alone, so a part between two
    jaws slips beyond 2 μ F.

    A jaw that stalls on a node of the machine is neither `holding` nor `empty`. It keeps its hold when the controller
    goes. At a safety stop a jaw that holds a part presses on, and one that is on its way stands still. Either stays so
    until `close` changes or `reset` rises.
    """

    settings_type = ClampSettings
    stoppable = True
    alarms: ClassVar = {"part_lost": "A part gets out of the closed jaws of a clamp or gripper that has `report_loss`"}
    example = """
nodes:
  - {name: table, position: [0, 0, -25], shapes: [{box: [600, 600, 50]}]}
  - {name: fence, position: [0, -75, 50], shapes: [{box: [200, 50, 100]}]}
  - name: jaw
    position: [0, 125, 51]
    joint: {type: prismatic, axis: [0, -1, 0], limits: [0, 140], max_force: 9000}
    shapes: [{box: [200, 50, 100]}]
  - {name: bar, free: true, position: [0, 0, 50], shapes: [{box: [400, 100, 100]}]}
devices:
  - {name: vise, type: clamp, joint: jaw, force: 2000}
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: ClampSettings) -> None:
        super().__init__(spec, rig)
        joint = self._joint = self.claim(settings.joint, "joint")
        for jaw in joint.train:
            jaw.role = "jaw"
        if joint.spec.limits is None:
            raise self.error("joint", f"the joint {settings.joint.name!r} needs limits, which are the jaw's stroke")
        self._max_force = settings.force or joint.spec.max_force
        if self._max_force > joint.spec.max_force:
            raise self.error("force", f"this is more than the joint's max_force of {joint.spec.max_force:g}")
        self._open_at, self._shut_at = joint.spec.limits[:: 1 if settings.closes == "upper" else -1]
        speed, self._window, self._standing = _DEFAULTS[joint.spec.type]
        self._speed = settings.speed * self.joint_scale(joint) if settings.speed else speed
        self._reports_loss = settings.report_loss
        self._braking = acceleration_of(joint, rig.scene.gravity, self._max_force) / 2

        unit = rig.board.position_unit(joint.spec)
        self._close = self.add_input("close", False, about="Close and press, or else open")
        self._pressure = self.add_input(
            "pressure", 1.0, limits=(0, 1), about="The share of `force` that it closes with"
        )
        about = "How far it backs off from where it was closed; 0 is all the way"
        limits = (0.0, MAX_WIRE_NUMBER * unit.si)
        self._opening = self.add_input("opening", 0.0, unit, limits=limits, about=about, quantity="position")
        self._restart = Restart(self)
        about = "Not closing, and within 0.1 mm or 0.05° of the open end"
        self._open = self.add_output("open", abs(joint.position - self._open_at) <= self._window, about=about)
        self._released = self.add_output("released", True, about="Not closing, and backed off as far as `opening` says")
        about = "It has stood for 30 ms against a part, with `pressure` above 0. It stays true while the part slips"
        self._holding = self.add_output("holding", False, about=about)
        self._empty = self.add_output("empty", False, about="It has closed to the end of its stroke")
        self._position = self.add_output("position", joint.position, unit, about="Of the joint", quantity="position")
        about, unit = "The signed mean over the cycle; 0 in kinematics mode", rig.board.force_unit(joint.spec)
        self._force = self.add_output("force", 0.0, unit, about=about, quantity="force")

        self._target = self._closed_at = self._open_at
        self._last_position = joint.position
        self._closing = self._stopped = False
        self._still_for = 0.0
        self._held: list[Part] = []
        self._command = (0.0, self._max_force)  # velocity and force
        rig.commands.drive(joint, *self._command)
        rig.world.on_part_added.append(self._parts_changed)
        rig.world.on_part_removed.append(self._parts_changed)
        self.stepping = True

    def start_cycle(self) -> None:
        self._stopped = not self._restart.allows(self._close.value)
        if self._stopped:
            return
        self._closing = bool(self._close.value)
        if self._closing:
            self._target, self._closed_at = self._shut_at, self._joint.position
            return
        self._hold([])
        stroke = self._closed_at - self._open_at
        share = min(self._opening.value / abs(stroke), 1.0) if self._opening.value and stroke else 1.0
        self._target = self._closed_at - share * stroke

    def before_step(self) -> None:
        if (command := self._command_at(self._joint.position)) != self._command:
            self._command = command
            self.rig.commands.drive(self._joint, *command)

    def holds_still(self, moving: Container[JointState]) -> bool:
        now = self._joint.position
        then = now + self._command[0] * self.rig.cycle
        return self._command_at(now) == self._command and (then == now or self._command_at(then) == self._command)

    def _command_at(self, position: float) -> tuple[float, float]:
        left, closing = self._target - position, self._closing
        share = self._pressure.value if closing else 1.0
        velocity = 0.0
        if self._held and closing:
            velocity = self._command[0]  # it presses on as it is, so that it can fall asleep
        elif abs(left) > self._window / 100 and not self._stopped:
            velocity, speed = closing_speed(left, self._braking * share, self.rig.dt), self._speed
            velocity = speed if velocity > speed else -speed if velocity < -speed else velocity
        return velocity, self._max_force * share

    def end_cycle(self) -> bool:
        joint, cycle, closing = self._joint, self.rig.cycle, self._closing
        standing = abs(joint.position - self._last_position) < self._standing * cycle
        self._still_for = self._still_for + cycle if standing and closing else 0.0
        self._last_position = joint.position
        arrived = abs(self._target - joint.position) <= self._window
        settled = self._still_for >= _SETTLING
        if arrived or not self._pressure.value or (self._held and not standing and not self._touched()):
            for part in self._held if self._reports_loss and self._pressure.value else ():
                self.rig.alarm("part_lost", f"{self.name} has lost {part.name}", (joint.child.name, part.name))
            self._hold([])
        elif settled and not self._held:
            self._hold(self._touched())
        self.set_busy(not (standing or self._held))
        self._open.set(not closing and abs(joint.position - self._open_at) <= self._window)
        self._released.set(not closing and arrived)
        self._holding.set(bool(self._held))
        self._empty.set(closing and arrived)
        self._position.set(joint.position)
        self._force.set(mean_force(joint, self.rig.steps_per_cycle))
        return joint.awake or not standing or (closing and not settled)

    def _touched(self) -> list[Part]:
        jaw = [shape for body in self._joint.moved_bodies for shape in body.surface()]
        parts = (part for part in self.rig.world.parts if self._joint.child not in part.tree())
        return [part for part in parts if gap(jaw, part.surface()) < _TOUCHING]

    def _hold(self, parts: list[Part]) -> None:
        for part in self._held:
            part.holders.remove(self._joint.parent)
        self._held = parts
        for part in parts:
            part.holders.append(self._joint.parent)

    def _parts_changed(self, _: Part) -> None:
        """A saw cut puts new parts in the place of the one that was held."""
        if self._still_for >= _SETTLING or self._held:
            self._hold(self._touched())
            self.wake()
