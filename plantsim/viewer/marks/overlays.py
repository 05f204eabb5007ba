"""Frames, centres of mass and contact forces, and the triad that shows where the world's axes point."""

from collections.abc import Collection, Sequence
from math import ceil, hypot, log10

import numpy as np

from plantsim.geometry.transform import Array, Vector, apply
from plantsim.snapshots.snapshot import ContactPoint, Snapshot
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.camera import Camera
from plantsim.viewer.marks.marks import COLLIDING, Marks, Stroke, stroke
from plantsim.viewer.stage import HULL_COLORS, Stage

AXES = {"x": "#d9402f", "y": "#2c9e4b", "z": "#2f6fdb"}
FORCE, MASS = "#c2189b", "#ffd400"
_OUTLINE, _HALO = "#20242a", "#eef0f4b0"
_AXIS_PIXELS = 34
_FORCE_PIXELS = 120  # the most for the largest force, at the camera's target
_LETTERS = {
    "x": ((-1, -1, 1, 1), (-1, 1, 1, -1)),
    "y": ((-1, 1, 0, 0), (1, 1, 0, 0), (0, 0, 0, -1)),
    "z": ((-1, 1, 1, 1), (1, 1, -1, -1), (-1, -1, 1, -1)),
}


def mark_overlays(marks: Marks, stage: Stage, snapshot: Snapshot, camera: Camera, appearance: Appearance) -> None:
    overlays = appearance.overlays
    if snapshot.colliding:
        marks.legend["collision"] = COLLIDING
    if "collision" in overlays:
        marks.legend.update({f"collision shape, {kind}": color for kind, color in HULL_COLORS.items()})
    if "frames" in overlays:
        _frames(marks, stage, camera, appearance)
    if "masses" in overlays:
        _masses(marks, stage, appearance.hidden)
    if "contacts" in overlays:
        _contacts(marks, snapshot.contacts, camera, appearance.hidden)


def _frames(marks: Marks, stage: Stage, camera: Camera, appearance: Appearance) -> None:
    """Of the world, of each body that can move, and of the selected node."""
    marks.legend.update({f"{axis} axis": color for axis, color in AXES.items()})
    poses = [pose for name, pose in stage.bodies.items() if name not in appearance.hidden]
    if appearance.selected and stage.has(appearance.selected):
        poses.append(stage.pose(appearance.selected))
    for pose in poses:
        origin = pose[:3, 3]
        if (length := _AXIS_PIXELS * camera.pixel_at(origin)) > 0:
            ends = (origin + length * pose[:3, :3].T).tolist()
            marks.on_top += (stroke(origin, end, color, 2.2) for end, color in zip(ends, AXES.values(), strict=True))


def _masses(marks: Marks, stage: Stage, hidden: Collection[str]) -> None:
    marks.legend["centre of mass"] = MASS
    centres = {body.name: body.centre for body in stage.layout.bodies}
    centres.update({name: part.form.centre for name, part in stage.parts.items() if part.form})
    for name, centre in centres.items():
        if name in stage.bodies and name not in hidden:
            point = apply(stage.bodies[name], centre).tolist()
            marks.on_top += (stroke(point, point, *dot) for dot in ((_OUTLINE, 12), (MASS, 9), (_OUTLINE, 3)))


def _contacts(marks: Marks, contacts: Sequence[ContactPoint], camera: Camera, hidden: Collection[str]) -> None:
    """Each arrow leaves its point in the direction of the force on the part. All have one scale, a round number."""
    shown = [contact for contact in contacts if contact.part not in hidden and _in_picture(camera, contact.point)]
    largest = max((hypot(*contact.force) for contact in shown), default=0.0)
    newtons = _round_up(max(largest, 1e-3) / (_FORCE_PIXELS * camera.pixel_at(camera.target)))  # for each metre
    scale = f"up to {_force(largest)}; 100 mm is {_force(newtons / 10)}" if largest else "0 N"
    marks.legend[f"contact force: {scale if shown else 'none in view'}"] = FORCE
    for contact in shown:
        point, arrow = np.array(contact.point), np.array(contact.force) / newtons
        marks.on_top.append(stroke(point, point, FORCE, 6))
        if (pixel := camera.pixel_at(point)) > 0 and (pixels := hypot(*arrow) / pixel) > 3:
            neck = point + arrow * max(1 - 11 / pixels, 0.5)
            marks.on_top += (stroke(point, neck, FORCE, 2.2), stroke(neck, point + arrow, FORCE, 9, 0))


def _force(newtons: float) -> str:
    rounded = float(f"{newtons:.3g}")
    return f"{rounded / 1e3:g} kN" if rounded >= 1e3 else f"{rounded:g} N"


def _in_picture(camera: Camera, point: Vector) -> bool:
    pixel = camera.project(np.array(point))
    return pixel is not None and 0 <= pixel[0] <= camera.size[0] and 0 <= pixel[1] <= camera.size[1]


def _round_up(value: float) -> float:
    power = 10.0 ** ceil(log10(value))
    return next(power * share for share in (0.2, 0.5, 1.0) if power * share >= value * (1 - 1e-9))


def triad(axes: Array) -> list[Stroke]:
    """In pixels from the bottom left, for a camera with these axes."""
    centre, strokes = np.array([46.0, 46.0, 0.0]), []
    for seen, (letter, color) in sorted(zip(axes.T, AXES.items(), strict=True), key=lambda each: each[0][2]):
        flat = seen * (1, 1, 0)
        if hypot(*flat) > 0.2:
            strokes.append(stroke(centre, centre + 26 * flat, color, 2.2))
            x, y, _ = centre + 26 * flat + 10 * flat / hypot(*flat)
            for a, b, c, d in _LETTERS[letter]:
                strokes.append(stroke((x + 3 * a, y + 4 * b, 0), (x + 3 * c, y + 4 * d, 0), color, 1.5))
    halos = [stroke(each[:3], each[4:7], _HALO, each[3] + 2.5) for each in strokes]
    return halos + strokes
