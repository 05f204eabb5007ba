"""Takes the steps, tells the world of them, and carries the state from one model to the next."""

from math import dist, hypot

import numpy as np

from plantsim.engines.bodies import Body, JointState, Motion, Part
from plantsim.engines.closures import root_of
from plantsim.engines.engine import UnstableError
from plantsim.engines.mujoco.library import mj
from plantsim.engines.mujoco.model import Model, Tree
from plantsim.engines.mujoco.orders import Orders
from plantsim.engines.mujoco.sleep import Sleep
from plantsim.engines.mujoco.solver import Solver
from plantsim.engines.mujoco.stability import CROWDED, Stability
from plantsim.engines.mujoco.touches import Touches
from plantsim.engines.world import World
from plantsim.geometry.transform import Transform, from_quaternion, inverse
from plantsim.scene.model import Scene

_REVIEW_PERIOD = 0.01  # s


class Stepper:
    def __init__(self, scene: Scene, world: World, orders: Orders) -> None:
        self._scene, self._world, self._orders = scene, world, orders
        self._review_steps, self._steps = max(round(_REVIEW_PERIOD / scene.step), 1), 0
        self.sleep, self.touches, self._stability = Sleep(), Touches(), Stability(orders)
        self._poses: dict[Body, list[float]] = {}  # of each part, as in `qpos`
        self._rests: dict[Body, tuple[list[float], list[float]]] = {}  # that and its joints', where each came to rest
        self._listed: list[Tree] | None = None
        self.outdated = False  # whether the model must be made again before the next step
        self.solver = self._build(None)

    def _build(self, old: Solver | None) -> Solver:
        model = Model(self._scene, self._world, self._orders.frictions)
        solver = Solver(model, self._orders, self.sleep, self._scene.step)
        for joint, dof in model.dofs.items():
            solver.qpos[model.places[joint]] = 0.0 if joint.spec.endless else joint.position
            solver.qvel[dof] = joint.velocity
            solver.joints.speeds[dof], solver.joints.forces[dof] = self._orders.commands.get(joint, (0.0, 0.0))
        self._poses, self._rests = {}, {root: rest for root, rest in self._rests.items() if root in model.tree_of}
        for tree in model.trees:
            if isinstance(part := tree.root, Part):
                known = old.model.tree_of.get(part) if old else None
                motion, pose = _motion(old, known) if old and known else part.start_motion, part.pose @ tree.to_root
                solver.qvel[tree.dof : tree.dof + 6] = *motion.at(pose[:3, 3]), *(motion.angular @ pose[:3, :3])
                self._poses[part] = solver.qpos[tree.place : tree.place + 7].tolist()
                self._place(part, tree)
        if old:
            self._stability.take_over(old)
            firsts = {frame: index for index, frame in reversed(list(enumerate(old.model.frames)))}
            own = {frame: index for index, frame in reversed(list(enumerate(model.frames)))}
            geoms = [firsts[f] + index - own[f] if f in firsts else -1 for index, f in enumerate(model.frames)]
            solver.contacts.take_over(old.contacts, np.array(geoms, np.intp))
        for root in [root for root in self.sleep.awake if root not in model.tree_of]:  # it left within a step
            self.sleep.remove(root)
        self.sleep.changed, self.outdated = True, False
        return solver

    def _place(self, part: Part, tree: Tree) -> None:
        from_root = inverse(tree.to_root)

        def locate() -> Transform:
            x, y, z, w, *vector = self._poses[part]
            return from_quaternion((x, y, z), (*vector, w)) @ from_root

        part.locate = locate

    def motion_of(self, part: Part) -> Motion:
        tree = self.solver.model.tree_of.get(part)
        return _motion(self.solver, tree) if tree else part.start_motion

    def step(self) -> None:
        if self.outdated:
            self.solver = self._build(self.solver)
        solver = self.solver
        try:
            if self.sleep.changed:
                solver.follow_sleep()
            solver.step(self._show)
        except mj.FatalError as error:
            cause = CROWDED if "out of memory" in str(error) else f"MuJoCo has given up ({str(error).splitlines()[0]})"
            raise UnstableError(solver.trees[0].root.name, cause) from None
        self._stability.after_step(solver)
        if solver.trees is not self._listed:
            self._list(solver)
        self.touches.pieces = solver.touched
        self._read(solver)
        self._steps += 1
        if self._steps == self._review_steps:
            self._steps = 0
            self._review(solver)

    def _list(self, solver: Solver) -> None:
        self._listed, awake = solver.trees, self.sleep.awake
        self._parts = [tree for tree in solver.trees if tree.floating]
        self._joints = [joint for tree in solver.trees for joint in tree.joints]
        self._dofs = np.array([solver.model.dofs[joint] for joint in self._joints], np.intp)
        self._places = np.array([solver.model.places[joint] for joint in self._joints], np.intp)
        self.touches.drop(lambda body: root_of(body) in awake)

    def _show(self, impact: bool) -> None:
        solver = self.solver
        for tree in solver.trees:
            if tree.floating:
                self._read_part(tree)
            for joint in tree.joints:
                joint.velocity = float(solver.qvel[solver.model.dofs[joint]])
                if not joint.spec.endless:
                    self._world.move_joint(joint, solver.joints.position(joint))
        if impact:  # the bodies may have parted again by the end of the step
            self._world.run_watches()

    def _read_part(self, tree: Tree) -> None:
        pose = self.solver.qpos[tree.place : tree.place + 7].tolist()
        moved, self._poses[tree.root] = _between(self._poses[tree.root], pose, tree.radius), pose
        for body in tree.bodies:
            self._world.moved(body, moved)

    def _read(self, solver: Solver) -> None:
        world, orders, step = self._world, self._orders, self._scene.step
        for tree in self._parts:
            self._read_part(tree)
        if not self._joints:
            return
        dofs = self._dofs
        states = solver.qpos[self._places].tolist(), solver.qvel[dofs].tolist(), (solver.impulses[dofs] / step).tolist()
        for joint, position, velocity, force in zip(self._joints, *states, strict=True):
            if joint.spec.endless:
                joint.position = solver.joints.position(joint)
            elif position != joint.position:
                world.move_joint(joint, position)
            joint.velocity, joint.force = velocity, force
            joint.force_sum += force
            joint.force_steps += 1
        for joint in orders.drives:
            if joint.awake and joint not in orders.jammed:
                joint.rubbed = (joint.rubbed or 0.0) - joint.force * step
        for joint, strain in orders.jammed.items():
            if joint.awake:
                joint.force_sum += strain - joint.force
                joint.force = strain

    def _review(self, solver: Solver) -> None:
        for body in self._stability.review(solver, self._review_steps):
            self.sleep.stir(root_of(body))
        for tree in solver.trees:
            now = self._poses.get(tree.root, []), [joint.position for joint in tree.joints]
            pose, positions = self._rests.setdefault(tree.root, now)
            distance = _between(pose, now[0], tree.radius) if pose else 0.0
            for joint, position in zip(tree.joints, positions, strict=True):
                distance += abs(joint.position - position) * (joint.surface or joint.lever or 1.0)
            if self.sleep.count_calm(tree.root, distance):
                self._rests[tree.root] = now
        if self.sleep.any_calm and (asleep := self.sleep.settle(self._links(solver))):
            self.touches.keep()
            for tree in (solver.model.tree_of[root] for root in asleep):
                if tree.floating:
                    solver.qvel[tree.dof : tree.dof + 6] = 0.0
                for joint in tree.joints:
                    solver.qvel[solver.model.dofs[joint]], joint.velocity, joint.awake = 0.0, 0.0, False

    def _links(self, solver: Solver) -> list[tuple[Body, Body]]:
        """Pairs of trees that are awake, of which neither can sleep alone."""
        contacts, roots, awake = solver.contacts, solver.roots, self.sleep.awake
        geoms = zip(contacts.first.tolist(), contacts.second.tolist(), strict=True) if contacts.count else ()
        pairs = [(roots[one], roots[other]) for one, other in geoms]
        pairs += [(_root(joint), _root(joint.leader)) for joint in solver.model.followers]
        pairs += [(root_of(each.first.body), root_of(each.second.body)) for each in self._world.closures]
        pairs += [(root_of(pull.source), pull.part) for pulls in self._orders.pulls.values() for pull in pulls]
        return [(one, other) for one, other in dict.fromkeys(pairs) if one in awake and other in awake]


def _root(joint: JointState) -> Body:
    return root_of(joint.child)


def _motion(solver: Solver, tree: Tree) -> Motion:
    pose, speeds = tree.root.pose @ tree.to_root, solver.qvel[tree.dof : tree.dof + 6]
    return Motion(pose[:3, 3], speeds[:3].copy(), pose[:3, :3] @ speeds[3:])


def _between(first: list[float], second: list[float], radius: float) -> float:
    """A bound on how far any point of a part is moved between two poses."""
    apart = dist(first[3:], second[3:])
    if apart > 1:  # a quaternion and its negative are one rotation
        apart = hypot(*(one + other for one, other in zip(first[3:], second[3:], strict=True)))
    return dist(first[:3], second[:3]) + 2 * apart * radius
