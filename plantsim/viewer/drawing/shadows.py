"""Shadows: maps of what a light reaches, and a blurred shade on the floor that is made only once."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from pyglet import gl

from plantsim.geometry.transform import Array, Transform
from plantsim.viewer.camera import Camera
from plantsim.viewer.drawing.batches import Batch
from plantsim.viewer.drawing.objects import Program, Target, Texture
from plantsim.viewer.surfaces.pieces import Mask

_SHADOW_RANGE = 6.0  # times the camera's distance, beyond which shadows fade out
_SHADE_TEXELS = 400_000
_LAYERS = ((0.02, 0.3), (0.08, 0.3), (0.25, 0.3))  # how far the floor's shade spreads in plant heights, and its share


@dataclass(frozen=True, eq=False)
class Casters:
    batch: Batch
    mask: Mask

    @property
    def corners(self) -> Array:
        return self.batch.pieces.corners[self.mask, :, :3].reshape(-1, 3)

    def draw(self, program: Program, world_to_clip: Transform) -> None:
        pieces = self.batch.pieces
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
        calls = self.batch.calls(self.mask & pieces.within(world_to_clip), np.zeros((len(pieces.all), 6)))
        calls.draw(program.use(), world_to_clip)


def _boxed(axes: Array, low: Array, high: Array) -> Transform:
    """The world to clip space, for a box in the frame with these axes that is seen from its high z."""
    to_clip = np.eye(4)
    scale = 2 / np.maximum(high - low, 1e-6) * (1, 1, -1)
    to_clip[:3, :3], to_clip[:3, 3] = axes * scale[:, None], -scale * (low + high) / 2
    return to_clip


def seen_space(camera: Camera, bottom: float, top: float) -> Array:
    """Points round the space that a camera sees between two heights, as far as shadows go."""
    points, far = [camera.target], 2000.0 if camera.orthographic else _SHADOW_RANGE * camera.distance
    for x, y in product(np.linspace(0, camera.size[0], 3), np.linspace(0, camera.size[1], 13)):
        origin, direction = camera.ray(x, y, far / 2)
        lengths = (np.array([bottom, top]) - origin[2]) / (direction[2] or 1e-12)
        if lengths.max() > 0:
            points += [origin + length * direction for length in lengths.clip(0, far)]
    return np.array(points)


class ShadowMap:
    def __init__(self, width: int) -> None:
        self.target = Target((width, width * 2 // 3), color=None)
        self.to_clip = np.eye(4)
        self.light = np.array([0.0, 0.0, 1.0, 0.0])  # towards it, and the width of a texel in metres

    def cast(self, program: Program, casters: Casters, towards: Array, seen: Array) -> None:
        """The map covers only what both casts a shadow and is seen, since its texels are few."""
        corners = casters.corners if casters.mask.any() else seen
        along = np.eye(3)[int(np.ptp(corners[:, :2], axis=0).argmax())]
        along = along - towards * (towards @ along)
        along /= np.linalg.norm(along)
        axes = np.array([along, np.cross(towards, along), towards])
        casting, receiving = corners @ axes.T, seen @ axes.T
        low = np.maximum(casting.min(axis=0), receiving.min(axis=0))
        high = np.maximum(np.minimum(casting.max(axis=0), receiving.max(axis=0)), low + 1e-3)
        low[2], high[2] = casting[:, 2].min(), casting[:, 2].max() + 1e-3
        margin = 0.04 * (high - low)  # in which the shadows fade
        self.to_clip = _boxed(axes, low - margin, high + margin)
        self.light = np.array([*towards, ((high - low + 2 * margin)[:2] / self.target.size).max()])
        self.target.bind()
        gl.glEnable(gl.GL_POLYGON_OFFSET_FILL)
        gl.glPolygonOffset(1.5, 4.0)
        casters.draw(program, self.to_clip)
        gl.glDisable(gl.GL_POLYGON_OFFSET_FILL)


def floor_shade(program: Program, casters: Casters, level: float) -> tuple[Texture, Array]:
    """How much light reaches the floor, and the scale and offset that take the world's x and y to that texture."""
    corners = casters.corners
    if not len(corners) or (height := min(float(corners[:, 2].max()) - level, 2.5)) <= 0:
        return Texture((4, 1), gl.GL_R8, data=b"\xff" * 4), np.zeros(4)
    low, high = corners.min(axis=0) - height, corners.max(axis=0) + height
    texel = float(np.sqrt(np.prod((high - low)[:2]) / _SHADE_TEXELS))
    width, depth = (int(min(max(side / texel / 4, 2), 512)) * 4 for side in (high - low)[:2])
    low[2], high[2] = level - height, level + 2 * height
    target = Target((width, depth), color=None)
    from_below = np.diag([1.0, 1.0, -1.0, 1.0]) @ _boxed(np.eye(3), low, high)
    gl.glCullFace(gl.GL_FRONT)  # it leaves the undersides
    casters.draw(program, from_below)
    gl.glCullFace(gl.GL_BACK)
    depths = np.empty((depth, width), np.float32)
    gl.glReadPixels(0, 0, width, depth, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT, depths.ctypes.data)
    target.close()
    above = 3 * depths - 1  # the lowest face over each texel, in plant heights
    light = np.ones((depth, width))
    for spread, share in _LAYERS:
        covered = (above < 8 * spread - 0.01).astype(float)
        for axis, side in enumerate((high - low)[1::-1]):
            covered = _blurred(covered, axis, max(round(spread * height / side * covered.shape[axis]), 1))
        light *= 1 - share * covered
    data = (255 * light ** (1 / 2.2)).round().astype(np.uint8).tobytes()
    size = (high - low)[:2]
    return Texture((width, depth), gl.GL_R8, smooth=True, data=data), np.array([*1 / size, *-low[:2] / size])


def _blurred(values: Array, axis: int, radius: int) -> Array:
    """Two running means, which together are close to a Gaussian."""
    values = values.swapaxes(0, axis)
    for _ in range(2):
        sums = np.pad(values, ((radius + 1, radius), (0, 0))).cumsum(axis=0)
        values = (sums[2 * radius + 1 :] - sums[: -2 * radius - 1]) / (2 * radius + 1)
    return values.swapaxes(0, axis)
