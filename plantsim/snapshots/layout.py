"""What stays the same for a whole run. SI units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from cnc_bridge.plant import SignalInfo
from plantsim.geometry.convex import Convex
from plantsim.geometry.transform import Transform, Vector
from plantsim.scene.model import Joint, Viewpoint, Visual

GROUND = ""  # the body of every node that cannot move


@dataclass(frozen=True, eq=False)
class BodyInfo:
    """A rigid body, named for its first node. Without a joint it is a free part of the scene."""

    name: str
    mass: float
    centre: Vector  # of mass, in its frame
    joint: Joint | None = None
    parent: str = GROUND  # the body that carries the joint
    mount: Transform | None = None  # body to parent, with the joint at 0


@dataclass(frozen=True, eq=False)
class NodeInfo:
    name: str
    parent: str | None  # the node above it in the scene's tree
    body: str
    to_body: Transform
    visuals: tuple[Visual, ...]  # in the node's frame
    collision: tuple[Convex, ...]  # in the node's frame


MarkerKind = Literal["ray", "feeler", "zone", "tool", "lamp"]


@dataclass(frozen=True, eq=False)
class Marker:
    """What a device shows of itself, from `start` to `end` in a body's frame. Signals give its state.

    A ray is a line of sight, a feeler a rod or ball that senses by touch or nearness, a zone the box between two
    corners, a tool a cutter whose tip is at `start`, and a lamp a light at `start`.
    """

    device: str
    kind: MarkerKind
    body: str
    start: Vector
    end: Vector
    radius: float = 0.0
    active: str | None = None  # the signal that is not 0 while it is tripped, turning or lit
    inverted: bool = False  # whether that signal is 0 then instead
    shown: str | None = None  # the signal that is 0 while it is put away
    size: str | None = None  # the signal, in the scene's length unit, of a ray's length or a tool's diameter
    color: str | None = None


@dataclass(frozen=True)
class DeviceInfo:
    """Its signals are those that begin with its name and a dot."""

    name: str
    type: str
    nodes: tuple[str, ...]  # that it drives or is mounted on


@dataclass(frozen=True, eq=False)
class Layout:
    name: str
    units: str  # of lengths in signals
    mode: str
    step: float
    cycle: float
    bodies: tuple[BodyInfo, ...]  # parents before their children
    nodes: tuple[NodeInfo, ...]  # likewise
    devices: tuple[DeviceInfo, ...]
    markers: tuple[Marker, ...]
    inputs: tuple[SignalInfo, ...]
    outputs: tuple[SignalInfo, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)
    views: Mapping[str, Viewpoint] = field(default_factory=dict)  # the first is the one to open with
