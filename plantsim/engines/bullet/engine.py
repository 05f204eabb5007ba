"""Motion, contact and friction by PyBullet."""

import weakref
from collections.abc import Collection, Mapping, Sequence
from math import copysign

from plantsim.engines.bodies import Body, Frame, JointState, Motion, Part
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.layout import Cell
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.member import Fixture
from plantsim.engines.bullet.stepper import Stepper
from plantsim.engines.bullet.weighing import reweigh_link, reweigh_part
from plantsim.engines.engine import NO_FORCE, Contact, Engine, ForceDrive, Pull, Track
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector
from plantsim.scene.model import Scene

_HOLDING = 1e-5  # m or rad of following error
_JAM = 1e9  # N or N m


class BulletEngine(Engine):
    has_forces = True

    def __init__(self, scene: Scene, world: World, cell: Cell | None = None) -> None:
        """It takes the whole plant, or one cell of it. Then its owner tells it of the parts that come and go."""
        self._world, self._step = world, scene.step
        client = self._client = bullet.connect(bullet.DIRECT)
        self._disconnect = weakref.finalize(self, bullet.disconnect, client)
        bullet.setGravity(*scene.gravity, physicsClientId=client)
        bullet.configureDebugVisualizer(bullet.COV_ENABLE_TINY_RENDERER, 0, physicsClientId=client)  # meshes each shape
        self._jaws: dict[JointState, None] = {}  # those that are told to move or to press
        self._jaw_forces: dict[JointState, float] = {}  # for which each was last fitted
        self._orders: dict[JointState, tuple[float, float]] = {}  # the velocity and force that each was last told
        self._shares: dict[JointState, float] = {}  # of that force, which those that are weakened have left
        self._frictions: dict[Frame, float] = {}  # the factors, for a body that is made again
        self._stepper = Stepper(client, world, scene)
        self._sleep, self._forces = self._stepper.sleep, self._stepper.forces
        self._assemblies, self._targets = self._stepper.assemblies, self._stepper.cruise.targets
        self._cruise, self._glide, self._outside = self._stepper.cruise, self._stepper.glide, self._stepper.outside
        self._renewal, self.plan_stride = self._stepper.renewal, self._stepper.plan_stride

        fixtures = {frame: Fixture(client, frame) for frame in (cell.fixtures if cell else world.ground.solid_frames)}
        for fixture in fixtures.values():
            self._stepper.add(fixture)
        for root in cell.roots if cell else world.roots:
            assembly, node = self._load(root), root.frames[0].node
            for mount in node.mounts() if node else ():
                if mounted_on := fixtures.get(world.frames[mount.name]):
                    assembly.stand_on(mounted_on)
        self._stepper.linkages.start()
        if cell:
            self._stepper.may_glide = True
        else:
            world.on_part_added.append(self.add)
            world.on_part_removed.append(self.remove)
            world.on_attached.append(self.attached)

    @property
    def idle(self) -> bool:
        return not self._sleep.awake

    @property
    def skipped_steps(self) -> int:
        """Those that were taken without the solver, although something was awake."""
        return self._cruise.skipped + self._glide.skipped + round(self._stepper.linkages.skipped)

    def step(self) -> None:
        if self._renewal.due:
            self._stepper.renew()
        if self._sleep.awake and not (self._glide.slides and self._stepper.glide_on()):
            self._stepper.step(self._jaws)
            self.may_stride = self._cruise.may_stride

    def stride(self, tracks: Mapping[JointState, Track], steps: int) -> int:
        if steps := self.plan_stride(tracks, steps):
            self.take_stride(tracks, steps)
        return steps

    def take_stride(self, tracks: Mapping[JointState, Track], steps: int) -> None:
        """No more than `plan_stride` has just allowed."""
        self._stepper.take_stride(tracks, steps)
        for joint, (_, speeds) in tracks.items():
            self._orders[joint] = (speeds[steps - 1], joint.spec.max_force)

    def drive_all(self, orders: Mapping[JointState, tuple[float, float]]) -> None:
        assemblies = [self._assemblies[joint.child] for joint in orders]
        if self._shares or not all(each.gliding and not each.jammed for each in assemblies):
            super().drive_all(orders)
            return
        self._orders.update(orders)
        for assembly, (joint, order) in zip(assemblies, orders.items(), strict=True):
            assembly.commands[joint] = order
        self._cruise.told.update(dict.fromkeys(orders))
        self._sleep.stir_awake(assemblies)

    def drive(self, joint: JointState, velocity: float, max_force: float) -> None:
        if joint.role == "jaw":
            if not velocity:
                for jaw in joint.train:
                    self._jaws.pop(jaw, None)
            else:
                self._jaws |= dict.fromkeys(joint.train)
                force = max_force * self._shares.get(joint, 1.0)
                for jaw in joint.train:
                    if force and (own := force / abs(jaw.ratio or 1.0)) != self._jaw_forces.get(jaw):
                        self._jaw_forces[jaw] = own
                        self._assemblies[jaw.child].fit_jaw(jaw, own, self._step)
        self._command(joint, velocity, max_force, stir=True)

    def servo(self, joint: JointState, position: float, velocity: float) -> None:
        assembly = self._assemblies[joint.child]
        if joint.roller_radius:
            self._sleep.read_closely(assembly)
        # A drive that holds its place under load is always correcting a little. That must not keep it awake.
        holding = position == self._targets.get(joint) and abs(position - joint.position) < _HOLDING
        self._targets[joint] = position
        if holding or not assembly.gliding or assembly.jammed or self._shares:
            self._command(joint, velocity, joint.spec.max_force, stir=not holding)
            return
        order = self._orders[joint] = velocity, joint.spec.max_force  # the same without its calls, for most steps
        if assembly.commands[joint] != order:
            assembly.commands[joint], self._cruise.told[joint] = order, None
            self._sleep.stir(assembly)

    def _command(self, joint: JointState, velocity: float, max_force: float, stir: bool) -> None:
        assembly = self._assemblies[joint.child]
        self._orders[joint] = (velocity, max_force)
        if self._shares:
            max_force *= self._shares.get(joint, 1.0)
        if joint in assembly.jammed:
            strain = copysign(max_force, velocity) if velocity else 0.0
            if strain != assembly.jammed[joint]:
                assembly.jammed[joint] = strain
                self._sleep.stir(assembly)
            velocity, max_force = 0.0, _JAM
        if assembly.commands[joint] != (velocity, max_force):
            assembly.drive(joint, velocity, max_force)
            if assembly.gliding:
                self._cruise.told[joint] = None
            if stir:
                self._sleep.stir(assembly)

    def scale_friction(self, frame: Frame, factor: float) -> None:
        self._stepper.end_shortcuts()
        member, link = self._forces.link_of(frame)
        if member is not None and link is not None:
            self._frictions.pop(frame, None)  # of frames that share a link, the latest counts
            self._frictions[frame] = factor
            self._stepper.scale_friction(member, link, factor)

    def weaken(self, joint: JointState, share: float) -> None:
        self._shares[joint] = share
        self._repeat_order(joint)

    def jam(self, joint: JointState, jammed: bool) -> None:
        if assembly := self._assemblies.get(joint.child):
            self._stepper.end_shortcuts()
            if jammed:
                assembly.jammed.setdefault(joint, 0.0)
            else:
                assembly.jammed.pop(joint, None)
            self._repeat_order(joint)

    def _repeat_order(self, joint: JointState) -> None:
        if joint.child in self._assemblies:
            self.drive(joint, *self._orders.get(joint, (0.0, 0.0)))

    def push(self, owner: str, body: Body, force: Vector, point: Vector, torque: Vector = NO_FORCE) -> None:
        outside = self._outside
        count = len(outside.pushes)
        outside.push(owner, body, force, point, torque)
        if len(outside.pushes) != count:  # while one acts on what is awake, no stretch begins
            self._stepper.may_glide = True
            self._cruise.end()

    def power(self, joint: JointState, drive: ForceDrive | None) -> None:
        self._stepper.end_shortcuts()
        self._stepper.may_glide = True
        if drive:
            self._outside.drives[joint] = drive
        else:
            self._outside.drives.pop(joint, None)
        self._command(joint, 0.0, 0.0, stir=False)
        self.stir(joint)

    def couple(self, joints: Sequence[JointState]) -> None:
        self._outside.coupled.update(joints)

    def stir(self, joint: JointState) -> None:
        self._sleep.stir(self._assemblies[joint.child])

    def reweigh(self, body: Body) -> None:
        self._stepper.end_shortcuts()
        old = self._assemblies[body]
        if body.joint:
            self._stepper.may_glide = True
            self._sleep.stir(old)
            if reweigh_link(self._client, old, body):
                self._cruise.add(old)
            else:
                self._make_again(old)
        elif not reweigh_part(old):
            self._make_again(old)
        self._stepper.linkages.reweigh(old)

    def _make_again(self, old: Assembly) -> None:
        if isinstance(old.root, Part):
            old.root.start_motion = old.motion()
        closely = old in self._sleep.closely_read
        self._stepper.remove(old)
        new = self._load(old.root)
        for fixture in old.mounts:
            new.stand_on(fixture)
        new.go_on_from(old)
        if closely:
            self._sleep.read_closely(new)
        for joint in new.joints.keys() & self._jaw_forces.keys():
            new.fit_jaw(joint, self._jaw_forces[joint], self._step)
        for frame, factor in list(self._frictions.items()):
            if frame.body in new.bodies:
                self.scale_friction(frame, factor)

    def motion_of(self, part: Part) -> Motion:
        self._stepper.end_shortcuts()
        return self._assemblies[part].motion()

    def contacts(self, frame: Frame) -> list[Contact]:
        if self._forces.link_of(frame)[0] not in self._forces.felt:  # from now on, its contacts are always solved
            self._stepper.end_shortcuts()
        return self._forces.contacts(frame)

    def all_contacts(self) -> list[tuple[Body, Contact]]:
        alive = self._disconnect.alive  # if not, the client may be another's by now
        return self._forces.all_contacts(self._cruise.shift_of) if alive else []

    def pull(self, owner: str, pulls: Sequence[Pull]) -> None:
        if pulls or owner in self._forces.pulls:
            self._stepper.end_shortcuts()
        self._forces.pull(owner, pulls)

    def close(self) -> None:
        self._disconnect()

    def hand_over(self) -> None:
        """Leave the parts' motions in the world, for an engine that is built next and then calls `take_over`."""
        for body in self._assemblies:
            if isinstance(body, Part):
                body.start_motion = self.motion_of(body)
        self._stepper.end_shortcuts()
        for roller in [each for each in self._sleep.awake if each not in self._sleep.moving]:
            roller.read()  # or it would go back to the latest review

    def take_over(self, olds: Collection["BulletEngine"]) -> None:
        """All that they have been told, and their joints' velocities. Contact points are found anew."""
        for old in olds:
            self._take_orders(old)
        self._stepper.take_over(old._stepper for old in olds)

    def _take_orders(self, old: "BulletEngine") -> None:
        for joint, force in old._jaw_forces.items():
            if assembly := self._assemblies.get(joint.child):
                assembly.fit_jaw(joint, force, self._step)
        for body, was in old._assemblies.items():
            if body is was.root:
                self._assemblies[body].go_on_from(was)
                if was in old._sleep.closely_read:
                    self._sleep.read_closely(self._assemblies[body])
        self._jaws |= old._jaws
        self._jaw_forces |= old._jaw_forces
        self._orders |= old._orders
        self._shares |= old._shares
        self._targets |= old._targets
        self._forces.pulls |= {
            owner: [*self._forces.pulls.get(owner, ()), *pulls] for owner, pulls in old._forces.pulls.items()
        }
        self._outside.pushes |= old._outside.pushes
        self._outside.drives |= old._outside.drives
        self._outside.coupled |= old._outside.coupled
        for frame, factor in old._frictions.items():
            self.scale_friction(frame, factor)

    def _load(self, root: Body) -> Assembly:
        assembly = Assembly(self._client, self._world, root)
        assembly.fit_rollers(self._step)
        self._stepper.add(assembly)
        return assembly

    def attached(self, body: Body) -> None:
        if assembly := self._assemblies.get(body):
            assembly.measure()
            self._stepper.linkages.reweigh(assembly)

    def add(self, part: Part) -> None:
        self._stepper.end_shortcuts()
        self._load(part)

    def remove(self, part: Part) -> None:
        self._stepper.end_shortcuts()
        assembly = self._assemblies[part]
        self._frictions = {frame: each for frame, each in self._frictions.items() if frame.body not in assembly.bodies}
        self._outside.drop(assembly)
        pose = part.pose
        part.locate = lambda: pose  # the result keeps the part, which must not keep its assembly
        self._stepper.remove(assembly)
