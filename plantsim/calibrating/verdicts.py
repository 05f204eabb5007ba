"""What the trace says of each parameter, in words and numbers that claim no more than that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, floor, log10

import numpy as np

from plantsim.calibrating.intervals import Interval
from plantsim.calibrating.landscape import Landscape, Steps
from plantsim.calibrating.outcome import Estimate, Status
from plantsim.calibrating.parameters import OFFSET, Parameter, Point, moved

UNEXPLAINED = "even the best fit does not explain the trace"
_ENGINE = 0.01  # of a value: a quiet trace can be finer than the steps of the simulation are true
_WIDE = 0.2  # an interval's width over its value, from which it is asked whether another parameter is the cause
_LOOSE = 0.5  # likewise, from which no value is given
_NARROW = 0.3  # of the range. It spares a delay near 0, whose interval is wide only beside its value
_COMBINATIONS: dict[str, Callable[[float, float], float]] = {
    "product": lambda one, other: one * other,
    "sum": lambda one, other: one + other,
    "ratio": lambda one, other: one / other if other else np.inf,
    "difference": lambda one, other: one - other,
}


def settle(land: Landscape, intervals: Sequence[Interval]) -> Steps[Point]:
    """The point to report: in the middle of a stair that is level, and with no more digits than mean something."""
    best = land.best
    level = [point for point in land.points if land.cost(point) <= land.cost(best) + 1e-6]
    centred, rounded = list(best), list(best)
    for index, (parameter, interval) in enumerate(zip(land.parameters, intervals, strict=True)):
        if interval.low is not None and interval.high is not None:
            shares = [point[index] for point in level]
            centred[index] = (min(shares) + max(shares)) / 2
            digits = _digits(parameter.value(interval.high) - parameter.value(interval.low))
            rounded[index] = parameter.share(round(parameter.value(centred[index]), digits))
    for candidate in (tuple(rounded), tuple(centred)):
        yield [candidate]
        if land.cost(candidate) <= land.cost(best) + land.threshold / 9:
            return candidate
    return best


def _digits(width: float) -> int:
    return 1 - floor(log10(max(width, 1e-12) / 2))


def judge(land: Landscape, point: Point, index: int, interval: Interval) -> Steps[Estimate]:
    parameter = land.parameters[index]
    value = parameter.value(point[index])
    shares = (interval.low or 0.0, 1.0 if interval.high is None else interval.high)
    least = _ENGINE * min(abs(value), span := parameter.high - parameter.low)
    low, high = min(parameter.value(shares[0]), value - least), max(parameter.value(shares[1]), value + least)
    scale = 10.0 ** _digits(min(high - low, abs(low) / 5 or np.inf, abs(high) / 5 or np.inf))
    low, high = float(f"{floor(low * scale + 1e-6) / scale:.12g}"), float(f"{ceil(high * scale - 1e-6) / scale:.12g}")
    ends = (None if interval.low is None else low, None if interval.high is None else high)

    def estimate(status: Status, message: str, partners: Sequence[int] = ()) -> Estimate:
        names = tuple(land.parameters[each].name for each in partners)
        given = value if status == "determined" else None
        return Estimate(parameter.name, status, given, *ends, (parameter.low, parameter.high), value, message, names)

    accepted, limit = land.accepted, land.limit
    extremes = [choose(accepted, key=lambda each: each[index]) for choose in (min, max)]
    is_open = [end is None for end in ends]
    wide = high - low > _WIDE * abs(value) or any(is_open)
    cornered = any(share in (0, 1) for each in extremes for other, share in enumerate(each) if other != index)
    alone = [moved(point, index, each[index]) for each in extremes]
    free = [True, True]
    if wide or cornered:
        yield alone
        free = [land.cost(each) <= limit + 3 * land.threshold for each in alone]
    if not all(free) and not (
        sum(is_open) == 1 and free[is_open.index(True)] and not _pressed(land, point, index, shares)
    ):
        partners = yield from _partners(land, point, index, extremes[free.index(False)])
        if partners and (wide or any(each[other] in (0, 1) for each in extremes for other in partners)):
            # Its ends would only mirror the others' bounds.
            return replace(estimate("coupled", _coupling(land, index, partners), partners), low=None, high=None)
    if all(is_open):
        return estimate("no_influence", f"any value from {parameter.low:g} to {parameter.high:g} fits the trace")
    if any(is_open):
        upper = is_open[1]
        said = f"at least {low:g}" if upper else f"at most {high:g}"
        if extremes[upper][index] != upper:
            return estimate("at_least" if upper else "at_most", f"{said}; the runs on the other side failed")
        if (yield from _is_level(land, extremes[upper], index, shares[1] - shares[0])):
            rest = f"every {'larger' if upper else 'smaller'} value fits as well"
            return estimate("at_least" if upper else "at_most", f"{said}; {rest}")
        return estimate("at_bound", f"{said}, and {_at_bound(parameter, upper)}")
    if high - low > _LOOSE * abs(value) and not (parameter.may_be_nil and high - low < _NARROW * span):
        return estimate("loose", f"somewhere from {low:g} to {high:g}; the trace says too little for a value")
    return estimate("determined", f"from {low:.12g} to {high:.12g}")


def _is_level(land: Landscape, at_bound: Point, index: int, width: float) -> Steps[bool]:
    """Whether the fit is as good well inside the interval as at its bound. Otherwise it strives beyond that."""
    bound = at_bound[index]
    yield [moved(each, index, abs(bound - width / 2)) for each in (at_bound, land.best)]
    inside = (each for each in land.points if abs(each[index] - bound) > max(0.3 * width, 0.015))
    return any(land.cost(each) < land.cost(land.best) + 0.3 for each in inside)


def _pressed(land: Landscape, point: Point, index: int, shares: tuple[float, float]) -> bool:
    """Whether it is at its open end already, so that going there alone proves nothing."""
    return min(point[index], 1 - point[index]) < 0.1 * (shares[1] - shares[0])


def _partners(land: Landscape, point: Point, index: int, extreme: Point) -> Steps[list[int]]:
    """Those that had to move with it."""
    undone = {other: moved(extreme, other, point[other]) for other in range(land.size) if other != index}
    yield list(undone.values())
    return [other for other, each in undone.items() if land.cost(each) > land.limit + land.threshold]


def _coupling(land: Landscape, index: int, partners: Sequence[int]) -> str:
    names = " and ".join(land.parameters[each].name for each in partners)
    advice = "fix one of them with --set"
    if len(partners) == 1:
        one, other = sorted((index, partners[0]))
        pairs = [[land.parameters[each].value(point[each]) for each in (one, other)] for point in land.accepted]
        firsts, seconds = np.array(pairs).T
        for word, combine in _COMBINATIONS.items():
            combined = np.array([combine(*pair) for pair in pairs])
            apart = [np.ptp([combine(*pair) for pair in each]) for each in _one_varied(firsts, seconds)]
            if np.isfinite([*combined, *apart]).all() and np.ptp(combined) < 0.15 * min(apart):
                return f"the trace shows only its {word} with {names}, about {np.median(combined):.3g}; {advice}"
    return f"the trace cannot tell it from {names}; {advice}"


def _one_varied(firsts: Sequence[float], seconds: Sequence[float]) -> list[list[tuple[float, float]]]:
    return [[(each, seconds[0]) for each in firsts], [(firsts[0], each) for each in seconds]]


def unexplained(land: Landscape, best: Point, index: int) -> Steps[Estimate]:
    """No value and no interval can be had from such a fit, but a bound may be what keeps it from the trace."""
    yield (ends := [moved(best, index, share) for share in (0.0, 1.0)])
    if all(land.cost(end) == land.cost(best) for end in ends):
        return without_value(land, best, index, "no_influence", "the fit is the same at both of its bounds")
    if best[index] in (0, 1):
        return without_value(land, best, index, "at_bound", _at_bound(land.parameters[index], best[index]))
    return without_value(land, best, index, "in_doubt", UNEXPLAINED)


def _at_bound(parameter: Parameter, share: float) -> str:
    """Few settings can be less than 0."""
    bound = parameter.value(share)
    return f"the fit runs into the bound of {bound:g}" + "; widen the bounds" * bool(bound or parameter.name == OFFSET)


def without_value(land: Landscape, point: Point, index: int, status: Status, why: str) -> Estimate:
    each = land.parameters[index]
    return Estimate(each.name, status, None, None, None, (each.low, each.high), each.value(point[index]), why)
