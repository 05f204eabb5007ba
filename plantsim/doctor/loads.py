"""What each free part lies on or falls onto, and the weight that this puts on each body."""

from collections.abc import Sequence
from dataclasses import dataclass

from plantsim.doctor.reach import span
from plantsim.doctor.space import Meeting, Space
from plantsim.engines.bodies import Body, Part
from plantsim.engines.kinematic.space import solid_frames
from plantsim.geometry.transform import Array, apply

_FIRST_LOOK = 0.002  # m below a part; each further look goes eight times as far
_LEVEL = 2e-5  # m; a support that lies lower than the highest by more than this bears nothing


@dataclass(frozen=True, eq=False)
class Rest:
    drop: float  # m that it falls first
    on: tuple[Meeting, ...]  # one for each node that bears it


@dataclass(frozen=True, eq=False)
class Share:
    """Of a part's mass, with all that lies on it."""

    part: Part
    mass: float


def mass_of(body: Body) -> float:
    """With all that is jointed to it."""
    return sum(each.inertial.mass for each in body.tree())


def centre_of(body: Body) -> Array:
    return apply(body.pose, body.inertial.centre)


class Loads:
    """Weight is shared equally among the nodes that bear it, as rigid bodies leave the true shares open."""

    def __init__(self, space: Space, down: Array | None, parts: Sequence[Part], bearing: Sequence[Part]) -> None:
        """Only the parts in `bearing` weigh on others. Without gravity, `down` is None and nothing rests."""
        self.rests: dict[Part, Rest] = {}
        self._shares: dict[Body, list[Share]] = {}
        if down is None:
            return
        self.rests = {part: rest for part in parts if (rest := _rest(space, part, down))}
        resting = [part for part in bearing if part in self.rests]
        for part in sorted(resting, key=lambda part: span(self.rests[part].on[0].shape, down)[1]):  # the highest first
            bearers = self.rests[part].on
            share = Share(part, self.burden(part) / len(bearers))
            for meeting in bearers:
                self._shares.setdefault(meeting.other.body, []).append(share)

    def on(self, body: Body) -> list[Share]:
        """What lies on a body, or on any that it carries."""
        return [share for each in body.tree() for share in self._shares.get(each, ())]

    def burden(self, body: Body) -> float:
        """Its mass with all that it carries and all that lies on it."""
        return mass_of(body) + sum(share.mass for share in self.on(body))


def _rest(space: Space, part: Part, down: Array) -> Rest | None:
    frames, look, furthest = solid_frames(part), _FIRST_LOOK, space.way_across(part)
    while not (met := list(space.meetings(frames, look * down))):
        if look > furthest:
            return None
        look *= 8
    drops = [meeting.distance(down) for meeting in met]
    least = min(drops)
    bearing = {meeting.other: meeting for meeting, drop in zip(met, drops, strict=True) if drop <= least + _LEVEL}
    return Rest(least, tuple(bearing.values()))
