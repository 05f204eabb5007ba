"""A cylinder and a servo valve under position control, with the signals of an axis."""

from typing import ClassVar

from cnc_bridge.errors import unknown_name
from plantsim.devices.device import Rig
from plantsim.devices.drives.axis import Axis
from plantsim.devices.drives.axis_settings import AxisSettings
from plantsim.devices.drives.follower import Follower
from plantsim.devices.fluid.circuit import Circuit
from plantsim.devices.fluid.cylinder import HydraulicCylinder
from plantsim.devices.fluid.examples import example
from plantsim.devices.fluid.position_loop import PositionLoop
from plantsim.devices.fluid.valves import ServoValve
from plantsim.engines.bodies import JointState
from plantsim.scene.fields import JointName, Name, NotNegative, Positive, Share, setting
from plantsim.scene.model import DeviceSpec, Node


class HydraulicAxisSettings(AxisSettings):
    joint: JointName = setting("The joint of a `hydraulic_cylinder`")
    valve: Name = setting("The `servo_valve` that feeds that cylinder")
    kp: Positive = setting("The speed that it asks for, per following error", 5.0, unit="1/s")
    ki: NotNegative = setting(
        "The same per integral of the error, which stands while the valve is fully open", 0.0, unit="1/s²"
    )
    kd: NotNegative = setting("The same per rate of the error", 0.0)
    feed_forward: Share = setting("The share of the setpoint's speed that it asks for at once", 1.0)
    active_damping: Share = setting(
        "The damping ratio that feedback of the pressures is to add to the oil spring, as far as the valve is quick "
        "enough",
        0.4,
    )
    servo: ClassVar[None] = None  # type: ignore[misc]  # the valve stands in for a motor
    transfer: ClassVar[None] = None  # type: ignore[misc]

    @property
    def pid(self) -> tuple[float, float, float]:
        return self.kp, self.ki, self.kd


class HydraulicAxis(Axis):
    """A PID controller that positions a `hydraulic_cylinder` by its `servo_valve`, in every step. It has the signals,
    modes, homing and alarms of an [`axis`](#axis), so a CNC, a PLC or the viewer drives it as one.

    The controller asks for a speed, and [works out the opening](hydraulics.md#position-control) that gives it. The
    oil moves the cylinder in kinematics mode too, so it lags there as well, and no setpoint makes it outrun its pump.
    Without `max_acceleration`, it ramps and brakes at 1 m/s².
    """

    settings_type = HydraulicAxisSettings
    alarms: ClassVar = {kind: when for kind, when in Axis.alarms.items() if kind != "servo_unstable"}
    example = example("servo_valve", "{name: z, type: hydraulic_axis, joint: rod, valve: valve, kp: 8}")

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: HydraulicAxisSettings) -> None:
        self._own = settings
        self._circuit: Circuit | None = None
        super().__init__(spec, rig, settings)
        self._closed_loop = self.add_input(
            "closed_loop",
            True,
            about="False leaves the valve's `command` to the controller outside, and `setpoint` follows `position`",
        )

    def claim(self, node: Node, key: str) -> JointState:
        """The joint is the cylinder's."""
        return self.rig.world.joints[node.name]

    def make_follower(self, limits: tuple[float, float]) -> Follower:
        self._loop = PositionLoop(self.rig, self.joint, limits, self._own)
        return self._loop

    def connect(self) -> None:
        rig, name = self.rig, self._own.valve
        cylinder, valve = rig.devices.get(self.joint.owner), self.device_named(name)
        if not isinstance(cylinder, HydraulicCylinder):
            raise self.error("joint", f"no hydraulic_cylinder moves {self._own.joint.name!r}; add one with that joint")
        if not isinstance(valve, ServoValve):
            known = [each.name for each in rig.devices.values() if isinstance(each, ServoValve)]
            raise self.error("valve", unknown_name("servo_valve", name, known))
        if valve.axis:
            raise self.error("valve", f"{valve.name!r} belongs to {valve.axis.name!r} already; give each axis its own")
        cylinder.connect()
        self.cylinder, self._valve, self._circuit = cylinder, valve, cylinder.circuit
        valve.axis, valve.governed = self, True
        for by in self._inhibitors | valve._inhibitors:  # of a safety device that came first
            self.inhibit(by, True)
        if valve not in cylinder.valves:
            mend = "join their ports A, and their ports B"
            raise self.error("valve", f"{valve.name!r} does not feed {cylinder.name!r}; {mend}")
        self._loop.start(cylinder, valve, cylinder.valves[valve])
        cylinder.circuit.devices.append(self)
        self.wake()
        super().connect()

    def inhibit(self, by: str, on: bool) -> None:
        super().inhibit(by, on)
        if self._circuit:
            self._valve.inhibit(by, on)

    def wake(self) -> None:
        super().wake()
        if self._circuit:
            self._circuit.wake()

    def start_cycle(self) -> None:
        valve, closed = self._valve, bool(self._closed_loop.value)
        if closed != valve.governed:
            valve.governed = closed
            if not closed:
                if valve.command.value == valve.target:  # the controller has not written its own yet
                    valve.command.put(0.0)
                valve.start_cycle()
        if closed:
            super().start_cycle()

    def end_cycle(self) -> bool:
        restless = self.cylinder.circuit.restless()
        if not self._valve.governed:
            self._loop.track()
            self._setpoint.put(self._loop.command + self._offset)
        return super().end_cycle() or restless
