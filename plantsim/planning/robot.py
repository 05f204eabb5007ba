"""All that the planner knows of a scene's robot."""

from dataclasses import dataclass
from math import atan2, hypot
from typing import Any

import numpy as np

from cnc_bridge.emulator.joints.control import JointAxis
from cnc_bridge.errors import InputError
from plantsim.chains.goal import Match
from plantsim.geometry.transform import Array, Transform, inverse, pose, turn
from plantsim.nc_data.plant import Offer
from plantsim.planning.axes import drives_of, joint_axis, per_si
from plantsim.planning.carried import Carried
from plantsim.planning.loads import Loads
from plantsim.planning.mechanism import Arm, misfit
from plantsim.planning.section import Section, find_tip
from plantsim.scene.document import Place
from plantsim.scene.model import Scene


@dataclass(frozen=True)
class Robot:
    offer: Offer
    section: Section
    tip: str
    mechanism: Arm
    match: Match
    axes: tuple[JointAxis, ...]  # one for each of the mechanism's joints
    posture: Array  # the approach takes the solution that is nearest to it
    carried: Carried
    loads: Loads

    def in_si(self, key: str) -> Array:
        """`max_velocity`, `max_acceleration` or `max_jerk` of each joint."""
        return np.array([getattr(axis, key) / per_si(axis) for axis in self.axes])

    def readings(self, q: Array) -> Array:
        """What the encoders count at those joint positions, in mm and degrees."""
        factors, starts = np.array([(per_si(axis), axis.start) for axis in self.axes]).T
        counted: Array = (q - self.mechanism.start) * factors + starts
        return counted

    def error(self, q: Array, tip_to_origin: Transform) -> tuple[float, float]:
        return misfit(self.mechanism.forward(q), self.section.origin_to_world @ tip_to_origin, self.match)

    def share_of_tolerance(self, distance: float, angle: float) -> float:
        return max(distance / self.section.tolerance, angle / self.section.entry.angle_tolerance)

    def tip_pose(self, q: Array) -> Transform:
        """In the origin's frame."""
        return inverse(self.section.origin_to_world) @ self.mechanism.forward(q)

    def resting_pose(self) -> Transform:
        """In the origin's frame: the tip's start position, with the orientation that a path has unless it gives one."""
        start = self.tip_pose(self.mechanism.start)
        if given := self.section.entry.orientation:
            return pose(start[:3, 3], given)
        if len(self.axes) < 5 or self.mechanism.closed:
            return start
        x, y, z = start[:3, 2].tolist()
        level = hypot(x, y)
        axis = (-y / level, x / level, 0.0) if level > 1e-6 else (0.0, 1.0, 0.0)
        down = turn(axis, atan2(level, -z)) @ start
        down[:3, 3] = start[:3, 3]
        return down


def robot_of(scene: Scene, **given: Any) -> Robot:
    """`given` replaces keys of the scene's section."""
    section, offer = Section(scene, given), Offer(scene)
    drives = drives_of(offer)
    tips = [section.entry.tip] if section.entry.tip else find_tip(scene, set(drives))
    if not tips:
        raise InputError("the scene has no axis, so there is no robot to plan for", scene.path)
    if len(tips) > 1:
        names = ", ".join(tip.name for tip in tips[:8])
        raise InputError(f"name the tool's node with --tip or robot.tip; it might be any of {names}", scene.path)
    arm = Arm(scene, tips[0].name, section.entry.match)
    if idle := [joint for joint in arm.joints if joint not in drives]:
        raise scene.nodes[idle[0]].place.error(f"the joint {idle[0]!r} carries the tip, and no axis drives it")
    axes = tuple(joint_axis(offer, drives[joint], Place(scene.path)) for joint in arm.joints)
    turning = {joint: axis.rotary for joint, axis in zip(arm.joints, axes, strict=True)}
    posture = section.posture(turning)
    near = np.array([posture.get(joint, start) for joint, start in zip(arm.joints, arm.start, strict=True)])
    return Robot(
        offer, section, tips[0].name, arm, arm.match, axes, near, Carried(scene, arm), Loads(scene, arm.joints)
    )
