"""Parts that go along with what they stick to, and the conditions under which their contacts stay as they are."""

from collections.abc import Callable, Container, Mapping
from itertools import pairwise
from math import dist, hypot, inf

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.cruise.moves import Moves
from plantsim.engines.bullet.cruise.rollers import Roller
from plantsim.engines.bullet.cruise.terms import STANDING, Speeds, Terms, UnsteadyError, relative, times, velocity
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.bullet.member import SLOW_RECOVERY, Member
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot, minus

_STUCK = 5e-5  # m/s by which a loose part may differ from what it sticks to; it is also what counts as rest
_OF_SPEED = 2e-4  # and this share of its speed, for the error in a roller's normal
_STILL = 0.5  # of either, under which a part is in balance, however little friction it has to spare
_SETTING_OFF = 1e-4  # m/s², a tenth of what keeps a part awake
_RESERVE = 0.9  # of a contact's friction, up to which it is trusted to stick
JOLT = 1.2  # m/s² by which the acceleration may differ from that of the solved step
# An overlap is taken out by a velocity that fades by at most this share in a step. It may wait if so many m are left.
_FADING, _LEFT = 0.15, 1e-4
_MOST_LEFT = 5e-4  # m, if the stretch lets it fade
_TREMBLING = 1e-6  # m that a standing part is moved at a time, since each new pose costs the watches on it
_SHIFTED = 0.25  # the share of its spare friction that a part may lose on a long way
_OF_SPAN = 0.35  # half of it, less a reserve for weight that shifts unevenly
_G = 9.81  # m/s²
_SAME_WAY = 0.995  # the cosine of the angle by which a slip may turn


