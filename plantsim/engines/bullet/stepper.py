"""One step of PyBullet, with its corrections. Each finds out at a review, every 10 ms, whether it has work."""

from collections.abc import Iterable, Mapping

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise import Cruise
from plantsim.engines.bullet.exemptions import Exemptions
from plantsim.engines.bullet.forces import Forces
from plantsim.engines.bullet.gearing import Gearing
from plantsim.engines.bullet.glide import Glide
from plantsim.engines.bullet.impacts import Impacts
from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.linkages import Linkages
from plantsim.engines.bullet.member import Fixture, Member
from plantsim.engines.bullet.outside import Outside
from plantsim.engines.bullet.parking import Parking
from plantsim.engines.bullet.points import Point, points_on
from plantsim.engines.bullet.pressing import Pressing
from plantsim.engines.bullet.renewal import Renewal
from plantsim.engines.bullet.skew import Skew
from plantsim.engines.bullet.sleep import REVIEW_PERIOD, Sleep
from plantsim.engines.bullet.solver import Solver
from plantsim.engines.bullet.springs import MOST_PIECES, Springs
from plantsim.engines.bullet.stability import Stability
from plantsim.engines.bullet.stiction import Stiction
from plantsim.engines.bullet.tumbling import Tumbling
from plantsim.engines.bullet.turning import Turning
from plantsim.engines.engine import Track
from plantsim.engines.world import World
from plantsim.scene.model import Scene

_CROWDED = 40  # bodies; from about so many, those that sleep or are fixed make up most of a solved step's cost


