"""What lies on a sensor's ray, and how far along it."""

from collections.abc import Callable, Iterable
from math import inf

from plantsim.devices.device import Rig
from plantsim.devices.sensors.feeler import Feeler
from plantsim.engines.bodies import Frame
from plantsim.engines.watch import Lookout


class Sight:
    def __init__(self, mount: Frame, ray: Feeler, *, once: bool = False) -> None:
        """With `once`, a movement on the ray is reported only if `nearest` has been asked since the last report."""
        self._housing, self._ray = mount, ray
        self._seen: dict[Frame, float] = {}  # with the sum of the two travels up to which each stays on the ray
        self._once, self._reported = once, False
        self._lookout: Lookout | None = None

    def watch(self, rig: Rig, frames: Iterable[Frame], report: Callable[[bool], None]) -> None:
        """Follow the frames and all parts. `report` is called whenever one on the ray moves against it or is machined,
        with True if it has come or gone."""

        def note(frame: Frame, across: bool, until: float = 0.0) -> None:
            was_across = frame in self._seen
            if across:
                self._seen[frame] = until
            elif was_across:
                del self._seen[frame]
            if across or was_across:
                self._reported = self._once
                report(across != was_across)

        def look(frame: Frame) -> float:
            if frame is self._housing:
                return inf
            travel = frame.body.travel + self._housing.body.travel
            across, until = True, self._seen.get(frame, 0.0)
            if travel >= until:
                across, clearance = self._ray.across_blank(frame, frame in self._seen)
                until = travel + clearance
            else:
                clearance = until - travel
            note(frame, across, until)
            return 0.0 if across and not self._reported else clearance

        self._lookout = Lookout(rig.world, self._housing.body, frames, True, look, lambda frame: note(frame, False))
        rig.workshop.on_machined.append(lambda _: report(False) if self._seen else None)

    def nearest(self) -> tuple[float, Frame | None]:
        """The distance is infinite if there is nothing."""
        if self._reported and self._lookout:
            for frame in self._seen:
                self._lookout.heed(frame)
        self._reported = False
        hits = [(distance, frame) for frame in self._seen if (distance := self._ray.distance(frame)) < inf]
        return min(hits, key=lambda hit: hit[0]) if hits else (inf, None)
