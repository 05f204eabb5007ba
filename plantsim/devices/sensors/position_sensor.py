"""A camera or a touch panel that says where a part is."""

from functools import partial

import numpy as np

from plantsim.devices.device import Device, Rig
from plantsim.devices.sensors.conditioning import AnalogueSettings, AnalogueSignal
from plantsim.engines.bodies import Body, Frame, Part
from plantsim.engines.watch import Watch
from plantsim.geometry.convex import Capsule
from plantsim.geometry.transform import Array, apply, inverse
from plantsim.scene.fields import NodeName, NodeNames, Point, setting
from plantsim.scene.model import DeviceSpec


class PositionSensorSettings(AnalogueSettings):
    node: NodeName | None = setting("The node that it is mounted on, along whose axes it measures", None)
    at: Point = setting("The middle of its field, where it reads 0", (0.0, 0.0, 0.0), unit="length")
    field: Point = setting("The full sizes of the box in which it sees", unit="length")
    senses: NodeNames = setting("Nodes whose origins it sees too", (), shown="none")


class PositionSensor(Device):
    """A camera or a touch panel that gives the position of a free part: that of its node, or the centre of mass of one
    that a device has brought. Of several in its field it takes the one nearest to `at`. With none, it keeps the last
    reading and `valid` is false.

    Nothing hides a part from it. Each coordinate has noise of its own.
    """

    settings_type = PositionSensorSettings
    example = """
        nodes:
          - {name: table, position: [0, 0, -25], shapes: [{box: [600, 600, 50]}]}
          - {name: puck, free: true, position: [120, -40, 10], shapes: [{box: [50, 50, 20]}]}
        devices:
          - {name: camera, type: position_sensor, field: [600, 600, 100], resolution: 0.1, delay: 0.02}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: PositionSensorSettings) -> None:
        super().__init__(spec, rig)
        if min(settings.field) <= 0:
            raise self.error("field", "each size must be more than 0")
        self._mount = self.mount(settings.node)
        self._at, self._half = np.array(settings.at), np.array(settings.field) / 2
        # A turn of the mount sweeps the field's corners further than its own shapes.
        rig.world.attach(self._mount, Capsule(float(np.linalg.norm(self._half) + np.linalg.norm(self._at))))
        self._watches: dict[Part | Frame, Watch] = {}
        self._inside: dict[Part | Frame, float] = {}  # with the sum of the two travels up to which each stays inside
        self._stale = False
        self._position: Array = np.zeros(3)
        self._signals = [
            AnalogueSignal(self, key, settings, rig.board.length, partial(self._read, index), about="From `at`")
            for index, key in enumerate("xyz")
        ]
        self._signals[0].add("valid", lambda: bool(self._inside), about="It has something in its field")
        for node in settings.senses:
            if not node.free:
                self._follow(frame := rig.world.frames[node.name], frame.body)
        for part in rig.world.parts:
            self._follow(part, part)
        rig.world.on_part_added.append(lambda part: self._follow(part, part))
        rig.world.on_part_removed.append(self._forget)

    def _follow(self, target: Part | Frame, body: Body) -> None:
        if body is not self._mount.body:
            self._watches[target] = Watch(self._mount.body, body, partial(self._look, target, body))
            self._watches[target].look()

    def _forget(self, part: Part) -> None:
        if watch := self._watches.pop(part, None):
            watch.cancel()
        if self._inside.pop(part, None) is not None:
            self._changed(True)

    def _offset(self, target: Part | Frame) -> Array:
        point = target.position if isinstance(target, Part) else target.to_world[:3, 3]
        return np.asarray(apply(inverse(self._mount.to_world), point) - self._at)

    def _look(self, target: Part | Frame, body: Body) -> float:
        travel, before, outside = body.travel + self._mount.body.travel, target in self._inside, 0.0
        if travel >= self._inside.get(target, 0.0):
            if (outside := float((np.abs(self._offset(target)) - self._half).max())) <= 0:
                self._inside[target] = travel - outside
            elif before:
                del self._inside[target]
        if before or outside <= 0:
            self._changed(before != (outside <= 0))
        return max(outside, 0.0)

    def _changed(self, at_once: bool) -> None:
        self._stale = True
        for signal in self._signals:
            signal.changed(at_once=at_once)

    def _read(self, index: int) -> float:
        if self._stale:
            self._stale, offsets = False, map(self._offset, self._inside)
            self._position = min(offsets, key=lambda offset: offset @ offset, default=self._position)
        return float(self._position[index])
