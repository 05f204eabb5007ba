"""What every device has in common, and what it can reach."""

from collections.abc import Callable, Container, Iterable
from math import pi
from random import Random
from sys import intern
from typing import TYPE_CHECKING, Any, ClassVar

from cnc_bridge.errors import InputError
from cnc_bridge.plant import Event, SignalInfo, Value
from plantsim.devices.commands import Commands
from plantsim.devices.signals import NONE, Board, Input, Output, Unit, type_of
from plantsim.devices.use import Use
from plantsim.engines.bodies import Frame, JointState
from plantsim.engines.engine import Mode, make_engine
from plantsim.engines.world import World
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import Array, Vector, vector
from plantsim.machining.workshop import Workshop
from plantsim.scene.fields import Settings
from plantsim.scene.model import DeviceSpec, Node, Scene, Scope
from plantsim.snapshots.layout import GROUND, Marker, MarkerKind

if TYPE_CHECKING:
    from plantsim.cutting.process import Milling
    from plantsim.cutting.setup import MillSetup
    from plantsim.devices.sensors.conditioning import BinarySignal

MAX_WIRE_NUMBER = 1e9


class Rig:
    """One running plant, as its devices see it."""

    def __init__(self, scene: Scene, mode: Mode, stock: Iterable[Bar], setup: "MillSetup | None" = None) -> None:
        self.scene = scene
        self.setup = setup
        self.milling: Milling | None = None  # a milling spindle starts it, if there is a set-up
        self.dt = scene.step
        self.steps_per_cycle = round(scene.cycle / scene.step)
        self.cycle = self.dt * self.steps_per_cycle
        self.steps = 0
        nanoseconds = round(self.dt * 1e9)
        self._step_ns = nanoseconds if nanoseconds / 1e9 == self.dt else 0  # if it is whole; `round` is slow
        self.world = World(scene)
        self.engine = make_engine(mode, scene, self.world)
        self.engine.alarm = self.alarm
        self.commands = Commands(self.engine, self.dt)
        self.workshop = Workshop(self.world, self.engine, stock)
        self.board = Board(scene.units, self.alarm)
        self.devices: dict[str, Device] = {}  # complete by the time that `connect` is called
        self.switches: dict[str, BinarySignal] = {}  # the outputs of binary sensors
        self.gauges: dict[str, list[str]] = {}  # the outputs of each analogue sensor, with its reading first
        self.use = Use(scene.stations)
        self.active: list[Device] = []
        # Called after each step's sensors and collision checks, asleep or not, unless the whole plant is at rest.
        self.after_step: list[Callable[[], None]] = []
        self.swapped: dict[str, Callable[[Any], Any]] = {}  # users' modules, by hook; None from one keeps the built-in
        self.events: list[Event] = []  # of the present cycle

    @property
    def time(self) -> float:
        return self.steps * self._step_ns / 1e9 if self._step_ns else round(self.steps * self.dt, 9)

    def random(self, purpose: str) -> Random:
        """A stream that depends on the scene's seed and the purpose alone, so one device's draws move no other's."""
        return Random(f"{self.scene.seed}/{purpose}")

    def alarm(self, kind: str, message: str, nodes: tuple[str, ...] = ()) -> None:
        self.events.append(Event(self.time, kind, message, nodes))