class Rider:
    def __init__(self, part: Assembly, before: tuple[Vector, float], moves: Moves) -> None:
        self.part, self._moves, self._step = part, moves, moves.step
        self._before, self._turned = before
        x, y, z = part.base[0]
        self.start = (x, y, z)
        self.measured, self._turning = moves.speeds(part)
        self._slack = (STANDING if part.held else _STUCK) + _OF_SPEED * hypot(*self.measured)
        if not self._negligible(self._turning, self._turned):
            raise UnsteadyError("a part turns")
        self.acceleration = times(minus(self.measured, self._before), 1 / moves.step)
        self.mass = self._burden = part.root.inertial.mass  # the second with the rollers and parts that it drags
        self.touches: list[Touch] = []
        self.terms: Terms = {}
        self.rollers: list[Roller] = []  # that it touches, and that do not obey their drives
        self.first: Vector = (0.0, 0.0, 0.0)  # the velocity of its carrier in the solved step
        self.velocity = self._next = self._told = self.first
        self._owed = self.first  # the way that it has yet to be moved
        self.moving = self.slides = False
        self.off = self._was_off = 0.0  # m/s against its carrier, at most, in the solved step and the one before
        self.followed = False  # whether the stretch lets that fade
        self._carrier: Rider | None = None
        self._spare = 0.0  # N of friction
        self._firm = False  # whether its contacts have some to spare all together, and not only one by chance
        self._spread = 0.0  # m at which that acts from the middle of its contact
        self._joints: set[JointState] = set()  # that move it, or what it touches
        self._ties: list[tuple[Terms, Vector, Vector | None]] = []  # with the normal, and the direction of any slip

    def _negligible(self, speed: float, before: float, left: float = _MOST_LEFT) -> bool:
        faded = before - speed
        return speed < self._slack or (faded < _FADING * before and speed * speed * self._step < left * faded)

    def _sticks(self, terms: Terms, speeds: Speeds, before: Speeds) -> bool:
        speed = dist(velocity(terms, speeds), self.measured) + self._turning
        return speed < self._slack or self._negligible(
            speed, dist(velocity(terms, before), self._before) + self._turned
        )

    def board(self, surface: "Surface", riders: "Mapping[Member, Rider]", speeds: Speeds, before: Speeds) -> bool:
        """Take the body that has most friction to spare as the carrier, if there is one yet."""
        spares: dict[Member, tuple[float, Touch, Terms]] = {}
        for touch in self.touches:
            terms = surface(touch)
            if terms is not None and self._sticks(terms, speeds, before):
                spare, best, its = spares.get(touch.other, (0.0, touch, terms))
                spare += _RESERVE * touch.grip - touch.friction
                spares[touch.other] = (spare, touch, terms) if touch.load > best.load else (spare, best, its)
        if not spares:
            return False
        _, touch, self.terms = max(spares.values(), key=lambda each: each[0])
        self._spare = sum(max(each[0], 0.0) for each in spares.values())
        self._firm = sum(each[0] for each in spares.values()) > 0
        self._spread = touch.spread() if self.part.held else 0.0
        self.first = self.velocity = velocity(self.terms, speeds)
        self.off = dist(self.first, self.measured) + self._turning
        self._was_off = dist(velocity(self.terms, before), self._before) + self._turned
        carrier = self._carrier = riders.get(touch.other)
        while carrier:
            carrier._burden += self.mass
            carrier = carrier._carrier
        return True

    def tie(
        self, surface: "Surface", rollers: Mapping[Member, Roller], moving: Container[JointState], speeds: Speeds
    ) -> None:
        """Note how each contact moves now, and what the part does to the rollers that are free to turn."""
        self.moving = any(joint in moving for joint in self.terms)
        self._told = velocity(self.terms, speeds)
        seen: list[Terms] = []
        for touch in self.touches:
            if turns := (terms := surface(touch)) is None:
                self._turn(rollers[touch.other], touch)
            # Over a free roller the part must keep its way against the ground.
            if apart := relative(self.terms, terms or {}, moving):
                slip = velocity(apart, speeds)
                way = times(slip, 1 / speed) if (speed := hypot(*slip)) > 2 * STANDING else None
                self.slides |= bool(way) and not turns
                if apart not in seen:
                    seen.append(apart)
                    self._ties.append((apart, touch.normal, way))
        self._joints = set(self.terms).union(*seen)
        self._check_ties(speeds)

    def _turn(self, roller: Roller, touch: Touch) -> None:
        if roller.tangent:
            raise UnsteadyError("a free roller is touched twice")
        tangent = roller.tangent = roller.tangent_at(touch.at, touch.normal)
        roller.rolls = abs(dot(self.measured, tangent) - roller.joint.velocity * roller.radius) < STANDING
        if roller.rolls:
            self._burden += roller.moment / roller.radius**2
        else:
            roller.torque -= touch.drag(tangent) * roller.radius
            self.slides = True
        self.rollers.append(roller)

    def momentum(self, way: Vector, of: Vector) -> float:
        """Along one vector, for another as its velocity, with the rollers that it turns."""
        total = self.mass * dot(way, of)
        for roller in self.rollers:
            if roller.rolls and roller.tangent:
                total += roller.moment / roller.radius**2 * dot(way, roller.tangent) * dot(of, roller.tangent)
        return total

    @property
    def steady(self) -> bool:
        """Whether it sticks to its carrier with friction to spare, and nothing is left that only the solver fades."""
        return self._firm and (self.followed or self.off < self._slack)

    def is_still(self, travel: float, steps: int) -> bool:
        """Whether it stands, and that travel in so many steps is far less than what counts as rest."""
        most = _STILL * self._slack
        return not self.moving and self.off < most and travel <= most * steps * self._step

    @property
    def gains(self) -> bool:
        """Whether the solved step has added to its speed against its carrier."""
        return self.off - self._was_off > _SETTING_OFF * self._step

    @property
    def lags(self) -> bool:
        return self.off >= self._slack

    @property
    def fades_slowly(self) -> bool:
        """Whether its velocity against its carrier fades as that from an overlap of rigid bodies does."""
        return _fades_slowly(self.off, self._was_off)

    @property
    def may_wait(self) -> bool:
        """Whether so little is left of an overlap that steps may be skipped with it."""
        return self._negligible(self.off, self._was_off, _LEFT)

    @property
    def fades(self) -> bool:
        """Whether it still turns a little, as it comes out of an overlap with something that yields."""
        return self._turning >= self._slack and not _fades_slowly(self._turning, self._turned)

    @property
    def leverage(self) -> float:
        """The m by which its weight could shift before jaws that hold it would let it turn."""
        return self._spare * self._spread / (self._burden * _G) if self.part.held else 0.0

    def keeps_slipping(self, seconds: float) -> bool:
        """Whether no roller that slips under it will have caught up after so long, and none pulls the other way."""
        return all(
            (roller.strains_on if roller.rolls else roller.slips_on)(self.velocity, self.acceleration, seconds)
            for roller in self.rollers
        )

    def keep_reserve(self) -> None:
        """For a long way, on which its weight shifts and its friction with that."""
        if self._spare < _SHIFTED * self._burden * hypot(*self.acceleration):
            raise UnsteadyError("a part may begin to slip")
        self._spare *= 1 - _SHIFTED

    def sticks_for(self, supports: list[Touch], way: Vector) -> float:
        """The m along a unit vector in which the weight that shifts between unlike supports cannot make it slip.

        Over their span all of it shifts, and what its carrier loses in grip another may gain in drag.
        """
        most = sum(touch.load for touch in supports) * max(touch.grip / touch.load for touch in supports)
        return shifts_within(supports, way, self._spare / most) if most else inf

    def depends_on(self, joints: set[JointState]) -> bool:
        return not joints.isdisjoint(self._joints)

    def check(self, speeds: Speeds) -> None:
        """That it can follow the speeds of the next step."""
        new = self._next = velocity(self.terms, speeds)
        if self.moving and dist(new, self._told) > self._slack:
            change = dist(times(minus(new, self.velocity), 1 / self._step), self.acceleration)
            if change > JOLT or change * self._burden > self._spare:
                raise UnsteadyError("a part's acceleration changes")
        self._check_ties(speeds)

    def check_ahead(self, series: Mapping[JointState, list[float]], speeds: Speeds) -> JointState | None:
        """`check` for several steps, in which no joint turns round. Returns the joint that moves it, if one does."""
        own = [joint for joint in self.terms if joint in series]
        varying = [j for j in self._joints if j in series and series[j].count(speeds[j]) < len(series[j])]
        if len(own) != self.moving or len(varying) > 1 or (not own and any(self.velocity)):
            raise UnsteadyError("a part trembles, or goes with several joints")
        for joint in varying if self._ties else ():
            self._check_ties({**speeds, joint: min(series[joint])})
            self._check_ties({**speeds, joint: max(series[joint])})
        if not own:
            return None
        (joint,), seconds = own, self._step
        if self.velocity != times(self.terms[joint], speeds[joint]):
            raise UnsteadyError("a part has only just stopped trembling")
        changes = [after - before for before, after in pairwise([speeds[joint], *series[joint]])]
        slack, told, way = 0.999 * self._slack, self._told, self.terms[joint]
        for each in {min(changes), max(changes)}:
            change = 1.001 * dist(times(way, each / seconds), self.acceleration)
            too_much = change > JOLT or change * self._burden > self._spare
            if too_much and any(dist(times(way, speed), told) > slack for speed in series[joint]):
                raise UnsteadyError("a part's acceleration changes")
        return joint

    def keep_up(self, speeds: Speeds) -> None:
        self.velocity = velocity(self.terms, speeds)

    def _check_ties(self, speeds: Speeds) -> None:
        for terms, normal, way in self._ties:
            slip = velocity(terms, speeds)
            speed = hypot(*slip)
            if way is None:
                if speed > 2 * STANDING:
                    raise UnsteadyError("a contact begins to slide")
            elif dot(slip, way) < _SAME_WAY * speed or abs(dot(slip, normal)) > STANDING + 10 * _OF_SPEED * speed:
                raise UnsteadyError("a sliding contact opens, closes or turns")

    def advance(self) -> None:
        self.velocity = self._next
        (x, y, z), (u, v, w), seconds = self._owed, self._next, self._step
        self._owed = (x + u * seconds, y + v * seconds, z + w * seconds)
        if self.moving or hypot(*self._owed) > _TREMBLING:
            self._moves.shift(self.part, self._owed)
            self._owed = (0.0, 0.0, 0.0)

    def finish(self) -> None:
        """What the solver had left of a velocity against the carrier is given back to it."""
        if self.terms:
            self._moves.shift(self.part, self._owed)
            self._moves.resume(self.part, minus(self.velocity, self.first))
            self.part.stride = max(self.part.stride, hypot(*self.velocity) * self._step)


def _fades_slowly(speed: float, before: float) -> bool:
    return SLOW_RECOVERY / 2 * before < before - speed < 2 * SLOW_RECOVERY * before


def shifts_within(supports: list[Touch], way: Vector, share: float) -> float:
    """The m along a unit vector in which no more than that share of a part's weight shifts between its supports."""
    places = [dot(point.at, way) for touch in supports for point in touch.corners]
    return _OF_SPAN * (max(places) - min(places)) * share


Surface = Callable[[Touch], Terms | None]  # how the other body moves there; None if that follows from the part
