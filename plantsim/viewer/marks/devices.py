"""Sensors, tools and lamps, in the state that their signals give."""

from collections.abc import Mapping
from itertools import combinations, product

import numpy as np

from cnc_bridge.plant import Value
from plantsim.geometry.transform import Array, Transform, along, apply, translation
from plantsim.scene.model import METRES_PER_UNIT
from plantsim.snapshots.layout import Marker
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.marks.marks import Marks, stroke
from plantsim.viewer.stage import Stage
from plantsim.viewer.surfaces.surface import channels

# Blue and orange stay apart in every kind of colour blindness. A tripped ray is also twice as thick.
CLEAR, TRIPPED = "#0a84e8", "#ff8c00"
_TOOL_AT_REST, _TOOL_TURNING = "#8d939b", "#e3c878"
_LAMP = "#ffd23f"
_CORNERS = list(product((0, 1), repeat=3))
_EDGES = [(a, b) for a, b in combinations(_CORNERS, 2) if np.abs(np.subtract(a, b)).sum() == 1]


def mark_devices(marks: Marks, stage: Stage, values: Mapping[str, Value], appearance: Appearance) -> None:
    metres = METRES_PER_UNIT[stage.layout.units]
    hosts = {device.name: device.nodes for device in stage.layout.devices} if appearance.hidden else {}
    for marker in stage.layout.markers:
        to_world, nodes = stage.bodies.get(marker.body), hosts.get(marker.device)
        if to_world is None or (marker.shown and not values.get(marker.shown)):
            continue
        if nodes and appearance.hidden.issuperset(nodes):
            continue
        active = marker.active is not None and bool(values.get(marker.active)) != marker.inverted
        size = float(values.get(marker.size, 0.0)) * metres if marker.size else None
        if marker.kind == "lamp":
            _lamp(marks, marker, to_world, active)
        elif marker.kind == "tool":
            radius = marker.radius if size is None else size / 2
            color = marker.color or (_TOOL_TURNING if active else _TOOL_AT_REST)
            _rod(marks, apply(to_world, marker.start), apply(to_world, marker.end), radius, color)
        elif ("zones" if marker.kind == "zone" else "sensors") in appearance.overlays:
            marks.legend.update({"sensor clear": CLEAR, "sensor tripped": TRIPPED})
            _sensor(marks, marker, to_world, active, size)


def _lamp(marks: Marks, marker: Marker, to_world: Transform, lit: bool) -> None:
    color, radius = marker.color or _LAMP, marker.radius or 0.03
    at = to_world @ translation(marker.start)
    if lit:
        marks.prop("ball", at, (radius,) * 3, color, 0.9)
        marks.prop("ball", at, (1.6 * radius,) * 3, color[:7] + "48", 1.0)
    else:
        marks.prop("ball", at, (radius,) * 3, "#" + bytes(24 + each // 4 for each in channels(color)[:3]).hex())


def _sensor(marks: Marks, marker: Marker, to_world: Transform, tripped: bool, size: float | None) -> None:
    color = TRIPPED if tripped else CLEAR
    if marker.kind == "zone":
        low, high = np.sort([marker.start, marker.end], axis=0)
        marks.prop("box", to_world @ translation(low), np.maximum(high - low, 1e-6), color + "24", 1.0)
        marks.lines += (stroke(a, b, color, 1.5) for a, b in apply(to_world, low + (high - low) * _EDGES).tolist())
        return
    start, end = apply(to_world, np.array([marker.start, marker.end]))
    if size is not None and (length := float(np.linalg.norm(end - start))) > 0:
        end = start + (end - start) * min(max(size, 0.0) / length, 1.0)
    if marker.kind == "feeler" and marker.radius > 0:
        _rod(marks, start, end, marker.radius, color, 0.5)
        for point in (start, end) if marker.start != marker.end else (start,):
            marks.prop("ball", translation(point), (marker.radius,) * 3, color, 0.5)
    marks.lines.append(stroke(start.tolist(), end.tolist(), color, 3.5 if tripped else 1.75))


def _rod(marks: Marks, start: Array, end: Array, radius: float, color: str, glow: float = 0.0) -> None:
    if radius > 0 and (length := float(np.linalg.norm(end - start))) > 0:
        marks.prop("rod", along(end - start, start), (radius, radius, length), color, glow)
