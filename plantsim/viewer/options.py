"""How the viewer starts. Nothing here needs OpenGL."""

from dataclasses import dataclass

OVERLAYS = ("sensors", "zones", "collision", "contacts", "frames", "masses", "path", "target")
USUAL_OVERLAYS = ("sensors", "path", "target")
CUT = "cut"  # the view of a mill's stock
STANDARD_VIEWS = ("iso", "front", "back", "left", "right", "top")


@dataclass(frozen=True)
class ViewOptions:
    size: tuple[int, int] = (1280, 720)
    camera: str | None = None  # one of the scene's views, a standard one, or a node or part to fit
    follow: str | None = None
    hide: tuple[str, ...] = ()  # patterns for the names of nodes and parts
    overlays: tuple[str, ...] = USUAL_OVERLAYS
    plots: tuple[str, ...] = ()  # signals
