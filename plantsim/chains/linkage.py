"""The joints between two nodes as a product of exponentials, worked out for many joint positions at once."""

from math import inf, pi

import numpy as np

from cnc_bridge.errors import InputError
from plantsim.geometry.transform import IDENTITY, Array, Transform, cross, inverse
from plantsim.scene.model import Joint, Node, Scene


def _twist(joint: Joint) -> Array:
    """The 4 x 4 rate of the joint's motion at 0."""
    if joint.type == "prismatic":
        return joint.motion(1.0) - IDENTITY
    return (joint.motion(pi / 2) - joint.motion(-pi / 2)) / 2


def _leader(scene: Scene, node: Node) -> tuple[Node, float, float]:
    """The joint that decides this one's position, with the ratio and the offset between them."""
    if follows := node.moving_joint.follows:
        return scene.nodes[follows.joint], follows.ratio, follows.offset
    return node, 1.0, 0.0


def _route(scene: Scene, tip: Node, base: Node | None) -> tuple[list[Node], list[Node]]:
    """The nodes from the base up to the mount that both share, and from there down to the tip."""
    up, down = [base, *base.mounts()] if base else [], [tip, *tip.mounts()]
    while up and down and up[-1] is down[-1]:
        up.pop()
        down.pop()
    for node in (*down, *up):
        if node.free:
            ends = f"{tip.name!r} to {repr(base.name) if base else 'the world'}"
            raise InputError(f"no chain of joints leads from {ends}: {node.name!r} is a free part", scene.path)
    return up, down[::-1]


class Linkage:
    """Of the `moving` joints on the way, those that follow another are no unknowns: `q` holds only the `joints`."""

    rounds = (96, 384)  # of starts for a search; the second is for goals that the first does not reach
    size: float | None = None  # a descent takes it from the levers

    def __init__(self, scene: Scene, tip: Node, base: Node | None) -> None:
        up, down = _route(scene, tip, base)
        self.moving: list[Node] = []
        twists, node_to_base = [], IDENTITY
        for node, sign in [*((node, -1) for node in up), *((node, 1) for node in down)]:
            if sign > 0:
                node_to_base = node_to_base @ node.node_to_parent
            if node.joint and not node.joint.endless:
                self.moving.append(node)
                twists.append(sign * node_to_base @ _twist(node.joint) @ inverse(node_to_base))
            if sign < 0:
                node_to_base = node_to_base @ inverse(node.node_to_parent)
        self._tip_to_base: Transform = node_to_base  # with every joint at 0
        self._twists = np.reshape(twists, (-1, 4, 4))
        self._squares = self._twists @ self._twists
        self._screws = np.stack([self._twists[:, :3, 3], self._twists[:, (2, 0, 1), (1, 2, 0)]], axis=-1)
        self._turns = np.array([node.moving_joint.type == "revolute" for node in self.moving], bool)

        leaders = {node: _leader(scene, node) for node in scene.nodes.values() if node.joint}
        self.joints = list(dict.fromkeys(leaders[node][0] for node in self.moving))
        # Every joint of the scene that these move, also beside the way: its index in q, ratio and offset.
        self.coupled = {
            node: (self.joints.index(leader), ratio, offset)
            for node, (leader, ratio, offset) in leaders.items()
            if leader in self.joints
        }
        self._ratios = np.zeros((len(self.moving), len(self.joints)))
        for row, node in enumerate(self.moving):
            self._ratios[row, self.coupled[node][0]] = self.coupled[node][1]
        self._offsets = np.array([self.coupled[node][2] for node in self.moving])

        self.start = np.array([node.moving_joint.start for node in self.joints], float)
        self.revolute = np.array([node.moving_joint.type == "revolute" for node in self.joints], bool)
        whole = (self._ratios == 0) | ((self._ratios % 1 == 0) & self._turns[:, None])
        self.periodic = self.revolute & whole.all(axis=0)  # a full turn leaves the tip where it was
        self.limits = self._limits()

    def _limits(self) -> Array:
        limits = np.tile([-inf, inf], (len(self.joints), 1))
        for node, (index, ratio, offset) in self.coupled.items():
            if ratio and (own := node.moving_joint.limits):
                low, high = sorted((end - offset) / ratio for end in own)
                limits[index] = max(limits[index, 0], low), min(limits[index, 1], high)
        return limits

    def positions(self, q: Array) -> dict[str, float]:
        values = q.tolist()
        return {node.name: ratio * values[index] + offset for node, (index, ratio, offset) in self.coupled.items()}

    def poses(self, q: Array) -> Array:
        """`tip_to_base` for each row of q."""
        return self._motions(q)[:, -1] @ self._tip_to_base

    def poses_and_jacobians(self, q: Array) -> tuple[Array, Array]:
        motions = self._motions(q)
        poses, before = motions[:, -1] @ self._tip_to_base, motions[:, :-1, :3]
        screws = before[..., :3] @ self._screws
        spin = screws[..., 1]
        velocity = screws[..., 0] + cross(spin, poses[:, None, :3, 3] - before[..., 3])
        return poses, np.concatenate([velocity, spin], axis=-1).swapaxes(1, 2) @ self._ratios

    def _motions(self, q: Array) -> Array:
        """For each row of q, the motion that the first 0, 1, 2 ... of the moving joints make together."""
        at = q @ self._ratios.T + self._offsets
        first, second = np.where(self._turns, np.sin(at), at), 1 - np.cos(at)  # a slide's square is zero
        own = IDENTITY + first[..., None, None] * self._twists + second[..., None, None] * self._squares
        motions = np.empty((len(q), len(self.moving) + 1, 4, 4))
        motions[:, 0] = IDENTITY
        for index in range(len(self.moving)):
            np.matmul(motions[:, index], own[:, index], out=motions[:, index + 1])
        return motions
