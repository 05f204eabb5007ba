"""What `check` says of a scene. Lengths are mm and masses kg."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plantsim.geometry.transform import roll_pitch_yaw
from plantsim.machining.stock import MM
from plantsim.results.result import plain
from plantsim.scene.loader import load_scene
from plantsim.scene.model import Node, Scene
from plantsim.simulation import Simulation
from plantsim.work_order import FilePath, line_data


def describe_scene(file: FilePath, overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    from plantsim.doctor.examination import examine

    scene = load_scene(file, overrides)
    line_data(scene)
    if scene.robot is not None or scene.gcode is not None:
        _check_controls(scene)
    with Simulation(scene, "kinematics") as simulation:
        sides = {"input": simulation.inputs, "output": simulation.outputs}
        signals = {
            signal.name: {"direction": side, "type": signal.type, "unit": signal.unit}
            for side, listed in sides.items()
            for signal in listed
        }
        signals |= {alias: {**signals[name], "alias_of": name} for alias, name in simulation.aliases.items()}
        findings = examine(simulation.rig)
    if any(node.joint and node.joint.stiffness for node in scene.nodes.values()):
        Simulation(scene, "physics").close()  # only that engine knows which springs are too stiff for it
    return {
        "name": scene.name,
        "units": scene.units,
        "step": scene.step,
        "cycle": scene.cycle,
        "nodes": {
            name: {
                "parent": node.parent.name if node.parent else None,
                "position": plain((node.node_to_world[:3, 3] * MM).tolist()),
                "rotation": plain(np.degrees(roll_pitch_yaw(node.node_to_world)).tolist()),
                "mass": node.inertial.mass,
                "centre": plain((node.inertial.centre * MM).tolist()),
                "inertia": node.inertial.inertia.tolist(),
                "free": node.free,
                **({"collision": node.fit.summary()} if node.fit else {}),
            }
            for name, node in scene.nodes.items()
        },
        "joints": {name: {"type": node.joint.type} for name, node in scene.nodes.items() if node.joint},
        "loops": _loops(scene),
        "devices": {device.name: {"type": device.type} for device in scene.devices},
        "signals": signals,
        "warnings": [*scene.warnings, *map(str, findings)],
        "findings": [
            {**plain(finding), "place": {"file": finding.place.path, "line": finding.place.line}}
            for finding in findings
        ],
    }


def _start(node: Node) -> float:
    joint = node.moving_joint
    return float(joint.start * MM if joint.type == "prismatic" else np.degrees(joint.start))


def _loops(scene: Scene) -> dict[str, Any]:
    if not scene.loops:
        return {}
    from plantsim.linkage import freedoms, linkages

    found = {}
    for linkage in linkages(scene.loops, scene.nodes):
        count = freedoms(linkage)
        for loop, columns in zip(linkage.loops, linkage.columns, strict=True):
            found[loop.name] = {
                "type": loop.type,
                "between": [loop.first.name, loop.second.name],
                "position": plain(((loop.first.node_to_world @ (*loop.at, 1))[:3] * MM).tolist()),
                "joints": plain({linkage.joints[each].name: _start(linkage.joints[each]) for each in columns}),
                "freedoms": count,
            }
    return found


def _check_controls(scene: Scene) -> None:
    from plantsim.nc_data import gcode_machine
    from plantsim.nc_data.plant import Offer
    from plantsim.nc_data.reading import machine_with
    from plantsim.planning.recognising import plans_gcode
    from plantsim.planning.section import Section

    if scene.robot is not None:
        Section(scene, {})
    if scene.gcode is not None and plans_gcode(scene):
        machine_with(Offer(scene), ())
    elif scene.gcode is not None:
        gcode_machine(scene)
