"""A plant at its start, with what several checks need to know of it."""

from collections.abc import Iterator

import numpy as np

from plantsim.devices.catalogue import settings_of
from plantsim.devices.device import Rig
from plantsim.devices.handling.feeder import Feeder
from plantsim.devices.handling.source import Source
from plantsim.doctor.drive import Drive, drive_of
from plantsim.doctor.finding import number
from plantsim.doctor.holds import find_holds
from plantsim.doctor.loads import Loads, mass_of
from plantsim.doctor.space import Meeting, Space
from plantsim.engines.bodies import Body, JointState, Part
from plantsim.engines.kinematic.space import solid_frames
from plantsim.geometry.mass import Inertial, combine
from plantsim.geometry.transform import Array
from plantsim.scene.document import Place
from plantsim.scene.fields import Settings
from plantsim.scene.model import METRES_PER_UNIT, DeviceSpec


class Survey:
    def __init__(self, rig: Rig) -> None:
        self.scene, self.world, self.devices = rig.scene, rig.world, rig.devices
        self.gravity = np.array(self.scene.gravity)
        self.g = float(np.linalg.norm(self.gravity))
        self.down: Array | None = self.gravity / self.g if self.g else None
        self.specs = {spec.name: spec for spec in self.scene.devices}
        self.settings: dict[str, Settings] = {spec.name: settings_of(spec) for spec in self.scene.devices}
        self.drives: dict[JointState, Drive] = {}
        for joint in self.world.joints.values():
            name = joint.owner
            if name and (drive := drive_of(joint, self.devices[name], self.specs[name], self.settings[name])):
                self.drives[joint] = drive
        # What feeders and sources will lay, where they lay it. These parts are in the way of nothing.
        self.laid_by: dict[Part, DeviceSpec] = {}
        bearing = list(self.world.parts)
        for name, device in self.devices.items():
            if isinstance(device, Feeder | Source) and (samples := device.samples()):
                self.laid_by |= dict.fromkeys(samples, self.specs[name])
                bearing.append(max(samples, key=mass_of))
        self.parts = [*self.world.parts, *self.laid_by]
        self._carried: dict[JointState, Inertial] = {}
        self.space = Space(self.world)
        self.loads = Loads(self.space, self.down, self.parts, bearing)
        self.holds = list(find_holds(self))

    def place_of(self, body: Body) -> Place:
        node = body.frames[0].node
        return node.place if node else next(spec.place for part, spec in self.laid_by.items() if part is body)

    def carried(self, joint: JointState) -> Inertial:
        """All that a joint moves, in the world's frame."""
        if joint not in self._carried:
            own = joint.child.inertial.moved(joint.child.pose)
            below = [self.carried(child.joint) for child in joint.child.children if child.joint]
            self._carried[joint] = combine([own, *below]) if below else own
        return self._carried[joint]

    def stroke(self, joint: JointState, sign: int) -> float:
        """How far a slide can go that way; 0 for any other joint."""
        if joint.spec.type != "prismatic" or joint.spec.endless:
            return 0.0
        limits = joint.spec.limits
        return abs(limits[sign > 0] - joint.position) if limits else self.space.way_across(joint.child)

    def in_stroke(self, joint: JointState, sign: int) -> Iterator[Meeting]:
        """What a slide runs into between its start and its upper (1) or lower (-1) limit."""
        if length := self.stroke(joint, sign):
            yield from self.space.meetings(solid_frames(joint.child), sign * length * joint.axis_in_world())

    def unit_at(self, place: Place) -> tuple[str, float]:
        """The length unit of the file that has this place, and its size in m."""
        unit = self.scene.file_units.get(place.path, self.scene.units)
        return unit, METRES_PER_UNIT[unit]

    def length(self, metres: float, place: Place) -> str:
        unit, size = self.unit_at(place)
        return f"{number(metres / size)} {unit}"
