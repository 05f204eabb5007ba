"""Watches a tool against each part. A tool is no rigid body: it takes out what it really sweeps."""

from collections.abc import Callable, Sequence

import numpy as np

from plantsim.engines.bodies import Frame, Part
from plantsim.engines.watch import Lookout
from plantsim.engines.world import World
from plantsim.geometry.convex import Cylinder
from plantsim.geometry.transform import Array, Transform, inverse
from plantsim.machining.feed import STRAY, Feed
from plantsim.machining.milling import Milling
from plantsim.machining.plunge import Plunge
from plantsim.machining.tool import Tool, gap_to, stands_in, stretched
from plantsim.machining.visit import Alarm, Holder, Visit
from plantsim.machining.workshop import Workshop

_STUMP_LOOK = 0.001  # m of travel between the looks of a broken tool that is at a part


class Cutter(Holder):
    def __init__(self, world: World, workshop: Workshop, frame: Frame, tool: Tool, name: str, alarm: Alarm) -> None:
        super().__init__(workshop, frame, name, alarm)
        self._world = world
        self._tool, self._body, self._widest, self._mills = tool, stretched(tool, 0), tool.half[0], False
        self._visits: dict[Part, Visit] = {}
        self._last_tips: dict[Part, Array] = {}  # where the tip was at the look before, in the part's frame
        self._feeds: dict[Part, Feed] = {}
        self._travels: dict[Part, float] = {}  # of the part and the tool's mount together, at the look before
        self.changing = False  # whether the tool is being changed, and must meet no part
        self.on_change: Callable[[], None] = lambda: None
        self.broken: Callable[[], bool] | None = None  # asked when the tool is at a part: whether it has broken off
        workshop.on_settle.append(self._record_all)
        workshop.on_split.append(self._carry_over)
        world.attach(frame, self._body)
        self._lookout = Lookout(world, frame.body, (), True, self._look, self._forget)

    @property
    def engaged(self) -> bool:
        """Whether the tool is at a part, cutting or not."""
        return bool(self._visits)

    @property
    def cutting(self) -> bool:
        for visit in self._visits.values():  # noqa: SIM110  # twice as fast as `any`, in every cycle of a cut
            if not visit.failed and visit.cutting:
                return True
        return False

    def unrecorded(self) -> list[tuple[Part, tuple[Tool, ...]]]:
        """What the tool has cut in its present visits, and the workpieces do not have yet."""
        return [(part, visit.unrecorded()) for part, visit in self._visits.items() if not visit.failed]

    def change(self, tool: Tool, mills: bool = False) -> None:
        self._record_all()
        self._visits.clear()
        self._tool, self._body, self._mills, self.changing = tool, stretched(tool, 0), mills, False
        if tool.half[0] > self._widest:
            self._widest = tool.half[0]
            self._world.attach(self.frame, self._body)
        self.look()

    def look(self) -> None:
        """At every part, because something other than a movement has changed."""
        self._lookout.look()

    def _forget(self, frame: Frame) -> None:
        if isinstance(part := frame.body, Part):
            self._visits.pop(part, None)
            self._last_tips.pop(part, None)
            self._feeds.pop(part, None)
            self._travels.pop(part, None)
            self.on_change()

    def _carry_over(self, whole: Part, pieces: Sequence[Part]) -> None:
        """Another tool has cut the part in two, and this one goes on in the piece that it stands in."""
        self._drop_feed(whole)
        visit = self._visits.get(whole)
        for piece in pieces:
            if whole in self._last_tips:
                self._last_tips[piece] = self._last_tips[whole]
            if visit and not visit.finished and gap_to(piece, self._body, self.frame.to_world) == 0:
                self._visits[piece] = visit.carried_over(piece)

    def _look(self, frame: Frame) -> float:
        part = frame.body
        if not isinstance(part, Part) or part.children:
            return np.inf  # a free body with joints is a machine, not a workpiece
        if feed := self._feeds.get(part):
            visit = self._visits.get(part)
            if visit is feed.visit and not (self.broken or visit.failed) and (ahead := feed.follow()) is not None:
                if feed.cutting != (cutting := visit.cutting and not visit.failed):
                    feed.cutting = cutting
                    self.on_change()
                return ahead
            self._drop_feed(part)
        tool_to_world = self.frame.to_world
        tool_to_part = inverse(part.pose) @ tool_to_world
        last_tip, self._last_tips[part] = self._last_tips.get(part), tool_to_part[:3, 3]
        if self.broken and gap_to(part, self._body, tool_to_world) == 0 and self.broken():
            self._end(part)
            self.on_change()
            return _STUMP_LOOK
        if visit := self._visits.get(part):
            self.on_change()
        if visit and not visit.failed:
            if visit.has_slipped(tool_to_part):
                self._end(part)
            elif (ahead := visit.follow(tool_to_part)) is not None:
                if feed := self._begin_feed(part, tool_to_part):
                    feed.keep_to_the_cut()
                return ahead
            if part not in self._world.parts:  # nothing is left of it
                return np.inf
        inside = visit and stands_in(part, self._body, tool_to_part)
        if not inside and (distance := gap_to(part, self._body, tool_to_world)) > 0:
            self._end(part)
            return distance
        if not (visit := self._visits.get(part)):
            return self._begin(part, tool_to_part, last_tip).look_every
        if feed := self._begin_feed(part, tool_to_part):
            feed.keep_to_touch(self._body, tool_to_world)
        return visit.look_every

    def _begin_feed(self, part: Part, tool_to_part: Transform) -> Feed | None:
        """Only once the part and the tool's mount have stood from one look to the next, or it would seldom pay."""
        visit, joint = self._visits.get(part), self.frame.body.joint
        if not (self._world.shortcuts and joint and type(visit) is Plunge) or visit.failed or visit.finished:
            return None
        travel = joint.parent.travel + part.travel
        before, self._travels[part] = self._travels.get(part, -np.inf), travel
        if travel - before > STRAY or not (feed := Feed.of(visit, self.frame, part, tool_to_part)):
            return None
        self._feeds[part] = feed
        return feed

    def _drop_feed(self, part: Part) -> None:
        if feed := self._feeds.pop(part, None):
            self._last_tips[part] = feed.tip

    def _begin(self, part: Part, tool_to_part: Transform, last_tip: Array | None) -> Visit:
        visit: Visit
        if self._mills and isinstance(self._tool, Cylinder):
            visit = Milling(self, part, self._tool, tool_to_part)
        else:
            visit = Plunge(self, part, self._tool, tool_to_part)
        self._visits[part] = visit
        self.on_change()
        if self.changing:
            visit.fail("tool_crash", f"{self.name} met {part.name} while its tool was being changed")
        else:
            visit.enter(last_tip)
        return visit

    def _end(self, part: Part) -> None:
        if visit := self._visits.pop(part, None):
            visit.record()

    def _record_all(self) -> None:
        for visit in list(self._visits.values()):
            visit.record()
