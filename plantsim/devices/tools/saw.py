"""A saw."""

from typing import ClassVar

from plantsim.devices.device import Rig
from plantsim.devices.tools.tool_drive import STOPPED, ToolDrive, ToolDriveSettings
from plantsim.geometry.convex import Box
from plantsim.scene.fields import Size, setting
from plantsim.scene.model import DeviceSpec


class SawSettings(ToolDriveSettings):
    length: Size = setting("Of the cutting edge", unit="length")
    height: Size = setting("From the edge to the blade's back", 0.05, unit="length")
    kerf: Size = setting("The width of the cut", 0.0025, unit="length")


class Saw(ToolDrive):
    """A straight blade. Its cutting edge runs along the node's y axis, centred on the origin, and is fed along the
    node's -z. Axes swivel it for a mitre, and feed it.

    Give the node `contact: false` if it has shapes, or they will push the part away. The saw counts as busy while it
    runs in a part. See [how tools cut](machining.md#how-tools-cut).
    """

    settings_type = SawSettings
    example = """
nodes:
  - name: frame
    joint: {type: prismatic, axis: [0, 0, 1], limits: [0, 400], start: 300, max_force: 5000}
    mass: 80
devices:
  - {name: saw, type: saw, node: frame, length: 800}
  - {name: feed, type: axis, joint: frame}
"""
    alarms: ClassVar[dict[str, str]] = {
        "tool_stopped": STOPPED,
        "tool_crash": "The blade and a part meet sideways, or it starts inside a part. The effect is the same",
    }

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: SawSettings) -> None:
        super().__init__(spec, rig, settings, Box((settings.kerf, settings.length, settings.height)))
        self._cuts = self.add_output("cuts", 0, about="Cuts that have gone right through")
        if not settings.node.visuals:
            x, y = settings.kerf / 2, settings.length / 2
            self.show("blade", self.cutter.frame, (-x, -y, 0.0), (x, y, settings.height), active="at_speed")

    def end_cycle(self) -> bool:
        self._cuts.set(self.cutter.cuts)
        return super().end_cycle()
