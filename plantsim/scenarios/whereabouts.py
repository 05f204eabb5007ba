"""Where a scenario's parts and nodes really are, in the scene's units."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import nan
from typing import Literal

import numpy as np

from cnc_bridge.errors import unknown_name
from plantsim.engines.bodies import Part
from plantsim.geometry.convex import Box
from plantsim.geometry.distance import Placed, extent, gap, place
from plantsim.geometry.transform import Vector, translation, vector
from plantsim.scene.fields import lower_keys
from plantsim.scene.model import METRES_PER_UNIT, Node
from plantsim.simulation import Simulation

Share = Literal["whole", "some", "position"]  # how much of a part must be in a region

_NOWHERE = (nan, nan, nan)
_SLACK = 1e-4  # m that a part may jut out, as one that rests on a region's floor sinks into it a little


@dataclass(frozen=True)
class Region:
    low: Vector
    high: Vector

    def holds(self, point: Vector) -> bool:
        return all(low <= each <= high for low, each, high in zip(self.low, point, self.high, strict=True))


class Whereabouts:
    def __init__(self, simulation: Simulation, regions: dict[str, Region]) -> None:
        self._simulation, self._regions, scene = simulation, regions, simulation.scene
        self._metres = METRES_PER_UNIT[scene.units]
        self._sinks = [device.name for device in scene.devices if device.type == "sink"]
        self._stems = ["bar"] * any(device.type == "source" for device in scene.devices)
        for feeder in (device for device in scene.devices if device.type == "feeder"):
            self._stems += [str(lower_keys(kind)["name"]) for kind in lower_keys(feeder.settings)["parts"]]
        self._attach()
        simulation.after_reset.append(self._attach)
        self._first_names = [*self.parts, *(f"{stem}_1" for stem in self._stems)]

    def _attach(self) -> None:
        world = self._simulation.rig.world
        self.parts: dict[str, Part] = {part.name: part for part in world.parts}  # all that have ever been there
        world.on_part_added.append(lambda part: self.parts.update({part.name: part}))

    def check_name(self, name: str) -> None:
        """Raises ValueError unless it is a node, or a part that a source, a feeder or a saw could make."""
        frames = self._simulation.rig.world.frames
        whole = re.sub(r"\.[1-9]\d*$", "", name)
        stem, _, number = whole.rpartition("_")
        if not (name in frames or whole in self.parts or (stem in self._stems and re.fullmatch(r"[1-9]\d*", number))):
            raise ValueError(unknown_name("part or node", name, {*frames, *self._first_names}))

    def check_pattern(self, pattern: str) -> None:
        start = re.split(r"[*?\[]", pattern)[0]
        if start == pattern:
            self.check_name(pattern)
        elif not any(
            fnmatchcase(name, pattern) or start.startswith(name.removesuffix("1")) for name in self._first_names
        ):
            raise ValueError(unknown_name("part like", pattern, self._first_names))

    def matching(self, pattern: str) -> list[str]:
        return [pattern] if self.exists(pattern) else [name for name in self.parts if fnmatchcase(name, pattern)]

    def exists(self, name: str) -> bool:
        return name in self.parts or name in self._simulation.rig.world.frames

    def position(self, name: str) -> Vector:
        """A part that has left the plant is where it lay last."""
        if part := self.parts.get(name):
            point = part.position
        elif frame := self._simulation.rig.world.frames.get(name):
            point = frame.to_world[:3, 3]
        else:
            return _NOWHERE
        x, y, z = (round(each / self._metres, 9) for each in point.tolist())
        return x, y, z

    def is_region(self, name: str) -> bool:
        return name in self._regions

    def test_for(self, where: str | Region, share: Share) -> Callable[[str], bool]:
        """Whether a part that exists is in a region, or has been taken by a sink. Raises ValueError."""
        region = self._regions.get(where) if isinstance(where, str) else where
        if region:
            return self._test_in(region, share)
        if where not in self._sinks:
            raise ValueError(unknown_name("region or sink", str(where), [*self._regions, *self._sinks]))
        return lambda name: name in self.parts and self._simulation.rig.workshop.taken.get(self.parts[name]) == where

    def _test_in(self, region: Region, share: Share) -> Callable[[str], bool]:
        low, high = np.array(region.low) * self._metres, np.array(region.high) * self._metres
        box = place([Box(vector(high - low))], translation(vector((low + high) / 2)))
        roomy = Region(vector(low - _SLACK), vector(high + _SLACK))

        def test(name: str) -> bool:
            if share == "position" or not (shapes := self._shapes(name)):
                return region.holds(self.position(name))
            return all(map(roomy.holds, extent(shapes))) if share == "whole" else not gap(shapes, box)

        return test

    def _shapes(self, name: str) -> list[Placed]:
        """With all that is mounted on it."""
        if part := self.parts.get(name):
            return [shape for body in part.tree() for frame in body.frames for shape in frame.placed()]
        frames = self._simulation.rig.world.frames
        return [shape for node in _below(frames[name].node) if node in frames for shape in frames[node].placed()]


def _below(node: Node | None) -> Iterator[str]:
    """Its own name too."""
    due = [node] if node else []
    while due:
        node = due.pop()
        due += node.children
        yield node.name
