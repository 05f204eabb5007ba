"""Runs the search to its end, and decides what of it may be believed."""

from collections.abc import Mapping
from typing import Any

from cnc_bridge.wording import first_few
from plantsim.calibrating.channels import Edges, Values
from plantsim.calibrating.intervals import find_intervals
from plantsim.calibrating.lag import hidden_lag
from plantsim.calibrating.landscape import Landscape, together
from plantsim.calibrating.optimum import find_best
from plantsim.calibrating.outcome import Calibration, Estimate, SignalFit
from plantsim.calibrating.parameters import OFFSET, Point
from plantsim.calibrating.runs import Runs, UnfinishedError
from plantsim.calibrating.trial import Course
from plantsim.calibrating.verdicts import UNEXPLAINED, judge, settle, unexplained, without_value


def conclude(
    land: Landscape, runs: Runs, overrides: Mapping[str, Any], tolerance: float, cycles: int, cycle: float
) -> tuple[Calibration, Point, Course | None]:
    """Also the point that is reported, and the run with the values as they were."""
    (before,) = runs([()])
    if not before and (failure := runs.failures[0][1]).kind == "refused" and "unstable" not in failure.cause:
        raise failure.as_error()
    point, estimates = _search(land, runs, overrides, tolerance, cycle)
    signals, warnings = _signals(land, point, before, tolerance)
    explained = all(signal.explained for signal in signals)
    pressed = [each.name for each in estimates if each.status == "at_bound" and "widen" in each.message]
    if pressed or not explained:
        why = f"it may be making up for {pressed[0]}, which is at its bound" if explained else UNEXPLAINED
        estimates = [
            each
            if each.low is each.high is None or each.name in pressed
            else without_value(land, point, index, "in_doubt", why)
            for index, each in enumerate(estimates)
        ]
    after = land.course(point)
    if (ran := after.values.shape[1] - 1) < cycles:
        warnings.append(f"the scenario ends at {ran * cycle:g} s, before the trace; its last values are held")
    warnings += [f"the fitted plant raises an alarm at {each.time:g} s: {each.message}" for each in after.alarms]
    parameters = {each.name: each for each in estimates}
    offset = parameters.pop(OFFSET, None)
    values = {name: each.value for name, each in parameters.items() if each.value is not None}
    ok = explained and len(values) == len(parameters)
    told = (*warnings, *runs.warnings())
    return Calibration(ok, explained, parameters, offset, values, signals, (), runs.count, 0.0, (), told), point, before


def _search(
    land: Landscape, runs: Runs, overrides: Mapping[str, Any], tolerance: float, cycle: float
) -> tuple[Point, list[Estimate]]:
    given = [overrides.get(each.name) for each in land.parameters]
    pairs = zip(land.parameters, given, strict=True)
    start = tuple(each.share(value) if isinstance(value, int | float) else 0.5 for each, value in pairs)
    try:
        widths = land.follow(find_best(land, [start]))
        if not land.points:
            raise runs.failures[-1][1].as_error()
        if land.drop_outliers(land.best):
            widths = land.follow(find_best(land, [start]))
        if not all(signal.explained for signal in _signals(land, land.best, None, tolerance)[0]):
            best = land.best
            return best, land.follow(together(unexplained(land, best, index) for index in range(land.size)))
        if intervals := land.follow(find_intervals(land, widths)):
            point = land.follow(settle(land, intervals))
            estimates = land.follow(together(judge(land, point, *each) for each in enumerate(intervals)))
            if (lag := land.follow(hidden_lag(land, point, intervals, cycle))) is None:
                return point, estimates
            why = f"the trace fits far better with an offset of about {lag:.2g} s; fit it with --offset=LOW:HIGH"
        else:
            why = "the search does not settle; narrow the bounds"
    except UnfinishedError as error:
        if not land.points:
            raise
        why = str(error)
    best = land.likeliest()
    return best, [without_value(land, best, index, "in_doubt", why) for index in range(land.size)]


def _signals(
    land: Landscape, point: Point, before: Course | None, tolerance: float
) -> tuple[tuple[SignalFit, ...], list[str]]:
    fits, patterned, warnings = [], [], []
    for index, channel in enumerate(land.channels):
        series, name = channel.series, channel.series.signal.name
        match = channel.match(land.course(point).values[index], land.offset(point), tolerance)
        earlier = channel.match(before.values[index], land.given_offset, tolerance).error if before else None
        unit = "s" if isinstance(channel, Edges) else series.signal.unit
        errors = (earlier, match.error, match.noise)
        fits.append(SignalFit(name, series.column, unit, len(series.times), *errors, not match.misfit, match.misfit))
        patterned += [name] * (match.patterned and not match.misfit)
        if isinstance(channel, Values) and (count := len(channel.left_out)):
            times = (
                ", ".join(f"{time:g}" for time in channel.left_out[:5]) + " s" + f" and {count - 5} more" * (count > 5)
            )
            warnings.append(f"{name} has spikes that the plant does not show, which are left out: at {times}")
    warning = f"what is left of {first_few(patterned)} is more than noise: the scene lacks something of the machine"
    return tuple(fits), warnings + [warning] * bool(patterned)
