"""The world's bodies as one model of MuJoCo's. It is made anew whenever a part comes, goes or changes its mass."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plantsim.engines.bodies import Body, Frame, JointState, Part, weighty
from plantsim.engines.closures import Closure, carriers
from plantsim.engines.mujoco.library import mj
from plantsim.engines.world import World
from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull
from plantsim.geometry.transform import IDENTITY, Array, Transform, apply, inverse
from plantsim.scene.model import Scene, other_side

Indices = NDArray[np.intp]

MARGIN = 2e-5  # m round each shape, within which its contacts are found
_EVERYWHERE = 1e9  # m or rad: an end stop always has its row, so that the rows keep their places
_ARENA, _ARENA_PER_GEOM = 16 << 20, 64 << 10  # bytes for contacts and the solver; only what is used is touched


@dataclass(eq=False)
class Tree:
    """A free part or a mechanism, with everything jointed to it."""

    root: Body
    bodies: list[Body]
    to_root: Transform = field(default_factory=lambda: IDENTITY)  # MuJoCo has a part in its principal frame
    joints: list[JointState] = field(default_factory=list)
    place: int = -1  # of a free part in `qpos`
    dof: int = -1  # and in `qvel`
    radius: float = 0.0  # m round its centre of mass
    thinnest: float = inf  # m, of its shapes

    @property
    def floating(self) -> bool:
        return self.place >= 0


class Model:
    """`m` and `d` are MuJoCo's model and data. The rest says which of their entries are whose."""

    def __init__(self, scene: Scene, world: World, frictions: Mapping[Frame, float]) -> None:
        spec = self._spec = mj.MjSpec()
        _set_options(spec, scene)
        self._frictions = frictions
        self._made: dict[Body, Any] = {}
        self._holders: dict[Frame, Any] = {}  # the body of MuJoCo's that has each solid frame's shapes
        self._geoms: list[tuple[Any, Frame]] = []
        self._hinges: dict[JointState, Any] = {}
        for frame in world.ground.solid_frames:
            self._add_shapes(spec.worldbody.add_body(name=f"fixed {len(self._holders)}"), frame, world.ground.pose)
        self.trees = [self._add_tree(root) for root in world.roots]
        self.tree_of = {body: tree for tree in self.trees for body in tree.bodies}
        self._exclude(world)
        self.joints = [joint for tree in self.trees for joint in tree.joints]
        self.followers = [joint for joint in self.joints if joint.leader is not joint]
        self.rubbing = [joint for joint in self.joints if joint.spec.friction]
        self.damped = [joint for joint in self.joints if joint.spec.damping]
        self._add_rows()
        self.pins = [closure for closure in world.closures for _ in closure.pins]  # their equalities follow the gears'
        for closure in world.closures:
            self._add_pins(closure)
        spec.memory = _ARENA + _ARENA_PER_GEOM * len(self._geoms)
        m = self.m = spec.compile()
        self.d = mj.MjData(m)

        self.ids: dict[Body, int] = {body: made.id for body, made in self._made.items()}
        self.places = {joint: int(m.jnt_qposadr[made.id]) for joint, made in self._hinges.items()}
        self.dofs = {joint: int(m.jnt_dofadr[made.id]) for joint, made in self._hinges.items()}
        self.frames = [frame for _, frame in sorted(self._geoms, key=lambda each: each[0].id)]  # of each geom
        self.thinnest = min((_thickness(frame) for frame in self._holders), default=inf)
        for tree in self.trees:
            if isinstance(tree.root, Part):
                free = m.body_jntadr[self.ids[tree.root]]
                tree.place, tree.dof = int(m.jnt_qposadr[free]), int(m.jnt_dofadr[free])
        del self._spec, self._made, self._holders, self._geoms, self._hinges

    @cached_property
    def scratch(self) -> Any:
        """More data, for poses that are only tried."""
        return mj.MjData(self.m)

    def _add_tree(self, root: Body) -> Tree:
        tree = Tree(root, list(root.tree()))
        if isinstance(root, Part):
            tree.to_root = weighty(root).principal()[0]
            tree.radius = root.reach(tree.to_root[:3, 3])
        from_root = inverse(tree.to_root)
        for body in tree.bodies:
            joint, name = body.joint, f"body {len(self._made)}"
            if joint is None:
                made = self._spec.worldbody.add_body(name=name, **_placing(body.pose @ tree.to_root))
                made.add_freejoint()
            else:
                mount = from_root @ joint.mount if joint.parent is root else joint.mount
                made = self._made.get(joint.parent, self._spec.worldbody).add_body(name=name, **_placing(mount))
                self._hinges[joint] = _add_joint(made, joint, f"joint {len(self._hinges)}")
                tree.joints.append(joint)
            self._made[body] = made
            to_made = from_root if body is root else IDENTITY
            principal, moments = weighty(body).moved(to_made).principal()
            made.explicitinertial, made.mass = True, weighty(body).mass
            made.inertia = np.maximum(moments, max(1e-9 * moments.max(), 1e-14))
            made.ipos, made.iquat = principal[:3, 3], quaternion_of(principal)
            for frame in body.solid_frames:  # MuJoCo excludes by body, so a node of `no_contact` needs its own
                holder = made.add_body(name=f"exempt {len(self._holders)}") if frame.exempt else made
                self._add_shapes(holder, frame, to_made)
                tree.thinnest = min(tree.thinnest, _thickness(frame))
        return tree

    def _add_shapes(self, holder: Any, frame: Frame, to_holder: Transform) -> None:
        self._holders[frame] = holder
        friction = frame.material.friction_at_rest * self._frictions.get(frame, 1.0) ** 2
        for shape in frame.shapes:
            geom = holder.add_geom(
                **self._form(shape), **_placing(to_holder @ shape.pose), friction=(friction, 0, 0), margin=MARGIN
            )
            self._geoms.append((geom, frame))

    def _form(self, shape: Convex) -> dict[str, Any]:
        kinds = mj.mjtGeom
        if isinstance(shape, Box):
            return {"type": kinds.mjGEOM_BOX, "size": shape.half}
        if isinstance(shape, Cylinder | Capsule):
            kind = kinds.mjGEOM_CYLINDER if isinstance(shape, Cylinder) else kinds.mjGEOM_CAPSULE
            return {"type": kind if shape.length else kinds.mjGEOM_SPHERE, "size": (shape.radius, shape.length / 2, 0)}
        assert isinstance(shape, Hull)
        name = f"hull {len(self._geoms)}"
        mesh = self._spec.add_mesh(
            name=name, uservert=shape.vertices.ravel(), userface=shape.triangles.ravel().tolist()
        )
        mesh.inertia = mj.mjtMeshInertia.mjMESH_INERTIA_SHELL  # it is not used; a solid's is refused for a sliver
        return {"type": kinds.mjGEOM_MESH, "meshname": name}

    def _exclude(self, world: World) -> None:
        pairs = {
            tuple(sorted((self._holders[one].name, self._holders[other].name)))
            for one, other in self._apart(world)
            if one.body is not other.body and one in self._holders and other in self._holders
        }
        for first, second in sorted(pairs):
            self._spec.add_exclude(bodyname1=first, bodyname2=second)

    def _apart(self, world: World) -> Iterator[tuple[Frame, Frame]]:
        """Those that do not collide: a node and its carriers, the two ends of a loop, and the pairs of `no_contact`."""
        for tree in self.trees:
            node = tree.root.frames[0].node
            mounts = [world.frames[mount.name] for mount in node.mounts()] if node else []
            for body in tree.bodies:
                carrying = [frame for joint in carriers(body) if joint.parent.movable for frame in joint.parent.frames]
                yield from product(body.solid_frames, (*mounts, *carrying))
        for closure in world.closures:
            yield from product(_pinned(world, closure.first), _pinned(world, closure.second))
        sides: dict[int, list[Frame]] = {}
        for frame in self._holders:
            for side in frame.exempt:
                sides.setdefault(side, []).append(frame)
        for side, frames in sides.items():
            yield from product(frames, sides.get(other_side(side), ()))

    def _add_rows(self) -> None:
        """A gear is an equality. A joint's own friction row is its drive, so its friction and damper get tendons."""
        for joint in self.followers:
            assert joint.spec.follows
            gear = self._spec.add_equality(type=mj.mjtEq.mjEQ_JOINT, objtype=mj.mjtObj.mjOBJ_JOINT)
            gear.name1, gear.name2 = self._hinges[joint].name, self._hinges[joint.leader].name
            gear.data[:5] = joint.spec.follows.offset, joint.spec.follows.ratio, 0, 0, 0
        for joint in (*self.rubbing, *self.damped):
            self._spec.add_tendon(frictionloss=1.0).wrap_joint(self._hinges[joint].name, 1.0)

    def _add_pins(self, closure: Closure) -> None:
        for points in closure.pins:
            pin = self._spec.add_equality(type=mj.mjtEq.mjEQ_CONNECT, objtype=mj.mjtObj.mjOBJ_SITE)
            pin.name1, pin.name2 = map(self._add_site, (closure.first.body, closure.second.body), points)

    def _add_site(self, body: Body, point: Array) -> str:
        if isinstance(body, Part):
            point = apply(inverse(self.tree_of[body].to_root), point)
        name = f"site {len(self._spec.sites)}"
        self._made.get(body, self._spec.worldbody).add_site(name=name, pos=point)
        return name


