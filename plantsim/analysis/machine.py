"""A scene's mechanism with its drives and what it carries, and the units in which results are given."""

from collections.abc import Mapping, Sequence
from math import pi

import numpy as np

from cnc_bridge.errors import InputError, unknown_name
from plantsim.analysis.drives import drives_of
from plantsim.dynamics import Load, Mechanism, Payload
from plantsim.dynamics.given import numbers
from plantsim.geometry.transform import Array
from plantsim.scene.model import METRES_PER_UNIT, Joint, Scene


class Machine:
    def __init__(self, scene: Scene, payloads: Sequence[Payload], loads: Sequence[Load], point_masses: bool) -> None:
        self.scene, self.payloads, self.loads, self.point_masses = scene, payloads, loads, point_masses
        for load in loads:
            for values in (load.force, load.moment, load.at):
                numbers(
                    values, (3,), f"the force, moment and point of the load on {load.node!r} are three numbers each"
                )
        self.drives, surfaces = drives_of(scene)
        whole = self.mechanism = Mechanism(scene, None, payloads, point_masses)
        self.idle, self.surplus = whole.idle, whole.surplus
        self.conveying = tuple(name for name in whole.joints if name in surfaces)
        self.coordinates = tuple(name for name in whole.coordinates if name not in self.conveying)
        if self.coordinates != whole.coordinates:
            self.mechanism = Mechanism(scene, self.coordinates, payloads, point_masses)

    def joint(self, name: str) -> Joint:
        return self.scene.nodes[name].moving_joint

    def name_of(self, joint: str) -> str:
        """That of its drive, unless that has several joints."""
        drive = self.drives.get(joint)
        alone = drive and sum(each.name == drive.name for each in self.drives.values()) == 1
        return drive.name if drive and alone else joint

    def rotary(self, joint: str) -> bool:
        return self.joint(joint).type == "revolute"

    def units(self, joint: str) -> tuple[str, str]:
        """Of position and of force in results."""
        return ("deg", "N m") if self.rotary(joint) else ("mm", "N")

    def shown(self, joint: str) -> float:
        """Millimetres or degrees per SI unit."""
        return 180 / pi if self.rotary(joint) else 1e3

    def scene_unit(self, joint: str) -> float:
        """In SI."""
        return pi / 180 if self.rotary(joint) else METRES_PER_UNIT[self.scene.units]

    def row(self, given: Mapping[str, float], others: Array, what: str) -> Array:
        """Values by the names of axes or joints, in the scene's units, as one SI number for each coordinate."""
        names = {name: name for name in self.coordinates} | {self.name_of(name): name for name in self.coordinates}
        row, seen = np.array(others, float), set()
        for name, value in given.items():
            if name not in names and name in self.mechanism.joints:
                free = ", ".join(map(self.name_of, self.coordinates[:12])) or "none"
                raise InputError(f"the joint {name!r} cannot be set at will; those that can: {free}", self.scene.path)
            if name not in names:
                raise InputError(unknown_name("axis or joint", str(name), names), self.scene.path)
            if (joint := names[name]) in seen:
                raise InputError(f"the {what} of {name!r} is given twice, for the axis and for its joint")
            seen.add(joint)
            number = numbers(value, (), f"the {what} of {name!r} must be a finite number")
            row[self.coordinates.index(joint)] = number * self.scene_unit(joint)
        return row
