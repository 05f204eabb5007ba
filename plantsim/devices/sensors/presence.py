"""Whether any of many bodies actuates a sensor."""

from collections.abc import Callable, Iterable
from math import inf

from plantsim.devices.device import Rig
from plantsim.devices.sensors.conditioning import BinarySignal
from plantsim.engines.bodies import Frame
from plantsim.engines.watch import Lookout
from plantsim.scene.model import Node

# Given a frame and whether it actuated the sensor so far: whether it does now, and how far it can move with no change.
Test = Callable[[Frame, bool], tuple[bool, float]]


class Presence:
    """Watches every part and some nodes. It uses the plant's own geometry, so it reads the same in every engine."""

    def __init__(self, rig: Rig, mount: Frame, frames: Iterable[Frame], test: Test, signal: BinarySignal) -> None:
        self._test, self._signal, self._taken = test, signal, rig.workshop.taken
        self._housing = mount  # a sensor does not see the node that it is mounted on
        self._present: set[Frame] = set()
        self._lookout = Lookout(rig.world, mount.body, frames, True, self._look, lambda frame: self._note(frame, False))
        rig.workshop.on_machined.append(lambda part: self._lookout.look_at(part) if self._present else None)

    def look(self) -> None:
        """At everything, because something other than a movement has changed the answer."""
        self._lookout.look()

    def _look(self, frame: Frame) -> float:
        if frame is self._housing:
            return inf
        present, clearance = self._test(frame, frame in self._present)
        if present != (frame in self._present):
            self._note(frame, present)
            return 0.0  # with hysteresis, the clearance was that of the other threshold
        return clearance

    def _note(self, frame: Frame, present: bool) -> None:
        if present != (frame in self._present):
            self._present ^= {frame}
            # Another body may take this one's place within the step. After a sink's turn, none does.
            self._signal.set(bool(self._present), tentative=not present and frame.body not in self._taken)


def frames_below(rig: Rig, roots: Iterable[Node]) -> list[Frame]:
    """Of the nodes, and of all that is mounted on them."""
    return [rig.world.frames[node.name] for root in roots for node in root.subtree()]
