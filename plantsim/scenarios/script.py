"""A controller that is a list of steps."""

from collections.abc import Iterator

from cnc_bridge.plant import Value
from plantsim.scenarios.entry import Entry, as_value
from plantsim.scenarios.expectation import read_time, seconds
from plantsim.scenarios.image import Signals
from plantsim.scenarios.memory import SOON
from plantsim.scenarios.sight import Sight
from plantsim.scenarios.terms import condition
from plantsim.scene.fields import as_map

MAX_STEPS = 10_000

_WAITS = ("at", "when", "wait")
_ACTIONS = {
    "set": (),
    "move": ("to", "by", "speed", "acceleration", "background"),
    "ramp": ("to", "by", "in", "background"),
}


class _Step:
    def __init__(self, entry: Entry, sight: Sight) -> None:
        self.entry, self.action = entry, entry.one_of(_ACTIONS)
        entry.allow(*_WAITS, *((self.action, *_ACTIONS[self.action]) if self.action else _ACTIONS))
        if not entry.map:
            raise entry.place.error("this step is empty")
        self.at, self.wait = read_time(entry, "at", sight), read_time(entry, "wait", sight)
        self.when = condition(entry["when"], entry.place_of("when"), sight) if "when" in entry else None
        self.background = entry.flag("background", False)
        self.changes: dict[str, Value] = {}
        if self.action == "set":
            self._read_changes(sight)
        elif self.action:
            self._read_motion(self.action, sight)

    def _read_changes(self, sight: Sight) -> None:
        given = as_map(self.entry["set"], self.entry.place_of("set"), "set")
        with self.entry.reading("set"):
            if not given:
                raise ValueError("name an input and its value")
            values = {name: as_value(value) for name, value in given.items()}
            self.changes = sight.names.check_inputs(values)

    def _read_motion(self, action: str, sight: Sight) -> None:
        entry, check = self.entry, sight.names.check_inputs
        self._way = entry.one_of(("to", "by")) or "to"
        self._amount = entry.number(self._way)
        with entry.reading(action):
            name = sight.simulation.aliases.get(entry.name(action), entry.name(action))
            if name not in (inputs := {signal.name: signal.type for signal in sight.simulation.inputs}):
                check({name: 0})  # words the refusal
            if inputs[name] != "float":
                raise ValueError(f"{name} cannot change gradually; use 'set'")
        if self._way == "to":
            with entry.reading("to"):
                check({name: self._amount})
        self.input = name
        self._pace = [entry.positive(key) for key in (("speed", "acceleration") if action == "move" else ("in",))]
        read_time(entry, "in", sight)

    def motion(self, io: Signals) -> Iterator[None]:
        to = self._amount + (io[self.input] if self._way == "by" else 0)
        with self.entry.reading(self._way):
            yield from io.move(self.input, to, *self._pace) if self._pace[1:] else io.ramp(self.input, to, *self._pace)


class Script:
    def __init__(self, controller: Entry, sight: Sight) -> None:
        items = controller.items("script", MAX_STEPS)
        self.steps = [_Step(Entry(item, place, "a step"), sight) for item, place in items]
        if not self.steps:
            raise controller.error("script", "takes a list of steps")
        earliest = 0.0
        for step in self.steps:
            if "at" in step.entry and step.at < earliest - SOON:
                raise step.entry.error("at", f"the steps before this one take until {seconds(earliest)} at least")
            earliest = max(earliest, step.at) + step.wait + (0 if step.background else step.entry.seconds("in"))
            if earliest > sight.time_limit + SOON - bool(step.changes) * sight.simulation.cycle:
                raise step.entry.place.error(f"this step cannot end within the time limit of {sight.time_limit:g} s")
        self.step = self.steps[0]  # the one under way
        self.late: tuple[_Step, float] | None = None  # the first that missed its time, and when it began
        self._background: dict[str, Iterator[None]] = {}  # by input

    def run(self, io: Signals) -> Iterator[None]:
        steps = self._steps(io)
        while True:
            more = next(steps, True) is None
            self._background = {name: each for name, each in self._background.items() if next(each, True) is None}
            if not (more or self._background):
                return
            yield

    def _steps(self, io: Signals) -> Iterator[None]:
        for step, following in zip(self.steps, [*self.steps[1:], None], strict=True):
            self.step = step
            if "at" in step.entry and io.time >= step.at + io.cycle - SOON:
                self.late = self.late or (step, io.time)
            yield from io.wait(step.at - io.time)
            if step.when:
                yield from io.wait_until(step.when.read)
            yield from io.wait(step.wait)
            yield from self._act(step, io)
            if step.changes and following and not ("at" in following.entry or following.wait):
                yield  # or the next step would not see its effect, nor the plant a value which that step takes back

    def _act(self, step: _Step, io: Signals) -> Iterator[None]:
        if step.action == "set":
            for name, value in step.changes.items():
                self._background.pop(name, None)
                io[name] = value
        elif step.action:
            self._background.pop(step.input, None)
            if step.background:
                self._background[step.input] = step.motion(io)
            else:
                yield from step.motion(io)
