"""An inductive switch."""

from math import inf

import numpy as np

from plantsim.devices.device import Rig
from plantsim.devices.sensors.binary import BinarySensor, BinarySensorSettings
from plantsim.devices.sensors.conditioning import Scatter, Spread
from plantsim.devices.sensors.feeler import Feeler
from plantsim.devices.sensors.presence import Presence
from plantsim.engines.bodies import Frame
from plantsim.scene.fields import Direction, NodeName, Point, Share, Size, setting
from plantsim.scene.model import DeviceSpec


class ProximitySwitchSettings(BinarySensorSettings):
    node: NodeName | None = setting("The node that it is mounted on", None)
    at: Point = setting("The middle of its face", (0.0, 0.0, 0.0), unit="length")
    direction: Direction = setting("In which it looks")
    range: Size = setting("The distance at which ferrous metal switches it on", 0.008, unit="length")
    hysteresis: Share = setting("It switches off this share of the range further away", 0.1)
    non_ferrous: Share = setting("The share of the range for non-ferrous metal; 0 if it does not see any", 0.4)
    repeatability: Spread = setting("The standard deviation of the distance for switching on", 0.0, unit="length")


class ProximitySwitch(BinarySensor):
    """An inductive switch that senses the metal of every node and part, except that of its own `node`. A material says
    what it is with `metal`. The switch sees through anything else, and is on when buried in metal.

    It senses along its axis only. A target that comes from the side switches it as its edge passes the middle of the
    face, with no hysteresis, and a hole of any size on the axis reads as no metal. The size and thickness of the
    target do not count. `repeatability` adds three times itself to the distance for switching off.
    """

    settings_type = ProximitySwitchSettings
    example = """
        nodes:
          - {name: slide, mass: 20, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [100, 100, 100]}]}
        devices:
          - {name: x, type: axis, joint: slide}
          - {name: there, type: proximity_switch, at: [300, 0, 54], direction: [0, 0, -1], range: 8, latch: x}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: ProximitySwitchSettings) -> None:
        super().__init__(spec, rig, settings, "near", "Metal is within its range")
        self._scatter = Scatter(self.signal, settings.repeatability)
        most, shares = self._scatter.most, {"ferrous": 1.0, "non-ferrous": settings.non_ferrous}
        self._ranges = {metal: settings.range * share for metal, share in shares.items() if share}
        if most >= min(self._ranges.values()):
            raise self.error("repeatability", "must be under a third of the range, that for non-ferrous metal too")
        mount, start, off = self.mount(settings.node), np.array(settings.at), 1 + settings.hysteresis
        axis = Feeler(rig, mount, start, start + (settings.range * off + most) * np.array(settings.direction))
        self._fields = {  # within which a target may switch it on, and within which one keeps it on
            metal: (axis.shortened(reach + most), axis.shortened(reach * off + most))
            for metal, reach in self._ranges.items()
        }
        Presence(rig, mount, rig.world.frames.values(), self._senses, self.signal)
        end = start + settings.range * np.array(settings.direction)
        self.show("feeler", mount, start, end, active="near", inverted=settings.invert)

    def _senses(self, frame: Frame, sensed: bool) -> tuple[bool, float]:
        metal = frame.material.metal
        if metal not in self._fields:
            return False, inf
        field = self._fields[metal][sensed]
        within, clearance = field.across(frame, sensed)
        if within and not sensed and self._scatter.most:
            return field.distance(frame) <= self._ranges[metal] + self._scatter.error, 0.0
        return within, clearance
