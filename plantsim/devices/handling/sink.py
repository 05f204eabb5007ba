"""Takes parts out of the plant, as a crane or an operator would."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import PlainValidator

from plantsim.devices.device import Device, Rig
from plantsim.engines.bodies import Frame, Part
from plantsim.engines.watch import Lookout
from plantsim.geometry.convex import Box
from plantsim.geometry.distance import extent, place
from plantsim.geometry.transform import apply, inverse, translation
from plantsim.scene.fields import NodeName, NotNegative, Point, Settings, Sizes, patterns, setting
from plantsim.scene.model import DeviceSpec, Scope, fitting

_FAR = 0.1  # m; a part with one point so far outside the box needs no closer look


class SinkSettings(Settings):
    size: Sizes = setting("The box's three lengths", unit="length")
    at: Point = setting("Its centre", (0.0, 0.0, 0.0), unit="length")
    node: NodeName | None = setting("The node that it is mounted on", None)
    automatic: bool = setting("The start value of `take`", False)
    delay: NotNegative = setting("How long a part must lie ready, with `take` true, before it goes", 0.0, unit="s")
    accepts: Annotated[list[str], PlainValidator(patterns)] | None = setting(
        "The parts that belong here: names, or patterns with `*`", None, shown="all"
    )


class Sink(Device):
    """Takes away parts that lie wholly inside a box and that no jaw or magnet holds. It leaves free bodies that have
    joints.
    """

    settings_type = SinkSettings
    alarms: ClassVar = {"wrong_part": "It takes a part that `accepts` does not name"}
    example = """
nodes:
  - {name: table, position: [0, 0, -25], shapes: [{box: [1000, 600, 50]}]}
  - {name: carton_1, free: true, position: [0, 0, 50], mass: 10, shapes: [{box: [300, 200, 100]}]}
devices:
  - {name: bin, type: sink, at: [0, 0, 200], size: [600, 600, 500], accepts: carton_*}
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: SinkSettings) -> None:
        super().__init__(spec, rig)
        self._settings, self._mount = settings, self.mount(settings.node)
        self._take = self.add_input("take", settings.automatic, about="Parts go only while this is true")
        self._occupied = self.add_output("occupied", False, about="A part lies ready")
        self._count = self.add_output("count", 0, about="Parts taken, wrong ones included")
        names = ["*"] if settings.accepts is None else settings.accepts
        # An included file's free nodes get its prefix, and the parts of feeders and sources get none.
        self._accepted = [fitting(prefix + name) for name in names for prefix in _prefixes(spec.scope)]
        self._inside: dict[Part, None] = {}
        self._since: dict[Part, float] = {}  # when each became free to take
        self._taken = 0
        rig.world.attach(self._mount, Box(settings.size, pose=translation(settings.at)))
        Lookout(rig.world, self._mount.body, (), True, self._look, lambda frame: self._note(frame, False))
        self._occupied.set(bool(self._inside))
        centre, half = np.array(settings.at), np.array(settings.size) / 2
        self.show("zone", self._mount, centre - half, centre + half, active="occupied")

    def _look(self, frame: Frame) -> float:
        part = frame.body
        if not isinstance(part, Part) or part.children or part is self._mount.body:
            return float("inf")
        part_to_zone = inverse(self._mount.to_world @ translation(self._settings.at)) @ part.pose
        first, sizes = frame.shapes[0], self._settings.size
        point = apply(part_to_zone @ first.pose, first.support(1.0, 0.0, 0.0)).tolist()
        margin: float = min(size / 2 - abs(at) for size, at in zip(sizes, point, strict=True))
        if margin > -_FAR:
            low, high = extent(place((shape for each in part.frames for shape in each.shapes), part_to_zone))
            margin = min(size / 2 - max(high[k], -low[k]) for k, size in enumerate(sizes))
        self._note(frame, margin >= 0)
        return abs(margin)

    def _note(self, frame: Frame, inside: bool) -> None:
        if isinstance(part := frame.body, Part) and inside != (part in self._inside):
            if inside:
                self._inside[part] = None
            else:
                del self._inside[part]
            self.wake()

    def end_cycle(self) -> bool:
        if self._since or self._take.value:
            self._take_those_due()
        free = False
        for part in self._inside:
            free = free or not part.holders
        self._occupied.set(free)
        return bool(self._inside)

    def _take_those_due(self) -> None:
        now, free = self.rig.time, [part for part in self._inside if not part.holders]
        self._since = {part: self._since.get(part, now) for part in free if self._take.value}
        for part, since in self._since.items():
            if now - since >= self._settings.delay - 1e-9:
                self.rig.workshop.take(part, self.name)
                self._taken += 1
                if not any(fits(part.name) for fits in self._accepted):
                    self.rig.alarm("wrong_part", f"{part.name} does not belong in {self.name}", (part.name,))
        self._count.set(self._taken)


def _prefixes(scope: Scope | None) -> list[str]:
    """Of a file, and of those that include it."""
    return [scope.prefix, *_prefixes(scope.outer)] if scope else []
