"""The whole plant, and what it holds beside its nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from cnc_bridge.errors import InputError, unknown_name
from plantsim.geometry.transform import Transform, Vector, as_rigid
from plantsim.scene.document import Map, Place
from plantsim.scene.model.loop import Loop
from plantsim.scene.model.material import STEEL, Material
from plantsim.scene.model.node import Node
from plantsim.scene.model.scope import Scope
from plantsim.scene.sources import Sources

EngineName = Literal["pybullet", "mujoco"]


@dataclass(frozen=True)
class Viewpoint:
    """In the world."""

    eye: Vector
    target: Vector


@dataclass(frozen=True, eq=False)
class DeviceSpec:
    """A device as the scene gives it. Its type knows its settings, and checks them when the plant is built."""

    name: str
    type: str
    settings: Map
    scope: Scope
    place: Place
    materials: Mapping[str, Material] = field(default_factory=dict)  # that its file can name


@dataclass(frozen=True, eq=False)
class Group:
    """One side of a pair that must not touch."""

    nodes: tuple[Node, ...]
    parts: bool  # every free part too, including those that sources bring


@dataclass(frozen=True)
class Alias:
    name: str
    signal: str
    place: Place


@dataclass(frozen=True)
class Station:
    """Devices whose use is reported together."""

    name: str
    devices: tuple[str, ...]


@dataclass(eq=False, repr=False)
class Scene:
    """A plant as loaded from a file. A `Simulation` runs it, and never changes it."""

    name: str
    path: str
    units: str
    step: float
    cycle: float
    gravity: Vector
    nodes: dict[str, Node]  # parents before their children
    devices: list[DeviceSpec]
    must_not_touch: list[tuple[Group, Group]]
    aliases: list[Alias]
    controller: Map | None  # machine data for the emulated CNC
    warnings: list[str]
    steel: Material = STEEL  # as the scene defines it: the material of whatever names none
    seed: int = 0
    stations: list[Station] = field(default_factory=list)
    file_units: dict[str, str] = field(default_factory=dict)  # by the path in a `Place`
    materials: list[tuple[str, Material, Place]] = field(default_factory=list)  # each definition, with its name
    timing_place: Place = field(default_factory=lambda: Place(""))  # of `cycle`, or else of `step`
    views: dict[str, Viewpoint] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)
    shortcuts: bool = True  # if false, each step is taken singly, and solves every contact of whatever is awake
    gcode: Map | None = None  # machine data for the CNC that runs G-code
    robot: Map | None = None  # defaults for the planner
    amended: bool = False  # whether one of its files changes what it includes
    loops: list[Loop] = field(default_factory=list)  # all closed, with each joint at its `start`
    physics_engine: EngineName = "pybullet"  # kinematics mode has none

    def world_pose(self, name: str) -> Transform:
        """A node's 4 x 4 pose in the world at the start, in metres."""
        return self._node(name).node_to_world

    def set_world_pose(self, name: str, node_to_world: Transform) -> None:
        """Place a node, with all that hangs on it, by its 4 x 4 pose in the world. Later simulations start so."""
        matrix = as_rigid(node_to_world)
        if matrix is None:
            raise InputError(f"the pose for {name!r} is not a 4 x 4 transform of a rotation and a translation")
        self._node(name).set_world_pose(matrix)
        self.sources.placed.add(name)

    def _node(self, name: str) -> Node:
        if name not in self.nodes:
            raise InputError(unknown_name("node", name, self.nodes), self.path)
        return self.nodes[name]
