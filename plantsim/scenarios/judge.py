"""Follows one run of a scenario: lets its faults strike, says when it has ended, and makes its checks."""

from collections.abc import Iterator
from math import inf
from threading import Event as Flag

from plantsim.devices.catalogue import DEVICE_TYPES
from plantsim.devices.monitor import Monitor
from plantsim.results.checks import Check, Judgement
from plantsim.results.result import Result
from plantsim.scenarios.endings import Alarm, Pieces, missing, rejected, told, unexpected
from plantsim.scenarios.entry import Entry
from plantsim.scenarios.expectation import Expectation, Outcome, counted, seconds
from plantsim.scenarios.expecting import read_expectations
from plantsim.scenarios.measures import measured, read_measures
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.scenario import Scenario
from plantsim.scenarios.schedule import read_faults
from plantsim.scenarios.script import Script
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import condition
from plantsim.scenarios.whereabouts import Whereabouts
from plantsim.scene.fields import as_map
from plantsim.simulation import Simulation
from plantsim.work_order import WorkOrder


class Ended(Exception):
    """Raised in place of the cycle after the last, through whichever controller has asked for it."""


class Judge:
    """Building one checks all of the scenario that depends on its plant, and leaves the plant as it is."""

    def __init__(self, scenario: Scenario, simulation: Simulation, order: WorkOrder) -> None:
        self._scenario, self._order, entry = scenario, order, scenario.entry
        listed = as_map(entry.map.get("regions"), entry.place_of("regions"), "regions")
        regions = {name: Entry(box, listed.places[name], "a region").region() for name, box in listed.items()}
        kinds = _alarm_kinds(scenario, order)
        self.sight = sight = Sight(simulation, Whereabouts(simulation, regions), kinds, scenario.time_limit)
        self.faults = read_faults(entry, sight)
        self.script = None
        if scenario.controller == "script":
            self.script = Script(Entry(entry["controller"], entry.place_of("controller"), "controller"), sight)
        self.until = condition(entry["until"], entry.place_of("until"), sight) if "until" in entry else None
        listed_expectations = read_expectations(entry, sight, order)
        self.expectations = [e for e in listed_expectations if not (isinstance(e, Pieces) and e.wanted == "any")]
        self._inspects = any(isinstance(each, Pieces) for each in listed_expectations)
        self.measures = read_measures(entry, sight)
        self._watching = [each for each in self.expectations if type(each).look is not Expectation.look]
        self.ends_with_controller = scenario.controller not in ("script", "none")
        self.must_finish = scenario.controller != "none"
        self.gave_up = False  # whether the controller has ended before its work did
        self.trouble = ""  # what has kept the run from being a test
        self.ended = False
        self._goal = inf  # when `until` came, or else the controller's end
        self._stop = Flag()

    def start(self, stop: Flag) -> None:
        simulation, self._stop = self.sight.simulation, stop
        simulation.before_cycle.insert(0, self._before_cycle)
        simulation.observers.insert(0, self._look)
        simulation.before_halt.append(self.sight.keep_values)
        self._look()

    def abandon(self, trouble: str) -> None:
        self.trouble, self.ended = self.trouble or trouble, True

    def _before_cycle(self) -> None:
        if self._stop.is_set() and not self.ended:
            self.abandon("it was interrupted")
        if self.ended:
            raise Ended
        if self.faults:
            sight = self.sight
            goal = sight.time if sight.finished and self.ends_with_controller else inf
            in_time = sight.time < min(goal, self._goal) + self._scenario.run_on - SOON
            for fault in self.faults:
                fault.attend(may_strike=in_time)

    def _look(self) -> None:
        sight = self.sight
        sight.look()
        for expectation in self._watching:
            if not expectation.decided:
                expectation.look()
        if self._goal == inf and (self.until.read() if self.until else sight.finished and self.ends_with_controller):
            self._goal = sight.time
        due = sight.time >= self._goal + self._scenario.run_on - SOON
        self.ended = (
            (due and not any(each.waiting and not each.decided for each in self._watching))
            or sight.time >= self._scenario.time_limit - SOON
            or sight.simulation.unstable
        )

    @property
    def cut_short(self) -> bool:
        """Whether the scenario itself has ended a controller that was still at work."""
        return self._goal < inf and not self.sight.finished

    def judgement(self, result: Result) -> Judgement:
        scenario = self._scenario
        alarms = [each for each in self.expectations if isinstance(each, Alarm)]
        expected = frozenset(kind for each in alarms for kind in (*each.kinds, *each.also))
        outcome = Outcome(result, self._undone(result), expected)
        for expectation in self.expectations:
            if not expectation.decided:
                expectation.conclude(outcome)
        checks = [*self._of_the_run(result), *(fault.check() for fault in self.faults)]
        checks += [each.decided for each in self.expectations if each.decided]
        if not alarms:
            came = unexpected(result, ())
            checks.append(
                Check("no alarm", not came, told(came) if came else "none came", came[0].time if came else None)
            )
        if self._order.job and not self._inspects:
            checks.append(self._of_the_pieces(result))
        measures = measured(self.measures, outcome, self._order.job is not None)
        strikes = tuple(fault.strike() for fault in self.faults)
        return Judgement(scenario.name, scenario.path, scenario.description, tuple(checks), measures, strikes)

    def _undone(self, result: Result) -> str:
        if self.trouble or self.gave_up or (self.must_finish and not self.sight.finished and self._goal == inf):
            return "the controller did not finish its work"
        if self._scenario.controller == "emulated" and not self.sight.finished:
            return "'until' ended the run before the controller had finished"
        if result.missing:
            return f"the job is not done: {missing(result)}"
        return "" if result.cycle_time_s else "no device was ever at work"

    def _of_the_run(self, result: Result) -> Iterator[Check]:
        sight, end = self.sight, seconds(self.sight.time)
        if self.trouble:
            yield Check("the run comes to its end", False, f"{self.trouble}, at {end} of simulated time", sight.time)
        elif self.until:
            came, line = self._goal < inf, self._scenario.entry.place_of("until").line
            message = f"it came at {seconds(self._goal)}" if came else f"it had not come at {end}"
            values = {} if came else self.until.values()
            yield Check(f"until {self.until.text}", came, message, min(self._goal, sight.time), values, line)
        elif self.must_finish:
            yield self._of_the_controller()
        if sight.time == 0 and not self.trouble:
            yield Check("the plant runs", False, "the scenario ended before the first cycle", 0.0)
        if self.script and self.script.late:
            step, began = self.script.late
            message = f"the step for {seconds(step.at)} began at {seconds(began)}, when the one before it had ended"
            yield Check("the script keeps its times", False, message, began, line=step.entry.place.line)
        if not self.expectations:
            yield Check("something is expected", False, "'expect' has nothing to check; the least is 'alarm: none'")
        for name, line in sight.named_parts.items():
            if not sight.places.exists(name):
                yield Check(f"there is a part {name}", False, "there never was, so nothing was tested", line=line)
        for (text, line), time in sight.undefined.items():
            yield Check(f"{text} has a value", False, f"it divides by 0 at {seconds(time)}", time, line=line)

    def _of_the_controller(self) -> Check:
        sight, text = self.sight, f"the controller ends within {seconds(self._scenario.time_limit)}"
        if sight.finished:
            return Check(text, True, "it has stopped after an alarm" if self.gave_up else "it has finished")
        message = f"it was still at work at {seconds(sight.time)}"
        if self.script:
            step = self.script.step
            values = step.when.values() if step.when else {}
            number = self.script.steps.index(step) + 1
            return Check(text, False, f"{message}, on step {number}", sight.time, values, step.entry.place.line)
        hint = "; one that never ends needs an 'until'" * (self._scenario.controller != "emulated")
        return Check(text, False, message + hint, sight.time)

    def _of_the_pieces(self, result: Result) -> Check:
        text, bad = "no piece is bad", [piece for piece in result.pieces if not piece.ok]
        if bad:
            return Check(text, False, rejected(bad))
        if result.missing and not (result.alarms or self.cut_short):
            return Check("no piece is missing", False, missing(result))
        return Check(text, True, f"{counted(len(result.pieces), 'piece')} made")


def _alarm_kinds(scenario: Scenario, order: WorkOrder) -> set[str] | None:
    """All that this plant and its controller can raise. A plug-in's are not known."""
    types = {device.type for device in scenario.scene.devices}
    if not types <= DEVICE_TYPES.keys():
        return None
    kinds = {*Monitor.alarms, *(kind for name in types for kind in DEVICE_TYPES[name].alarms), "mass_balance"}
    if scenario.controller == "emulated" and order.control:
        if not hasattr(order.control, "alarms"):
            return None
        kinds.update(order.control.alarms)
    return kinds | ({"unsorted"} if order.sorter else set()) | ({"watchdog"} if scenario.outside else set())
