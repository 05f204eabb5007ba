"""Decides what is simulated: whatever moves or was just commanded, and all that is near it, link by link."""

from collections.abc import Collection, Mapping

from plantsim.engines.bullet.assembly import Assembly, BasePose
from plantsim.engines.bullet.member import Member
from plantsim.engines.bullet.near import links_near
from plantsim.engines.bullet.points import Point

REVIEW_PERIOD = 0.01  # s
_CALM_REVIEWS = 10  # at rest for this many, an assembly no longer keeps itself or others awake
_STILL = 5e-6  # m; a body that stays this near one pose is at rest
_STILL_IN_JAWS = 5e-5  # and this near, if it is or bears a clamped part, which trembles in the solver
_NEAR = 0.004  # m, on top of what an assembly may cover before the next review


class Sleep:
    def __init__(self, client: int, members: Mapping[int, Member], review_steps: int) -> None:
        self._client, self._members, self._review_steps = client, members, review_steps
        self._fixtures: dict[Assembly, list[Member]] = {}  # that are near each
        self._near: dict[Assembly, dict[Assembly, None]] = {}  # dicts as sets, to keep the order repeatable
        self._found: dict[Assembly, list[Assembly]] = {}  # the neighbours that each one found itself
        self._surveyed: dict[Assembly, float] = {}  # its travel when it did
        self._margins: dict[Assembly, float] = {}  # and how far it looked
        self._restless: dict[Assembly, float] = {}  # the reviews that it has left
        self._pinned: dict[Assembly, tuple[BasePose, int]] = {}  # where each came to rest, and how many reviews ago
        self._new: dict[Assembly, None] = {}  # the parts that have been added since the latest review
        self._changed = False
        self._left_out = 0  # reviews, since the latest
        self._stirred: set[Assembly] = set()  # since then
        self._caught_up: set[Assembly] = set()  # those that have looked ahead past the next
        self.awake: dict[Assembly, None] = {}
        self.moving: list[Assembly] = []  # the awake ones that must be read in every step
        self.closely_read: set[Assembly] = set()  # rollers that count among those

    def add(self, assembly: Assembly) -> None:
        self._near[assembly], self._found[assembly] = {}, []
        self._survey(assembly, 0.0)
        self.stir(assembly)
        if assembly.floating:
            self._new[assembly] = None

    def remove(self, assembly: Assembly) -> None:
        self._new.pop(assembly, None)
        self.stir_awake([*assembly.partners, *self._near[assembly]])  # `_settle` wakes them
        for other in self._near.pop(assembly):
            del self._near[other][assembly]
            self._found[other] = [each for each in self._found[other] if each is not assembly]
        del self._fixtures[assembly], self._found[assembly], self._surveyed[assembly], self._margins[assembly]
        self._restless.pop(assembly, None)
        self.awake.pop(assembly, None)
        self._settle()

    def stir(self, assembly: Assembly) -> None:
        self._restless[assembly] = _CALM_REVIEWS
        self._stirred.add(assembly)
        if assembly not in self.awake:
            self._wake([assembly])

    def stir_awake(self, assemblies: Collection[Assembly]) -> None:
        self._restless.update(dict.fromkeys(assemblies, _CALM_REVIEWS))
        self._stirred.update(assemblies)

    def stir_around(self, member: Member) -> None:
        """It, and whatever may touch it."""
        for assembly in self._near:
            if assembly is member or member in self.around(assembly):
                self.stir(assembly)

    def read_closely(self, roller: Assembly) -> None:
        if roller not in self.closely_read:
            self.closely_read.add(roller)
            self._list_moving()

    def is_restless(self, assembly: Assembly) -> bool:
        return assembly in self._restless

    def around(self, assembly: Assembly) -> list[Member]:
        """What it may touch before the next review."""
        return [*self._near[assembly], *self._fixtures[assembly]]

    def are_apart(self, assemblies: Collection[Assembly]) -> bool:
        """Whether no chain of neighbours leads from one of them to another."""
        reached: set[Assembly] = set()
        for assembly in assemblies:
            if assembly in reached:
                return False
            reached.update(self._reached([assembly]))
        return True

    def surveyed_until(self, assembly: Assembly) -> float:
        """The travel up to which it can touch nothing but those `around` it, also if they come towards it."""
        return self._surveyed[assembly] + _NEAR / 2 + 0.7 * (self._margins[assembly] - _NEAR)

    def look_ahead(self, steps: int) -> None:
        """After an impact, when the travel so far says nothing of what is to come."""
        for assembly in self.moving:
            if (travel := assembly.stride * steps) > _NEAR / 4:
                self._survey(assembly, travel)
        if self._changed:
            self._settle()

    def review(self, pressed: Collection[Assembly], solved: float) -> None:
        """`solved` is the share of the steps in which a body could have set off by itself. Only those prove it calm.

        Each looks as far ahead as it has come since it last looked.
        """
        # Until its first step Bullet has a part's box round its origin, not its centre. So new ones miss each other.
        for part in self._new if len(self._new) > 1 else ():
            self._link(part, [other for other in self._look(part) if isinstance(other, Assembly)])
        self._new = {}
        held = [each for each in self.moving if each.held or each in pressed]
        clamped = {*held, *(other for each in held for other in self._near[each])}
        for assembly in self.awake:
            if assembly.is_roller and not (assembly.treading or assembly in self.closely_read):
                assembly.read()
            reviews = solved if assembly in self._stirred or not self._left_out else self._left_out + 1
            self._count_calm(assembly, _STILL_IN_JAWS if assembly in clamped else _STILL, reviews)
            if (travel := assembly.travel - self._surveyed[assembly]) > _NEAR / 4 and assembly not in self._caught_up:
                self._survey(assembly, travel)
        self._left_out, self._stirred, self._caught_up = 0, set(), set()
        if self._changed:
            self._settle()

    def leave_out_review(self) -> None:
        """While it is known that nothing sets off by itself, and what each body will meet."""
        self._left_out += 1

    def catch_up(self) -> None:
        """After that, before a step is solved: find the neighbours for up to two reviews."""
        for assembly in self.moving:
            if assembly.travel - self._surveyed[assembly] > _NEAR / 4:
                self._survey(assembly, 1.5 * self._review_steps * assembly.stride)
                self._caught_up.add(assembly)
        if self._changed:
            self._settle()

    def has_one_to_rest(self) -> bool:
        """Whether one that has stopped is waiting for the reviews that let it sleep."""
        return any(reviews < _CALM_REVIEWS for reviews in self._restless.values())

    def review_glide(self) -> bool:
        """Says whether one has come to rest. The glide must then end, and it falls asleep at `survey_anew`."""
        for assembly in self.awake:
            self._count_calm(assembly, _STILL, 1.0)
        return self._changed

    def survey_anew(self, seconds: float) -> None:
        """After a glide, when the travel since the last survey is not that of one review, which takes `seconds`."""
        for assembly in self.moving:
            self._survey(assembly, seconds * sum(abs(joint.velocity) * joint.lever for joint in assembly.joints))
        if self._changed:
            self._settle()

    def _count_calm(self, assembly: Assembly, still: float, solved: float) -> None:
        if assembly.has_moved(still):
            self._restless[assembly] = _CALM_REVIEWS
        elif assembly in self._restless:
            self._restless[assembly] -= solved
            if self._restless[assembly] < 1e-9:
                del self._restless[assembly]
                self._changed = True

    def tread(self, points: Mapping[Assembly, list[Point]]) -> None:
        """Old contact points turn with a roller, and the load on them drives it on. A heavy bar would so set off by
        itself. A roller that coasts under a loose part is therefore kept at one angle, with its speed.
        """
        bearers = {self._members[point.other_body] for part, own in points.items() if not part.held for point in own}
        changed = [each for each in self.awake if each.treading != (each in bearers and each.coasts)]
        for roller in changed:
            roller.tread(not roller.treading)
        if changed:
            self._list_moving()

    def pin(self, points: Mapping[Assembly, list[Point]]) -> None:
        """Undo the 0.001 mm a second by which a part at rest creeps while a neighbour keeps it awake."""
        before, self._pinned = self._pinned, {}
        for part, own in points.items():
            if part not in self._restless and all(self._members[p.other_body] not in self._restless for p in own):
                base, reviews = before.get(part, (part.base, 0))
                self._pinned[part] = (base, (reviews + 1) % _CALM_REVIEWS)
                if reviews == _CALM_REVIEWS - 1:
                    part.put_back(base)

    def _survey(self, assembly: Assembly, recent_travel: float) -> None:
        self._surveyed[assembly] = assembly.travel
        self._margins[assembly] = _NEAR + 2 * recent_travel
        members = self._look(assembly)
        found = {other: None for other in members if isinstance(other, Assembly)}
        self._fixtures[assembly] = [other for other in members if other not in found]
        self._found[assembly] = list(found)
        for other in [other for other in self._near[assembly] if other not in found]:
            # One that moves itself may have looked further ahead.
            if other.is_roller or other not in self._restless or assembly not in self._found[other]:
                del self._near[assembly][other], self._near[other][assembly]
                self._changed = True
        self._link(assembly, found)

    def _look(self, assembly: Assembly) -> dict[Member, None]:
        members: dict[Member, None] = {}
        for box in assembly.boxes():
            for other, _ in links_near(self._client, self._members, box, self._margins[assembly]):
                if other is not assembly:
                    members[other] = None
        return members

    def _link(self, assembly: Assembly, others: Collection[Assembly]) -> None:
        for other in others:
            if other not in self._near[assembly]:
                self._near[assembly][other] = self._near[other][assembly] = None
                self._changed = True

    def _reached(self, start: list[Assembly]) -> dict[Assembly, None]:
        reached = dict.fromkeys(start)
        for assembly in start:  # grows as it is walked
            for other in (*self._near[assembly], *assembly.partners):
                if other not in reached:
                    reached[other] = None
                    start.append(other)
        return reached

    def _wake(self, start: list[Assembly]) -> dict[Assembly, None]:
        reached = self._reached(start)
        for assembly in reached:
            if assembly not in self.awake:
                self.awake[assembly] = None
                assembly.wake()
        self._list_moving()
        return reached

    def _settle(self) -> None:
        self._changed = False
        needed = self._wake(list(self._restless))
        for assembly in [each for each in self.awake if each not in needed]:
            del self.awake[assembly]
            assembly.sleep()
        self._list_moving()

    def _list_moving(self) -> None:
        self.moving = [each for each in self.awake if not each.is_roller or each.treading or each in self.closely_read]
