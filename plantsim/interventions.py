"""What can be done to a simulation between two cycles: forces, faults, alarms and halts."""

from collections.abc import Callable, Collection, Mapping
from math import inf

from cnc_bridge.plant import Value, device_of
from plantsim.devices.faults.active import Faults
from plantsim.devices.forces import Forces
from plantsim.readings import Readings
from plantsim.snapshots.actions import Ease, Force, Intervention, OutsideAlarm, PartialHalt, Release
from plantsim.snapshots.faults import Fault, FaultSpan


class Interventions(Readings):
    """A base of `Simulation`. Listeners hear of each intervention, so that a recording can repeat it."""

    def __init__(self) -> None:
        self.before_halt: list[Callable[[], None]] = []
        self.after_intervention: list[Callable[[Intervention], None]] = []
        self._forces = Forces()
        self._faults = Faults(lambda: self.elapsed, self._tell)
        self._closed = False

    def _carry_over(self) -> None:
        """Forces and faults, to a plant that has just been built."""
        for name, value in self.forced.items():
            self.rig.board.override(name, value)
        self._faults.attach(self.rig, self._names)

    @property
    def forced(self) -> Mapping[str, Value]:
        """The forced signals and their values, by `device.signal`. It is a new object after each change."""
        return self._forces.values

    @property
    def unforced(self) -> Mapping[str, Value]:
        """For each forced signal, the value that it would take if it were released now."""
        return self.rig.board.behind

    @property
    def force_warnings(self) -> list[str]:
        """For each signal that has ever been forced: to what and when, in elapsed time."""
        return self._forces.warnings()

    def force(self, name: str, value: Value) -> None:
        """Hold an input or an output at a value from now on, also through halts and resets."""
        name, value = self._names.check_force(name, value)
        if self.forced.get(name) != value:
            self.rig.board.override(name, value)
            self._forces.add(name, value, self.elapsed)
            self._tell(Force(name, value))

    def release(self, name: str) -> None:
        """Give a signal back to its writer or its device. One that is not forced stays as it is."""
        name = self._names.resolve(name)
        if name in self.forced:
            self.rig.board.restore(name)
            self._forces.remove(name, self.elapsed)
            self._tell(Release(name))

    @property
    def faults(self) -> tuple[Fault, ...]:
        """The active ones, oldest first."""
        return self._faults.account.active

    @property
    def fault_spans(self) -> tuple[FaultSpan, ...]:
        """Each fault of the run with its times, and then those that are planned and have not struck."""
        return self._faults.account.spans()

    @property
    def answer_time(self) -> float:
        """As `time`, but as controllers are told it: behind a faulty link it is as old as their outputs."""
        return self._faults.wiring.answer_time

    @property
    def at_device(self) -> Mapping[str, Value]:
        """The signals that faults falsify now, as their devices give or get them."""
        return self._faults.wiring.at_device() if self.faults else {}

    @property
    def actual(self) -> Mapping[str, Value]:
        """As `values`, but as the devices have them: outputs before faults and forces, and inputs after both."""
        if not (self.faults or self.forced):
            return self.values
        outputs = {name: value for name, value in self.unforced.items() if name in self.rig.board.outputs}
        return {**self.values, **outputs, **self.at_device}

    def possible_faults(self) -> Mapping[str, tuple[str, ...]]:
        """The kinds of fault that each target takes in this mode."""
        return self._faults.targets.applicable()

    def check_fault(self, fault: Fault) -> Fault:
        """Refuse a fault that this plant cannot have, or return it with its defaults. Nothing changes."""
        return self._faults.targets.check(fault)

    def inject(self, fault: Fault) -> Fault:
        """Make a fault act from now on, also through halts and resets. Returns it as `faults` has it."""
        self._check_open()
        return self._faults.inject(fault)

    def clear(self, fault: Fault | None = None) -> None:
        """End a fault, or all. One that is not active stays so."""
        self._check_open()
        self._faults.clear(fault)

    def schedule(self, fault: Fault, at: float = 0.0, duration: float = inf) -> None:
        """Inject a fault when `time` reaches `at`, and clear it after `duration`; again after each reset."""
        self._faults.plan(fault, at, duration)

    def order_fault(self, request: Mapping[str, object]) -> None:
        """Carry out an operator's `inject` or `clear`, as it has come over the wire."""
        self._check_open()
        self._faults.order(request)

    def alarm(self, kind: str, message: str) -> None:
        """Raise an alarm from outside. It comes with those of the next cycle, and sets `plant.alarm` as they do."""
        self.rig.alarm(kind, message)
        self._tell(OutsideAlarm(kind, message))

    def halt(self, spare: Collection[str] = ()) -> None:
        """Tell axes and roller ways to stop, as when the controller goes. Clamps keep their hold.

        `spare` has the inputs of those who stay, by `device.signal`. A device goes on if its `setpoint`, `run` or `on`
        is among them; one that has none of these, if any of its inputs is.
        """
        spared = self.rig.board.driven_by(spare)
        for listener in () if spared else self.before_halt:
            listener()
        for device in self.rig.devices.values():
            if device.name not in spared:
                device.halt()
        if spared:
            self._tell(PartialHalt(tuple(sorted(spare))))

    def ease(self, setpoints: Collection[str]) -> None:
        """The next values of these may not continue their paths, and their axes are to go after them on a ramp."""
        names = tuple(sorted(setpoints))
        for name in names:
            if device := self.rig.devices.get(device_of(name)):
                device.ease()
        self._tell(Ease(names))

    def _tell(self, intervention: Intervention) -> None:
        for listener in self.after_intervention:
            listener(intervention)

    def _check_open(self) -> None:
        if self._closed:  # the engine's connection may belong to another simulation by now
            raise RuntimeError("the simulation is closed")
