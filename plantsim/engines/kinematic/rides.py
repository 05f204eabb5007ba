"""A held part goes with its holder."""

from collections.abc import Collection
from functools import cache

from plantsim.engines.bodies import Body, JointState, Part
from plantsim.engines.kinematic.space import Space
from plantsim.engines.world import World
from plantsim.geometry.transform import Transform, inverse

Carrying = list[tuple[Part, Body]]  # parts, each with the holder that it goes with


class _Seat:
    """A part's place on its holder, from which its pose is worked out when somebody asks."""

    def __init__(self, part: Part, holder: Body) -> None:
        part_to_holder = inverse(holder.pose).dot(part.pose)
        self.holder, self.bodies = holder, list(part.tree())
        self.locate = part.locate = lambda: holder.pose.dot(part_to_holder)


class Rides:
    """Slides only shift a part, by as much as they move, so there it takes a seat. Otherwise it is put in each step."""

    def __init__(self, world: World, space: Space, may_seat: bool) -> None:
        self._world, self._space, self._may_seat = world, space, may_seat
        self._seats: dict[Part, _Seat] = {}
        self.movers = cache(_movers_of)
        self._others = cache(lambda holder: _movers_of(holder) - _sliders_of(holder))
        world.on_part_removed.append(self._unseat)

    def carried_by(self, joints: Collection[JointState]) -> Carrying:
        """Each held part whose holder these joints are about to move."""
        carrying = []
        for part in self._world.parts:
            for holder in part.holders:
                if not self.movers(holder).isdisjoint(joints):
                    carrying.append((part, holder))
                    break
        return carrying

    def release(self) -> None:
        """Before anything moves: a part that has been let go stays where it is."""
        for part, seat in self._seats.items():
            if seat.holder not in part.holders or part.locate is not seat.locate:
                self._unseat(part)
                return self.release()
        return None

    def seat(
        self, part: Part, holder: Body, joints: Collection[JointState], riders: dict[JointState, list[Body]]
    ) -> bool:
        """Seat it for a move of these joints, if it can be, and add it to the `riders` of those that shift it."""
        if not (self._may_seat and self._others(holder).isdisjoint(joints)):
            return False
        if (seat := self._seats.get(part)) is None or seat.holder is not holder:
            seat = self._seats[part] = _Seat(part, holder)
        for joint in self.movers(holder):
            if joint in joints:
                riders[joint] = riders.get(joint, []) + seat.bodies
        return True

    def pose_in(self, part: Part, holder: Body) -> Transform:
        """Before a move for which it has no seat. `put` comes after that."""
        self._unseat(part)
        pose: Transform = inverse(holder.pose).dot(part.pose)
        return pose

    def put(self, part: Part, holder: Body, part_to_holder: Transform) -> None:
        self._space.put(part, holder.pose.dot(part_to_holder))

    def _unseat(self, part: Part) -> None:
        if (seat := self._seats.pop(part, None)) and part.locate is seat.locate:
            pose = part.pose
            part.locate = lambda: pose


def _movers_of(body: Body) -> set[JointState]:
    """The leading joints that move it."""
    return {body.joint.leader, *_movers_of(body.joint.parent)} if body.joint else set()


def _sliders_of(body: Body) -> set[JointState]:
    """Those of them that only shift it, and by their own move. None does on a free body, which moves by itself."""
    joints = []
    while body.joint:
        joints.append(body.joint)
        body = body.joint.parent
    slides = (joint for joint in joints if joint.spec.type == "prismatic" and not joint.spec.endless)
    return set() if body.movable else {joint for joint in slides if joint.leader is joint and not joint.followers}
