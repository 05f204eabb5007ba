"""The cycle."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from typing import Self, get_args

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Event, Value
from plantsim.cutting.setup import MillSetup
from plantsim.devices.catalogue import build_device
from plantsim.devices.device import Rig
from plantsim.devices.drives.stride import stride
from plantsim.devices.hooks.functions import HookSource, given, load_hooks
from plantsim.devices.hooks.host import HookError, HookHost
from plantsim.devices.monitor import Monitor
from plantsim.devices.names import Names
from plantsim.engines.engine import Mode, UnstableError
from plantsim.geometry.section import Bar
from plantsim.interventions import Interventions
from plantsim.scene.model import EngineName, Scene

MAX_ALARMS = 10_000  # kept in `alarms`; later ones still reach the controller
_TRIES = 2  # strides that may fail in a cycle. One does when a joint starts; more do all through a ramp
_MAX_WRITTEN = 10_000  # names in the log, after which a new one is begun


class Simulation(Interventions):
    """A running plant. Signals are in the scene's units, as on the wire; poses and masses are SI."""

    def __init__(
        self,
        scene: Scene,
        mode: Mode = "physics",
        *,
        engine: EngineName | None = None,
        hooks: HookSource | None = None,
        setup: MillSetup | None = None,
        _stock: Iterable[Bar] = (),
    ) -> None:
        if mode not in ("physics", "kinematics"):
            raise InputError(unknown_name("mode", str(mode), ("physics", "kinematics")))
        if engine is not None:
            if engine not in get_args(EngineName):
                raise InputError(unknown_name("engine", str(engine), get_args(EngineName)))
            if mode == "kinematics":
                raise InputError(f"the engine {engine!r} is for physics mode; kinematics mode has none")
            scene = copy(scene)
            scene.physics_engine = engine
        super().__init__()
        self.scene = scene
        self.mode: Mode = mode
        self.engine = scene.physics_engine if mode == "physics" else None
        self.stock = tuple(_stock)
        self.setup = setup  # the stock and tools of a mill
        self._hooks = None if hooks is None else load_hooks(hooks)
        self.hooks_used = tuple(given(self._hooks)) if self._hooks else ()  # their names
        self.observers: list[Callable[[], None]] = []  # called after each cycle; they only read
        self.step_observers: list[Callable[[], None]] = []  # likewise after each step, unless all is at rest
        self.before_cycle: list[Callable[[], None]] = []  # they may force, release, inject and clear
        self.before_inputs: list[Callable[[Mapping[str, Value]], None]] = []  # checked, and by `device.signal`
        self.before_reset: list[Callable[[], None]] = []
        self.after_reset: list[Callable[[], None]] = []
        self._earlier_steps = 0
        self._build()

    def _build(self) -> None:
        self.rig = Rig(self.scene, self.mode, self.stock, self.setup)
        try:
            host = HookHost(self.rig, self._hooks) if self._hooks else None
            devices = [build_device(spec, self.rig) for spec in self.scene.devices]
            self.rig.devices = {device.name: device for device in devices}
            for device in devices:
                device.connect()
            if self.scene.loops:
                self._check_loops()
            self.monitor = Monitor(self.rig)
            self._names = Names(self.scene, self.rig.board)
            if host:
                host.connect()
        except BaseException:
            self.close()
            raise
        self._carry_over()
        self.alarms: list[Event] = []
        self.latest_alarms: Sequence[Event] = ()  # of the latest cycle
        self.unstable = False  # once true, the plant stands frozen, with its alarm, until a reset
        self._closed = False

    def _check_loops(self) -> None:
        from plantsim.linkage import check_drives, linkages

        nodes = self.scene.nodes
        drives = {nodes[name]: joint.owner for name, joint in self.rig.world.joints.items() if joint.owner}
        for linkage in linkages(self.scene.loops, nodes):
            check_drives(linkage, drives)

    def advance(self, changes: Mapping[str, Value] | None = None) -> Sequence[Event]:
        """Set inputs, simulate one cycle, and return its alarms. A refused input changes nothing.

        Behind a faulty link they are returned when they get through. `latest_alarms` has them at once.
        """
        self._check_open()
        for listener in self.before_cycle:
            listener()
        rig, faults, wiring = self.rig, self._faults.account, self._faults.wiring
        if len(rig.board.written) > _MAX_WRITTEN:
            rig.board.written = []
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
        inputs = self.rig.board.inputs
        for name, value in checked.items():
            inputs[name].write(value)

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
        except HookError:  # it has raised its alarm
            rig.steps, self.unstable = end, True
        else:
            self._finish_devices()

    def _step_through_cycle(self) -> None:
        rig = self.rig
        world, engine, active = rig.world, rig.engine, rig.active
        if not active and engine.idle:
            rig.steps += rig.steps_per_cycle
            return
        after = rig.after_step + self.step_observers if rig.after_step else self.step_observers
        left, tries = rig.steps_per_cycle, _TRIES if self.scene.shortcuts and not after else 0
        while left:
            if tries and left > 1 and engine.may_stride:
                if steps := stride(rig, left):
                    rig.steps += steps
                    left -= steps
                    if world.due:
                        world.run_watches()
                    continue
                if steps is None or not engine.has_forces:
                    tries -= 1
            left -= 1
            for device in active:
                if device.stepping:
                    device.before_step()
            rig.steps += 1  # first, so that what is seen within the step has the time of its end
            engine.step()
            if world.due:
                world.run_watches()  # sensors, tools and collisions
            for listener in after:
                listener()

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

    def reset(self) -> None:
        """Go back to the start. What is forced stays forced, and injected faults stay."""
        self._faults.rewind()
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
