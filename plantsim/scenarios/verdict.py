"""The checks of a run that has ended: its own, and those that keep any scenario from passing for want of a test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from cnc_bridge.errors import printable
from cnc_bridge.wording import counted
from plantsim.results.checks import Check, Judgement
from plantsim.results.result import FORMAT, Result
from plantsim.scenarios.endings import Alarm, missing, rejected, told
from plantsim.scenarios.expectation import Outcome, seconds
from plantsim.scenarios.judge import Judge
from plantsim.scenarios.measures import measured
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.milled import deviation_in_words
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import known


@dataclass(frozen=True, repr=False)
class Verdict(Judgement):
    result: Result

    def as_json(self) -> dict[str, Any]:
        return {"format": FORMAT, "ok": self.passed, **super().as_json(), "result": self.result.as_json()}

    def __bool__(self) -> bool:
        """So that `assert verdict` cannot pass by mistake."""
        return self.passed

    def __repr__(self) -> str:
        lines = [f"{self.name}: {'passed' if self.passed else 'FAILED'}"]
        lines += [f"  {f'{self.path}:{check.line}: ' * bool(check.line)}{check}" for check in self.failures]
        return "\n".join(map(printable, lines))


def verdict_of(judged: Judgement, result: Result) -> Verdict:
    unwritten = [Check("the files are written", False, each.message) for each in result.alarms if each.kind == "output"]
    judged = replace(judged, checks=(*judged.checks, *unwritten))
    return Verdict(**vars(judged), result=result.without_meshes())


def judgement(judge: Judge, result: Result) -> Judgement:
    alarms = [each for each in judge.expectations if isinstance(each, Alarm)]
    expected = frozenset(kind for each in alarms for kind in (*each.kinds, *each.also))
    struck = (fault.provokes_from for fault in judge.faults if fault.provokes_from is not None)
    outcome = Outcome(result, _undone(judge, result), expected, min(struck, default=0.0))
    for expectation in judge.expectations:
        if not expectation.decided:
            expectation.conclude(outcome)
    checks = [*_of_the_end(judge), *(fault.check() for fault in judge.faults)]
    checks += [*(each.decided for each in judge.expectations if each.decided), *_of_the_terms(judge.sight)]
    if not judge.expectations:
        checks.append(Check("something is expected", False, "'expect' has nothing to check; try 'alarm: none'"))
    if not alarms and result.alarms:
        checks.append(Check("no alarm", False, told(result.alarms), result.alarms[0].time))
    elif not alarms:
        checks.append(Check("no alarm", True, "none came"))
    if judge.order.job and not judge.inspects:
        checks.append(_of_the_pieces(judge, result))
    if (part := result.milling) and part.deviation and not judge.judges_part and not (result.alarms or judge.cut_short):
        checks.append(Check("the part is in tolerance", part.deviation.ok, deviation_in_words(part)))
    scenario, strikes = judge.scenario, tuple(fault.strike() for fault in judge.faults)
    measures = measured(judge.measures, outcome, judge.order.job is not None)
    return Judgement(scenario.name, scenario.path, scenario.description, tuple(checks), measures, strikes)


def _undone(judge: Judge, result: Result) -> str:
    if judge.trouble or judge.gave_up or (judge.must_finish and not judge.sight.finished and not judge.cut_short):
        return "the controller did not finish its work"
    if judge.until and judge.goal == inf:
        return f"{judge.until.text} never came"
    if judge.scenario.controller == "emulated" and judge.cut_short:
        return "'until' ended the run before the controller had finished"
    if result.missing:
        return f"the job is not done: {missing(result)}"
    return "" if result.cycle_time_s else "no device was ever at work"


def _of_the_end(judge: Judge) -> Iterator[Check]:
    sight, until, end, run_on = judge.sight, judge.until, seconds(judge.sight.time), judge.scenario.run_on
    if judge.trouble:
        yield Check("the run comes to its end", False, f"{judge.trouble}, at {end} of simulated time", sight.time)
    elif sight.time == 0:
        yield Check("the plant runs", False, "the scenario ended before the first cycle", 0.0)
    elif until:
        came, line = judge.goal < inf, judge.scenario.entry.place_of("until").line
        message = f"it came at {seconds(judge.goal)}" if came else f"it had not come at {end}"
        if judge.cut_short and judge.must_finish:
            where = f", on step {judge.script.steps.index(judge.script.step) + 1}" if judge.script else ""
            message += f", with the controller still at work{where}"
        values = {} if came else until.values()
        yield Check(f"until {until.text}", came, message, min(judge.goal, sight.time), values, line)
    elif judge.must_finish:
        yield _of_the_controller(judge)
    if not (judge.trouble or sight.simulation.unstable) and sight.time + SOON < judge.goal + run_on < inf:
        message = f"it began to at {seconds(judge.goal)}, and the time limit came at {end}"
        yield Check(f"the plant runs on for {seconds(run_on)}", False, message, sight.time)
    if judge.scenario.controller in ("tcp", "function") and not (judge.acted or judge.faults or judge.trouble):
        yield Check("the controller acts", False, "it never changed an input, so nothing was tested", sight.time)
    if judge.script and judge.script.late:
        step, began = judge.script.late
        message = f"the step for {seconds(step.at)} had to wait for the one before it until {seconds(began)}"
        yield Check("the script keeps its times", False, message, began, line=step.entry.place.line)


def _of_the_controller(judge: Judge) -> Check:
    sight, text = judge.sight, f"the controller ends within {seconds(judge.scenario.time_limit)}"
    if sight.finished:
        return Check(text, True, "it has stopped after an alarm" if judge.gave_up else "it has finished")
    message = f"it was still at work at {seconds(sight.time)}"
    if judge.script:
        step = judge.script.step
        number, values = judge.script.steps.index(step) + 1, step.when.values() if step.when else {}
        return Check(text, False, f"{message}, on step {number}", sight.time, values, step.entry.place.line)
    if judge.scenario.controller == "emulated":
        return Check(text, False, message + f", at: {judge.activity}" * bool(judge.activity), sight.time)
    return Check(text, False, f"{message}; one that never ends needs an 'until'", sight.time)


def _of_the_terms(sight: Sight) -> Iterator[Check]:
    for name, line in sight.named_parts.items():
        if not sight.places.exists(name):
            yield Check(f"there is a part {name}", False, "there never was, so nothing was tested", line=line)
    for (text, line), read in sight.summaries.items():
        if known(read()) is None:
            yield Check(f"{text} has a value", False, "it never had one, so nothing was tested", line=line)
    for (text, line), time in sight.undefined.items():
        yield Check(f"{text} has a value", False, f"it divides by 0 at {seconds(time)}", time, line=line)


def _of_the_pieces(judge: Judge, result: Result) -> Check:
    text, bad = "no piece is bad", [piece for piece in result.pieces if not piece.ok]
    if bad:
        return Check(text, False, rejected(bad))
    if result.missing and not (result.alarms or judge.cut_short):
        return Check("no piece is missing", False, missing(result))
    return Check(text, True, f"{counted(len(result.pieces), 'piece')} made")
