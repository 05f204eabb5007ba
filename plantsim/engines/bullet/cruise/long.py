"""Whether a stretch may last beyond the next review, and how far each joint may go in it."""

from collections.abc import Container
from math import copysign, hypot, inf

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.cruise.outlook import BACK, Outlook
from plantsim.engines.bullet.cruise.riders import JOLT, Rider, shifts_within
from plantsim.engines.bullet.cruise.rollers import Bank
from plantsim.engines.bullet.cruise.stretch import MOST_STEPS, Stretch
from plantsim.engines.bullet.cruise.support import Probe, borne_for, leans_by
from plantsim.engines.bullet.cruise.terms import Terms, UnsteadyError, relative, times
from plantsim.engines.bullet.cruise.touches import Touch
from plantsim.engines.bullet.member import Member
from plantsim.geometry.transform import Vector
from plantsim.geometry.vectors import dot

_CLEAR = 3.5  # reviews, for which nothing may be about to strike, so that the reviews see it coming
_SLIPPING = 2.0  # likewise, for which no roller may be about to catch up with its part
_FASTER, _GAINING = 1.2, 0.5  # the factor of its speed and the m/s² with which a joint's way is reckoned
_FURTHEST = 0.8  # m
_SHIFTING = 0.05  # m, while a part's weight shifts between supports that differ
_ON_TOP = 1.0  # m/s² of gravity along a contact's normal
_FIRM = 0.02  # m of `leverage`, from which jaws keep a part at rest


def is_steady(stretch: Stretch, still: Container[Rider]) -> bool:
    """Whether all parts stick firmly, and those that stand cannot tip. Some have been seen to be `still`."""
    riders = [rider for rider in stretch.riders.values() if rider not in still]
    if not all(rider.steady for rider in riders):
        return False
    sleep, gravity = stretch.setting.sleep, stretch.setting.gravity
    standing = (rider for rider in riders if not rider.moving and sleep.is_restless(rider.part))
    return all(each.leverage > _FIRM or borne_for(each.part, each.touches, gravity, gravity, 0.0) for each in standing)


def lengthen(stretch: Stretch, steps: int) -> None:
    """Find what would end it within so many steps. Raises UnsteadyError if it must be a short one."""
    setting, gaps = stretch.setting, stretch.gaps
    seconds = (steps + _CLEAR * setting.review_steps) * setting.step
    ways, swings = dict[JointState, float](), dict[Member, float]()
    for joint in (each for each in stretch.speeds if each in stretch.moving):
        speed, lever = stretch.speeds[joint], joint.surface or joint.lever or 1.0
        drive = stretch.drives.all.get(joint)
        gaining = max(abs(drive.acceleration) * lever if drive else 0.0, _GAINING)
        way = min((_FASTER * abs(speed) * lever + gaining * seconds / 2) * seconds, _FURTHEST)
        ways[joint] = copysign(way / lever, speed)
        if drive and joint.spec.type == "revolute" and joint in setting.mechanisms[drive.assembly].solid:
            swings[drive.assembly] = way
    conveyors = {part: bank for part, rider in stretch.riders.items() if (bank := _keep_borne(stretch, rider, ways))}
    Outlook(setting.client, setting.members, setting.rollers, stretch.shapes, ways, gaps).survey(
        (each for each in setting.sleep.moving if not each.is_roller), swings, conveyors
    )
    carrying = {joint for rider in stretch.riders.values() for joint in rider.terms}
    for joint in stretch.speeds:
        drive = stretch.drives.all.get(joint)
        if joint in carrying or (drive and joint in setting.mechanisms[drive.assembly].solid):
            back = BACK / (joint.surface or joint.lever or 1.0)
            way = ways.get(joint, back)
            gaps.limit(joint, way, strikes=False)
            gaps.limit(joint, -copysign(back, way), strikes=False)
    if not goes_on(stretch):
        raise UnsteadyError("two bodies are about to meet")
    for rider in stretch.riders.values():
        for roller in rider.rollers:
            if roller.rolls and roller.tangent:  # the slip that the solver has left would last all the way
                roller.joint.velocity = dot(rider.first, roller.tangent) / roller.radius


def goes_on(stretch: Stretch) -> bool:
    """Whether the review after the next can still foresee whatever is to come."""
    review = stretch.setting.review_steps * stretch.setting.step
    slips = all(rider.keeps_slipping(_SLIPPING * review) for rider in stretch.riders.values())
    return slips and stretch.gaps.stay_open(_CLEAR * review)


