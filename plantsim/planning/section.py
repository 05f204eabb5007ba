"""A scene's `robot` section."""

from math import radians
from typing import Annotated, Any

from pydantic import Field

from cnc_bridge.errors import unknown_name
from plantsim.chains.goal import Match
from plantsim.geometry.transform import IDENTITY, Transform, pose
from plantsim.scene.document import Map, Place
from plantsim.scene.fields import (
    Angle,
    Angles,
    Lower,
    NodeName,
    Number,
    Positive,
    Settings,
    Share,
    as_number,
    lower_keys,
    patterns,
    validate,
)
from plantsim.scene.model import METRES_PER_UNIT, Node, Scene, Scope

_TIP_NAMES = ("tcp", "tool", "tool0", "tip", "ee_link", "flange")


class RobotEntry(Settings):
    """Lengths are in the units of the file that gives them."""

    tip: NodeName | None = None
    origin: Any = None
    orientation: Angles | None = None
    match: Annotated[Match | None, Lower] = None
    tolerance: Positive | None = None
    angle_tolerance: Annotated[Angle, Field(gt=1e-6)] = radians(0.05)
    speed: Positive | None = None
    turn_speed: Annotated[Angle, Field(gt=0)] = radians(90)
    singularity: Share = 0.02
    posture: dict[str, Number] | None = None
    may_touch: Any = None


class Section:
    """With the caller's values in place of the scene's."""

    def __init__(self, scene: Scene, given: dict[str, Any]) -> None:
        self._scene, self._scope = scene, Scope(1.0, scene.nodes)
        self._map = lower_keys(scene.robot) if scene.robot is not None else Map(Place(scene.path))
        for key, value in given.items():
            if value is not None:
                self._map.put(key, value, Place(f"--{key}"))
        self.entry = validate(RobotEntry, self._map, self._scope, "robot")
        self.tolerance = (self.entry.tolerance or 0.0) * self._metres("tolerance") or 5e-5
        self.speed = (self.entry.speed or 0.0) * self._metres("speed") or 0.25
        if not 1e-6 <= self.tolerance <= 0.1:
            raise self._map.place_of("tolerance").error("robot: the tolerance must be from 0.001 to 100 mm")
        self.origin_to_world = self._origin()
        self.may_touch = self._may_touch()

    def posture(self, turning: dict[str, bool]) -> dict[str, float]:
        """In SI. `turning` says of each of the robot's joints whether it is revolute."""
        given = self.entry.posture or {}
        if unknown := [name for name in given if name not in turning]:
            raise self._map.place_of("posture").error(f"robot: posture: {unknown_name('joint', unknown[0], turning)}")
        return {name: radians(at) if turning[name] else at * self._metres("posture") for name, at in given.items()}

    def _metres(self, key: str) -> float:
        return METRES_PER_UNIT[self._scene.file_units.get(self._map.place_of(key).path, self._scene.units)]

    def _origin(self) -> Transform:
        given = self.entry.origin
        try:
            if given is None:
                return IDENTITY
            if isinstance(given, str):
                return self._scope.node(given).node_to_world
            if not isinstance(given, list | tuple) or len(given) not in (3, 6):
                raise ValueError("must be a node, or x, y, z, or x, y, z, roll, pitch, yaw")
            numbers = [*map(as_number, given), 0.0, 0.0, 0.0]
        except ValueError as error:
            raise self._map.place_of("origin").error(f"robot: origin: {error}") from None
        return pose([each * self._metres("origin") for each in numbers[:3]], [radians(each) for each in numbers[3:6]])

    def _may_touch(self) -> list[tuple[set[Node], set[Node] | None]]:
        """A name alone may touch anything. What is fixed to a node goes with it."""
        given = self.entry.may_touch

        def side(value: Any) -> set[Node]:
            named = {node for pattern in patterns(value) for node in self._scope.matching(pattern)}
            for node in self._scene.nodes.values():
                if node.parent in named and not node.joint:
                    named.add(node)
            return named

        try:
            entries = given if isinstance(given, list) else [given] if given else []
            if any(isinstance(each, list) and len(each) != 2 for each in entries):
                raise ValueError("an entry is a name, or a pair of names")
            return [
                (side(each[0]), side(each[1])) if isinstance(each, list) else (side(each), None) for each in entries
            ]
        except ValueError as error:
            raise self._map.place_of("may_touch").error(f"robot: may_touch: {error}") from None


def find_tip(scene: Scene, driven: set[str]) -> list[Node]:
    """The likeliest tips: nodes with a tip's name, or else the ends of the longest chains of driven joints."""
    looped = (node for loop in scene.loops for end in (loop.first, loop.second) for node in (end, *end.mounts()))
    driven = driven | {node.name for node in looped if node.joint}  # through the loops
    depth: dict[Node | None, int] = {None: 0}
    for node in scene.nodes.values():
        depth[node] = 0 if node.free else depth[node.parent] + (node.name in driven)
    carried = [node for node in scene.nodes.values() if depth[node] and not node.scenery]
    for name in _TIP_NAMES:
        if named := [node for node in carried if f"_{node.name}".lower().endswith((f"_{name}", f"-{name}"))]:
            return named
    ends = [node for node in carried if all(child.scenery for child in node.children)]
    return [node for node in ends if depth[node] == max(depth.values())]
