from math import cos, radians, sin

import numpy as np
import pytest

from plantsim.geometry.clip import clip
from plantsim.geometry.compound import inertial_of
from plantsim.geometry.convex import Box, Cylinder, segment
from plantsim.geometry.distance import gap, place
from plantsim.geometry.line import chord, depth_in_boxes
from plantsim.geometry.transform import IDENTITY, apply, inverse, pose

ROUNDING = 1e-9
SOMEWHERE = pose((0.1, -0.2, 0.1), (0.3, -0.8, 2.0))


@pytest.mark.parametrize("shape", [Box((1, 0.5, 2), pose=SOMEWHERE), Cylinder(0.5, 1.5, pose=SOMEWHERE)])
def test_a_chord_covers_the_sampled_points_that_are_inside(shape):
    shares = np.linspace(0, 1, 2001)
    for start, end in np.random.default_rng(0).uniform(-1.2, 1.2, (100, 2, 3)):
        points = apply(inverse(SOMEWHERE), start + np.outer(shares, end - start))
        inside = (np.abs(points) <= shape.half).all(axis=1)
        if isinstance(shape, Cylinder):
            inside &= np.hypot(*points[:, :2].T) <= shape.radius
        enter, leave = chord(shape, start, end) or (1, 0)
        assert (inside == ((enter <= shares) & (shares <= leave))).all()


@pytest.mark.parametrize(("offset", "expected"), [(0.3, (0.25, 0.75)), (0.4, None)])
def test_a_chord_along_a_cylinder(offset, expected):
    assert chord(Cylinder(0.5, 2), np.array([offset, offset, -2]), np.array([offset, offset, 2])) == expected


def test_a_line_has_depth_in_a_box_just_when_it_touches():
    box = Box((1, 0.5, 2), pose=SOMEWHERE)
    boxes = place([box], IDENTITY)
    for start, end in np.random.default_rng(1).uniform(-1.2, 1.2, (200, 2, 3)):
        line = place([segment(start, end)], IDENTITY)
        assert (depth_in_boxes(start, end, [box]) > 0) == (gap(line, boxes) == 0)


def test_the_depth_of_a_line_across_an_edge():
    assert depth_in_boxes((1.9, -1, 0), (-1, 1.9, 0), [Box((1, 1, 1))]) == pytest.approx(0.1 / 2**0.5, abs=ROUNDING)


@pytest.mark.parametrize("mitre", [0, 1, 30, -65])
def test_a_mitre_leaves_a_long_box_and_the_right_volume(mitre):
    normal = SOMEWHERE[:3, :3] @ (cos(radians(mitre)), sin(radians(mitre)), 0)
    offset = normal @ apply(SOMEWHERE, (2, 0, 0))
    for side, length in ((1, 7), (-1, 11)):
        kept = clip(Box((18, 0.4, 0.003), pose=SOMEWHERE), side * normal, side * offset)
        assert isinstance(kept[0], Box)
        assert len(kept) == (2 if mitre else 1)
        assert inertial_of(kept).mass == pytest.approx(length * 0.4 * 0.003, rel=ROUNDING)


def test_any_plane_keeps_what_a_boolean_keeps():
    rng = np.random.default_rng(2)
    for _ in range(150):
        box = Box(tuple(10 ** rng.uniform(-2, 1, 3)), pose=pose(rng.normal(size=3), rng.uniform(-3, 3, 3)))
        normal = pose(rotation=rng.uniform(-3, 3, 3))[0, :3]
        offset = normal @ apply(box.pose, rng.uniform(-1.3, 1.3, 3) * box.half)
        expected = box.solid().trim_by_plane(tuple(normal), offset).volume()
        # The pieces are united in triangles, whose corners are rounded to a few nanometres.
        kept = inertial_of(clip(box, normal, offset)).mass
        assert kept == pytest.approx(expected, abs=1e-6 * box.inertial().mass)


def test_a_clipped_cylinder_becomes_a_hull():
    (kept,) = clip(Cylinder(0.1, 2), np.array([0, 0.6, 0.8]), 0.4)
    assert kept.inertial().mass == pytest.approx(np.pi * 0.01 * 0.5, rel=2e-3)  # 64 facets hold 0.16% less
