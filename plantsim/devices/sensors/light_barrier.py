"""A ray between a sender and a receiver."""

from plantsim.devices.device import Rig
from plantsim.devices.sensors.binary import BinarySensor, BinarySensorSettings
from plantsim.devices.sensors.feeler import Feeler
from plantsim.devices.sensors.presence import Presence
from plantsim.scene.fields import NodeName, Point, setting
from plantsim.scene.model import DeviceSpec


class LightBarrierSettings(BinarySensorSettings):
    start: Point = setting("The sender, a point", unit="length", alias="from")
    end: Point = setting("The receiver, a point", unit="length", alias="to")
    node: NodeName | None = setting("The node that it is mounted on", None)


class LightBarrier(BinarySensor):
    """A ray that sees the collision shapes of every node and part, except those of its own `node`. It passes through
    drilled holes, slots and saw cuts, and is blocked when buried in a body.
    """

    settings_type = LightBarrierSettings
    example = """
        nodes:
          - {name: slide, mass: 20, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [100, 100, 100]}]}
        devices:
          - {name: x, type: axis, joint: slide}
          - {name: eye, type: light_barrier, from: [300, -200, 0], to: [300, 200, 0], delay: 0.002, latch: x}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: LightBarrierSettings) -> None:
        super().__init__(spec, rig, settings, "blocked", "Something lies across the ray")
        if settings.start == settings.end:
            raise self.error("to", "the ray ends where it starts")
        mount = self.mount(settings.node)
        ray = Feeler(rig, mount, settings.start, settings.end)
        Presence(rig, mount, rig.world.frames.values(), ray.across, self.signal)
        self.show("ray", mount, settings.start, settings.end, active="blocked", inverted=settings.invert)
