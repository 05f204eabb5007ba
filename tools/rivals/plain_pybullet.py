"""A case as a plain PyBullet script: a body for each roller, velocity motors, and every step solved in full.

Its settings are PyBullet's defaults, but for those that would make it another plant. Air damping is off. Each body has
the root of the friction, since a contact takes the product. A part's inertia is that of its walls, not of their bounds.
Motors are told only of a change in speed.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import pybullet

from rivals import cases
from rivals.cases import Box, Case, Vector

_LEVEL, _ALONG_Y = (0, 0, 0, 1), (math.sqrt(0.5), 0, 0, math.sqrt(0.5))


class _Client:
    """PyBullet's functions, bound to a connection of their own."""

    def __init__(self) -> None:
        self._id = pybullet.connect(pybullet.DIRECT)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = partial(getattr(pybullet, name), physicsClientId=self._id)
        setattr(self, name, function)
        return function


class PlainPyBullet:
    def __init__(self, case: Case) -> None:
        self._case = case
        self._bullet = _Client()
        self._bullet.setGravity(0, 0, -cases.GRAVITY)
        self._bullet.setTimeStep(cases.STEP)
        walls = self._shape(*case.walls)
        self._parts = [
            self._steel(self._bullet.createMultiBody(case.mass, walls, basePosition=start)) for start in case.starts
        ]
        for part in self._parts:
            self._bullet.changeDynamics(part, -1, localInertiaDiagonal=_inertia(case.walls))
        self._drives, self._lever, self._force = [], 1.0, cases.DRIVE_FORCE
        self._velocity = 0.0
        if case.rollers:
            self._add_rollers()
        if case.jaws:
            self._add_gripper()
        if case.strands:
            self._drives = [self._machine((0, 0, 0), [(cases.CHAIN_MASS, self._shape(*case.strands), (1, 0, 0))])]
            stop = self._steel(self._bullet.createMultiBody(0, self._shape(*case.stops)))
            self._bullet.setCollisionFilterPair(self._drives[0], stop, 0, -1, False)
        for drive in self._drives:
            self._motor(drive, 0, 0.0, self._force)
        for _ in range(round(cases.SETTLING / cases.STEP)):
            self._bullet.stepSimulation()

    def _add_rollers(self) -> None:
        shape = self._bullet.createCollisionShape(
            pybullet.GEOM_CYLINDER, radius=cases.ROLLER_RADIUS, height=cases.ROLLER_WIDTH
        )
        link = [(cases.ROLLER_MASS, shape, (0, 0, -1))]
        rollers = [self._machine(centre, link, pybullet.JOINT_REVOLUTE, _ALONG_Y) for centre in self._case.rollers]
        if self._case.jaws:
            for roller in rollers:
                self._motor(roller, 0, 0.0, cases.BEARING_TORQUE)
        else:
            self._drives, self._lever, self._force = rollers, cases.ROLLER_RADIUS, cases.DRIVE_TORQUE

    def _add_gripper(self) -> None:
        fixed, moving = self._case.jaws
        links = [
            (cases.CARRIAGE_MASS, self._shape(fixed), (1, 0, 0)),
            (cases.JAW_MASS, self._shape(moving), (0, -1, 0)),
        ]
        self._drives = [self._machine((0, 0, 0), links)]
        self._motor(self._drives[0], 1, cases.JAW_SPEED, self._case.grip)

    def cycle(self, index: int) -> None:
        for step in range(index * cases.STEPS_PER_CYCLE, (index + 1) * cases.STEPS_PER_CYCLE):
            velocity = self._case.motion.velocity(step)
            if abs(velocity - self._velocity) > 1e-9:
                self._velocity = velocity
                for drive in self._drives:
                    self._motor(drive, 0, velocity / self._lever, self._force)
            self._bullet.stepSimulation()
        if self._case.strands:  # an endless chain stays where it is
            self._bullet.resetJointState(self._drives[0], 0, 0.0, self._velocity)

    def places(self) -> list[Vector]:
        return [self._bullet.getBasePositionAndOrientation(part)[0] for part in self._parts]

    def masses(self) -> list[float]:
        return [self._bullet.getDynamicsInfo(part, -1)[0] for part in self._parts]

    def close(self) -> None:
        self._bullet.disconnect()

    def _shape(self, *boxes: Box) -> int:
        halves = [[side / 2 for side in box.size] for box in boxes]
        return self._bullet.createCollisionShapeArray(
            [pybullet.GEOM_BOX] * len(boxes), halfExtents=halves, collisionFramePositions=[box.centre for box in boxes]
        )

    def _steel(self, body: int) -> int:
        # A call of its own, since with a damping PyBullet applies all of the call to the base.
        self._bullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
        for link in range(-1, self._bullet.getNumJoints(body)):
            self._bullet.changeDynamics(body, link, lateralFriction=math.sqrt(cases.FRICTION))
        return body

    def _machine(
        self,
        at: Vector,
        links: list[tuple[float, int, Vector]],
        joint: int = pybullet.JOINT_PRISMATIC,
        turned: tuple[float, ...] = _LEVEL,
    ) -> int:
        """A fixed base and a chain of links, each given by its mass, its shape and its joint's axis."""
        masses, shapes, axes = zip(*links, strict=True)
        count = len(links)
        body = self._bullet.createMultiBody(
            basePosition=at,
            baseOrientation=turned,
            linkMasses=masses,
            linkCollisionShapeIndices=shapes,
            linkVisualShapeIndices=[-1] * count,
            linkPositions=[(0, 0, 0)] * count,
            linkOrientations=[_LEVEL] * count,
            linkInertialFramePositions=[(0, 0, 0)] * count,
            linkInertialFrameOrientations=[_LEVEL] * count,
            linkParentIndices=list(range(count)),
            linkJointTypes=[joint] * count,
            linkJointAxis=axes,
        )
        return self._steel(body)

    def _motor(self, body: int, joint: int, velocity: float, force: float) -> None:
        self._bullet.setJointMotorControl2(body, joint, pybullet.VELOCITY_CONTROL, targetVelocity=velocity, force=force)


def _inertia(walls: tuple[Box, ...]) -> list[float]:
    spread = [sum(wall.mass * (wall.size[n] ** 2 / 12 + wall.centre[n] ** 2) for wall in walls) for n in range(3)]
    return [sum(spread) - along for along in spread]
