"""A switch that is pressed by a cam on a joint, or by a part that meets its lever."""

from collections.abc import Container
from math import inf
from typing import Self

from pydantic import model_validator

from plantsim.devices.device import Rig
from plantsim.devices.sensors.binary import BinarySensor, BinarySensorSettings
from plantsim.devices.sensors.feeler import Feeler
from plantsim.devices.sensors.presence import Presence, frames_below
from plantsim.engines.bodies import JointState
from plantsim.scene.fields import JointName, NodeName, NodeNames, Number, Point, setting
from plantsim.scene.model import DeviceSpec


class LimitSwitchSettings(BinarySensorSettings):
    joint: JointName | None = setting("Cam: the joint", None)
    above: Number | None = setting("Cam: pressed at or above this position of the joint", None, unit="position")
    below: Number | None = setting(
        "Cam: pressed at or below this position. With `above`, between the two", None, unit="position"
    )
    start: Point | None = setting("Lever: a point", None, unit="length", alias="from")
    end: Point | None = setting("Lever: a point", None, unit="length", alias="to")
    node: NodeName | None = setting("Lever: the node that it is mounted on", None)
    senses: NodeNames = setting("Lever: nodes that press it too, with all that is mounted on them", (), shown="none")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = self.model_fields_set - set(BinarySensorSettings.model_fields)
        is_cam = self.joint and (self.above, self.below) != (None, None) and given <= {"joint", "above", "below"}
        is_lever = self.start and self.end and self.start != self.end and not given & {"joint", "above", "below"}
        if not (is_cam or is_lever):
            raise ValueError("give either 'joint' with 'above' or 'below', or a lever 'from' one point 'to' another")
        if self.above is not None and self.below is not None and self.above > self.below:
            raise ValueError("no position is both 'above' and 'below' these; use two switches for two ends")
        return self


class LimitSwitch(BinarySensor):
    """Either a cam on a joint, or a lever: a line that parts press without feeling a force.

    A cam sits on the joint itself, so an axis's homing does not move it.
    """

    settings_type = LimitSwitchSettings
    example = """
        nodes:
          - {name: slide, mass: 20, joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1000]}}
        devices:
          - {name: x, type: axis, joint: slide}
          - {name: end, type: limit_switch, joint: slide, above: 990, invert: true, latch: x}
    """

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: LimitSwitchSettings) -> None:
        super().__init__(spec, rig, settings, "pressed", "The cam or the lever is pressed")
        if settings.start and settings.end:
            mount = self.mount(settings.node)
            lever = Feeler(rig, mount, settings.start, settings.end)
            Presence(rig, mount, frames_below(rig, settings.senses), lever.across, self.signal)
            self.show("feeler", mount, settings.start, settings.end, active="pressed", inverted=settings.invert)
            return
        assert settings.joint
        self._joint = rig.world.joints[settings.joint.name]
        self._joint.on_wake.append(self.wake)
        scale = self.joint_scale(self._joint)
        self._low = -inf if settings.above is None else settings.above * scale - 1e-9
        self._high = inf if settings.below is None else settings.below * scale + 1e-9
        self.stepping = True
        self.before_step()
        self.wake()

    def before_step(self) -> None:
        self._seen_at = self._joint.position
        self.signal.set(self._low <= self._seen_at <= self._high)

    def holds_still(self, moving: Container[JointState]) -> bool:
        joint = self._joint
        return not (joint.velocity or joint in moving) and self._seen_at == joint.position

    def end_cycle(self) -> bool:
        self.before_step()
        return self._joint.awake
