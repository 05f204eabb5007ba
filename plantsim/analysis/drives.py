"""What drives a scene's joints, with the limits and the losses of each. SI units."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from plantsim.devices.catalogue import settings_of
from plantsim.devices.device import Device
from plantsim.devices.drives.axis import Axis
from plantsim.devices.drives.axis_settings import AxisSettings
from plantsim.devices.drives.loop.settings import Points
from plantsim.devices.fluid.cylinder import HydraulicCylinder
from plantsim.devices.fluid.supply import Pump
from plantsim.devices.handling.conveyor import Conveyor
from plantsim.devices.handling.pneumatic_cylinder import PneumaticCylinder
from plantsim.engines.bodies import JointState
from plantsim.geometry.transform import Array
from plantsim.scene.model import Scene
from plantsim.simulation import Simulation

STANDING = 1e-6  # m/s or rad/s


@dataclass(frozen=True)
class Drive:
    """A pair holds the sizes for the negative and the positive direction."""

    name: str
    joint: str
    force: tuple[float, float]
    speed: tuple[float, float] = (inf, inf)
    rated_force: float = inf
    max_power: float = inf
    sized: bool = False  # clamps, pushers and the like work against parts and end stops, which the solver does not see
    hydraulic: bool = False
    has_loops: bool = False
    counts_apart: bool = False  # whether its encoder may read other than the joint's position
    motor_mass: float = 0.0
    damping: float = 0.0
    friction: Points = ((0.0, 0.0),)

    @property
    def signal(self) -> str:
        return f"{self.name}.force"

    def own(self, v: Array, a: Array) -> Array:
        """What it spends on its own inertia and friction."""
        speeds, forces = np.array(self.friction).T
        size = np.abs(v)
        rubbing = np.interp(size, speeds, forces) * np.sign(v) * (size > STANDING)
        return np.asarray(self.motor_mass * a + self.damping * v + rubbing)


def limit_for(values: Array, limits: tuple[float, float]) -> Array:
    return np.where(values < 0, *limits)


def drives_of(scene: Scene) -> tuple[dict[str, Drive], set[str]]:
    """By the names of their joints; and apart from them the belts and rollers, whose only load is parts."""
    with Simulation(scene, "kinematics") as plant:
        devices = plant.rig.devices
        axes = {each.joint: each for each in devices.values() if isinstance(each, Axis)}
        drives, surfaces = {}, set()
        for name, joint in plant.rig.world.joints.items():
            if joint.spec.endless or (isinstance(devices.get(joint.owner), Conveyor) and not joint.spec.limits):
                surfaces.add(name)
            elif joint.owner:
                drive = _owned(name, joint, devices[joint.owner])
                drives[name] = _with_axis(drive, axes[joint]) if joint in axes else drive
        return drives, surfaces


def _owned(name: str, joint: JointState, owner: Device) -> Drive:
    if isinstance(owner, HydraulicCylinder):
        circuit, (extending, retracting) = owner.circuit, owner.areas
        flow = sum(_settings(each).flow for each in circuit.devices if isinstance(each, Pump)) or inf
        supply, (friction, damping) = circuit.supply or inf, owner.seals
        return Drive(
            owner.name,
            name,
            (supply * retracting, supply * extending),
            (flow / retracting, flow / extending),
            sized=True,
            hydraulic=True,
            damping=damping,
            friction=((0.0, friction),),
        )
    if isinstance(owner, PneumaticCylinder):
        return Drive(owner.name, name, owner.forces)
    most = getattr(_settings(owner), "force", None)  # of clamps, pushers and stops
    most = min(most, joint.spec.max_force) if isinstance(most, float) else joint.spec.max_force
    return Drive(owner.name, name, (most, most))


def _settings(device: Device) -> Any:
    return settings_of(next(each for each in device.rig.scene.devices if each.name == device.name))


def _with_axis(drive: Drive, axis: Axis) -> Drive:
    settings: AxisSettings = _settings(axis)
    top = (settings.max_velocity or inf) * axis.joint_scale(axis.joint)
    drive = replace(
        drive,
        name=axis.name,
        speed=(min(drive.speed[0], top), min(drive.speed[1], top)),
        rated_force=settings.rated_force or inf,
        max_power=settings.max_power or inf,
        sized=True,
        has_loops=axis.control is not None,
        counts_apart=settings.incremental or bool(settings.home_switch),
    )
    if not axis.servo:
        return drive
    mechanics = axis.servo.mechanics()
    if coupling := mechanics.coupling:
        drive = replace(drive, motor_mass=coupling.motor_mass, damping=coupling.motor_damping)
    return replace(drive, friction=mechanics.friction)
