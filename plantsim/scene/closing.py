"""Closes a scene's loops for the start."""

from dataclasses import replace

from plantsim.scene.document import Warn
from plantsim.scene.fields import as_name
from plantsim.scene.model import DeviceSpec, Loop, Node, Scene

_DRIVING = ("joint", "lift", "belt", "chains", "rollers")
# The settings that name driven joints, for the types in which they are not those above. `load_plugin` adds its own.
DRIVING_BY_TYPE: dict[str, tuple[str, ...]] = {"limit_switch": ()}


def close_loops(scene: Scene, with_start: list[Node], warn: Warn) -> None:
    """Give each joint of a loop, and each that follows one, the `start` at which all loops are closed."""
    from plantsim.linkage import assemble, linkages, true_up

    driven = {node: rank for rank, spec in enumerate(scene.devices) for node in _driven(spec)}
    given = {node: rank for rank, node in enumerate(with_start)}
    trued: dict[Loop, Loop] = {}
    for drawn in linkages(scene.loops, scene.nodes):
        linkage = true_up(drawn, scene.nodes, driven, warn)
        trued |= dict(zip(drawn.loops, linkage.loops, strict=True))
        held = [sorted(ranks.keys() & linkage.joints, key=ranks.__getitem__) for ranks in (driven, given)]
        for node, start in zip(linkage.joints, assemble(linkage, held[0], held[1], warn).tolist(), strict=True):
            assert node.joint
            low, high = node.joint.limits or (start, start)
            node.joint = replace(node.joint, start=min(max(start, low), high))  # rounding may have passed a limit
    scene.loops = [trued[loop] for loop in scene.loops]
    for node in scene.nodes.values():
        if node.joint and (follows := node.joint.follows) and (leader := scene.nodes[follows.joint].joint):
            node.joint = replace(node.joint, start=follows.position(leader.start))


def driven_joints(scene: Scene) -> dict[Node, str]:
    """Each with the name of its device."""
    return {node: spec.name for spec in scene.devices for node in _driven(spec)}


def _driven(spec: DeviceSpec) -> list[Node]:
    """A device's settings are read only when the plant is built. The closing must know before which joints to leave."""
    given = [spec.settings.get(key) for key in DRIVING_BY_TYPE.get(spec.type, _DRIVING)]
    names = [name for each in given for name in (each if isinstance(each, list) else [each]) if name is not None]
    try:
        return [node for name in names for node in spec.scope.matching(as_name(name)) if node.joint]
    except ValueError:
        return []  # the device will say what is wrong
