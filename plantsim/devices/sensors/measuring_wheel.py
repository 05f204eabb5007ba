"""A wheel with an encoder, which rolls on a moving surface."""

from math import atan2, hypot

import numpy as np

from plantsim.devices.device import Device, Rig
from plantsim.devices.sensors.conditioning import AnalogueSettings, AnalogueSignal
from plantsim.devices.sensors.feeler import Feeler
from plantsim.devices.sensors.presence import frames_below
from plantsim.devices.sensors.sight import Sight
from plantsim.engines.bodies import Frame
from plantsim.geometry.transform import IDENTITY, Array, Transform, apply, inverse
from plantsim.scene.fields import Direction, Length, NodeName, NodeNames, Point, Size, setting
from plantsim.scene.model import DeviceSpec


class MeasuringWheelSettings(AnalogueSettings):
    node: NodeName | None = setting("The node that it is mounted on", None)
    at: Point = setting("The point of its rim that touches, with the wheel pushed right back", unit="length")
    presses: Direction = setting("The direction in which its spring presses it", (0.0, 0.0, -1.0))
    stroke: Size = setting("How far the spring can take it from `at`", 0.05, unit="length")
    direction: Direction = setting("The direction of travel that counts up", (1.0, 0.0, 0.0))
    diameter: Size = setting("As the encoder's scale has it", 0.1, unit="length")
    diameter_error: Length = setting(
        "The true diameter less `diameter`. A worn wheel's is negative, and it reads long", 0.0, unit="length"
    )
    senses: NodeNames = setting("Nodes that it rolls on too, such as a belt, with all on them", (), shown="none")


class MeasuringWheel(Device):
    """A sprung wheel with an encoder. It counts the travel of the surface that it touches, against its own `node`, so
    it shows a slip that an axis's encoder does not. A binary sensor can name it in `latch`.

    It is no rigid body: it presses with no force, never slips, and stops at once when the surface leaves. It touches
    at one point, and rolls over holes and slots as if they were not there, but does not count a gap between two parts.
    The length of a part that passes is right to within one step's travel. A latch takes the count without the wheel's
    own delay and noise.
    """

    settings_type = MeasuringWheelSettings
    example = """
        nodes:
          - {name: table, position: [0, 0, -25], shapes: [{box: [2000, 600, 50]}]}
          - {name: bar, free: true, position: [0, 0, 50], shapes: [{box: [1000, 100, 100]}]}
        devices:
          - {name: wheel, type: measuring_wheel, at: [0, 0, 120], diameter_error: -0.05, resolution: 0.01}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: MeasuringWheelSettings) -> None:
        super().__init__(spec, rig)
        if abs(np.dot(settings.presses, settings.direction)) > 0.01:
            raise self.error("direction", "must be at right angles to the direction in which it presses")
        if abs(settings.diameter_error) > settings.diameter / 2:
            raise self.error("diameter_error", "must be within half of the diameter")
        mount = self._mount = self.mount(settings.node)
        self._at, self._presses = np.array(settings.at), np.array(settings.presses)
        self._counting = (
            np.array(settings.direction) * settings.diameter / (settings.diameter + settings.diameter_error)
        )
        end = self._at + settings.stroke * self._presses
        self._sight = Sight(mount, Feeler(rig, mount, self._at, end, through_holes=False))
        self.show("feeler", mount, self._at, end, active="in_contact")
        self._surface: Frame | None = None
        self._point = self._at  # of contact, in the mount's frame
        self._last = IDENTITY, 0.0  # the surface's pose in that frame, and how far it has run if it is a belt
        self._rolled_at = self._read_at = 0
        self._count = self._read_count = self._zero = self._in_step = self._in_cycle = 0.0
        self._was_reset = self._stirred = False

        self.position_unit = unit = rig.board.length
        self._reset = self.add_input("reset", False, about="A rising edge sets the count to 0")
        signal = self._signal = AnalogueSignal(self, "position", settings, unit, self._read, about="The count")
        sign = -1 if settings.invert else 1
        about = "The mean over the cycle, without noise or resolution"
        signal.add("velocity", lambda: sign * self._in_cycle / rig.cycle, unit.per_second(), about=about)
        signal.add("in_contact", lambda: self._surface is not None, about="It has a surface within its stroke")
        frames = frames_below(rig, settings.senses)
        for joint in (frame.body.joint for frame in frames):
            if joint and joint.surface:  # it runs without moving its shapes, so no watch sees that
                joint.on_wake.append(self._stir)
        self._sight.watch(rig, frames, self._stir)
        self.stepping = True

    def _stir(self, other_surface: bool = False) -> None:
        if other_surface or self._surface is None:  # an edge that only grazed the ray gave no point of contact
            self._roll()
            self._touch()
        self._stirred = True
        self.wake()
        self._signal.changed(at_once=other_surface)

    def _touch(self) -> None:
        distance, self._surface = self._sight.nearest()
        if self._surface:
            self._point, self._last = self._at + distance * self._presses, self._state_of(self._surface)

    def _state_of(self, surface: Frame) -> tuple[Transform, float]:
        joint = surface.body.joint
        run = joint.position if joint and joint.spec.endless else 0.0
        return inverse(self._mount.to_world) @ surface.body.pose, run

    def _roll(self) -> None:
        """Count what the surface has travelled since the last call."""
        if self._rolled_at != self.rig.steps:
            self._rolled_at, self._in_step = self.rig.steps, 0.0
            if self._surface:
                (before, run_before), (pose, run) = self._last, self._state_of(self._surface)
                still = np.array_equal(pose, before)  # rounding would give a creep, and keep it awake
                shift = np.zeros(3) if still else _arc(pose @ inverse(before), self._point)
                if (joint := self._surface.body.joint) and run != run_before:
                    shift += pose[:3, :3] @ joint.spec.axis * (run - run_before)
                self._last, self._in_step = (pose, run), float(shift @ self._counting)
                self._count += self._in_step

    def _read(self) -> float:
        self._roll()
        if self._read_at != self.rig.steps:
            self._read_at = self.rig.steps
            self._in_cycle, self._read_count = self._count - self._read_count, self._count
        if self._in_cycle:
            self._signal.changed()  # the velocity must come back to 0
        return self._count - self._zero

    def position_at(self, ago: float) -> float:
        self._roll()
        return self._signal.conditioned(self._count - self._zero - self._in_step * ago / self.rig.dt)

    def start_cycle(self) -> None:
        if self._reset.value and not self._was_reset:
            self._zero = self._count
        self._was_reset = bool(self._reset.value)

    def before_step(self) -> None:
        self._roll()
        self._signal.changed()

    def end_cycle(self) -> bool:
        self._roll()
        self._touch()
        joint = self._surface.body.joint if self._surface else None
        stirred, self._stirred = self._stirred, False
        return stirred or bool(joint and joint.surface and joint.awake)


def _arc(motion: Transform, point: Array) -> Array:
    """The tangent of the path on which a rigid motion takes a point, as long as the path."""
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = motion.tolist()
    sine, cosine = hypot(h - f, c - g, d - b) / 2, (a + e + i - 1) / 2
    chord: Array = (apply(motion, point) - apply(inverse(motion), point)) / 2
    return chord * (atan2(sine, cosine) / sine) if sine > 1e-9 else chord
