"""The cycle."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from math import inf
from typing import Self

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Event, SignalInfo, Value
from plantsim.devices.catalogue import build_device
from plantsim.devices.device import Rig
from plantsim.devices.faults.active import Faults
from plantsim.devices.forces import Forces
from plantsim.devices.monitor import Monitor
from plantsim.devices.names import Names
from plantsim.devices.whereabouts import PartState, frame_to_world, part_states
from plantsim.engines.engine import Mode, UnstableError
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Transform
from plantsim.scene.model import Scene
from plantsim.snapshots.actions import Ease, Force, Intervention, OutsideAlarm, PartialHalt, Release
from plantsim.snapshots.faults import Fault, FaultSpan

MAX_ALARMS = 10_000  # kept in `alarms`; later ones still reach the controller


class Simulation:
    """A running plant. Signals are in the scene's units, as on the wire; poses and masses are SI."""

    def __init__(self, scene: Scene, mode: Mode = "physics", *, _stock: Iterable[Bar] = ()) -> None:
        if mode not in ("physics", "kinematics"):
            raise InputError(unknown_name("mode", str(mode), ("physics", "kinematics")))
        self.scene = scene
        self.mode: Mode = mode
        self.stock = tuple(_stock)
        self.observers: list[Callable[[], None]] = []  # called after each cycle; they only read
        self.step_observers: list[Callable[[], None]] = []  # likewise after each step, unless all is at rest
        self.before_cycle: list[Callable[[], None]] = []  # they may force, release, inject and clear
        self.before_inputs: list[Callable[[Mapping[str, Value]], None]] = []  # checked, and by `device.signal`
        self.before_halt: list[Callable[[], None]] = []
        self.before_reset: list[Callable[[], None]] = []
        self.after_reset: list[Callable[[], None]] = []
        self.after_intervention: list[Callable[[Intervention], None]] = []
        self._forces = Forces()
        self._faults = Faults(lambda: self.elapsed, self._tell)
        self._earlier_steps = 0  # before the latest reset
        self._build()

    def _build(self) -> None:
        self.rig = Rig(self.scene, self.mode, self.stock)
        try:
            self._devices = [build_device(spec, self.rig) for spec in self.scene.devices]
            self.rig.devices = {device.name: device for device in self._devices}
            for device in self._devices:
                device.connect()
            self.monitor = Monitor(self.rig)
            self._names = Names(self.scene, self.rig.board)
        except BaseException:
            self.close()
            raise
        for name, value in self.forced.items():
            self.rig.board.override(name, value)
        self._faults.attach(self.rig, self._names)
        self.alarms: list[Event] = []
        self.latest_alarms: Sequence[Event] = ()  # of the latest cycle
        self.unstable = False  # once true, the plant stands frozen, with its alarm, until a reset
        self._closed = False

    def advance(self, changes: Mapping[str, Value] | None = None) -> Sequence[Event]:
        """Set inputs, simulate one cycle, and return its alarms. A refused input changes nothing.

        Behind a faulty link they are returned when they get through. `latest_alarms` has them at once.
        """
        self._check_open()
        for listener in self.before_cycle:
            listener()
        rig, faults, wiring = self.rig, self._faults.account, self._faults.wiring
        if faults.plans:
            self._faults.follow_plans(self.time)
        if changes:
            self._write(changes)
        if faulty := faults.active or wiring.held_alarms:
            wiring.send_inputs()
        if self.unstable:
            rig.steps += rig.steps_per_cycle
        else:
            self._run_cycle()
        events = self.latest_alarms = self._report_alarms() if rig.events else ()
        if faulty:
            wiring.send_outputs(events)
            events = wiring.deliver_alarms()
        for observer in self.observers:
            observer()
        return events

    def _write(self, changes: Mapping[str, Value]) -> None:
        checked = self._names.check_inputs(changes)
        for listener in self.before_inputs:
            listener(checked)
        for name, value in checked.items():
            self.rig.board.inputs[name].write(value)

    def _run_cycle(self) -> None:
        rig = self.rig
        end = rig.steps + rig.steps_per_cycle
        for device in rig.active:
            device.start_cycle()
        try:
            self._step_through_cycle()
        except UnstableError as error:
            rig.alarm("unstable", str(error), (error.body,))
            rig.steps, self.unstable = end, True
        else:
            self._finish_devices()

    def _step_through_cycle(self) -> None:
        rig = self.rig
        world, engine, active = rig.world, rig.engine, rig.active
        if not active and engine.idle:
            rig.steps += rig.steps_per_cycle
            return
        for _ in range(rig.steps_per_cycle):
            for device in active:
                if device.stepping:
                    device.before_step()
            rig.steps += 1  # first, so that what is seen within the step has the time of its end
            engine.step()
            if world.due:
                world.run_watches()  # sensors, tools and collisions
            for observer in self.step_observers:
                observer()

    def _finish_devices(self) -> None:
        finishing, self.rig.active = self.rig.active, []
        for device in finishing:  # first, so that one can wake another for the next cycle
            device.rest()
        for device in finishing:
            if device.end_cycle():
                device.wake()

    def _report_alarms(self) -> list[Event]:
        self.monitor.latch()
        events, self.rig.events = self.rig.events, []
        self.alarms += events[: MAX_ALARMS - len(self.alarms)]
        return events

    @property
    def cycle(self) -> float:
        return self.scene.cycle

    @property
    def time(self) -> float:
        return self.rig.time

    @property
    def answer_time(self) -> float:
        """As `time`, but as controllers are told it: behind a faulty link it is as old as their outputs."""
        return self._faults.wiring.answer_time

    @property
    def elapsed(self) -> float:
        """As `time`, but it runs on through a reset."""
        return round((self._earlier_steps + self.rig.steps) * self.rig.dt, 9)

    @property
    def inputs(self) -> Sequence[SignalInfo]:
        return self.rig.board.input_list

    @property
    def outputs(self) -> Sequence[SignalInfo]:
        return self.rig.board.output_list

    @property
    def aliases(self) -> Mapping[str, str]:
        return self._names.aliases

    @property
    def meanings(self) -> Mapping[str, str]:
        """What each signal stands for, by `device.signal`, as in the device reference. It may be empty."""
        return {name: about for name, (_, about) in self.rig.board.about.items()}

    @property
    def values(self) -> Mapping[str, Value]:
        """The present value of every input and output, by `device.signal`."""
        return self.rig.board.values

    @property
    def parts(self) -> list[PartState]:
        """Those that have left at a sink, then those in the plant."""
        return part_states(self.rig)

    def world_pose(self, name: str) -> Transform:
        """The present 4 x 4 pose of a node or a part."""
        return frame_to_world(self.rig, name)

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

    def _check_open(self) -> None:
        if self._closed:  # the engine's connection may belong to another simulation by now
            raise RuntimeError("the simulation is closed")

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
        for device in self._devices:
            if device.name not in spared:
                device.halt()
        if spared:
            self._tell(PartialHalt(tuple(sorted(spare))))

    def ease(self, setpoints: Collection[str]) -> None:
        """The next values of these may not continue their paths, and their axes are to go after them on a ramp."""
        names = tuple(sorted(setpoints))
        for name in names:
            if device := self.rig.devices.get(name.rpartition(".")[0]):
                device.ease()
        self._tell(Ease(names))

    def _tell(self, intervention: Intervention) -> None:
        for listener in self.after_intervention:
            listener(intervention)

    def reset(self) -> None:
        """Go back to the start. What is forced stays forced, and faults stay."""
        for listener in self.before_reset:
            listener()
        self.close()
        self._earlier_steps += self.rig.steps
        self._build()
        for listener in self.after_reset:
            listener()

    def close(self) -> None:
        """Free the engine. The last state can still be read, and `reset` starts anew."""
        self._closed = True
        self.rig.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
