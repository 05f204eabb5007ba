"""The nodes that the robot's joints move, and their poses for many rows at once."""

import numpy as np

from plantsim.geometry.transform import IDENTITY, Array
from plantsim.planning.mechanism import Arm
from plantsim.scene.model import Node, Scene

CHUNK = 2_000  # rows whose poses are held at a time


class Carried:
    """Joints that are not the robot's stand at their start, and so do free parts."""

    def __init__(self, scene: Scene, mechanism: Arm) -> None:
        self._mechanism, moving = mechanism, mechanism.positions(mechanism.start)
        self.bodies: dict[Node | None, Node | None] = {None: None}  # the node of the nearest moving joint
        for node in scene.nodes.values():
            self.bodies[node] = None if node.free else node if node.name in moving else self.bodies[node.parent]
        self.nodes = [node for node, body in self.bodies.items() if node and body]
        self._mounts = {node.parent: node.parent.node_to_world for node in self.nodes if node.parent}

    def poses(self, rows: Array) -> dict[Node, Array]:
        """To the world, one for each row."""
        positions = [self._mechanism.positions(q) for q in rows]
        poses: dict[Node, Array] = {}
        for node in self.nodes:
            base = IDENTITY if node.parent is None else poses.get(node.parent, self._mounts[node.parent])
            own = node.node_to_parent
            if node.joint:
                own = own @ node.joint.motions(np.array([at.get(node.name, node.joint.start) for at in positions]))
            poses[node] = base @ own
        return poses
