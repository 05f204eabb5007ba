"""Guard doors that have no joint, and so would look shut whatever their switch says."""

from plantsim.snapshots.layout import GROUND, Layout
from plantsim.snapshots.snapshot import Snapshot
from plantsim.viewer.marks.devices import TRIPPED
from plantsim.viewer.marks.marks import Marks


class Doors:
    def __init__(self, layout: Layout) -> None:
        self._outputs = layout.outputs
        self._names = [device.name for device in layout.devices if device.type == "guard_door"]
        self._scenery = {node.name for node in layout.nodes if node.body == GROUND and not node.collision}

    def mark_open(self, marks: Marks, snapshot: Snapshot) -> set[str]:
        """Gives the nodes to leave out: a door's leaf is the one of its name, if that is only drawn."""
        values = snapshot.actual(self._outputs)
        opened = [name for name in self._names if not values.get(f"{name}.closed", True)]
        marks.legend.update({f"{name} is open": TRIPPED for name in opened})
        return self._scenery.intersection(opened)
