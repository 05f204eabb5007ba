"""An air cylinder with its valve, throttles and end switches."""

from collections import deque
from math import copysign, pi
from typing import Annotated, Literal, Self

from pydantic import model_validator

from plantsim.devices.device import Rig
from plantsim.devices.fluid.quantities import MOST_AIR_PRESSURE, PASCALS, AirPressure
from plantsim.devices.handling.actuator import Actuator
from plantsim.devices.sensors.conditioning import BinarySettings, BinarySignal, Seconds
from plantsim.scene.fields import JointName, Lower, NotNegative, Positive, Size, setting
from plantsim.scene.model import DeviceSpec


class CylinderSettings(BinarySettings):
    joint: JointName = setting("A prismatic joint. Its `limits` are the stroke, and the upper one is extended")
    bore: Size = setting("The piston's diameter", unit="length")
    rod: Size | None = setting("The rod's diameter", None, unit="length", shown="40% of `bore`")
    pressure: AirPressure = setting(
        "The start value of the input. It may [name its unit](hydraulics.md#wiring)", 6e5, unit="Pa", shown="6 bar"
    )
    speed: Size = setting("What the throttle lets it extend at", 0.3, unit="length/s")
    retract_speed: Size | None = setting("The same for the way back", None, unit="length/s", shown="`speed`")
    valve: Annotated[Literal["monostable", "bistable", "single_acting"], Lower] = setting(
        "`monostable`, `bistable` or `single_acting`", "monostable"
    )
    valve_delay: Seconds = setting("From the command to the force", 0.02, unit="s")
    spring: Positive | None = setting("The return spring's force; needed for `single_acting` alone", None, unit="N")
    friction: NotNegative | None = setting(
        "What the seals hold when no air drives it", None, unit="N", shown="3% of `pressure` on the piston"
    )
    switch_range: Size = setting("An end switch is on within this of its end", 0.002, unit="length")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.rod and self.rod >= self.bore:
            raise ValueError("the 'rod' must be thinner than the 'bore'")
        if (self.valve == "single_acting") != (self.spring is not None):
            raise ValueError("'spring' and 'valve: single_acting' go together")
        return self


