"""Moves parts, and knows what is near each frame and how much room it has."""

from collections.abc import Iterator, Sequence
from math import hypot, inf, nan

from plantsim.engines.bodies import ORIGIN, Body, Frame, Part
from plantsim.engines.kinematic.cast import entries
from plantsim.engines.world import World
from plantsim.geometry.transform import Transform, Vector

_DEEP = 0.001  # m; shapes that are further into each other than this have gone through, and do not block
# A list of neighbours holds until some body has travelled _DRIFT, and is good for moves up to STRIDE.
_DRIFT, STRIDE = 0.03, 0.03  # m
_SAME = 1e-7  # m

Bounds = tuple[Vector, Vector]


def solid_frames(body: Body) -> list[Frame]:
    """Of the body and all that is jointed to it."""
    return [frame for each in body.tree() for frame in each.solid_frames]


class Space:
    def __init__(self, world: World) -> None:
        self._world = world
        self.owners: dict[Frame, Part] = {}
        self.frames: dict[Part, list[Frame]] = {}  # the solid ones
        self._bounds: dict[Frame, Bounds] = {}  # as they were when the lists were begun
        self.expired = True
        self.surveys = 0  # how often the lists of neighbours have been thrown away
        self._near: dict[Frame, list[Frame]] = {}
        self._obstacles: dict[Part, list[tuple[Frame, Frame]]] = {}
        self._watched: dict[Body, float] = {}  # with their travels at that time
        self._pairs: dict[tuple[Frame, Frame, bool], _Pair] = {}
        self._take_in(solid_frames(world.ground))
        for part in world.parts:
            self._add(part)
        world.on_part_added.append(self._add)
        world.on_part_removed.append(self._remove)

    def put(self, part: Part, pose: Transform) -> None:
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = (pose - part.pose).tolist()
        turned = hypot(a, b, c, d, e, f, g, h, i)
        self._place(part, pose, hypot(x, y, z) + (turned * part.reach(ORIGIN) if turned > 1e-14 else 0.0))

    def shift(self, part: Part, direction: Vector, distance: float, times: int = 1) -> None:
        pose = part.pose.copy()
        for k, share in enumerate(direction):
            if share:
                at, move = pose.item(k, 3), share * distance
                for _ in range(times):
                    at += move
                pose[k, 3] = at
        for body in part.tree() if times > 1 else ():
            for _ in range(times - 1):
                body.travel += distance
        self._place(part, pose, distance)

    def _place(self, part: Part, pose: Transform, distance: float) -> None:
        part.locate = lambda: pose
        for body in part.tree() if part.children else (part,):
            self._world.moved(body, distance)
        part.known_pose = pose

    def ahead(self, frames: Sequence[Frame], distance: float) -> Iterator[tuple[Frame, Frame]]:
        """The pairs that a move of this length might bring together."""
        for frame in frames:
            for other in self.near(frame) if distance <= STRIDE else self._search(frame, distance):
                yield frame, other

    def obstacles(self, part: Part, distance: float) -> list[tuple[Frame, Frame]]:
        """The pairs `ahead` of a part, less rollers and belts."""
        pairs = self._obstacles.get(part) if distance <= STRIDE else None
        if pairs is None:
            ahead = self.ahead(self.frames[part], distance)
            pairs = [(frame, other) for frame, other in ahead if not (other.body.joint and other.body.joint.surface)]
            if distance <= STRIDE:
                self._obstacles[part] = pairs
        return pairs

    def room(self, frame: Frame, other: Frame, direction: Vector, wanted: float, measure: bool = True) -> float:
        """How far a frame can go before it meets the other; any answer above `wanted` says only that it is free.

        It is slightly negative if they overlap a little. Without `measure` it is NaN where it would take a
        measurement, on whose time the last digits of later answers depend.
        """
        key = frame, other, direction > (0.0, 0.0, 0.0)  # a lift looks both ways in each step
        pair = self._pairs.get(key)
        if pair is None:
            pair = self._pairs[key] = _Pair(frame, other)
        return pair.room(direction, wanted, measure)

    def near(self, frame: Frame) -> list[Frame]:
        if frame not in self._near:
            self._near[frame] = self._search(frame, STRIDE)
        return self._near[frame]

    def _search(self, frame: Frame, distance: float) -> list[Frame]:
        self.survey()
        (x0, y0, z0), (x1, y1, z1) = self._bounds[frame]
        margin, owner, owners = distance + 2 * _DRIFT, self.owners.get(frame), self.owners
        x0, y0, z0, x1, y1, z1 = x0 - margin, y0 - margin, z0 - margin, x1 + margin, y1 + margin, z1 + margin
        return [
            other
            for other, (low, high) in self._bounds.items()
            if low[0] < x1 and x0 < high[0] and low[1] < y1 and y0 < high[1] and low[2] < z1 and z0 < high[2]
            if owners.get(other) is not owner  # neither itself nor, for the machine, the machine
        ]

    def survey(self) -> None:
        if not self.expired:
            return
        for body in self._moved():
            self._watched[body] = body.travel
            self._bounds |= {frame: _bounds_of(frame) for frame in body.frames if frame in self._bounds}
            body.watch(self._expire, _DRIFT)
        self.expired = False

    def _moved(self) -> list[Body]:
        """Since the latest survey."""
        return [body for body, travel in self._watched.items() if body.travel != travel]

    def _expire(self) -> None:
        for body in self._moved():
            body.unwatch(self._expire)
        self._near, self._obstacles, self.expired = {}, {}, True
        self.surveys += 1

    def _take_in(self, frames: list[Frame]) -> None:
        self._bounds |= {frame: _bounds_of(frame) for frame in frames}
        self._watched |= {frame.body: nan for frame in frames if frame.body.movable}

    def _add(self, part: Part) -> None:
        self.frames[part] = solid_frames(part)
        self.owners |= dict.fromkeys(self.frames[part], part)
        self._take_in(self.frames[part])
        self._expire()

    def _remove(self, part: Part) -> None:
        gone = self.frames.pop(part)
        for frame in gone:
            del self.owners[frame]
            del self._bounds[frame]
            self._watched.pop(frame.body, None)
            frame.body.unwatch(self._expire)
        self._pairs = {key: pair for key, pair in self._pairs.items() if key[0] not in gone and key[1] not in gone}
        self._expire()


