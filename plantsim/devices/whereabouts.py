"""Where a plant's nodes and parts are, as plain data."""

from dataclasses import dataclass

from cnc_bridge.errors import InputError, unknown_name
from plantsim.devices.device import Rig
from plantsim.geometry.transform import Transform, Vector, vector


@dataclass(frozen=True)
class PartState:
    """A free body, in SI units."""

    name: str
    position: Vector
    mass: float
    taken_by: str | None  # the sink, if it has left the plant; `position` is then where it lay last


def part_states(rig: Rig) -> list[PartState]:
    taken = rig.workshop.taken
    return [
        PartState(part.name, vector(part.position), sum(body.inertial.mass for body in part.tree()), taken.get(part))
        for part in (*taken, *rig.world.parts)
    ]


def frame_to_world(rig: Rig, name: str) -> Transform:
    frames = {frame.name: frame for frame in rig.world.present_frames()}
    if name not in frames:
        raise InputError(unknown_name("node or part", name, frames))
    return frames[name].to_world
