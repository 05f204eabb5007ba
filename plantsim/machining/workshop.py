"""Where parts come from, what is cut off them, and where they go."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from plantsim.engines.bodies import Part, loose_part
from plantsim.engines.engine import Engine
from plantsim.engines.world import World
from plantsim.geometry import mass, solid
from plantsim.geometry.clip import clip
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Array, Transform, vector
from plantsim.machining.workpiece import Workpiece
from plantsim.scene.model import Material, Node, Visual

_DUST = 1e-12  # m³


@dataclass
class Ledger:
    """Kilograms, each entered when it happens. Inspection weighs what is left, and the two must agree."""

    supplied: float = 0.0
    holes: float = 0.0
    kerfs: float = 0.0


class Workshop:
    def __init__(self, world: World, engine: Engine, stock: Iterable[Bar]) -> None:
        self._world, self._engine = world, engine
        self.stock = deque(stock)  # the work order's bars that no source has laid yet
        self.stock_size = len(self.stock)
        self.ledger = Ledger()
        self.has_milled = False  # whether any spindle has ever loaded an end mill
        self.workpieces: dict[Part, Workpiece] = {}  # those taken away too, in the order of their making
        self.taken: dict[Part, str] = {}  # by which sink
        self.on_settle: list[Callable[[], None]] = []
        self.on_machined: list[Callable[[Part], None]] = []
        self.on_split: list[Callable[[Part, Sequence[Part]], None]] = []  # before the pieces replace the whole
        self._counts: Counter[str] = Counter()

    def lay(
        self,
        bar: Bar,
        material: Material,
        bar_to_world: Transform,
        ordered: Bar | None = None,
        color: str | None = None,
    ) -> None:
        """`ordered` is what an off-size bar was delivered as. Inspection is told no more than that."""
        name = self.new_name("bar_")
        part = loose_part(name, bar_to_world, bar.convexes(), material, bar.inertial().scaled(material.density))
        self.workpieces[part] = Workpiece(part, bar.solid(), material.density, name, ordered or bar)
        self.workpieces[part].visuals = (Visual(bar, color),)
        self.ledger.supplied += part.inertial.mass
        self._world.add_part(part)

    def take(self, part: Part, sink: str) -> None:
        self.settle()
        self.taken[part] = sink
        self._world.remove_part(part)

    def settle(self) -> None:
        """Have the tools that are still in a part record what they have cut so far."""
        for listener in self.on_settle:
            listener()

    def workpiece(self, part: Part) -> Workpiece:
        if part not in self.workpieces:  # a free node of the scene, meeting its first tool
            nodes = [(frame.node, frame.to_body) for frame in part.frames if frame.node]
            visuals = [
                Visual(each.shape.moved(to_body), each.color) for node, to_body in nodes for each in _matter(node)
            ]
            blank = solid.union([visual.shape.solid() for visual in visuals])
            self.workpieces[part] = Workpiece(part, blank, part.inertial.mass / blank.volume(), part.name)
            self.workpieces[part].visuals = tuple(visuals)
            self.ledger.supplied += part.inertial.mass
        return self.workpieces[part]

    def remove(self, part: Part, swept: Box | Cylinder, sawn: bool = False) -> None:
        """Take out a hole, a stretch of a slot, or an unfinished saw cut. `swept` is in the part's frame."""
        workpiece = self.workpiece(part)
        chips = solid.inertial(workpiece.material_in(swept))
        if chips.mass < _DUST:
            return
        chips = chips.scaled(workpiece.density)
        workpiece.record(swept)
        if sawn:
            self.ledger.kerfs += chips.mass
        else:
            self.ledger.holes += chips.mass
        if part.inertial.mass - chips.mass < _DUST * workpiece.density:
            del self.workpieces[part]
            self._world.remove_part(part)
            return
        part.inertial = mass.combine([part.inertial, chips.scaled(-1)])
        self._engine.reweigh(part)
        for listener in self.on_machined:
            listener(part)

    def split(self, part: Part, kerf: Box) -> None:
        """Replace a part by what lies on either side of a kerf, whose x axis is across the cut.

        The side towards the part's larger x keeps its name, as the rest of the bar does.
        """
        self.settle()
        whole = self.workpieces.pop(part)
        self.ledger.kerfs += whole.material_in(kerf).volume() * whole.density
        normal = kerf.pose[:3, 0] * (1 if kerf.pose[0, 0] >= 0 else -1)
        middle = float(normal @ kerf.pose[:3, 3])
        sides = [self._side(whole, sign * normal, sign * middle + kerf.half[0], sign > 0) for sign in (-1, 1)]
        motion = self._engine.motion_of(part)
        for listener in self.on_split:
            listener(part, [side.part for side in sides if side])
        self._world.remove_part(part)
        for side in filter(None, sides):
            side.part.start_motion = motion
            self.workpieces[side.part] = side
            self._world.add_part(side.part)

    def _side(self, whole: Workpiece, normal: Array, offset: float, keeps_name: bool) -> Workpiece | None:
        old = whole.part
        frames = [frame for frame in old.frames if frame.shapes and frame.contact]
        shapes = tuple(kept for frame in frames for shape in frame.shapes for kept in clip(shape, normal, offset))
        blank = whole.blank.trim_by_plane(vector(normal), offset)
        if not shapes or blank.volume() < _DUST:
            return None
        name = old.name if keeps_name else self.new_name(f"{whole.origin}.")
        part = loose_part(name, old.pose, shapes, frames[0].material, mass.NOTHING)
        side = Workpiece(part, blank, whole.density, whole.origin, whole.bar)
        side.visuals, side.sawn = whole.visuals, True
        for removal in whole.removals:
            if normal @ removal.placed.support(*normal) > offset + 1e-9:
                side.record(removal.shape)
        part.inertial = solid.inertial(side.solid()).scaled(whole.density)
        part.anchor = part.inertial.centre
        return side

    def new_name(self, stem: str) -> str:
        while True:
            self._counts[stem] += 1
            if (name := f"{stem}{self._counts[stem]}") not in self._world.frames:
                return name


def _matter(node: Node) -> list[Visual]:
    """The shapes that a tool cuts, in the node's colours. A `visual` may have other shapes, and need not be closed."""
    colors = {visual.shape: visual.color for visual in node.visuals}
    plain = node.color or next(iter(colors.values()), None)
    return [Visual(shape, colors.get(shape, plain)) for shape in node.shapes or node.collision]
