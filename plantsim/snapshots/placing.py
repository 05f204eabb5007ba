"""Where the bodies and nodes of a layout are in a snapshot."""

from plantsim.geometry.transform import IDENTITY, Transform
from plantsim.snapshots.layout import GROUND, Layout
from plantsim.snapshots.snapshot import Snapshot


class Placing:
    """A pose stays the same object until its body moves. What is not in the plant has none."""

    def __init__(self, layout: Layout) -> None:
        self.bodies: dict[str, Transform] = {GROUND: IDENTITY}  # body to world, of every part too
        self._jointed = [body for body in layout.bodies if body.joint]
        self._nodes = {node.name: node for node in layout.nodes}
        self._positions: dict[str, float] = {}
        self._parts: set[str] = set()

    def update(self, snapshot: Snapshot) -> set[str]:
        """Returns the bodies that have moved, come or gone."""
        bodies, moved = self.bodies, self._parts - snapshot.parts.keys()
        for name in moved:
            del bodies[name]
        self._parts = set(snapshot.parts)
        for name, part in snapshot.parts.items():
            known = bodies.get(name)
            if known is None or (known is not part.to_world and (known != part.to_world).any()):
                bodies[name] = part.to_world
                moved.add(name)
        for body in self._jointed:
            assert body.joint and body.mount is not None
            position = 0.0 if body.joint.endless else snapshot.joints.get(body.name, body.joint.start)
            if body.parent not in moved and position == self._positions.get(body.name):
                continue
            self._positions[body.name] = position
            if body.parent in bodies:
                bodies[body.name] = bodies[body.parent] @ body.mount @ body.joint.motion(position)
                moved.add(body.name)
            elif bodies.pop(body.name, None) is not None:
                moved.add(body.name)
        return moved

    def node(self, name: str) -> Transform | None:
        """A node or a part, to the world."""
        node = self._nodes.get(name)
        if node is None:
            return self.bodies.get(name)
        body_to_world = self.bodies.get(node.body)
        return None if body_to_world is None else body_to_world @ node.to_body
