"""A force for each drive, with which it holds and moves what it carries."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, floor, log10, pi

import numpy as np

from plantsim.devices.drives.axis_settings import DEFAULTS
from plantsim.geometry.mass import Inertial
from plantsim.geometry.transform import IDENTITY, Array, translation
from plantsim.importers.model import LinkJoint, Model, Note
from plantsim.importers.writing.masses import Masses
from plantsim.importers.writing.sizes import bare_joint, start_of
from plantsim.scene.fields import MAX_NUMBER

_G = 9.81
_POSES = 256
_RESERVE = 2.0
_PAYLOAD = 0.1  # of the moving mass, at this share of the machine's size; without it, a wrist could carry no tool
_BRISK = 10.0  # m/s² or rad/s² that an assumed force reaches
_SLUGGISH = 0.1  # m/s² or rad/s²; a force that cannot reach this is a placeholder
_TOKENS = (0.1, 1.0, 10.0)  # what authors write for a force that they do not know
_FREE_TRAVEL = {"revolute": (-pi, pi), "prismatic": (-1.0, 1.0)}


@dataclass(frozen=True, eq=False)
class Load:
    """In N and kg, or N m and kg m²."""

    gravity: Array  # in each pose, with its sign
    any_way_up: float  # the most of it, however the machine is mounted
    inertia: float  # the most, with the other joints locked
    assumed: bool  # whether any of the mass is not the file's

    @property
    def worst(self) -> float:
        return float(np.abs(self.gravity).max())


@dataclass(frozen=True)
class Force:
    value: float
    assumed: bool
    gravity: float  # the worst load, to three digits


def size_forces(
    model: Model, masses: Masses, size: float, keep: bool, rates: Mapping[str, Mapping[str, float]]
) -> tuple[dict[str, Force], list[Note]]:
    """By link, for a machine that is `size` across. With `keep`, a force of the file stays even if it is too low.

    `rates` has, for each drive of a loop, how far it moves the loop's undriven joints at the start.
    """
    forces, notes, loads = {}, [], loads_of(model, masses)
    for name, moved in rates.items():
        for other, rate in moved.items():
            loads[name] = _with_follower(loads[name], loads[other], rate)
        loads[name] = replace(loads[name], gravity=loads[name].gravity[:1])  # in the other poses the loop is open
    in_loops = {other for moved in rates.values() for other in moved}
    payload = _PAYLOAD * sum(each.mass for each in masses.moving.values())
    for name, joint in ((link.name, link.joint) for link in model.links if link.joint):
        load, given, unit = loads[name], joint.max_force, "N" if joint.type == "prismatic" else "N m"
        arm = 1.0 if joint.type == "prismatic" else _PAYLOAD * size
        ample = _rounded_up(
            _RESERVE * (load.any_way_up + payload * _G * arm + _BRISK * (load.inertia + payload * arm**2))
        )
        worst, drives = float(f"{load.worst:.3g}"), joint.driven or joint.mimic
        against = f"gravity loads it with up to {worst:,.12g} {unit}"
        if given and (keep or not drives or not _is_placeholder(given, load, joint)):
            forces[name] = Force(min(given, MAX_NUMBER), False, worst)
        else:
            forces[name] = Force(ample, True, worst)
        if not drives:
            notes.append(
                Note(name, f"its joint has no drive, and moves {'with its loop' if name in in_loops else 'freely'}")
            )
        elif not given:
            notes.append(Note(name, "the file has no usable force; it gets twice what weight and a brisk move need"))
        elif forces[name].assumed:
            text = f"{given:g} {unit} cannot hold and move it, so it gets {ample:,.12g} {unit} (see --keep-forces)"
            notes.append(Note(name, f"{text}; {against}", warning=True))
        elif given < load.worst:
            notes.append(Note(name, f"the file's {given:g} {unit} cannot hold every pose: {against}", warning=True))
    return forces, notes


def _is_placeholder(force: float, load: Load, joint: LinkJoint) -> bool:
    """A real drive may be too weak for some poses, but not for the start, nor by half, nor by masses that we chose."""
    if force in _TOKENS:
        return force < load.worst + _RESERVE * DEFAULTS[joint.type].acceleration * load.inertia
    held = max(abs(float(load.gravity[0])), load.worst if load.assumed else load.worst / 2)
    return force < held + _SLUGGISH * load.inertia


def _rounded_up(value: float) -> float:
    step = 10.0 ** (floor(log10(max(value, 1e-9))) - 1)
    return float(f"{max(ceil(value / step), 1) * step:.2g}")


def loads_of(model: Model, masses: Masses) -> dict[str, Load]:
    """For each jointed link, from seeded poses of the machine, the first of which is its start."""
    to_world = _poses(model, masses)
    sums: dict[str, Array] = {}  # of each link and what it carries: [x, y, z, 1] times its transpose, times mass
    assumed: set[str | None] = set()
    loads = {}
    for link in (link for link in reversed(model.links) if link.name in masses.moving):
        name, frames, own = link.name, to_world.pop(link.name), masses.moving[link.name]
        total = frames @ _moments(own) @ frames.swapaxes(-1, -2) + sums.pop(name, 0.0)
        if own.mass and masses.weights[name].assumed:
            assumed.add(name)
        if link.joint:
            loads[name] = _load(link.joint, frames, total, name in assumed)
        if link.parent in masses.moving and not link.free:
            sums[link.parent] = total + sums.get(link.parent, 0.0)
            assumed |= {link.parent} if name in assumed else set()
    for link in model.links:
        if link.joint and (mimic := link.joint.mimic):
            loads[mimic.link] = _with_follower(loads[mimic.link], loads[link.name], mimic.ratio)
    return loads


def _with_follower(leader: Load, follower: Load, ratio: float) -> Load:
    return Load(
        leader.gravity + ratio * follower.gravity,
        leader.any_way_up + abs(ratio) * follower.any_way_up,
        leader.inertia + ratio**2 * follower.inertia,
        leader.assumed or follower.assumed,
    )


def _moments(body: Inertial) -> Array:
    point = np.append(body.centre, 1.0)
    moments: Array = body.mass * np.outer(point, point)
    moments[:3, :3] += np.trace(body.inertia) / 2 * np.eye(3) - body.inertia
    return moments


def _load(joint: LinkJoint, frames: Array, total: Array, assumed: bool) -> Load:
    back = np.linalg.inv(frames @ translation(joint.at))
    local, axis, up = back @ total @ back.transpose(0, 2, 1), np.array(joint.axis), frames[:, 2, :3]
    if joint.type == "prismatic":
        inertia = local[:, 3, 3]
        lever = inertia[:, None] * axis
    else:
        second = local[:, :3, :3]
        inertia = np.trace(second, axis1=1, axis2=2) - second @ axis @ axis
        lever = np.cross(axis, local[:, :3, 3])
    gravity = _G * (lever * up).sum(axis=1)
    any_way_up = _G * np.linalg.norm(lever, axis=1).max()
    gravity[np.abs(gravity) < 1e-9 * _G * local[:, 3, 3]] = 0.0  # rounding
    return Load(gravity, float(any_way_up), float(inertia.max()), assumed)


def _poses(model: Model, masses: Masses) -> dict[str, Array]:
    """Each moving link's transforms to a frame with the world's axes, at its machine's first joint."""
    random = np.random.default_rng(0)
    joints = {link.name: link.joint for link in model.links if link.joint}
    positions = {}
    for name, joint in joints.items():
        low, high = joint.limits or _FREE_TRAVEL[joint.type]
        # Beyond both ends and clipped, so that the ends themselves, where slides reach furthest, come up often.
        positions[name] = low + (high - low) * random.uniform(-0.1, 1.1, _POSES).clip(0, 1)
        positions[name][0] = start_of(joint)
    for name, joint in joints.items():
        if joint.mimic:
            positions[name] = joint.mimic.ratio * positions[joint.mimic.link] + joint.mimic.offset
    to_world: dict[str | None, Array] = {None: IDENTITY}
    for link in model.links:
        frames = to_world[link.parent] @ link.to_parent
        if link.name not in masses.moving:
            frames[:3, 3] = 0.0  # a distant origin would only cost digits
        to_world[link.name] = frames @ bare_joint(link.joint).motions(positions[link.name]) if link.joint else frames
    return {name: to_world[name] for name in masses.moving}
