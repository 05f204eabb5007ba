"""A world of PyBullet's for each cell of a hall, so that a step which one line must solve costs the others nothing.

Cells cannot feel each other. So two are joined for good before anything of one comes near the border between them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from plantsim.engines.bodies import Body, Frame, JointState, Motion, Part
from plantsim.engines.bullet.engine import BulletEngine
from plantsim.engines.bullet.layout import Cell, Span, cell_of, find_cells, span_of_tree
from plantsim.engines.engine import NO_FORCE, Contact, Engine, ForceDrive, Pull, Track
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector
from plantsim.scene.model import Scene

_MARGIN = 0.25  # m from a border, so that a blow across it is foreseen as any other


def engine_for(scene: Scene, world: World) -> Engine:
    axis, cells = find_cells(world) if scene.shortcuts else (0, [])
    return Cells(scene, world, axis, cells) if cells else BulletEngine(scene, world)


class Cells(Engine):
    has_forces = True

    def __init__(self, scene: Scene, world: World, axis: int, cells: Iterable[Cell]) -> None:
        self._scene, self._world, self._axis = scene, world, axis
        self.cells: dict[BulletEngine, Cell] = {}  # in their order along the axis
        self._engines: dict[Body, BulletEngine] = {}
        self._looks: dict[Body, Callable[[], None]] = {}  # by roots
        self._to_join: list[Span] = []  # all the cells that each reaches into, before the next step
        self._skipped = 0  # by engines that are gone
        for cell in cells:
            self.cells[self._build(cell)] = cell
        for root in world.roots:
            self._guard(root)
        world.on_part_added.append(self._add)
        world.on_part_removed.append(self._remove)
        world.on_attached.append(self._attached)

    @property
    def idle(self) -> bool:
        return all(engine.idle for engine in self.cells)

    @property
    def skipped_steps(self) -> int:
        """Of all cells together."""
        return self._skipped + sum(engine.skipped_steps for engine in self.cells)

    def step(self) -> None:
        while self._to_join:
            self._join(*self._to_join.pop())
        may_stride = True
        for engine in self.cells:
            engine.step()
            may_stride = may_stride and (engine.may_stride or engine.idle)
        self.may_stride = may_stride

    def stride(self, tracks: Mapping[JointState, Track], steps: int) -> int:
        own: dict[BulletEngine, dict[JointState, Track]] = {engine: {} for engine in self.cells if not engine.idle}
        for joint, track in tracks.items():
            own.setdefault(self._engines[joint.child], {})[joint] = track
        most = steps if own and not self._to_join else 0
        for engine, each in own.items():
            most = most and min(most, engine.plan_stride(each, steps))
        for engine, each in own.items() if most else ():
            engine.take_stride(each, most)
        return most

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        if engine := self._engines.get(joint.child):
            engine.drive(joint, velocity, max_force)

    def drive_all(self, orders: Mapping[JointState, tuple[float, float]]) -> None:
        engines = {self._engines[joint.child] for joint in orders}
        if len(engines) == 1:
            engines.pop().drive_all(orders)
        else:
            super().drive_all(orders)

    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        self._engines[joint.child].servo(joint, position, velocity)

    def reweigh(self, body: Body) -> None:
        self._engines[body].reweigh(body)

    def push(self, owner: str, body: Body, force: Vector, point: Vector, torque: Vector = NO_FORCE) -> None:
        if engine := self._engines.get(body):
            engine.push(owner, body, force, point, torque)

    def power(self, joint: JointState, drive: ForceDrive | None) -> None:
        self._engines[joint.child].power(joint, drive)

    def couple(self, joints: Sequence[JointState]) -> None:
        self._keep_together(joint.child for joint in joints)
        for joint in joints:
            self._engines[joint.child].couple([joint])

    def stir(self, joint: JointState) -> None:
        self._engines[joint.child].stir(joint)

    def motion_of(self, part: Part) -> Motion:
        return self._engines[part].motion_of(part)

    def contacts(self, frame: Frame) -> list[Contact]:
        return [contact for engine in self._having(frame) for contact in engine.contacts(frame)]

    def all_contacts(self) -> list[tuple[Body, Contact]]:
        return [contact for engine in self.cells for contact in engine.all_contacts()]

    def pull(self, owner: str, pulls: Sequence[Pull]) -> None:
        for pull in pulls:
            self._keep_together((pull.part, pull.source))
        for engine in self.cells:
            engine.pull(owner, [pull for pull in pulls if self._engines.get(pull.part) is engine])

    def scale_friction(self, frame: Frame, factor: float) -> None:
        for engine in self._having(frame):
            engine.scale_friction(frame, factor)

    def weaken(self, joint: JointState, share: float) -> None:
        if engine := self._engines.get(joint.child):
            engine.weaken(joint, share)

    def jam(self, joint: JointState, jammed: bool) -> None:
        if engine := self._engines.get(joint.child):
            engine.jam(joint, jammed)

    def close(self) -> None:
        for engine in self.cells:
            engine.close()

    def _having(self, frame: Frame) -> list[BulletEngine]:
        if engine := self._engines.get(frame.body):
            return [engine]
        return [engine for engine, cell in self.cells.items() if frame in cell.fixtures]

    def _build(self, cell: Cell) -> BulletEngine:
        engine = BulletEngine(self._scene, self._world, cell)
        self._engines |= {body: engine for root in cell.roots for body in root.tree()}
        return engine

    def _guard(self, root: Body) -> None:
        self._looks[root] = partial(self._look, root)
        self._look(root)

    def _look(self, root: Body) -> None:
        (low, high), (first, last) = span_of_tree(root, self._axis), self.cells[self._engines[root]].span
        if (room := min(low - first, last - high) - _MARGIN) <= 0:
            self._to_join.append((low - _MARGIN, high + _MARGIN))
        for body in root.tree():
            body.watch(self._looks[root], max(room, 0.0))

    def _keep_together(self, bodies: Iterable[Body]) -> None:
        spans = {self.cells[engine].span for body in bodies if (engine := self._engines.get(body))}
        if len(spans) > 1:
            self._to_join.append((min(spans)[1], max(spans)[0]))

    def _join(self, low: float, high: float) -> None:
        old = {engine: cell for engine, cell in self.cells.items() if cell.span[0] <= high and low <= cell.span[1]}
        if len(old) < 2:
            return
        world, spans = self._world, [cell.span for cell in old.values()]
        for engine in old:
            engine.hand_over()
        roots = [root for root in world.roots if self._engines[root] in old]
        cell = cell_of(world, self._axis, (spans[0][0], spans[-1][1]), roots)
        new = self._build(cell)
        new.take_over(old)
        for engine in old:
            self._skipped += engine.skipped_steps
            engine.close()
            del self.cells[engine]
        self.cells = dict(sorted([*self.cells.items(), (new, cell)], key=lambda each: each[1].span))

    def _add(self, part: Part) -> None:
        middle = sum(span_of_tree(part, self._axis)) / 2
        engine = next(engine for engine, cell in self.cells.items() if not middle > cell.span[1])
        self._engines |= dict.fromkeys(part.tree(), engine)
        engine.add(part)
        self._guard(part)

    def _remove(self, part: Part) -> None:
        self._engines[part].remove(part)
        look = self._looks.pop(part)
        for body in part.tree():
            body.unwatch(look)
            del self._engines[body]

    def _attached(self, body: Body) -> None:
        if engine := self._engines.get(body):
            engine.attached(body)
