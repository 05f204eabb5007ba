"""Takes the rounding out of linkages that move only if their geometry is exact: planar loops, and parallelograms.

The clearance in real bearings does the same. Without it, a hinge that is drawn 0.01 degrees askew would lock its loop.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from plantsim.geometry.transform import Array, apply, inverse, vector
from plantsim.linkage import kernel
from plantsim.linkage.structure import Linkage, paths

if TYPE_CHECKING:
    from plantsim.scene.document import Warn
    from plantsim.scene.model import Loop, Node

_ASKEW = math.radians(0.1)  # between two hinges
_APART = 5e-4  # of the size, by which a pin's halves may lie apart along it
_UNEVEN = 2e-4  # of the size, by which a pin may be off the corner of a parallelogram
_EXACT = 1e-9  # what is less is left as it is
_NOTABLE = 1e-5  # rad, or of the size. Less comes of writing exact numbers with six digits


def true_up(drawn: Linkage, nodes: Mapping[str, Node], held: Collection[Node], warn: Warn) -> Linkage:
    """With its loops in the same order. The `held` joints stay at their starts."""
    axes = {node: node.moving_joint.axis for loop in drawn.loops for node in _ring(loop)}
    flat = _flatten(drawn)
    square = _square_up(Linkage(flat, nodes), held)
    for before, planar, after in zip(drawn.loops, flat, square, strict=True):
        turned = [math.dist(axes[node], node.moving_joint.axis) for node in _ring(before)]
        angle = max(*turned, math.dist(before.axis, planar.axis), math.dist(before.other_axis, planar.other_axis))
        along, across = _moved(before, planar), _moved(planar, after)
        changes = [
            (angle, f"planar, with its axes turned by up to {math.degrees(angle):.2g} degrees"),
            (along / drawn.size, f"planar, with its pin moved along its axis by {along * 1000:.2g} mm"),
            (across / drawn.size, f"a parallelogram, with its pin moved by {across * 1000:.2g} mm"),
        ]
        if told := [text for size, text in changes if size > _NOTABLE]:
            advice = "that is taken for rounding; if the real links are so, they may bind or move otherwise"
            warn(before.place, f"loop {before.name!r} is made {', and '.join(told)}: {advice}")
    return Linkage(square, nodes)


def _moved(before: Loop, after: Loop) -> float:
    return max(math.dist(before.at, after.at), math.dist(before.to, after.to))


def _flatten(linkage: Linkage) -> list[Loop]:
    """Its loops, with the nearly planar ones made planar. This changes the axes of their joints too."""
    loops, settled = {loop: loop for loop in linkage.loops}, set["Node"]()
    for group in _planes(linkage.loops):
        joints = list(dict.fromkeys(node for loop in group for node in _ring(loop)))
        hinges = [node for node in joints if _turns(node)]
        axes = np.array([_axis(node) for node in hinges])
        model = hinges[int(np.linalg.norm(np.cross(axes[:, None], axes), axis=2).sum(axis=1).argmin())]
        shared = [_axis(node) for node in joints if node in settled]  # slides that serve another plane too
        normal = _axis(model) - (shared[0] * (shared[0] @ _axis(model)) if shared else 0.0)
        normal /= np.linalg.norm(normal)
        for node in sorted(joints, key=lambda node: len([*node.mounts()])):  # each turns those that it carries
            if node not in settled:
                own = node.node_to_parent[:3, :3].T @ (
                    node.parent.node_to_world[:3, :3].T @ normal if node.parent else normal
                )
                axis = np.array(node.moving_joint.axis)
                true = _nearest(axis, own * (own @ axis) if _turns(node) else axis - own * (own @ axis))
                node.joint = replace(node.moving_joint, axis=vector(true))
        settled.update(joints)
        loops |= {loop: _in_plane(loop, normal, linkage.size) for loop in group}
    return list(loops.values())


def _nearest(given: Array, way: Array) -> Array:
    true: Array = way / np.linalg.norm(way)
    return given if np.linalg.norm(true - given) < _EXACT else true


def _in_plane(loop: Loop, normal: Array, size: float) -> Loop:
    first, second = loop.first.node_to_world, loop.second.node_to_world
    normals = first[:3, :3].T @ normal, second[:3, :3].T @ normal
    apart = float((apply(first, loop.at) - apply(second, loop.to)) @ normal)
    if _EXACT < abs(apart) / size < _APART:
        loop = replace(loop, to=vector(loop.to + apart * normals[1]))
    if loop.type != "hinge":
        return loop
    given = np.array(loop.axis), np.array(loop.other_axis)
    axis, other = (vector(_nearest(each, own * (own @ each))) for each, own in zip(given, normals, strict=True))
    return replace(loop, axis=axis, other_axis=other)


def _planes(loops: Sequence[Loop]) -> list[list[Loop]]:
    """The nearly planar loops, with those together that share a hinge."""
    groups: list[tuple[set[Node], list[Loop]]] = []
    for loop in filter(_is_planar, loops):
        hinges, members = set(filter(_turns, _ring(loop))), [loop]
        for group in [group for group in groups if group[0] & hinges]:
            groups.remove(group)
            hinges, members = hinges | group[0], group[1] + members
        groups.append((hinges, members))
    return [members for _, members in groups]


def _is_planar(loop: Loop) -> bool:
    ring = _ring(loop)
    hinges = [_axis(node) for node in ring if _turns(node)]
    if not hinges:
        return False
    if loop.type == "hinge":
        hinges += [loop.first.node_to_world[:3, :3] @ loop.axis, loop.second.node_to_world[:3, :3] @ loop.other_axis]
    leans = [*np.linalg.norm(np.cross(hinges, hinges[0]), axis=1)]
    return bool(max(leans + [abs(_axis(node) @ hinges[0]) for node in ring if not _turns(node)]) < _ASKEW)


def _square_up(linkage: Linkage, held: Collection[Node]) -> list[Loop]:
    """Its loops, with the pin of each near parallelogram in its corner."""
    loops = list(linkage.loops)
    fours = [index for index, loop in enumerate(loops) if _has_even_sides(loop, linkage.size)]
    if not fours or (q := _nearly_closed(linkage, held)) is None:
        return loops
    joints = {node: node.moving_joint for index in fours for node in _ring(loops[index])}
    for node, joint in joints.items():  # so that `node_to_world` gives that pose
        node.joint = replace(joint, start=float(q[linkage.column[node]]))
    for index in fours:
        loop = loops[index]
        at, one, middle, other, to = _corners(loop)
        normal = _axis(_ring(loop)[0])
        corner = one + other - middle
        corner += normal * (normal @ (at - corner))
        if _EXACT < max(np.linalg.norm(at - corner), np.linalg.norm(to - corner)) / linkage.size < 10 * _UNEVEN:
            at, to = (apply(inverse(node.node_to_world), corner) for node in (loop.first, loop.second))
            loops[index] = replace(loop, at=vector(at), to=vector(to))
    for node, joint in joints.items():
        node.joint = joint
    return loops


def _has_even_sides(loop: Loop, size: float) -> bool:
    ring = _ring(loop)
    if (
        len(ring) != 3
        or not all(_turns(node) and not node.moving_joint.follows for node in ring)
        or not _is_planar(loop)
    ):
        return False
    sides = np.linalg.norm(np.cross(np.diff(_corners(loop), axis=0), _axis(ring[0])), axis=1)
    return bool(np.abs(sides[:2] - sides[2:]).max() < _UNEVEN * size)


def _nearly_closed(linkage: Linkage, held: Collection[Node]) -> Array | None:
    """By Newton's method, which here does not follow conditions that only rounding tells from others."""
    x = linkage.start / linkage.scale
    free = [column for column, node in enumerate(linkage.joints) if node not in held]
    for _ in range(40):
        residual, jacobian = linkage.conditions(x)
        step = np.linalg.lstsq(jacobian[:, free], -residual, rcond=10 * _UNEVEN)[0]
        if (longest := np.abs(step).max(initial=0.0)) < kernel.EXACT:
            break
        x[free] += step * min(1.0, 0.3 / longest)
    return x * linkage.scale if np.linalg.norm(residual) < _APART else None


def _corners(loop: Loop) -> Array:
    """In the world: from the first half of the pin, by way of the hinges, to the second."""
    hinges = [apply(node.node_to_world, node.moving_joint.at) for node in _ring(loop)]
    return np.array([apply(loop.first.node_to_world, loop.at), *hinges, apply(loop.second.node_to_world, loop.to)])


def _ring(loop: Loop) -> list[Node]:
    """Its joints, from the first node round to the second."""
    first, second = paths(loop)
    return [node for node in (*first[::-1], *second) if node.joint]


def _turns(node: Node) -> bool:
    return node.moving_joint.type == "revolute"


def _axis(node: Node) -> Array:
    axis: Array = node.node_to_world[:3, :3] @ node.moving_joint.axis
    return axis
