"""A scene as the machine data that a LinuxCNC configuration is made from."""

from math import radians
from typing import Any

from cnc_bridge.adapters.linuxcnc.config.machine import Drive, Home, Machine, Switch
from cnc_bridge.plant import device_of
from plantsim.devices.catalogue import settings_of
from plantsim.devices.drives.axis import Axis
from plantsim.devices.drives.axis_settings import DEFAULTS, AxisSettings
from plantsim.devices.sensors.binary import find_device
from plantsim.scene.model import DeviceSpec, Scene
from plantsim.simulation import Simulation

_FOLLOWING_ERROR = {"prismatic": 1e-3, "revolute": radians(0.5)}  # where the scene sets none
# A real drive has more speed and acceleration than its controller asks for, or it could never catch up.
_HEADROOM = 0.9
_LONGEST_HOMING = 3600.0  # s


def machine_of(scene: Scene) -> Machine:
    with Simulation(scene, "kinematics") as plant:
        return _Survey(plant).machine()


class _Survey:
    def __init__(self, plant: Simulation) -> None:
        self._plant = plant
        self._specs = {spec.name: spec for spec in plant.scene.devices}
        self._cams = [name for name in self._named("limit_switch") if self._settings(name).joint]
        self._states: dict[str, str] = {}  # a device's first output
        for signal in plant.outputs:
            self._states.setdefault(device_of(signal.name), signal.name)

    def machine(self) -> Machine:
        plant, scene = self._plant, self._plant.scene
        feelers = self._named("light_barrier", "limit_switch", "proximity_switch")
        return Machine(
            scene.name,
            scene.units,
            scene.cycle,
            tuple(plant.inputs),
            tuple(plant.outputs),
            plant.aliases,
            tuple(self._drive(self._specs[name]) for name in self._named("axis", "hydraulic_axis")),
            tuple(self._named("spindle", "saw")),
            tuple(self._named("emergency_stop", "guard_door")),
            tuple(self._switch(name) for name in self._named("touch_probe")),
            tuple(self._switch(name) for name in feelers if name not in self._cams),
        )

    def _named(self, *types: str) -> list[str]:
        return [name for name, spec in self._specs.items() if spec.type in types]

    def _settings(self, name: str) -> Any:
        return settings_of(self._specs[name])

    def _switch(self, name: str) -> Switch:
        return Switch(self._states[name], self._settings(name).invert)

    def _drive(self, spec: DeviceSpec) -> Drive:
        axis, settings = self._plant.rig.devices[spec.name], self._settings(spec.name)
        assert isinstance(axis, Axis)
        joint = self._plant.rig.world.joints[settings.joint.name]
        kind, unit, scale = joint.spec.type, axis.position_unit.si, axis.joint_scale(joint)
        (low, high), speed, acceleration = axis.envelope
        direction = abs(self._plant.scene.world_pose(settings.joint.name)[:3, :3] @ joint.spec.axis)
        ends = {side: self._switch(name) for name, side, _ in self._cams_of(settings, "limit")}
        return Drive(
            spec.name,
            kind == "revolute",
            int(direction.argmax()),
            settings.mode == "interpolated",
            (round(low / unit, 10), round(high / unit, 10)),
            speed / unit * (_HEADROOM if settings.max_velocity else 1),
            acceleration / unit * _HEADROOM,
            (settings.following_error * scale if settings.following_error else _FOLLOWING_ERROR[kind]) / unit,
            (settings.window * scale if settings.window else DEFAULTS[kind].window) / unit,
            self._home(axis, settings),
            ends.get(-1),
            ends.get(1),
        )

    def _cams_of(self, axis: AxisSettings, word: str) -> list[tuple[str, int, float]]:
        """Those with the word in their name that reach to an end of the joint: name, which end, and the edge in SI."""
        joint, found = self._plant.rig.world.joints[axis.joint.name], []
        for name in self._cams:
            cam = self._settings(name) if word in name.lower() else None
            if cam and cam.joint.name == axis.joint.name and None in (cam.above, cam.below):
                side, edge = (-1, cam.below) if cam.above is None else (1, cam.above)
                found.append((name, side, edge * self._plant.rig.devices[name].joint_scale(joint)))
        return found

    def _home(self, axis: Axis, settings: AxisSettings) -> Home | None:
        joint = self._plant.rig.world.joints[settings.joint.name]
        unit, scale = axis.position_unit.si, axis.joint_scale(joint)
        if settings.home_switch:
            switch = find_device(axis, "home_switch", settings.home_switch).name
            side, position = 1 if settings.home_direction == "positive" else -1, settings.home_position * scale
            low, high = self._homed_limits(axis.name)
        elif cams := self._cams_of(settings, "home"):
            switch, side, position = cams[0]
            low, high = joint.spec.limits or axis.envelope[0]
        else:
            return None
        speed = settings.home_speed * scale if settings.home_speed else DEFAULTS[joint.spec.type].home_speed
        speed = min(speed, axis.envelope[1] * _HEADROOM)
        creep = settings.home_creep * scale if settings.home_creep else speed / 10
        return Home(self._switch(switch), position / unit, (low / unit, high / unit), side * speed / unit, creep / unit)

    def _homed_limits(self, name: str) -> tuple[float, float]:
        """Where any kind of sensor trips is found by letting the drive home itself, on a plant of its own."""
        with Simulation(self._plant.scene, "kinematics") as plant:
            axis = plant.rig.devices[name]
            assert isinstance(axis, Axis)
            alarms = plant.advance({f"{name}.enable": True, f"{name}.home": True})
            while plant.values[f"{name}.homing"] or not plant.values[f"{name}.homed"]:
                if plant.values[f"{name}.fault"] or plant.time > _LONGEST_HOMING:
                    raise axis.error("home_switch", alarms[0].message if alarms else "the axis does not get home")
                alarms = plant.advance()
            return axis.envelope[0]
