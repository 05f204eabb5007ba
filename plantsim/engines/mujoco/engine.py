"""Motion, contact and friction by MuJoCo."""

from collections.abc import Sequence
from math import copysign, dist

import numpy as np

from plantsim.engines.bodies import ORIGIN, Body, Frame, JointState, Motion, Part
from plantsim.engines.closures import root_of
from plantsim.engines.engine import NO_FORCE, Contact, Engine, ForceDrive, Pull
from plantsim.engines.mujoco.orders import Orders
from plantsim.engines.mujoco.solver import MOST_PIECES, spring_pieces
from plantsim.engines.mujoco.stepper import Stepper
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector
from plantsim.scene.model import Scene

_HOLDING = 1e-5  # m or rad of following error
_JAM = 1e9  # N or N m
_SAME_POINT = 1e-6  # m
_SAME_PULL = 1e-4  # a smaller share of change in a pull wakes nothing


class MuJoCoEngine(Engine):
    has_forces = True

    def __init__(self, scene: Scene, world: World) -> None:
        self._world, self._orders = world, Orders()
        self._targets: dict[JointState, float] = {}
        self._told: dict[JointState, tuple[float, float]] = {}  # the velocity and force that each was last told
        self._shares: dict[JointState, float] = {}  # of that force, which those that are weakened have left
        self._roots = {joint: root_of(joint.child) for joint in world.joints.values()}
        self._stepper = Stepper(scene, world, self._orders)
        self._sleep = self._stepper.sleep
        for name, joint in world.joints.items():
            if spring_pieces(self._stepper.solver.model, joint, scene.step) > MOST_PIECES:
                raise scene.nodes[name].place.error(f"the spring of {name!r} is too stiff for the step; shorten 'step'")
        for root in world.roots:
            self._sleep.stir(root)
        world.on_part_added.append(self._add)
        world.on_part_removed.append(self._remove)
        world.on_attached.append(self._attached)

    @property
    def idle(self) -> bool:
        return not self._sleep.awake

    def step(self) -> None:
        if self._sleep.awake:
            self._stepper.step()

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        self._command(joint, velocity, max_force, stir=True)

    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        # A drive that holds its place under load is always correcting a little. That must not keep it awake.
        holding = position == self._targets.get(joint) and abs(position - joint.position) < _HOLDING
        self._targets[joint] = position
        self._command(joint, velocity, joint.spec.max_force, stir=not holding)

    def _command(self, joint: JointState, velocity: float, max_force: float, stir: bool) -> None:
        orders, solver = self._orders, self._stepper.solver
        self._told[joint] = velocity, max_force
        max_force *= self._shares.get(joint, 1.0)
        if joint in orders.jammed:
            strain = copysign(max_force, velocity) if velocity else 0.0
            if strain != orders.jammed[joint]:
                orders.jammed[joint] = strain
                self.stir(joint)
            velocity, max_force = 0.0, _JAM
        if orders.commands.get(joint) != (velocity, max_force):
            orders.commands[joint] = velocity, max_force
            if (dof := solver.model.dofs.get(joint)) is not None:
                solver.joints.speeds[dof], solver.joints.forces[dof] = velocity, max_force
            if stir:
                self.stir(joint)

    def stir(self, joint: JointState) -> None:
        if root := self._roots.get(joint):
            self._sleep.stir(root)

    def weaken(self, joint: JointState, share: float) -> None:
        self._shares[joint] = share
        self.drive(joint, *self._told.get(joint, (0.0, 0.0)))

    def jam(self, joint: JointState, jammed: bool) -> None:
        if jammed:
            self._orders.jammed.setdefault(joint, 0.0)
        else:
            self._orders.jammed.pop(joint, None)
        self.drive(joint, *self._told.get(joint, (0.0, 0.0)))

    def power(self, joint: JointState, drive: ForceDrive | None) -> None:
        if drive:
            self._orders.drives[joint] = drive
        else:
            self._orders.drives.pop(joint, None)
        self._orders.commands.pop(joint, None)  # its row has been the drive's friction
        self._command(joint, 0.0, 0.0, stir=True)

    def push(self, owner: str, body: Body, force: Vector, point: Vector, torque: Vector = NO_FORCE) -> None:
        if not self._is_present(body):
            return
        old = self._orders.pushes.pop((owner, body), None)
        if force != NO_FORCE or torque != NO_FORCE:
            self._orders.pushes[owner, body] = force, point, torque
        elif not old:
            return
        if not old or force != old[0] or torque != old[2] or dist(point, old[1]) > _SAME_POINT:
            self._sleep.stir(root_of(body))

    def pull(self, owner: str, pulls: Sequence[Pull]) -> None:
        before = {pull.part: pull for pull in self._orders.pulls.pop(owner, ())}
        after = {pull.part: pull for pull in pulls}
        if pulls:
            self._orders.pulls[owner] = pulls
        for part, pull in (before | after).items():
            old, new = (each[part].force if part in each else ORIGIN for each in (before, after))
            if np.linalg.norm(new - old) > _SAME_PULL * np.linalg.norm(old):
                for body in filter(self._is_present, (part, pull.source)):
                    self._sleep.stir(root_of(body))

    def _is_present(self, body: Body) -> bool:
        """Whether it can move, and has not left the plant."""
        return body.movable and ((root := root_of(body)).joint is not None or root in self._world.parts)

    def scale_friction(self, frame: Frame, factor: float) -> None:
        for each in frame.body.frames if frame.body.movable else (frame,):
            if each.material == frame.material:
                self._orders.frictions[each] = factor
        self._stepper.outdated = True
        for contact in self.contacts(frame):
            if contact.other.movable:
                self._sleep.stir(root_of(contact.other))
        if self._is_present(frame.body):
            self._sleep.stir(root_of(frame.body))

    def reweigh(self, body: Body) -> None:
        self._stepper.outdated = True
        self._sleep.stir(root_of(body))

    def motion_of(self, part: Part) -> Motion:
        return self._stepper.motion_of(part)

    def contacts(self, frame: Frame) -> list[Contact]:
        return self._stepper.touches.on(frame)

    def all_contacts(self) -> list[tuple[Body, Contact]]:
        return self._stepper.touches.each()

    def close(self) -> None:
        """MuJoCo's memory goes with its objects."""

    def _attached(self, body: Body) -> None:
        if (tree := self._stepper.solver.model.tree_of.get(body)) and tree.floating:
            tree.radius = tree.root.reach(tree.to_root[:3, 3])

    def _add(self, part: Part) -> None:
        self.reweigh(part)

    def _remove(self, part: Part) -> None:
        orders, stepper, bodies = self._orders, self._stepper, set(part.tree())
        orders.pushes = {key: push for key, push in orders.pushes.items() if key[1] not in bodies}
        orders.frictions = {frame: each for frame, each in orders.frictions.items() if frame.body not in bodies}
        self._sleep.remove(part)
        for joint in (body.joint for body in bodies if body.joint):
            del self._roots[joint]
            joint.awake = False
        pose = part.pose
        part.locate, stepper.outdated = lambda: pose, True
        stepper.touches.keep()
        stepper.touches.drop(bodies.__contains__)
