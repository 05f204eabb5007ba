"""Lays copies of described parts into the plant, as the machine upstream would."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from cnc_bridge.errors import unknown_name
from plantsim.devices.device import Device, Rig
from plantsim.devices.handling.room import RESTING, room_for
from plantsim.devices.restart import Restart
from plantsim.engines.bodies import Frame, Part, loose_part
from plantsim.geometry.distance import extent, gap, place
from plantsim.geometry.transform import IDENTITY, Transform, Vector, pose, translation
from plantsim.scene.document import Map
from plantsim.scene.fields import (
    Angles,
    Count,
    Length,
    Name,
    NodeName,
    Point,
    Positive,
    Settings,
    entries,
    lower_keys,
    setting,
)
from plantsim.scene.model import DeviceSpec, Node
from plantsim.scene.schema import Color, Shapes, Weight
from plantsim.scene.shapes import ShapeBuilder
from plantsim.scene.visuals import own_colors


class FedPart(Settings):
    name: Name
    shapes: Shapes
    material: Name | None = None
    mass: Weight | None = None
    color: Color = None
    weight: Positive = 1.0
    count: Count | None = None


class FeederSettings(Settings):
    parts: list[FedPart] = setting("The kinds of part, as described below")
    at: Point = setting(
        "Where the middle of the underside of a part's bounding box goes", (0.0, 0.0, 0.0), unit="length"
    )
    rotation: Angles = setting("Roll, pitch and yaw of the parts", (0.0, 0.0, 0.0), unit="deg")
    node: NodeName | None = setting("The node that it is mounted on", None)
    count: Count | None = setting("How many parts it has in all", None, shown="no end")
    interval: Positive | None = setting("With this it feeds by itself: the least time between parts", None, unit="s")
    clearance: Annotated[Length, Field(ge=0)] = setting("The gap that it leaves to other parts", 0.0, unit="length")


@dataclass(eq=False)
class _Kind:
    node: Node  # placed in the feeder's frame
    size: Vector  # of its bounding box there
    weight: float
    left: float  # infinite if it has no count


class Feeder(Device):
    """Lays copies of described parts, on request or at an interval, and only when there is room. A part starts at
    rest. The copies of a kind are named `NAME_1`, `NAME_2` and so on.

    Each entry of `parts` has a `name` and `shapes`, written as for a node, and may have:

    - `material`, by default that of the feeder's `node`, or else steel;
    - `mass`, by default from the shapes and the density;
    - `color`, for the viewer;
    - `weight`, by default 1: its share in the random choice, which the scene's `seed` fixes;
    - `count`: how many there are of this kind.

    After a safety stop it lays nothing until `request` or `run` changes, or `reset` rises. It keeps its commands when
    the controller goes.
    """

    settings_type = FeederSettings
    stoppable = True
    example = """
materials:
  card: {density: 300, friction: 0.5, metal: none}
nodes:
  - {name: table, position: [0, 0, -25], shapes: [{box: [1000, 600, 50]}]}
