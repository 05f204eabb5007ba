"""Looks at two bodies only when they have moved far enough for the answer to change.

This is how sensors, tools and collision checks are exact to the physics step, yet cost nothing while things stand
still or are far apart.
"""

from collections.abc import Callable, Iterable
from functools import partial

from plantsim.engines.bodies import Body, Frame, Part
from plantsim.engines.world import World


class Watch:
    def __init__(self, first: Body, second: Body, check: Callable[[], float]) -> None:
        """`check` looks, and returns a distance that the bodies can move against each other with nothing changing."""
        self._first, self._second, self._check = first, second, check
        self._travels = (first.travel, second.travel)
        self._cancelled = False
        self._movable = first.movable and first is not second, second.movable and first is not second
        self.look = self._look  # one object, which the bodies find faster than an equal one

    def _look(self) -> None:
        self.expect(self._check())

    def expect(self, clearance: float) -> None:
        """Look again once the bodies may have moved so far against each other."""
        if self._cancelled:
            return
        first, second, (first_movable, second_movable) = self._first, self._second, self._movable
        if first_movable and second_movable:  # most of the clearance goes to the one that has been moving
            first_moved, second_moved = first.travel - self._travels[0], second.travel - self._travels[1]
            share = 0.05 + 0.9 * (first_moved + 1e-12) / (first_moved + second_moved + 2e-12)
            self._travels = (first.travel, second.travel)
            first.watch(self.look, clearance * share)
            second.watch(self.look, clearance * (1 - share))
        elif first_movable:
            first.watch(self.look, clearance)
        elif second_movable:
            second.watch(self.look, clearance)

    def cancel(self) -> None:
        self._cancelled = True
        self._first.unwatch(self.look)
        self._second.unwatch(self.look)


class Lookout:
    """Watches one body against some frames, and optionally against every part as the parts come and go."""

    def __init__(
        self,
        world: World,
        body: Body,
        frames: Iterable[Frame],
        parts: bool,
        check: Callable[[Frame], float],
        gone: Callable[[Frame], None],
    ) -> None:
        self._body, self._check, self._gone = body, check, gone
        self._watches: dict[Frame, Watch] = {}
        self._present = True  # false once its own body has left the plant
        world.on_part_removed.append(self._forget)
        if parts:
            world.on_part_added.append(lambda part: self._follow(_frames_of(part)))
        self._follow([*frames, *(frame for part in world.parts if parts for frame in _frames_of(part))])

    def look(self) -> None:
        for watch in list(self._watches.values()):
            watch.look()

    def look_at(self, part: Part) -> None:
        for frame in _frames_of(part):
            if watch := self._watches.get(frame):
                watch.look()

    def heed(self, frame: Frame) -> None:
        """Look at a frame at the next movement, however small."""
        if watch := self._watches.get(frame):
            watch.expect(0.0)

    def _follow(self, frames: list[Frame]) -> None:
        for frame in frames:
            if self._present and frame.shapes and frame not in self._watches:
                self._watches[frame] = self._watch(frame)
                self._watches[frame].look()

    def _watch(self, frame: Frame) -> Watch:
        return Watch(self._body, frame.body, partial(self._check, frame))

    def _forget(self, part: Part) -> None:
        self._present = self._present and part is not self._body
        for frame in _frames_of(part) if self._present else list(self._watches):
            if frame in self._watches:
                self._watches.pop(frame).cancel()
                self._gone(frame)


def _frames_of(part: Part) -> list[Frame]:
    return [frame for body in part.tree() for frame in body.frames]
