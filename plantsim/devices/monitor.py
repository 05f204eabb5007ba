"""The plant's own signals, and the watch on the pairs that must not touch."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from plantsim.devices.device import Device, Rig
from plantsim.engines.bodies import Frame, Part
from plantsim.engines.watch import Lookout
from plantsim.geometry.distance import gap
from plantsim.scene.document import Map, Place
from plantsim.scene.model import DeviceSpec, Scope

_TOUCHING = 0.00005  # m
_APART = 0.001  # m; a pair must part by this much before another touch is another alarm
_CRASHES = ("collision", "tool_crash", "tool_stopped")


class _Pair(NamedTuple):
    """One that names a free node, which a saw may replace by its pieces."""

    ones: list[Frame]
    others: list[Frame]
    parts: bool  # whether every free part is among the others


class Monitor(Device):
    """Every scene has these signals, for controllers that read no events."""

    alarms: ClassVar = {
        "collision": "A `must_not_touch` pair comes within 0.05 mm; again only after it has parted by 1 mm",
        "loop": (
            "In kinematics mode, drives ask for a pose at which a [loop](mechanisms.md#in-kinematics-mode) cannot "
            "close. They stay at the last pose at which it does"
        ),
        "unstable": (
            "The physics has gone wrong: a body runs away, or is pressed into another further than contact can hold. "
            "The plant then stands frozen until a reset. Or a signal would not be a finite number: it keeps its last "
            "value, so a controller never sees NaN"
        ),
    }

    def __init__(self, rig: Rig) -> None:
        place = Place(rig.scene.path)
        super().__init__(DeviceSpec("plant", "plant", Map(place), Scope(1.0, rig.scene.nodes), place), rig)
        self._acknowledge = self.add_input(
            "acknowledge",
            False,
            about="A rising edge clears both outputs, unless a `must_not_touch` pair still touches. "
            "It leaves an axis's `fault` alone",
        )
        self._alarm = self.add_output("alarm", False, about="There has been an alarm of any kind")
        self._collision = self.add_output("collision", False, about="There has been a `collision`")
        self._touching: set[frozenset[Frame]] = set()
        self._crashed: set[str] = set()  # named by alarms that are not yet acknowledged
        self._was_acknowledged = False
        rig.world.on_part_removed.append(self._forget)
        self._pairs: list[_Pair] = []
        for sides in rig.scene.must_not_touch:
            first, second = sides[:: -1 if sides[0].parts else 1]
            ones, others = ([rig.world.frames[node.name] for node in side.nodes] for side in (first, second))
            for frame in ones:
                self._watch(frame, others, second.parts)
            if any(isinstance(frame.body, Part) for frame in (*ones, *others)):
                self._pairs.append(_Pair(ones, others, second.parts))
        if self._pairs:
            rig.workshop.on_split.append(self._hand_down)
            rig.world.on_part_added.append(self._watch_piece)

    def _hand_down(self, whole: Part, pieces: Sequence[Part]) -> None:
        """The pieces of a free node stand on each side that has the whole of it."""
        for side in (side for pair in self._pairs for side in (pair.ones, pair.others)):
            if all(frame in side for frame in whole.frames if frame.shapes):
                side += (piece.frames[0] for piece in pieces)

    def _watch_piece(self, part: Part) -> None:
        piece, present = part.frames[0], set(self.rig.world.present_frames())
        for ones, others, parts in self._pairs:
            if piece in ones:
                self._watch(piece, [frame for frame in others if frame in present], parts)
            if piece in others:
                for frame in filter(present.__contains__, ones):
                    self._watch(frame, [piece], False)

    def _watch(self, frame: Frame, others: list[Frame], parts: bool) -> None:
        def gone(other: Frame) -> None:
            self._touching.discard(frozenset((frame, other)))

        def look(other: Frame) -> float:
            if other is frame or (other.body is frame.body and frame.body.movable):
                return float("inf")
            distance, pair = gap(frame.placed(), other.placed()), frozenset((frame, other))
            if distance > _APART:
                gone(other)
            elif distance <= _TOUCHING and pair not in self._touching:
                self._touching.add(pair)
                message = f"{frame.name} and {other.name} collided at {self.rig.time:.3f} s"
                self.rig.alarm("collision", message, (frame.name, other.name))
            return _APART / 4 if pair in self._touching else distance - _TOUCHING

        Lookout(self.rig.world, frame.body, others, parts, look, gone)

    def _forget(self, part: Part) -> None:
        if part in self.rig.workshop.taken:  # of a part that is sawn in two, one piece keeps the name
            self._crashed -= {frame.name for frame in part.frames}

    def colliding(self) -> set[str]:
        """The nodes and parts that touch though they must not, or whose crash is not yet acknowledged."""
        return self._crashed.union(frame.name for pair in self._touching for frame in pair)

    def start_cycle(self) -> None:
        if self._acknowledge.value and not self._was_acknowledged:
            self._alarm.set(bool(self._touching))
            self._collision.set(bool(self._touching))
            self._crashed.clear()
        self._was_acknowledged = bool(self._acknowledge.value)

    def latch(self) -> None:
        """Show this cycle's alarms until they are acknowledged."""
        self._alarm.set(True)
        self._crashed.update(name for event in self.rig.events if event.kind in _CRASHES for name in event.nodes)
        if any(event.kind == "collision" for event in self.rig.events):
            self._collision.set(True)
