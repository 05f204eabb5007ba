"""A ball that reports when it meets a part."""

from math import inf

from plantsim.devices.device import Rig
from plantsim.devices.sensors.ball import Ball
from plantsim.devices.sensors.binary import BinarySensor, BinarySensorSettings
from plantsim.devices.sensors.conditioning import Scatter, Spread
from plantsim.devices.sensors.presence import Presence, frames_below
from plantsim.engines.bodies import Frame
from plantsim.scene.fields import NodeName, NodeNames, Point, Size, setting
from plantsim.scene.model import DeviceSpec


class TouchProbeSettings(BinarySensorSettings):
    node: NodeName | None = setting("The node that it is mounted on", None)
    at: Point = setting("The centre of the ball", (0.0, 0.0, 0.0), unit="length")
    radius: Size = setting("Of the ball", 0.003, unit="length")
    repeatability: Spread = setting("The standard deviation of the point at which it trips", 0.0, unit="length")
    senses: NodeNames = setting("Nodes that trip it too, with all that is mounted on them", (), shown="none")
    deployed: bool = setting("The start value of `deploy`", True)


class TouchProbe(BinarySensor):
    """A ball that trips when it meets a part, from any side. It is no rigid body: it pushes nothing, and no overtravel
    harms it. It enters holes and slots and feels their walls, and is `touched` when buried.

    The surface lies one `radius` beyond the ball's centre. At 20 mm/s and the default step, the latched position is up
    to 0.02 mm late. The wall of a hole has 64 flats, and is up to 0.12% of its radius too near. With `repeatability`,
    it lets go three times that far from the surface.
    """

    settings_type = TouchProbeSettings
    example = """
        nodes:
          - {name: table, position: [0, 0, -25], shapes: [{box: [600, 600, 50]}]}
          - {name: block, free: true, position: [0, 0, 50], shapes: [{box: [200, 200, 100]}]}
          - {name: head, position: [0, 0, 300], mass: 10, joint: {type: prismatic, axis: [0, 0, -1], limits: [0, 250]}}
        devices:
          - {name: z, type: axis, joint: head}
          - {name: probe, type: touch_probe, node: head, at: [0, 0, -50], radius: 3, repeatability: 0.005, latch: z}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: TouchProbeSettings) -> None:
        super().__init__(spec, rig, settings, "touched", "The ball touches a part")
        self._deploy = self.add_input("deploy", settings.deployed, about="A probe that is not deployed feels nothing")
        self._scatter = Scatter(self.signal, settings.repeatability)
        if self._scatter.most >= settings.radius:
            raise self.error("repeatability", "must be under a third of the radius")
        self._radius = settings.radius
        mount = self.mount(settings.node)
        self._ball = Ball(rig, mount, settings.at, settings.radius + self._scatter.most)
        self._presence = Presence(rig, mount, frames_below(rig, settings.senses), self._touches, self.signal)
        at, radius = settings.at, settings.radius
        self.show("feeler", mount, at, at, radius=radius, active="touched", inverted=settings.invert, shown="deploy")

    def start_cycle(self) -> None:
        self._presence.look()

    def _touches(self, frame: Frame, touched: bool) -> tuple[bool, float]:
        if not self._deploy.value:
            return False, inf
        beyond, most = self._ball.distance(frame) - self._radius, self._scatter.most
        if touched:
            return beyond <= most, abs(beyond - most)
        return beyond <= self._scatter.error, max(beyond - most, 0.0)