def _keep_borne(stretch: Stretch, rider: Rider, ways: dict[JointState, float]) -> Bank | None:
    """Limit a part's way to that on which it stays borne as it is.

    One that lies on a bank of rollers alone may change from one of those to the next. That bank is returned.
    """
    setting, part, own = stretch.setting, rider.part, relative(rider.terms, {}, ways)
    passed, conveyor = _passed_by(stretch, rider, own), None
    if own and any(touch.other.floating and dot(touch.normal, setting.gravity) > _ON_TOP for touch in rider.touches):
        raise UnsteadyError("a part bears another, which may make it tip")
    most = hypot(*rider.acceleration) + JOLT
    for joint, way in own.items():
        rate = copysign(hypot(*way), ways[joint])
        forwards = times(way, 1 / rate)
        far = max(borne_for(part, rider.touches, forwards, setting.gravity, most), rider.leverage / 2)
        if rider.slides and not part.held:
            far -= leans_by(part, rider.touches, forwards, setting.gravity)
        if far < _FIRM / 2:
            raise UnsteadyError("a part may tip")
        if not passed:
            continue
        rider.keep_reserve()
        stretch.gaps.limit(joint, far / rate, strikes=not part.held)
        far = min(
            far, ways[joint] * rate, _shifts_for(stretch, rider, forwards), _lifts_hold_for(stretch, rider, forwards)
        )
        with Probe(setting.client, part, forwards, setting.gravity) as probe:
            bank = stretch.banks.get(joint)
            conveyed = bank and all(stretch.bank_of(touch.other) is bank for touch in rider.touches)
            kept = probe.kept(passed, far) if conveyed else []
            pull = abs(sum(touch.drag(forwards) for touch in passed)) + rider.mass * JOLT
            strong = bank and bank.can_pull(pull, len({touch.other for touch in kept}))
            if strong and borne_for(part, kept, forwards, setting.gravity, most) >= far:
                conveyor = bank
            else:
                far = probe.keeps_all(passed, far)
        if far < 2 * BACK + abs(stretch.speeds[joint] * rate) * MOST_STEPS * setting.step:
            raise UnsteadyError("a part is about to leave a support")
        stretch.gaps.limit(joint, far / rate, strikes=False)
    return conveyor


def _passed_by(stretch: Stretch, rider: Rider, own: Terms) -> list[Touch]:
    """Its touches on shapes that stand while it moves."""
    passed = []
    for touch in rider.touches:
        terms = stretch.shapes(touch.other, touch.other_link)
        if relative(own, terms, stretch.moving):
            if not stretch.moving.isdisjoint(terms) or len(own) > 1 or not (touch.straight or rider.part.held):
                raise UnsteadyError("a support moves under a part, or the part does not go straight over it")
            if touch.other.floating and dot(touch.normal, stretch.setting.gravity) < -_ON_TOP:
                raise UnsteadyError("a part bears another, which may make it tip")
            passed.append(touch)
    return passed


def _shifts_for(stretch: Stretch, rider: Rider, forwards: Vector) -> float:
    """The m for which it is all the same which supports bear its weight: to its drag, its grip, and their drives."""
    if rider.part.held:
        return _SHIFTING if rider.slides else inf
    if len({stretch.bank_of(touch.other) or touch.body for touch in rider.touches}) == 1 and not rider.slides:
        return _SHIFTING if rider.rollers else inf
    below = [touch for touch in rider.touches if dot(touch.normal, stretch.setting.gravity) < -_ON_TOP]
    if len({stretch.bank_of(touch.other) or (touch.other, touch.other_link) for touch in below}) < 2:
        return _SHIFTING
    return min(rider.sticks_for(below, forwards), _SHIFTING)


def _lifts_hold_for(stretch: Stretch, rider: Rider, forwards: Vector) -> float:
    """The m in which the weight that shifts can neither press down a drive that bears it, nor free a stalled one."""
    gravity = stretch.setting.gravity
    below = [touch for touch in rider.touches if dot(touch.normal, gravity) < -_ON_TOP]
    bearers = dict(rider.terms)
    for touch in below:
        bearers |= stretch.shapes(touch.other, touch.other_link)
    lifts = (joint for joint, way in bearers.items() if abs(dot(way, gravity)) > _ON_TOP and joint.role != "jaw")
    spare = min((stretch.drives.all[joint].spare for joint in lifts if joint in stretch.drives.all), default=inf)
    load = max(rider.mass * hypot(*gravity), sum(touch.load for touch in below))
    return inf if spare >= load else shifts_within(rider.touches, forwards, spare / load)
