"""A picture of a stage in the viewer's manner: lit faces with their edges drawn."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from plantsim.geometry.transform import Array, Transform, apply
from plantsim.report.raster import Nearness, nearest
from plantsim.snapshots.snapshot import Snapshot
from plantsim.viewer.appearance import Appearance
from plantsim.viewer.camera import Camera
from plantsim.viewer.marks.devices import DeviceMarks
from plantsim.viewer.marks.marks import PROP_SHAPES, Marks, Stroke
from plantsim.viewer.stage import Stage
from plantsim.viewer.surfaces.facets import facets_of
from plantsim.viewer.surfaces.surface import Surface, paint_of, painted

_SKY = (236, 239, 242, 0)
_MARKED = (232, 36, 28)


@dataclass(frozen=True, eq=False)
class Model:
    """All that is in the plant at one moment, in the world. Each array has a row for each triangle."""

    corners: Array
    normals: Array
    colors: NDArray[np.uint8]  # and opacity
    faces: NDArray[np.uint8]  # an edge is drawn where two of these meet
    marked: NDArray[np.bool_]
    lines: list[Stroke]


def model_of(stage: Stage, snapshot: Snapshot, marked: Collection[str] = ()) -> Model:
    stage.update(snapshot)
    marks = Marks()
    DeviceMarks(stage).add_to(marks, snapshot, Appearance())
    corners, normals, flags = [np.zeros((0, 3, 3))], [np.zeros((0, 3))], [np.zeros(0, bool)]
    colors, faces = [np.zeros((0, 4), np.uint8)], [np.zeros(0, np.uint8)]
    for name, surface, to_world in _surfaces(stage, marks):
        vertices, triangles = surface.vertices, surface.triangles.astype(np.intp)
        corners.append(apply(to_world, vertices["point"].astype(float))[triangles])
        normals.append(vertices["normal"][triangles].sum(axis=1) @ to_world[:3, :3].T)
        colors.append(vertices["color"][triangles[:, 0]])
        faces.append(vertices["finish"][triangles[:, 0], 0])
        flags.append(np.full(len(triangles), name in marked))
    facing = np.vstack(normals)
    facing /= np.maximum(np.linalg.norm(facing, axis=1, keepdims=True), 1e-30)
    return Model(np.vstack(corners), facing, np.vstack(colors), np.hstack(faces), np.hstack(flags), marks.lines)


def _surfaces(stage: Stage, marks: Marks) -> Iterator[tuple[str | None, Surface, Transform]]:
    pieces = stage.pieces
    for index in np.flatnonzero(pieces.present):
        yield pieces.all[index].name, pieces.all[index].surface, pieces.to_world[index]
    for prop in marks.props:
        if np.isfinite(prop.to_world).all():
            surface = painted(facets_of(PROP_SHAPES[prop.kind]), paint_of(prop.color), 99)
            yield None, surface, np.reshape(prop.to_world, (4, 4))


def marks_seen(model: Model, camera: Camera) -> int:
    """The number of pixels that show something marked."""
    solid = (model.colors[:, 3] == 255) | model.marked
    numbers, _ = nearest(_projected(model.corners[solid], camera), camera.size)
    return int(np.append(False, model.marked[solid])[numbers].sum())


def sketch(model: Model, camera: Camera) -> Image.Image:
    """What is marked is red, and shows through whatever hides it."""
    colors = _lit(model, camera)
    solid = colors[:, 3] == 255
    numbers, near = nearest(_projected(model.corners[solid], camera), camera.size)
    palette = np.vstack([np.array(_SKY, np.uint8), np.column_stack([colors[solid, :3], model.faces[solid]])])
    picture = _shaded(_painted(palette, numbers), near)
    ghosts = colors.copy()
    ghosts[:, 3] = 90
    for chosen, paints, hidden in ((~solid, colors, False), (model.marked, ghosts, True)):
        if chosen.any():
            numbers, its = nearest(_projected(model.corners[chosen], camera), camera.size)
            numbers *= its < near * 0.999 if hidden else its >= near
            palette = np.vstack([np.zeros(4, np.uint8), paints[chosen]])
            layer = Image.fromarray(_painted(palette, numbers))
            picture.paste(layer, mask=layer)
    for line in model.lines:
        _draw_line(picture, near, camera, line)
    return picture


def _painted(palette: NDArray[np.uint8], numbers: NDArray[np.int32]) -> NDArray[np.uint8]:
    pixels: NDArray[np.uint8] = palette.view(np.uint32)[:, 0][numbers][..., None].view(np.uint8)
    return pixels


def _shaded(pixels: NDArray[np.uint8], near: Nearness) -> Image.Image:
    light = _shade(near)
    light.paste(120, mask=Image.fromarray(_edges(pixels[..., 3])))
    return ImageChops.multiply(Image.fromarray(pixels).convert("RGB"), light.convert("RGB"))


def _projected(points: Array, camera: Camera) -> Array:
    (right, up, back), (width, height) = camera.axes, camera.size
    focus = camera.distance / camera.pixel_at(camera.target)
    lens = np.array([focus * right - width / 2 * back, -focus * up - height / 2 * back, -back])
    projected: Array = ((points.reshape(-1, 3) - camera.eye) @ lens.T).reshape(points.shape)
    return projected


def _lit(model: Model, camera: Camera) -> NDArray[np.uint8]:
    right, _, back = camera.axes
    key = np.array([0.0, 0.0, 1.0]) + 0.55 * back - 0.55 * right
    light = 0.76 + 0.07 * model.normals[:, 2] + 0.28 * (model.normals @ (key / np.linalg.norm(key))).clip(0)
    colors = np.where(model.marked[:, None], (*_MARKED, 255), model.colors).astype(float)
    colors[:, :3] *= light[:, None]
    return colors.clip(0, 255).astype(np.uint8)


def _edges(faces: NDArray[np.uint8]) -> NDArray[np.bool_]:
    edges = np.zeros(faces.shape, bool)
    edges[1:] = faces[1:] != faces[:-1]
    edges[:, 1:] |= faces[:, 1:] != faces[:, :-1]
    return edges


def _shade(near: Nearness) -> Image.Image:
    """Darker where nearer things stand round. Across a plane, nearness is linear, and so equals its own blur."""
    small = near[::3, ::3]
    around = small
    for axis in (0, 1, 0, 1):
        reach = 7
        padding = [(reach + 1, reach) if each == axis else (0, 0) for each in (0, 1)]
        sums = np.pad(around, padding, "reflect", reflect_type="odd").cumsum(axis).swapaxes(0, axis)
        around = ((sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)).swapaxes(0, axis)
    sunk = np.where(small > 0, around / np.maximum(small, 1e-9) - 1, 0).clip(0)
    light = Image.fromarray((255.9 - 80 * sunk / (sunk + 0.03)).astype(np.uint8)).filter(ImageFilter.BoxBlur(1))
    return light.resize(near.shape[::-1], Image.Resampling.BILINEAR)


def _draw_line(picture: Image.Image, near: Nearness, camera: Camera, line: Stroke) -> None:
    x, y, depth = _projected(np.linspace(line[:3], line[4:7], 1500), camera).T
    width, height = camera.size
    inside = (x >= 0) & (y >= 0) & (x < width * depth) & (y < height * depth)
    columns, rows = ((each[inside] / depth[inside]).astype(int) for each in (x, y))
    seen = near[rows.clip(0, height - 1), columns.clip(0, width - 1)] * depth[inside] < 1.002
    color, thickness = tuple(round(255 * share) for share in line[8:11]), round(line[3])
    for column, row in set(zip(columns[seen].tolist(), rows[seen].tolist(), strict=True)):
        picture.paste(color, (column, row, column + thickness, row + thickness))
