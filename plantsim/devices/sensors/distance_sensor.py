"""A ray that measures how far away the nearest surface is."""

from math import inf

import numpy as np

from plantsim.devices.device import Device, Rig
from plantsim.devices.sensors.conditioning import AnalogueSettings, AnalogueSignal, Spread
from plantsim.devices.sensors.feeler import Feeler
from plantsim.devices.sensors.sight import Sight
from plantsim.scene.fields import Direction, NodeName, Point, Size, setting
from plantsim.scene.model import DeviceSpec


class DistanceSensorSettings(AnalogueSettings):
    node: NodeName | None = setting("The node that it is mounted on", None)
    at: Point = setting("Its window, from which it measures", (0.0, 0.0, 0.0), unit="length")
    direction: Direction = setting("In which it looks")
    range: Size = setting("The furthest that it sees", 1.0, unit="length")
    min_range: Spread = setting("Its blind zone: anything nearer blocks it", 0.0, unit="length")
    invert: bool = setting("A falling characteristic: it reads `range` less the distance", False)


class DistanceSensor(Device):
    """A laser that measures along a ray to the collision shapes of every node and part, except those of its own
    `node`. It sees the bottom of a blind hole or slot, and through one that is open.

    The ray has no width, and every surface reflects it, at any angle.
    """

    settings_type = DistanceSensorSettings
    example = """
        nodes:
          - {name: table, position: [0, 0, -25], shapes: [{box: [600, 600, 50]}]}
          - {name: block, free: true, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}
        devices:
          - {name: height, type: distance_sensor, at: [0, 0, 400], direction: [0, 0, -1], range: 500, noise: 0.05}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: DistanceSensorSettings) -> None:
        super().__init__(spec, rig)
        if settings.min_range >= settings.range:
            raise self.error("min_range", "must be less than the range")
        mount, start = self.mount(settings.node), np.array(settings.at)
        self._settings, self._distance = settings, inf
        end = start + settings.range * np.array(settings.direction)
        self._sight = Sight(mount, Feeler(rig, mount, start, end), once=True)
        self.show("ray", mount, start, end, active="valid", size="distance", mirrored=settings.invert)
        about = "To the nearest surface. It is `range` if there is none, and 0 when `blocked`"
        signal = AnalogueSignal(
            self, "distance", settings, rig.board.length, self._measure, span=settings.range, about=about
        )
        signal.add("valid", lambda: settings.min_range < self._distance < inf, about="It has a surface in its range")
        signal.add("blocked", lambda: self._distance <= settings.min_range, about="It is buried, or too near a body")
        self._sight.watch(rig, rig.world.frames.values(), lambda other: signal.changed(at_once=other))

    def _measure(self) -> float:
        self._distance, _ = self._sight.nearest()
        return min(self._distance, self._settings.range) if self._distance > self._settings.min_range else 0.0
