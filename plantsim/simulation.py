"""The cycle."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Event, SignalInfo, Value
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable
from plantsim.devices.catalogue import build_device
from plantsim.devices.device import Rig
from plantsim.devices.monitor import Monitor
from plantsim.engines.engine import Mode, UnstableError
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Transform, Vector, vector
from plantsim.scene.model import Scene

MAX_ALARMS = 10_000  # kept in `alarms`; later ones still reach the controller


@dataclass(frozen=True)
class PartState:
    """A free body, in SI units."""

    name: str
    position: Vector
    mass: float
    taken_by: str | None  # the sink, if it has left the plant; `position` is then where it lay last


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
        self.before_inputs: list[Callable[[Mapping[str, Value]], None]] = []  # checked, and by `device.signal`
        self.before_halt: list[Callable[[], None]] = []
        self.before_reset: list[Callable[[], None]] = []
        self.after_reset: list[Callable[[], None]] = []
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
            self._aliases = _checked_aliases(self.scene, self.values)
        except BaseException:
            self.close()
            raise
        self._table = SignalTable(self.inputs, self.outputs, self._aliases)
        self.alarms: list[Event] = []
        self.latest_alarms: Sequence[Event] = ()  # of the latest cycle
        self.unstable = False  # once true, the plant stands frozen, with its alarm, until a reset
        self._closed = False

    def advance(self, changes: Mapping[str, Value] | None = None) -> Sequence[Event]:
        """Set inputs, simulate one cycle, and return its alarms. A refused input changes nothing."""
        if self._closed:  # the engine's connection may belong to another simulation by now
            raise RuntimeError("the simulation is closed")
        rig = self.rig
        if changes:
            self._write(changes)
        if self.unstable:
            rig.steps += rig.steps_per_cycle
        else:
            self._run_cycle()
        events = self.latest_alarms = self._report_alarms() if rig.events else ()
        for observer in self.observers:
            observer()
        return events

    def _write(self, changes: Mapping[str, Value]) -> None:
        try:
            checked = self._table.check_inputs(changes)
        except BridgeError as error:
            raise InputError(error.message) from None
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
        return self._aliases

    @property
    def values(self) -> Mapping[str, Value]:
        """The present value of every input and output, by `device.signal`."""
        return self.rig.board.values

    @property
    def parts(self) -> list[PartState]:
        """Those that have left at a sink, then those in the plant."""
        taken = self.rig.workshop.taken
        return [
            PartState(
                part.name, vector(part.position), sum(body.inertial.mass for body in part.tree()), taken.get(part)
            )
            for part in (*taken, *self.rig.world.parts)
        ]

    def world_pose(self, name: str) -> Transform:
        """The present 4 x 4 pose of a node or a part."""
        frames = {frame.name: frame for frame in self.rig.world.present_frames()}
        if name not in frames:
            raise InputError(unknown_name("node or part", name, frames))
        return frames[name].to_world

    def halt(self) -> None:
        """Tell axes and roller ways to stop, as when the controller goes. Clamps keep their hold."""
        for listener in self.before_halt:
            listener()
        for device in self._devices:
            device.halt()

    def reset(self) -> None:
        """Go back to the start."""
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


def _checked_aliases(scene: Scene, signals: Mapping[str, Value]) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for alias in scene.aliases:
        if alias.signal not in signals:
            raise alias.place.error(f"alias {alias.name!r}: {unknown_name('signal', alias.signal, signals)}")
        if alias.name in signals or alias.name in aliases:
            raise alias.place.error(f"alias {alias.name!r}: there is a signal of that name already")
        aliases[alias.name] = alias.signal
    return aliases
