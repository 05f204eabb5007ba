"""What all ways of cutting have in common: one stay of a tool at one part."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import ClassVar, Self

from plantsim.engines.bodies import Frame, Part
from plantsim.geometry.transform import Array, Transform
from plantsim.machining.tool import Tool
from plantsim.machining.workshop import Workshop

Alarm = Callable[[str, str, tuple[str, ...]], None]


class Holder:
    """What carries and drives the tool."""

    def __init__(self, workshop: Workshop, frame: Frame, name: str, alarm: Alarm) -> None:
        self.workshop, self.frame, self.name, self.alarm = workshop, frame, name, alarm
        self.turning = False
        self.cuts = 0  # finished saw cuts


class Visit(ABC):
    look_every: ClassVar[float]  # m of travel

    def __init__(self, holder: Holder, part: Part) -> None:
        self._holder, self._workshop, self._part = holder, holder.workshop, part
        self.failed = False
        self.finished = False  # by cutting the part in two

    @property
    @abstractmethod
    def cutting(self) -> bool:
        """Whether the tool stands at the end of its cut, with material ahead."""

    @abstractmethod
    def enter(self, last_tip: Array | None) -> None:
        """The tool has just met the part. `last_tip` is from the look before, in the part's frame."""

    @abstractmethod
    def follow(self, tool_to_part: Transform) -> float | None:
        """Cut up to here. Returns the travel until the next look, if the tool is sure to be at the part still."""

    @abstractmethod
    def record(self) -> None:
        """Take what has been cut so far out of the part."""

    @abstractmethod
    def unrecorded(self) -> tuple[Tool, ...]:
        """What has been cut since `record`, in the part's frame: the same objects until it cuts more.

        This is for a picture, and changes nothing that the plant depends on.
        """

    def has_slipped(self, tool_to_part: Transform) -> bool:
        """Whether the tool is off the line on which it cuts, so that this visit is over."""
        return False

    def carried_over(self, part: Part) -> Self:
        """The same stay at a piece of the part, which has the part's frame."""
        other = copy(self)
        other._part = part
        return other

    def fail(self, kind: str, message: str) -> None:
        """The tool is taken as broken, and cuts no more until it is clear of the part."""
        self.record()
        self.failed = True
        self._holder.alarm(kind, message, (self._holder.frame.name, self._part.name))

    def _fail_stopped(self) -> None:
        self.fail("tool_stopped", f"{self._holder.name} was fed into {self._part.name} while it was not turning")

    def _fail_inside(self) -> None:
        self.fail("tool_crash", f"the tool of {self._holder.name} starts inside {self._part.name}")