def _pinned(world: World, end: Frame) -> list[Frame]:
    """Of the standing plant, that is the named node and those that it is mounted on."""
    if end.body.movable:
        return end.body.frames
    return [end, *(world.frames[mount.name] for mount in (end.node.mounts() if end.node else ()))]


def _set_options(spec: Any, scene: Scene) -> None:
    spec.compiler.degree, spec.compiler.balanceinertia = False, True
    spec.compiler.inertiafromgeom = mj.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    option, off = spec.option, mj.mjtDisableBit
    option.timestep, option.gravity = scene.step, scene.gravity
    option.cone, option.fricmix = mj.mjtCone.mjCONE_ELLIPTIC, mj.mjtFricMix.mjFRICMIX_GEOMETRIC
    option.jacobian = mj.mjtJacobian.mjJAC_SPARSE
    option.iterations, option.tolerance, option.ls_iterations = 200, 1e-10, 100
    option.ccd_iterations, option.ccd_tolerance = 100, 1e-9
    option.disableflags |= off.mjDSBL_FILTERPARENT | off.mjDSBL_AUTORESET | off.mjDSBL_SENSOR


def _add_joint(made: Any, joint: JointState, name: str) -> Any:
    spec, kinds = joint.spec, mj.mjtJoint
    hinge = made.add_joint(
        name=name, type=kinds.mjJNT_HINGE if spec.type == "revolute" else kinds.mjJNT_SLIDE, axis=spec.axis
    )
    hinge.frictionloss = 1.0
    if spec.limits:  # the stops' places are `JointRows`' business
        hinge.limited, hinge.range, hinge.margin = True, (-1.0, 1.0), _EVERYWHERE
    return hinge


def _thickness(frame: Frame) -> float:
    return 2 * min(min(shape.half) for shape in frame.shapes)


def _placing(pose: Transform) -> dict[str, Array]:
    return {"pos": pose[:3, 3], "quat": quaternion_of(pose)}


def quaternion_of(pose: Transform) -> Array:
    """In MuJoCo's order: w, x, y, z."""
    quaternion = np.empty(4)
    mj.mju_mat2Quat(quaternion, pose[:3, :3].flatten())
    return quaternion
