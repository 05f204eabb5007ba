"""What the user has chosen to see."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from plantsim.scene.model import fitting
from plantsim.viewer.options import USUAL_OVERLAYS


@dataclass
class Appearance:
    hidden: set[str] = field(default_factory=set)  # nodes and parts; what is mounted on them is hidden only if named
    selected: str | None = None  # highlighted, with all that is mounted on it
    overlays: set[str] = field(default_factory=lambda: set(USUAL_OVERLAYS))
    marked: set[str] = field(default_factory=set)  # highlighted too, such as the nodes that an alarm names
    hiding: tuple[str, ...] = ()  # patterns for the parts that are to be hidden as they enter

    def admit(self, parts: Iterable[str]) -> None:
        """These have just entered the plant."""
        self.hidden.update(name for name in parts if any(fitting(pattern)(name) for pattern in self.hiding))