class Device:
    """A device sleeps until an input changes or it is woken, and then takes part in each phase of the cycle."""

    settings_type: ClassVar[type[Settings]] = Settings
    example: ClassVar[str] = ""  # a scene, less its `format`, whose first device of this type has every signal
    alarms: ClassVar[dict[str, str]] = {}  # each kind that it raises, and when
    stoppable: ClassVar[bool] = False  # whether it heeds `inhibited`

    def __init__(self, spec: DeviceSpec, rig: Rig) -> None:
        self.name = spec.name
        self.rig = rig
        self.stepping = False  # whether `before_step` has anything to do
        self.nodes: dict[str, None] = {}  # those that it drives or is mounted on
        self.markers: list[Marker] = []
        self._spec = spec
        self._active = False
        self._busy = False
        self._inhibitors: set[str] = set()

    def connect(self) -> None:
        """Find other devices, now that all are built."""

    def start_cycle(self) -> None:
        """Read the inputs."""

    def before_step(self) -> None:
        """Command the engine."""

    def holds_still(self, moving: Container[JointState]) -> bool:
        """Whether `before_step` would do nothing for the rest of the cycle, if all joints obey their drives.

        Only those that are `moving` get new commands meanwhile.
        """
        return False

    def end_cycle(self) -> bool:
        """Write the outputs, and say whether there is more to do."""
        return False

    def halt(self) -> None:
        """The controller has gone."""

    def ease(self) -> None:
        """Its next setpoints may not continue the path that it is on."""

    def wake(self) -> None:
        if not self._active:
            self._active = True
            self.rig.active.append(self)

    def rest(self) -> None:
        self._active = False

    @property
    def inhibited(self) -> bool:
        """Whether a safety device forbids it to move."""
        return bool(self._inhibitors)

    def inhibit(self, by: str, on: bool) -> None:
        if on != (by in self._inhibitors):
            self._inhibitors ^= {by}
            self.wake()

    def set_busy(self, busy: bool) -> None:
        """Say whether it is at work, for the report of each unit's use. This holds until it says otherwise."""
        if busy != self._busy:
            self._busy = busy
            self.rig.use.note(self.name, busy, self.rig.time)

    def add_input(
        self,
        key: str,
        value: Value,
        unit: Unit = NONE,
        setpoint: bool = False,
        limits: tuple[float, float] | None = None,
        *,
        about: str = "",
        quantity: str = "",
    ) -> Input:
        """`value` and `limits` are in SI, and the value's type is the signal's.

        `about` is for the reference, and so is `quantity`, which names a unit that depends on the joint.
        """
        board, name = self.rig.board, intern(f"{self.name}.{key}")
        board.about[name] = (quantity, about)
        low, high = (round(limit / unit.si, 9) for limit in limits) if limits else (-MAX_WIRE_NUMBER, MAX_WIRE_NUMBER)
        bounds = (None, None) if isinstance(value, bool) else (low, high)
        board.input_list.append(SignalInfo(name, type_of(value), unit.name, setpoint, *bounds))
        board.inputs[name] = Input(board, name, unit, value, self.wake)
        return board.inputs[name]

    def add_output(self, key: str, value: Value, unit: Unit = NONE, *, about: str = "", quantity: str = "") -> Output:
        board, name = self.rig.board, intern(f"{self.name}.{key}")
        board.about[name] = (quantity, about)
        board.output_list.append(SignalInfo(name, type_of(value), unit.name))
        return Output(board, name, unit, value)

    def mount(self, node: Node | None) -> Frame:
        """The frame that the device's positions are given in: the node's, or else that of the file it stands in."""
        if node := node or self._spec.scope.root:
            self.nodes[node.name] = None
        return self.rig.world.frame_of(node)

    def show(self, kind: MarkerKind, mount: Frame, start: Vector | Array, end: Vector | Array, **state: Any) -> None:
        """Have a viewer draw a marker, in the mount's frame. `state` has its other fields; signals go by key."""
        state |= {field: f"{self.name}.{state[field]}" for field in ("active", "shown", "size") if field in state}
        body = mount.body.name if mount.body.movable else GROUND
        self.markers.append(Marker(self.name, kind, body, vector(start), vector(end), to_body=mount.to_body, **state))

    def claim(self, node: Node, key: str) -> JointState:
        """Take a joint to drive. The device is woken whenever the joint may move."""
        joint = self.rig.world.joints.get(node.name)
        if joint is None:
            raise self.error(key, f"the node {node.name!r} has no prismatic or revolute joint")
        if joint.spec.follows:
            leader = joint.spec.follows.joint
            raise self.error(key, f"the joint {node.name!r} follows {leader!r} and takes no drive; drive {leader!r}")
        if joint.spec.ball:
            raise self.error(key, f"{node.name!r} has a ball joint, which takes no drive; nest three revolute joints")
        if joint.owner:
            raise self.error(key, f"the joint {node.name!r} is driven by {joint.owner!r} already")
        joint.owner = self.name
        joint.on_wake.append(self.wake)
        self.wake()  # the joint may be awake already
        return joint

    def device_named(self, name: str) -> "Device | None":
        """That of its own file, or else that of the nearest file that includes it, as for nodes."""
        scope: Scope | None = self._spec.scope
        while scope and scope.device_name(name) not in self.rig.devices:
            scope = scope.outer
        return self.rig.devices[scope.device_name(name)] if scope else None

    def joint_scale(self, joint: JointState) -> float:
        """SI per unit of the settings that are lengths or angles as the joint is."""
        return self._spec.scope.metres if joint.spec.type == "prismatic" else pi / 180

    def error(self, key: str, cause: str) -> InputError:
        return self._spec.settings.place_of(key).error(f"device {self.name!r}: {key}: {cause}")


def mean_force(joint: JointState, steps: int) -> float:
    """Over the cycle that is ending. While a joint sleeps, its drive keeps the force that it had."""
    mean = (joint.force_sum + (steps - joint.force_steps) * joint.force) / steps
    joint.force_sum, joint.force_steps = 0.0, 0
    return mean
