"""Single convex shapes round a set of points, and where other points lie relative to one."""

import numpy as np
from numpy.typing import NDArray

from plantsim.fitting.faces import normals_of
from plantsim.geometry.convex import Box, Capsule, Convex, Cylinder, Hull, hull_of
from plantsim.geometry.transform import Array, apply, inverse, lengths, translation, vector

MAX_CORNERS = 64  # with more, the physics engine rounds a hull's edges and finds fewer contacts on it
_BATCH = 10_000  # points at a time, which bounds the memory
_ROUND = 8  # corners on a circle, at least; fewer are a prism's


def primitives(points: Array, frame: Array) -> list[Convex]:
    """The box along the columns of `frame`, and the cylinders and the ball on which enough of the points lie."""
    local = frame.T @ points.T
    low, high = local.min(axis=1), local.max(axis=1)
    shapes: list[Convex] = [Box(vector(high - low), pose=_pose(frame, (low + high) / 2))]
    for axis in range(3):
        order = [(axis + 1) % 3, (axis + 2) % 3, axis]
        sides = (high - low)[order]
        if abs(sides[0] - sides[1]) < 0.1 * sides[0] and (circle := _round(local[order[:2]].T)):
            centre = np.array([*circle[0], (low + high)[axis] / 2])
            shapes.append(Cylinder(circle[1], float(sides[2]), pose=_pose(frame[:, order], centre)))
    if np.ptp(high - low) < 0.1 * (high - low).max() and len(points) > 40 and (ball := _round(local.T)):
        shapes.append(Capsule(ball[1], pose=_pose(frame, ball[0])))
    return shapes


def _pose(frame: Array, centre: Array) -> Array:
    pose = translation(frame @ centre)
    pose[:3, :3] = frame
    return pose


def _round(points: Array) -> tuple[Array, float] | None:
    """The centre and radius of the circle or sphere through the outermost points."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    for share in (0.9, 0.98, 0.998):
        radii = lengths(points - centre)
        outer = points[radii >= share * radii.max()] - centre
        if len(np.unique(np.round(np.arctan2(outer[:, 1], outer[:, 0]), 1))) < _ROUND:
            return None
        centre = (
            centre + np.linalg.lstsq(np.c_[2 * outer, np.ones(len(outer))], lengths(outer) ** 2, rcond=None)[0][:-1]
        )
    return centre, float(lengths(points - centre).max())


def simple_hull(hull: Hull, aim: float) -> Hull:
    """On few enough of a hull's corners: those that stand out most, until the rest are within `aim`."""
    if len(hull.vertices) <= MAX_CORNERS:
        return hull
    points = hull.vertices
    signs = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    chosen = np.unique((points @ np.vstack([signs, np.eye(3), -np.eye(3)]).T).argmax(axis=0))
    simple = hull_of(points[chosen])
    if simple is None:  # a thin plate that lies askew
        axes = np.linalg.eigh(np.cov(points.T))[1]
        chosen = np.unique((points @ np.hstack([axes, -axes])).argmax(axis=0))
    while (simple := hull_of(points[chosen]) or simple) and len(chosen) < MAX_CORNERS:
        normals, offsets = _planes(simple)
        heights = normals @ (points - simple.pose[:3, 3]).T - offsets[:, None]
        worst = np.argsort(-heights.max(axis=1), kind="stable")
        worst = worst[heights.max(axis=1)[worst] > max(aim, heights.max() / 2)]
        new = [k for k in dict.fromkeys(heights[worst].argmax(axis=1).tolist()) if k not in chosen]
        if not new:
            break
        chosen = np.append(chosen, new[: min(MAX_CORNERS - len(chosen), 10)])
    return simple.moved(hull.pose) if simple else hull


def _planes(hull: Hull) -> tuple[Array, Array]:
    normals, areas = normals_of(hull.vertices[hull.triangles])
    normals = normals[areas > 1e-12 * areas.max()]
    return normals, (normals @ hull.vertices.T).max(axis=1)


class Region:
    """A shape, made ready for questions on many points. These are in the frame of the shape's owner."""

    def __init__(self, shape: Convex) -> None:
        self.shape = shape
        self._to_shape = inverse(shape.pose)
        self._half = np.array(shape.half)
        self._middle = np.zeros(3)
        if isinstance(shape, Hull):
            self._normals, self._offsets = _planes(shape)
            self._middle = shape.vertices.mean(axis=0)

    def holds(self, points: Array, margin: float = 0.0) -> NDArray[np.int64]:
        """The indices of the points in it."""
        near = np.arange(len(points))
        for axis in np.argsort(self._half, kind="stable"):  # the box round it rules out most, and cheaply
            row = self._to_shape[axis]
            along = (points if len(near) == len(points) else points[near]) @ row[:3]
            near = near[np.abs(along + row[3]) <= self._half[axis] + margin]
        return near[self.heights(points[near]) <= margin] if len(near) else near

    def heights(self, points: Array) -> Array:
        """How far outside each point is; negative inside. Near an edge it is less than the distance."""
        local, shape = apply(self._to_shape, points).T, self.shape
        if isinstance(shape, Hull):
            batches = (local[:, k : k + _BATCH] for k in range(0, len(points) + 1, _BATCH))
            found = np.concatenate([(self._normals @ each - self._offsets[:, None]).max(axis=0) for each in batches])
        elif isinstance(shape, Cylinder):
            found = np.maximum(np.hypot(local[0], local[1]) - shape.radius, np.abs(local[2]) - shape.length / 2)
        elif isinstance(shape, Capsule):
            found = lengths(local.T) - shape.radius
        else:
            found = (np.abs(local) - self._half[:, None]).max(axis=0)
        return found

    def pulled_in(self, points: Array) -> Array:
        """Those outside are moved on to the surface."""
        local, shape = apply(self._to_shape, points), self.shape
        if isinstance(shape, Hull):
            # First straight on to the furthest face, so that they keep their places on a thin plate.
            heights = local @ self._normals.T - self._offsets
            local -= self._normals[heights.argmax(axis=1)] * np.maximum(heights.max(axis=1), 0)[:, None]
            depths = np.maximum(self._offsets - self._normals @ self._middle, 1e-12)
            arms = local - self._middle
            local = self._middle + arms / ((self._normals / depths[:, None]) @ arms.T).max(axis=0).clip(1)[:, None]
        elif isinstance(shape, Capsule):
            local /= (lengths(local) / shape.radius).clip(1)[:, None]
        else:
            if isinstance(shape, Cylinder):
                local[:, :2] /= (lengths(local[:, :2]) / shape.radius).clip(1)[:, None]
            local = local.clip(-self._half, self._half)
        return apply(shape.pose, local)
