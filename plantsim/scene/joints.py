"""Reads joints, and settles what depends on other nodes: axes given in the world, and joints that follow."""

import math
from dataclasses import dataclass, replace

from plantsim.geometry.transform import IDENTITY, apply, inverse, vector
from plantsim.scene.document import Place, Warn
from plantsim.scene.model import Follows, Joint, Node, Scope
from plantsim.scene.schema import FollowsEntry, JointEntry

_SLACK = 1e-9  # m or rad by which rounding may put a follower's start outside its limits
_PARALLEL = 0.999  # the cosine between axes
_NOTABLE = 0.99  # a leader that keeps less of its stroke gets a warning


def _unit(kind: str, scope: Scope) -> float:
    return scope.metres if kind == "prismatic" else math.pi / 180


def _read(entry: JointEntry, place: Place, scope: Scope, warn: Warn) -> Joint:
    assert entry.type != "fixed"
    scale = _unit(entry.type, scope)
    start, limits = entry.start or 0.0, None
    if entry.limits:
        low, high = entry.limits
        limits = (low * scale, high * scale)
        if not (low <= start <= high or entry.follows):
            start = min(max(start, low), high)
            warn(place, f"0 lies outside the joint's limits, so it starts at {start:g}; give it a 'start'")
    slides = entry.type == "prismatic"
    return Joint(
        "prismatic" if slides else "revolute",
        entry.axis,
        limits,
        entry.max_force,
        start * scale,
        entry.endless,
        (0.0, 0.0, 0.0) if slides else entry.at,
        stiffness=entry.stiffness,
        rest=entry.rest * scale,
        damping=entry.damping,
        friction=entry.friction,
        ball=entry.type == "ball",
    )


@dataclass(frozen=True)
class _Given:
    entry: JointEntry
    place: Place
    scope: Scope


class Joints:
    def __init__(self, warn: Warn) -> None:
        self._warn = warn
        self._given: dict[Node, _Given] = {}

    def add(
        self, node: Node, entry: JointEntry | None, place: Place, home: Scope, units: Scope, world: Scope, names: Scope
    ) -> None:
        """The scopes are those of the files that give the node, the joint, its `frame` and its `follows`."""
        if entry is None or entry.type == "fixed":
            return
        joint = _read(entry, place, units, self._warn)
        if entry.frame != "node":
            root = (world if entry.frame == "world" else home).root
            to_node = inverse(node.assembled) @ (root.assembled if root else IDENTITY)
            has_point = joint.type == "revolute" and "at" in entry.model_fields_set
            at = vector(apply(to_node, joint.at)) if has_point else joint.at
            joint = replace(joint, axis=vector(to_node[:3, :3] @ entry.axis), at=at)
        node.joint, self._given[node] = joint, _Given(entry, place, names)

    def with_start(self) -> list[Node]:
        """Those whose joints are given a `start`."""
        return [node for node, each in self._given.items() if each.entry.start is not None]

    def settle(self, nodes: dict[str, Node]) -> bool:
        """Once all nodes are there. Says whether any joint follows."""
        given = {node: self._given[node] for node in nodes.values() if node in self._given}
        for node, each in given.items():
            if belt := next((mount for mount in node.mounts() if mount.joint and mount.joint.endless), None):
                raise each.place.error(f"no joint can be mounted on {belt.name!r}, which is endless")
        direct = {node: _leader(node, each) for node, each in given.items() if each.entry.follows}
        for node in direct:
            path = dict.fromkeys([node])
            while (node := direct[node][0]) in direct and not (node.joint and node.joint.follows):
                if node in path:
                    loop = [each.name for each in [*path, node][list(path).index(node) :]]
                    raise given[node].place.error(f"joints follow each other in a loop: {' -> '.join(loop[:20])}")
                path[node] = None
            for follower in reversed(path):
                _couple(follower, *direct[follower], given[follower])
        for node in direct:
            self._bind_leader(node, nodes, given)
        return bool(direct)

    def _bind_leader(self, node: Node, nodes: dict[str, Node], given: dict[Node, _Given]) -> None:
        """A follower's end stops are its leader's too, so that devices and planners know of them."""
        assert node.joint
        follows, place = node.joint.follows, given[node].place
        assert follows
        leader = nodes[follows.joint]
        assert leader.joint
        if _free_root(node) is not _free_root(leader):
            raise place.error(
                f"{node.name!r} cannot follow {leader.name!r}: a free part's joints follow only each other"
            )
        if not (node.joint.limits and follows.ratio):
            return
        if leader.joint.endless:
            raise place.error(f"{node.name!r} follows {leader.name!r}, which is endless, and so can have no limits")
        low, high = sorted((limit - follows.offset) / follows.ratio for limit in node.joint.limits)
        own, start = leader.joint.limits or (-math.inf, math.inf), leader.joint.start
        low = min(low, start) if low > own[0] + _SLACK else own[0]
        high = max(high, start) if high < own[1] - _SLACK else own[1]
        if leader.joint.limits and high - low < _NOTABLE * (own[1] - own[0]):
            unit = _unit(leader.joint.type, given[node].scope)
            left = f"[{low / unit:zg}, {high / unit:zg}]"
            self._warn(place, f"the limits of {node.name!r} narrow those of its leader {leader.name!r} to {left}")
        leader.joint = replace(leader.joint, limits=(low, high))