devices:
  - name: feed
    type: feeder
    interval: 2
    count: 10
    parts:
      - {name: carton, shapes: [{box: [300, 200, 150]}], material: card, weight: 3}
      - {name: tin, shapes: [{cylinder: [80, 100]}], mass: 2}
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: FeederSettings) -> None:
        super().__init__(spec, rig)
        self._settings, self._mount = settings, self.mount(settings.node)
        if not settings.parts:
            raise self.error("parts", "the list is empty")
        sources = [lower_keys(source) for source, _ in entries(lower_keys(spec.settings), "parts")]
        self._kinds = [self._kind(*each) for each in zip(settings.parts, sources, strict=True)]
        self._random = rig.random(f"{self.name}/choice")
        about = "Lays one part as soon as there is room. It must go false before the next"
        self._request = self.add_input("request", False, about=about)
        about = "Only with `interval`: it feeds while this is true"
        self._run = self.add_input("run", True, about=about) if settings.interval else None
        self._restart, self._allowed = Restart(self), True
        self._done = self.add_output("done", False, about="The part of this request has been laid")
        self._blocked = self.add_output("blocked", False, about="A part is due, but something lies in its bounding box")
        self._count = self.add_output("count", 0, about="Parts laid")
        self._laid = 0
        self._next = self._choose()
        self._empty = self.add_output("empty", self._next is None, about="It has laid all that it had")
        self._served = False
        self._due = 0.0  # the time from which the interval allows another
        self._obstacle: tuple[Frame, float] | None = None  # and its travel, with the mount's, up to which it stays one
        rig.world.on_part_removed.append(lambda _: self._forget_obstacle())
        x, y, z = np.max([kind.size for kind in self._kinds], axis=0)
        at = np.array(settings.at)
        self.show("zone", self._mount, at - (x / 2, y / 2, 0), np.add(at, (x / 2, y / 2, z)), active="blocked")
        self.wake()

    def _kind(self, entry: FedPart, source: Map) -> _Kind:
        spec, builder = self._spec, ShapeBuilder(self.rig.scene.sources)
        if not entry.shapes:
            raise source.place_of("shapes").error(f"device {self.name!r}: the part {entry.name!r} needs shapes")
        materials = {"steel": self.rig.scene.steel, **spec.materials}
        if entry.material and entry.material not in materials:
            raise source.place_of("material").error(unknown_name("material", entry.material, materials))
        shapes = tuple(
            builder.build(shape, item, spec.scope.metres)
            for shape, (item, _) in zip(entry.shapes, entries(source, "shapes"), strict=True)
        )
        collision = tuple(convex for shape in shapes for convex in shape.convexes())
        if not collision:
            raise source.place_of("shapes").error(f"device {self.name!r}: the part {entry.name!r} is flat")
        turned = pose(rotation=self._settings.rotation)
        (x0, y0, z0), (x1, y1, z1) = extent(place(collision, turned))
        node = Node(
            entry.name,
            None,
            translation((-(x0 + x1) / 2, -(y0 + y1) / 2, -z0)) @ turned,
            source.place,
            free=True,
            material=materials[entry.material] if entry.material else self._mount.material,
            shapes=shapes,
            collision=collision,
            color=entry.color,
            given_mass=entry.mass,
            visual=own_colors(entry.shapes, shapes),
        )
        left = float("inf") if entry.count is None else entry.count
        return _Kind(node, (x1 - x0, y1 - y0, z1 - z0), entry.weight, left)

    def _choose(self) -> _Kind | None:
        kinds = [kind for kind in self._kinds if kind.left]
        if not kinds or self._laid == self._settings.count:
            return None
        return self._random.choices(kinds, [kind.weight for kind in kinds])[0]

    def start_cycle(self) -> None:
        self._allowed = self._restart.allows((self._request.value, self._run and self._run.value))

    def end_cycle(self) -> bool:
        self._served = self._served and bool(self._request.value)
        requested = self._allowed and bool(self._request.value) and not self._served
        feeding = self._allowed and bool(self._run and self._run.value)
        blocked = False
        if self._next and (requested or (feeding and self.rig.time >= self._due - 1e-9)):
            blocked = not self._has_room(self._next)
            if not blocked:
                self._lay(self._next)
                self._served = bool(self._request.value)
        self._done.set(self._served)
        self._blocked.set(blocked)
        return blocked or (feeding and self._next is not None)

    def _has_room(self, kind: _Kind) -> bool:
        if self._obstacle and self._obstacle[1] == self._travel_of(self._obstacle[0]):
            return False
        space = room_for(kind.size, self._to_world() @ translation((0, 0, kind.size[2] / 2)))
        loose = {body for part in self.rig.world.parts for body in part.tree()}
        for frame in reversed(self.rig.world.present_frames()):  # the latest part is the likeliest
            needed = self._settings.clearance + RESTING if frame.body in loose and self._settings.clearance else 0.0
            if frame.contact and gap(space, frame.placed()) <= needed:
                self._obstacle = (frame, self._travel_of(frame))
                return False
        self._forget_obstacle()
        return True

    def _travel_of(self, frame: Frame) -> float:
        return frame.body.travel + self._mount.body.travel

    def _forget_obstacle(self) -> None:
        self._obstacle = None

    @property
    def kinds(self) -> list[Node]:
        return [kind.node for kind in self._kinds]

    def samples(self) -> list[Part]:
        """One of each kind, where it would be laid now. They are not in the plant."""
        return [self._copy(kind.node, kind.node.name) for kind in self._kinds]

    def _copy(self, node: Node, name: str) -> Part:
        part_to_world = self._to_world() @ node.node_to_parent
        part = loose_part(name, part_to_world, node.collision, node.material, node.inertial)
        part.frames[0].node = replace(node, name=name, node_to_parent=IDENTITY)  # its true shapes, which a tool cuts
        return part

    def _to_world(self) -> Transform:
        return self._mount.to_world @ translation(self._settings.at)

    def _lay(self, kind: _Kind) -> None:
        self.rig.world.add_part(self._copy(kind.node, self.rig.workshop.new_name(f"{kind.node.name}_")))
        kind.left -= 1
        self._laid += 1
        self._due = self.rig.time + (self._settings.interval or 0.0)
        self._next = self._choose()
        self._count.set(self._laid)
        self._empty.set(self._next is None)