class Stepper:
    def __init__(self, client: int, world: World, scene: Scene) -> None:
        step, self._shortcuts = scene.step, scene.shortcuts
        self._client, self._world, self._step = client, world, step
        self._review_steps = max(round(REVIEW_PERIOD / step), 1)
        self._steps = self._solved = 0  # since the latest review
        members = self._members = dict[int, Member]()
        self.assemblies: dict[Body, Assembly] = {}  # by each of their bodies
        self.sleep = Sleep(client, members, self._review_steps)
        self._gearing, self._exemptions = Gearing(client, self.assemblies), Exemptions()
        self._solver = Solver(client, step, members, scene.shortcuts)
        self._impacts = Impacts(client, self.sleep, step, self._review_steps)
        self._springs = Springs(client, self.sleep, step)
        self._stiction = Stiction(client, members, step)
        self._skew = Skew(client, members)
        self._pressing = Pressing(members, step)
        self._tumbling = Tumbling(client, step)
        self._turning = Turning(client, members, step)
        self._stability = Stability(client, members, step, self._review_steps)
        self.forces = Forces(client, self.sleep, self._skew, members, self.assemblies)
        self.outside = Outside(self.sleep, self.assemblies)
        self.linkages = Linkages(client, scene, world, members, self.assemblies, self.sleep, self.outside)
        self.cruise = Cruise(client, scene, world, members, self.sleep, self.forces.felt, self._review_steps)
        self.glide = Glide(client, scene, world, members, self.cruise.mechanisms, self.sleep, self.outside)
        self.renewal = Renewal(client, scene, members, self.sleep, self._solver, self._gearing, self.linkages)
        self.parking = Parking(client, members, self.sleep, self.renewal)
        # Its last digits are not Bullet's. So it waits for a use of outside forces or a crowded plant, and others
        # repeat exactly what earlier releases recorded.
        self.may_glide = False
        self._skipped = 0  # the steps that had been, at the latest solved one
        self._glided = False  # whether a glide has ended since the latest solved step

    def add(self, member: Member) -> None:
        self._members[member.id] = member
        self.may_glide |= len(self._members) >= _CROWDED
        for keeper in (self._stiction, self._springs, self._exemptions, self.forces, self.cruise, self.linkages):
            keeper.add(member)
        if isinstance(member, Assembly):
            self.assemblies.update(dict.fromkeys(member.bodies, member))
            self._gearing.add(member)
            self.sleep.add(member)

    def remove(self, assembly: Assembly) -> None:
        for body in assembly.bodies:
            del self.assemblies[body]
        corrections = (self._impacts, self._springs, self._stiction, self._turning, self._skew, self._tumbling)
        for keeper in (*corrections, self.linkages, self._gearing, self._exemptions, self.forces, self.cruise):
            keeper.forget(assembly)
        del self._members[assembly.id]
        self.sleep.remove(assembly)
        self.renewal.discard(assembly)
        assembly.remove()

    def renew(self) -> None:
        """If that is due, just before a step. A grip would lose its anchors, so it waits until none is needed."""
        if not (self._pressing.parts or any(each.held for each in self._members.values())):
            self.end_shortcuts()
            self.renewal.renew()

    def take_over(self, olds: Iterable["Stepper"]) -> None:
        """From those that had its bodies until now. The first step needs a review before it, of their latest."""
        points: dict[Assembly, list[Point]] = {}
        for old in olds:
            if old.sleep.awake:  # reviews stay at the end of a cycle, where devices read the rollers
                self._steps = self._solved = old._steps
            twins = {index: self._twin_of(member) for index, member in old._members.items()}
            self.forces.felt |= {twins[member.id]: None for member in old.forces.felt}
            self._stability.take_over(old._stability, old.sleep.awake)
            self._stiction.take_over(old._stiction, twins)
            for was in dict.fromkeys(old.assemblies.values()):
                new = self.assemblies[was.root]
                new.stride = was.stride
                if was.floating:
                    scale, own = 1 / old.forces.shares.get(was, 1.0), points_on(old._client, was.id)
                    points[new] = [
                        p.scaled(scale)._replace(body=new.id, other_body=twins[p.other_body].id) for p in own
                    ]
        bullet.performCollisionDetection(self._client)
        self.sleep.look_ahead(self._review_steps)
        self._skew.review(points)
        self._pressing.review(points)
        for _ in range(2):  # a load on a roller counts from its second review
            self._solver.allow_for(points, self._pressing.parts)
        self._impacts.foresee(self.sleep.moving)
        self._tumbling.review(self.sleep.moving)

    def _twin_of(self, other: Member) -> Member:
        if isinstance(other, Assembly):
            return self.assemblies[other.root]
        assert isinstance(other, Fixture)
        return self.forces.fixtures[other.frame]

    def scale_friction(self, member: Member, link: int, factor: float) -> None:
        self.sleep.stir_around(member)
        member.scale_friction(link, factor)
        self._stiction.start_anew()
        self._skew.forget(member)  # its corrections are of the old friction, and the new one could not bear them

    def end_shortcuts(self) -> None:
        """Before Bullet is asked or told anything but a drive's command or a push."""
        self.cruise.end()
        self.linkages.catch_up()
        if self.glide.slides:
            self.glide.end()
            self._glided = True

    def glide_on(self) -> bool:
        """Take the next step of the glide that is under way, if that can be done."""
        if not self.glide.step():
            self.end_shortcuts()
            return False
        self._steps += 1
        if self._steps == self._review_steps:
            self._steps = self._solved = 0
            if self.sleep.review_glide():
                self.end_shortcuts()
        else:
            self._solved += 1
        return True

    def plan_stride(self, tracks: Mapping[JointState, Track], steps: int) -> int:
        return self.cruise.plan_stride(tracks, steps, self._review_steps - self._steps)

    def take_stride(self, tracks: Mapping[JointState, Track], steps: int) -> None:
        self.cruise.take_stride(tracks, steps, self._review_steps - self._steps)
        self._steps += steps
        if self._steps == self._review_steps:
            self._steps = self._solved = 0

    def step(self, all_jaws: Iterable[JointState]) -> None:
        """With those that are told to move or to press."""
        sleep, linkages = self.sleep, self.linkages
        self._steps += 1
        if linkages.needed:
            linkages.list_awake()
        if self._shortcuts:
            if self._steps < self._review_steps:
                if self.cruise.skip():
                    return
            elif self.cruise.skip_review():
                self._steps = self._solved = 0
                return
            self.cruise.before_solving(not linkages.awake, self.may_glide)
            if skipped := self.cruise.skipped - self._skipped:
                self._skipped += skipped
                self._skew.outlast(skipped * self._step)
        self._solved += 1
        at_work = [self.assemblies[jaw.child] for jaw in all_jaws if jaw.awake]
        jaws = 1 if len(at_work) > 1 and self._shortcuts and sleep.are_apart(at_work) else len(at_work)
        if self._gearing.trains:
            self._solver.for_gears = max((train.iterations for train in self._gearing.awake()), default=0)
        self._solver.suit(jaws, 1.0)
        if self._stiction.needed:
            self._stiction.update(sleep.awake)
        cut = self._impacts.pairs or self._springs.soft or self._tumbling.parts
        if cut or (self.outside.drives and self.outside.pieces() > 1) or (linkages.awake and linkages.pieces() > 1):
            self._step_in_pieces(jaws)
        else:
            self._advance(1.0)
        if glided := self._glided:
            self._glided = False
            sleep.survey_anew(self._review_steps * self._step)
        points = self._review() if self._steps == self._review_steps else None
        if self.may_glide and self._shortcuts and (glided or points is not None) and not self.forces.pulls:
            self.glide.attempt()
        if (
            self._shortcuts
            and self._steps < self._review_steps - 1
            and not (self.glide.slides or self._needs_every_step())
        ):
            self.cruise.attempt(points, self._solver.iterations, self.may_glide)

    def _needs_every_step(self) -> bool:
        if self.linkages.awake:
            return True
        if self._impacts.pairs or self._tumbling.parts or self._turning.riders or self._pressing.parts:
            return True
        if self._stiction.needed or self._springs.at_work or self.forces.shares.keys() & self.sleep.awake.keys():
            return True
        if (self.outside.pushes or self.outside.drives) and self.outside.at_work:
            return True
        return bool(self.forces.pulls) and any(part in self.sleep.awake for part in self.forces.pulled())

    def _review(self) -> dict[Assembly, list[Point]]:
        sleep, stability = self.sleep, self._stability
        self.linkages.review()
        sleep.review(self._pressing.parts, self._solved / self._steps)
        if self._shortcuts:
            self.parking.review(self._solved)
        self._steps = self._solved = 0
        points = {each: points_on(self._client, each.id) for each in sleep.moving if each.floating}
        sleep.pin(points)
        sleep.tread(points)
        self._skew.review(points)
        stability.review(sleep.awake, points, self.forces.pulled() + self.outside.pushed())
        for train in self._gearing.awake():
            train.check()
        self._pressing.review(points)
        self._solver.allow_for(points, self._pressing.parts)
        self._solver.allow_for_strain(self.linkages.strain())
        self._impacts.foresee(sleep.moving)
        self._turning.review(sleep.moving)
        self._tumbling.review(sleep.moving)
        return points

    def _advance(self, share: float, first: bool = True) -> None:
        forces, linkages = self.forces, self.linkages
        if linkages.awake:
            if not forces.pulls and linkages.step_alone(share):
                forces.pieces = {}
                return
            linkages.prepare(share)
            for train in self._gearing.awake():
                train.aim()
        if forces.pulls or self._skew.parts:
            forces.apply()
        if self.outside.pushes or self.outside.drives:
            self.outside.apply(share * self._step)
        if self._tumbling.parts:
            self._tumbling.apply(share)
        bullet.stepSimulation(self._client)
        for assembly in self.sleep.moving:
            if not assembly.linked:
                assembly.read(share)
        if linkages.awake and linkages.finish(share):  # a toggle can be through an obstacle before the next review
            self._solver.allow_for_strain(linkages.strain())
        if self._gearing.trains:
            for train in self._gearing.awake():
                train.read(share)
        if self._skew.parts:
            self._skew.update(share, self._step)
        if self._turning.riders:
            self._turning.correct(share)
        if share < 1 or forces.pieces:
            forces.note_piece(share, first)
        if share < 1 or forces.shares:
            forces.note_share(share)

    def _step_in_pieces(self, jaws: int) -> None:
        for_springs = self._springs.pieces(self.sleep.awake) if self._springs.soft else 1
        longest = 1 / max(for_springs, self._tumbling.pieces(), self.outside.pieces(), self.linkages.pieces())
        left, size, struck = 1.0, 1.0, False
        while left:
            clear = max(self._impacts.steps_clear(), 1 / MOST_PIECES)
            struck = struck or clear < left
            share = min(max(longest, 1 / MOST_PIECES), clear)
            share = share if left - share > 0.5 / MOST_PIECES else left
            if abs(share - size) > 1e-12:
                self._resize(jaws, size := share)
            self._springs.tune(share * self._step)
            self._advance(share, first=left == 1)
            left -= share
            if left and share == clear and self._world.due:  # the bodies may have parted again by the step's end
                self._resize(jaws, size := 1.0)
                self._world.run_watches()
        if size != 1:
            self._resize(jaws, 1.0)
        if struck:
            self.sleep.look_ahead(self._review_steps)
            self._impacts.foresee(self.sleep.moving)
            self._tumbling.review(self.sleep.moving)

    def _resize(self, jaws: int, share: float) -> None:
        """Bullet keeps a drive's force as an impulse for each step, so every drive is told again."""
        self._solver.suit(jaws, share)
        for assembly in self.sleep.awake:
            assembly.command_again()
