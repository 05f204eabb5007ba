"""What a scenario sees of a running plant, which is more than its controller does."""

import re
from collections.abc import Iterator, Mapping
from math import radians
from typing import Any

from cnc_bridge.errors import unknown_name
from cnc_bridge.plant import Event, Value
from cnc_bridge.signals import by_every_name
from plantsim.devices.names import Names
from plantsim.devices.tools.milling_spindle import MillingSpindle
from plantsim.devices.tools.tool_drive import ToolDrive
from plantsim.scenarios.entry import SWITCH_WORDS
from plantsim.scenarios.memory import SOON, Read
from plantsim.scenarios.whereabouts import Whereabouts
from plantsim.simulation import Simulation

_RESTING = {"prismatic": 0.001, "revolute": radians(1)}  # m/s and rad/s


class Sight:
    """Its look-ups raise ValueError. They give a way to read a term, and whether that is true or false."""

    def __init__(
        self, simulation: Simulation, places: Whereabouts, alarm_kinds: set[str] | None, time_limit: float
    ) -> None:
        """`alarm_kinds` is None where any may come."""
        self.simulation, self.places, self.time_limit = simulation, places, time_limit
        self.names = Names(simulation.scene, simulation.rig.board)
        self.time = 0.0
        self.values: Mapping[str, Value] = simulation.values
        self._actual: Mapping[str, Value] | None = None
        self.finished = False
        self.alarms: dict[str, Event] = {}  # the first of each kind
        self.faults: dict[str, bool] = {}  # whether each is in force
        self.named_parts: dict[str, int | None] = {}  # with the line that names each first
        self.undefined: dict[tuple[str, int | None], float] = {}  # divisions by 0: their text and line, and when
        self.summaries: dict[tuple[str, int | None], Read] = {}  # in conditions, which test nothing without a value
        self._alarm_kinds = alarm_kinds
        self._memories: dict[str, Iterator[Any]] = {}
        self._remembered: dict[str, Any] = {}
        self._signals = by_every_name((*simulation.inputs, *simulation.outputs), simulation.aliases)
        self._words: dict[str, tuple[Read, bool]] = {
            "time": (lambda: self.time, False),
            "alarm": (lambda: bool(self.alarms), True),
            "fault": (lambda: any(self.faults.values()), True),
            "finished": (lambda: self.finished, True),
            "at_rest": (lambda: next(self.moving(), None) is None, True),
        }

    def look(self) -> None:
        """Once for each cycle. A term comes after those within it."""
        simulation = self.simulation
        self.time, self.values, self._actual = simulation.time, simulation.values, None
        for event in simulation.latest_alarms:
            self.note(event)
        for text, memory in self._memories.items():
            self._remembered[text] = next(memory)

    def keep_values(self) -> None:
        """Until the next cycle. A halt rewrites inputs, and that is not the controller's doing."""
        self.values, self._actual = dict(self.values), dict(self.simulation.actual)

    def note(self, alarm: Event) -> None:
        self.alarms.setdefault(alarm.kind, alarm)

    def remember(self, text: str, values: Iterator[Any]) -> Read:
        """A term is followed once, however many steps of a long script name it."""
        remembered = self._remembered
        self._memories.setdefault(text, values)
        return lambda: remembered[text]

    def moving(self) -> Iterator[str]:
        """The devices that are not at rest, by the truth and not by their signals."""
        rig = self.simulation.rig
        for joint in rig.world.joints.values():
            if joint.owner and joint.awake:
                surface = joint.surface
                if abs(joint.velocity) * (surface or 1) > _RESTING["prismatic" if surface else joint.spec.type]:
                    yield joint.owner
        yield from (
            name for name, each in rig.devices.items() if isinstance(each, ToolDrive | MillingSpindle) and each.turns
        )

    def check_reachable(self, time: float) -> None:
        if time > self.time_limit + SOON:
            raise ValueError(f"{time:g} s is past the time limit of {self.time_limit:g} s")

    def check_alarm_kind(self, kind: str) -> None:
        if self._alarm_kinds is not None and kind not in self._alarm_kinds:
            raise ValueError(unknown_name("alarm of this plant or its controller is called", kind, self._alarm_kinds))

    def named(self, name: str, quoted: bool = False) -> tuple[Read, bool]:
        """A signal whose alias is one of the words must be in quotes."""
        if not quoted and name.lower() in self._words:
            if name in self._signals:
                own = self._signals[name].name
                raise ValueError(f"{name} is both a word of scenarios and an alias; for the signal, write {own}")
            if name.lower() == "fault" and not self.faults:
                raise ValueError("the scenario has no faults")
            return self._words[name.lower()]
        signal, is_truth = self._signal(name)
        return lambda: self.values[signal], is_truth

    def asked(self, function: str, names: list[str]) -> tuple[Read, bool]:
        """A function of names."""
        name, places = names[0], self.places
        if function == "actual":
            signal, is_truth = self._signal(name)
            return lambda: (self._actual or self.simulation.actual)[signal], is_truth
        if function == "alarm":
            self.check_alarm_kind(name)
            return lambda: name in self.alarms, True
        if function == "fault":
            if name not in self.faults:
                raise ValueError(unknown_name("fault", name, self.faults))
            return lambda: self.faults[name], True
        places.check_name(name)
        if function == "exists":
            return lambda: places.exists(name), True
        if function in ("inside", "touches"):
            there = places.test_for(names[1], "whole" if function == "inside" else "some")
            return lambda: there(name), True
        axis = "xyz".index(function)
        return lambda: places.position(name)[axis], False

    def _signal(self, name: str) -> tuple[str, bool]:
        if name not in self._signals:
            if name.lower() in SWITCH_WORDS:
                raise ValueError(f"write true or false, not {name}")
            if re.fullmatch(r"[\d.]+(?:mm|m|ms|s|in|deg|k?N)", name):
                raise ValueError("a number takes no unit")
            raise ValueError(unknown_name("signal", name, [*self._signals, *self._words]))
        return self._signals[name].name, self._signals[name].type == "bool"