def _bounds_of(frame: Frame) -> Bounds:
    placed = frame.placed()
    if len(placed) == 1:
        return placed[0].low, placed[0].high
    x0, y0, z0 = map(min, *(shape.low for shape in placed))
    x1, y1, z1 = map(max, *(shape.high for shape in placed))
    return (x0, y0, z0), (x1, y1, z1)


class _Pair:
    """A measurement along a direction stays good for as long as the two move only along it against each other."""

    def __init__(self, frame: Frame, other: Frame) -> None:
        self._frame, self._other = frame, other
        self._clear_to = -inf  # the sum of their travels up to which they are apart
        self._latest: tuple[float, Vector, float] | None = None  # that sum, the direction and the answer
        self._measured: tuple[Vector, list[float], Vector, list[float]] | None = None

    def room(self, direction: Vector, wanted: float, measure: bool) -> float:
        travel = self._frame.body.travel + self._other.body.travel
        if travel + wanted < self._clear_to:
            return inf
        if (latest := self._latest) and latest[0] == travel and latest[1] == direction:
            return latest[2]
        turns, offset = self._stance()
        moved = self._moved(direction, turns, offset)
        if moved is None:
            (low, high), (other_low, other_high) = _bounds_of(self._frame), _bounds_of(self._other)
            apart = max(max(low[k] - other_high[k], other_low[k] - high[k]) for k in range(3))
            self._clear_to = travel + apart - _DEEP
            if apart > wanted + _DEEP:
                return inf
            if not measure:
                return nan
            self._measured = (direction, turns, offset, entries(self._frame.placed(), self._other.placed(), direction))
            moved = 0.0
        assert self._measured
        room = next((entry - moved for entry in self._measured[3] if entry - moved >= -_DEEP), inf)
        self._latest = (travel, direction, room)
        return room

    def _stance(self) -> tuple[list[float], Vector]:
        """Their orientations, and where the frame's body is from the other's."""
        (turn, (x, y, z)), (other_turn, (u, v, w)) = _stance_of(self._frame.body), _stance_of(self._other.body)
        return turn + other_turn, (x - u, y - v, z - w)

    def _moved(self, direction: Vector, turns: list[float], offset: Vector) -> float | None:
        """How far they have closed since the measurement, if that still holds."""
        if self._measured is None or self._measured[0] != direction or self._measured[1] != turns:
            return None
        (a, b, c), (u, v, w) = direction, self._measured[2]
        x, y, z = offset[0] - u, offset[1] - v, offset[2] - w
        moved = x * a + y * b + z * c
        return moved if hypot(x - moved * a, y - moved * b, z - moved * c) < _SAME else None


def _stance_of(body: Body) -> tuple[list[float], Vector]:
    joint = body.joint
    pose = joint.base if joint and joint.roller_radius else body.pose  # its spin changes nothing
    (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = pose.tolist()
    return [a, b, c, d, e, f, g, h, i], (x, y, z)