class PneumaticCylinder(Actuator):
    """An air cylinder. It extends with the pressure on its piston, retracts with the pressure on the ring round its
    rod, and moves no faster than its throttles allow. `delay`, `jitter` and `invert` are those of its end switches.

    | `valve` | Extends | Retracts |
    |---|---|---|
    | `monostable` | While `extend` is true | While it is false |
    | `bistable` | From when `extend` alone is true | From when `retract` alone is true |
    | `single_acting` | While `extend` is true, against the spring | By the spring, also when the air is lost |

    Without air it stays where it is, unless a load overcomes `friction`; the throttle then still limits its speed. A
    safety stop holds it where it is with the joint's `max_force`, even without air, as pilot check valves do. It keeps
    its command when the controller goes. In kinematics mode it acts on parts as a `pusher` does.

    The air is taken as stiff: the force comes at once after `valve_delay`, and a rod that breaks free does not jump.
    The spring's force is the same all along the stroke. Air that a safety stop has shut in holds the rod, but does not
    press on a part: for a grip that lasts, use a `clamp`.
    """

    settings_type = CylinderSettings
    example = """
nodes:
  - {name: table, position: [500, 0, -25], shapes: [{box: [1500, 600, 50]}]}
  - name: rod
    position: [0, 0, 45]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 400]}
    shapes: [{box: [20, 200, 80]}]
  - {name: box, free: true, position: [300, 0, 50], mass: 10, shapes: [{box: [300, 200, 100]}]}
devices:
  - {name: kick, type: pneumatic_cylinder, joint: rod, bore: 32, rod: 12, valve: bistable}
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: CylinderSettings) -> None:
        super().__init__(spec, rig, settings.joint, "pusher")
        self._settings, stroke = settings, self._stroke
        joint = stroke.joint.spec
        self._piston = pi / 4 * settings.bore**2
        self._ring = self._piston - pi / 4 * (settings.rod or 0.4 * settings.bore) ** 2
        self._rated = settings.pressure * self._piston
        self.forces = (-self._push(False, settings.pressure), self._push(True, settings.pressure))  # N, in and out
        self._friction = 0.03 * self._rated if settings.friction is None else settings.friction
        if joint.type != "prismatic":
            raise self.error("joint", f"the joint {settings.joint.name!r} must be prismatic")
        if self._rated > joint.max_force:
            raise self.error("bore", f"it gives {self._rated:.0f} N, over the joint's max_force of {joint.max_force:g}")
        if min(self.forces) <= self._friction:
            cause = f"with {self.forces[1]:.0f} N out and {self.forces[0]:.0f} N in, it cannot overcome its friction"
            raise self.error("spring" if settings.spring else "friction", f"{cause} of {self._friction:.0f} N")
        if 2 * settings.switch_range >= stroke.upper - stroke.lower:
            raise self.error("switch_range", "both end switches would be on at once")

        about = "Only with a `bistable` valve"
        self._retract = self.add_input("retract", False, about=about) if settings.valve == "bistable" else None
        if self._retract:  # the valve remembers, so neither coil need be on
            self._extend.put(False)
        limits = (0.0, min(MOST_AIR_PRESSURE, joint.max_force / self._piston))
        about = "Of the supply; 0 is a loss of air"
        self._pressure = self.add_input("pressure", settings.pressure, PASCALS, limits=limits, about=about)
        self._extended = BinarySignal(self, "extended", settings, about="The switch at the upper limit")
        self._retracted = BinarySignal(self, "retracted", settings, about="The switch at the lower limit")
        self._valve = stroke.at_upper  # whether it feeds the piston's side
        self._order: bool | None = None if self._retract else self._valve
        self._orders = 0  # how many it has had
        self._switching: deque[tuple[int, bool]] = deque()  # orders on their way through the valve, with their step
        self._allowed = self._powered = True
        self._checked = False  # whether the check valves hold it
        self._sense()
        self._apply()

    def _push(self, valve: bool, pressure: float) -> float:
        """Outwards."""
        if self._settings.spring:
            return pressure * self._piston * valve - self._settings.spring
        return pressure * (self._piston if valve else -self._ring)

    def start_cycle(self) -> None:
        extend = bool(self._extend.value)
        order = None if self._retract and self._retract.value == extend else extend
        self._orders += order is not None and order != self._order
        self._order, self._allowed = order, self._restart.allows(self._orders)
        if not self._allowed:
            self._switching.clear()
        elif order is not None and order != (self._switching[-1][1] if self._switching else self._valve):
            self._switching.append((self.rig.steps + round(self._settings.valve_delay / self.rig.dt), order))
        self._apply()
        self.stepping = True

    def _apply(self) -> None:
        stroke, push = self._stroke, self._push(self._valve, self._pressure.value)
        self._powered = abs(push) > self._friction
        stroke.force, stroke.speed = max(abs(push), self._friction), self._throttle(push)
        # After a safety stop it must not set off the old way while a new order is still in the valve.
        restarting = stroke.outwards is None and bool(self._switching)
        self._checked = not self._allowed or (self._checked and restarting)
        if self._checked:  # the air is shut in on both sides, whatever the valve and the supply do
            stroke.force = stroke.joint.spec.max_force
        stroke.aim(push > 0 if self._powered and self._allowed and not restarting else None)

    def _throttle(self, way: float) -> float:
        return self._settings.speed if way > 0 else self._settings.retract_speed or self._settings.speed

    def before_step(self) -> None:
        stroke, joint = self._stroke, self._stroke.joint
        while self._switching and self._switching[0][0] <= self.rig.steps:
            _, self._valve = self._switching.popleft()
            self._apply()
        self._sense()
        stroke.plan()
        velocity, force = stroke.velocity, stroke.force
        if joint.force * joint.velocity < 0 and not self._checked:  # a load drives it against the throttled exhaust
            most = self._throttle(joint.velocity)
            if velocity * joint.velocity > 0:
                force = max(force, self._rated)
            elif not self._powered and abs(joint.velocity) > 0.99 * most:
                velocity, force = copysign(most, joint.velocity), max(force, self._rated)
        stroke.command(velocity, force)

    def _sense(self) -> None:
        stroke, reach = self._stroke, self._settings.switch_range
        self._extended.set(stroke.joint.position >= stroke.upper - reach)
        self._retracted.set(stroke.joint.position <= stroke.lower + reach)

    def end_cycle(self) -> bool:
        self._sense()
        return super().end_cycle() or bool(self._switching)
