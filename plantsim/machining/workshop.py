"""Where parts come from, what is cut off them, and where they go."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from plantsim.engines.bodies import Part, loose_part
from plantsim.engines.engine import Engine
from plantsim.engines.world import World
from plantsim.geometry import mass, solid
from plantsim.geometry.convex import Box, Cylinder
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Transform
from plantsim.machining.packed import PackedFrame
from plantsim.machining.parting import Parting, Side
from plantsim.machining.workpiece import DUST, Workpiece
from plantsim.scene.model import Material, Node, Visual

_LEAST_LEFT = 0.1  # of a blank; with less, the difference between it and its chips would lose digits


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
        name, blank = self.new_name("bar_"), bar.solid()
        part = loose_part(name, bar_to_world, bar.convexes(), material, solid.inertial(blank).scaled(material.density))
        self.workpieces[part] = Workpiece(part, blank, material.density, name, ordered or bar)
        self.workpieces[part].visuals = (Visual(bar, color),)
        self.ledger.supplied += part.inertial.mass
        self._world.add_part(part)

    def take(self, part: Part, sink: str) -> None:
        self.settle()
        self.taken[part] = sink
        self._world.remove_part(part)
        part.retire()  # a shift makes hundreds, and all are kept for the result
        if workpiece := self.workpieces.get(part):
            workpiece.shelve()
            part.frames = [frame if frame.node else PackedFrame.of(frame) for frame in part.frames]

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
        chips = workpiece.chips_in(swept)
        if chips.mass < DUST:
            return
        workpiece.record(swept, chips)
        chips = chips.scaled(workpiece.density)
        if sawn:
            self.ledger.kerfs += chips.mass
        else:
            self.ledger.holes += chips.mass
        if part.inertial.mass - chips.mass < DUST * workpiece.density:
            del self.workpieces[part]
            self._world.remove_part(part)
            return
        part.inertial = mass.combine([part.inertial, chips.scaled(-1)])
        self._engine.reweigh(part)
        for listener in self.on_machined:
            listener(part)

    def split(self, parting: Parting) -> None:
        """Replace a part by what lies on either side of a kerf."""
        self.settle()
        part = parting.whole.part
        whole = self.workpieces.pop(part)
        self.ledger.kerfs += parting.offcut().volume * whole.density
        pieces = [self._piece(whole, side, parting.keeps_name(side)) for side in parting.sides()]
        motion = self._engine.motion_of(part)
        for listener in self.on_split:
            listener(part, [piece.part for piece in pieces])
        self._world.remove_part(part)
        for piece in pieces:
            piece.part.start_motion = motion
            self.workpieces[piece.part] = piece
            self._world.add_part(piece.part)

    def _piece(self, whole: Workpiece, side: Side, keeps_name: bool) -> Workpiece:
        old = whole.part
        first, *others = old.solid_frames
        name = old.name if keeps_name else self.new_name(f"{whole.origin}.")
        part = loose_part(name, old.pose, side.shapes, first.material, mass.NOTHING)
        part.frames[0].inherited = first.exempt.intersection(*(frame.exempt for frame in others))
        piece = Workpiece(part, side.blank, whole.density, whole.origin, whole.bar)
        piece.visuals, piece.sawn = whole.visuals, True
        piece.inherit(whole.removals, side.normal, side.offset)
        left = mass.less(side.inertial, [removal.chips for removal in piece.removals])
        if left.mass < _LEAST_LEFT * side.inertial.mass:
            left = solid.inertial(piece.solid())
        part.inertial, part.anchor = left.scaled(whole.density), left.centre
        return piece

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
