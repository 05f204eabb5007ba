"""A loaded scene: a tree of nodes, and the devices that act on it. SI units."""

from plantsim.scene.model.joint import Follows, Joint
from plantsim.scene.model.loop import Loop
from plantsim.scene.model.material import STEEL, Material
from plantsim.scene.model.node import Node, Visual, other_side
from plantsim.scene.model.scene import Alias, DeviceSpec, EngineName, Group, Scene, Station, Viewpoint
from plantsim.scene.model.scope import MAX_PATTERNS, METRES_PER_UNIT, Scope, fitting, no_such

__all__ = [
    "MAX_PATTERNS",
    "METRES_PER_UNIT",
    "STEEL",
    "Alias",
    "DeviceSpec",
    "EngineName",
    "Follows",
    "Group",
    "Joint",
    "Loop",
    "Material",
    "Node",
    "Scene",
    "Scope",
    "Station",
    "Viewpoint",
    "Visual",
    "fitting",
    "no_such",
    "other_side",
]