def _free_root(node: Node) -> Node | None:
    top = [node, *node.mounts()][-1]
    return top if top.free else None


def _leader(node: Node, given: _Given) -> tuple[Node, float, float]:
    """With the ratio and the offset in SI."""
    follows, scope = given.entry.follows, given.scope
    assert follows
    try:
        leader = scope.node(follows.joint)
        if leader is node:
            raise ValueError("a joint cannot follow itself")
        if leader.joint is None:
            raise ValueError(f"the node {leader.name!r} has no prismatic or revolute joint")
        if leader.joint.ball:
            raise ValueError(f"{leader.name!r} has a ball joint, which no joint can follow")
        ratio = _ratio(follows, node, leader, scope)
    except ValueError as error:
        raise given.place.error(f"node {node.name!r}: joint.follows: {error}") from None
    return leader, -ratio if follows.reverse else ratio, follows.offset * _unit(given.entry.type, scope)


def _ratio(follows: FollowsEntry, node: Node, leader: Node, scope: Scope) -> float:
    own, led = node.joint, leader.joint
    assert own
    assert led
    if follows.teeth:
        if "prismatic" in (own.type, led.type):
            raise ValueError("'teeth' couples two revolute joints; a rack takes the pinion's 'radius'")
        # Gears in mesh turn against each other, whichever way their axes are written.
        along = (node.assembled[:3, :3] @ own.axis) @ (leader.assembled[:3, :3] @ led.axis)
        return follows.teeth[0] / follows.teeth[1] * (1 if along < -_PARALLEL else -1)
    if travel := follows.radius or (follows.lead or 0.0) / math.tau:  # per radian
        if own.type == led.type:
            key = "radius" if follows.radius else "lead"
            raise ValueError(f"{key!r} couples a revolute joint with a prismatic one, and both of these are {own.type}")
        return travel * scope.metres if own.type == "prismatic" else 1 / (travel * scope.metres)
    return follows.ratio * _unit(own.type, scope) / _unit(led.type, scope)


def _couple(node: Node, leader: Node, ratio: float, offset: float, given: _Given) -> None:
    joint, led = node.joint, leader.joint
    assert joint
    assert led
    start, head = ratio * led.start + offset, led.follows or Follows(leader.name, 1.0, 0.0)
    if joint.limits and not joint.limits[0] - _SLACK <= start <= joint.limits[1] + _SLACK:
        shown = start / _unit(joint.type, given.scope)
        raise given.place.error(
            f"node {node.name!r} follows {leader.name!r} and so starts at {shown:g}, outside its limits; "
            f"widen them, or give {head.joint!r} another 'start'"
        )
    follows = Follows(head.joint, ratio * head.ratio, ratio * head.offset + offset)
    node.joint = replace(joint, start=start, follows=follows)
